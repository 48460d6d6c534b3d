"""Reads a data set: a CSV file of names, a folder, landmarks, or a published layout."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from slr.data.folders import read_folder
from slr.data.metadata import is_unknown, read_metadata
from slr.data.parquet import read_parquet
from slr.data.published import read_published
from slr.data.samples import Sample
from slr.data.splits import Protocol, split
from slr.data.tables import first_rows, has_columns
from slr.data.tutorials import is_landmark_row, read_arrays, read_landmark_table
from slr.data.wlasl2000 import read_wlasl2000
from slr.errors import DataError
from slr.labels import folded, normal

_TABLES, _ARRAYS = (".csv", ".tsv"), (".npy", ".npz", ".pkl", ".pickle")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_ONE_A_TAKE = "give a folder that has each take's landmarks as LABEL/TAKE.npy"


def read_dataset(path: Path, protocol: Protocol = "own", aspect: float | None = None) -> list[Sample]:
    """Every sample that the protocol uses, each with a split. `aspect` is for landmarks that do not state theirs."""
    try:
        if not path.exists():
            raise DataError(f"{path}: no such file or folder")
        samples = _read_folder(path) if path.is_dir() else _read_file(path)
        if not samples:
            raise DataError(f"{path}: {_why_empty(path)}")
    except OSError as error:
        raise DataError(f"{error.filename or path}: {error.strerror}") from error
    if aspect is not None:
        if not 0.1 <= aspect <= 10:
            raise DataError(f"the aspect is a frame's width over its height, from 0.1 to 10, and not {aspect}")
        if not all(sample.stored for sample in samples):
            raise DataError(f"{path}: an aspect applies only to tables and arrays of landmarks")
        samples = [replace(s, stored=s.stored and s.stored.with_aspect(aspect)) for s in samples]
    tidy, name = cache(normal), name_of(path)
    samples = [
        s
        if (names := (tidy(s.label), tidy(s.signer), tidy(s.source or name))) == (s.label, s.signer, s.source)
        else Sample(s.path, *names, s.split, s.stored, s.recording)
        for s in samples
    ]
    _check_labels({sample.label for sample in samples if sample.label or not is_unknown(sample.path)}, path)
    return split(samples, protocol, path)


def name_of(path: Path) -> str:
    path = path.resolve()
    return (path.parent if path.name.lower() == "metadata.csv" else path).stem


def _read_folder(path: Path) -> list[Sample]:
    return read_wlasl2000(path) or read_published(path) or read_folder(path) or read_arrays(path)


def _read_file(path: Path) -> list[Sample]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return read_parquet(path)
    if suffix in _ARRAYS:
        raise DataError(f"{path}: one file of arrays is not read: {_ONE_A_TAKE}")
    if suffix in _ARCHIVES:
        raise DataError(f"{path}: this is an archive; unpack it and give the folder")
    if suffix not in _TABLES:
        raise DataError(f"{path}: expected a data set's folder, CSV file or Parquet file")
    if has_columns(path, "file_name", "label"):
        return read_metadata(path)
    if samples := read_published(path):
        return samples
    if any(map(is_landmark_row, first_rows(path))):
        return read_landmark_table(path)
    return read_metadata(path)  # which names what it lacks


def _why_empty(path: Path) -> str:
    if path.is_file():
        return "it has no rows"
    for file in sorted(path.rglob("[!.]*")):
        if (suffix := file.suffix.lower()) in _ARRAYS:
            return f"no photos or clips found, and {file.name} is not read: {_ONE_A_TAKE}"
        if suffix in (*_TABLES, ".parquet"):
            return f"no photos or clips found; if {file} is the data set, give its own path"
        if suffix in _ARCHIVES:
            return f"no photos or clips found; unpack {file.name} first"
    return "no photos or clips found; expected metadata.csv or a folder for each label"


def _check_labels(labels: set[str], path: Path) -> None:
    spellings = defaultdict(list)
    for label in sorted(labels):
        if not label or re.search("[\ud800-\udfff]", label):  # bytes of a name that are not text
            raise DataError(f"{path}: the label {label!r} is blank or not in UTF-8; rename it")
        spellings[folded(label)].append(label)
    if clash := next((names for names in spellings.values() if len(names) > 1), None):
        raise DataError(f"{path}: the labels {' and '.join(clash)} differ only in case; spell them one way")
