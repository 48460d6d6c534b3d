"""Reads a data set: `metadata.csv`, a folder per label, a Parquet file of landmarks, or a published layout."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from slr.data.published import read_published
from slr.data.samples import Sample
from slr.data.splits import Protocol, split
from slr.data.tables import read_rows
from slr.errors import DataError
from slr.media.files import folders_in, media_in

_SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("val", "valid", "validation", "dev"), "val"
)


def read_dataset(path: Path, protocol: Protocol = "own") -> list[Sample]:
    """Every sample that the protocol uses, each with a split."""
    if path.is_file() and path.suffix.lower() == ".parquet":
        samples = _read_landmarks(path)
    elif path.name.lower() != "metadata.csv" and (published := read_published(path)):
        samples = published
    elif not path.is_dir():
        raise DataError(f"{path}: expected a data set's folder or Parquet file; unpack it first if it is an archive")
    elif tables := [file for file in path.iterdir() if file.name.lower() == "metadata.csv"]:
        samples = [_row_to_sample(tables[0], *row) for row in read_rows(tables[0], "file_name", "label")]
    else:
        samples = _read_folders(path)
    if not samples:
        raise DataError(f"{path}: no photos or clips found; expected metadata.csv or a folder for each label")
    spellings = defaultdict(set)
    for sample in samples:
        spellings[sample.label.casefold()].add(sample.label)
    if clash := next((names for names in spellings.values() if len(names) > 1), None):
        raise DataError(f"{path}: the labels {' and '.join(sorted(clash))} differ only in case; spell them one way")
    samples = [replace(sample, source=sample.source or path.resolve().stem) for sample in samples]
    return split(samples, protocol, path)


def _row_to_sample(table: Path, where: str, row: dict[str, str]) -> Sample:
    for column in ("file_name", "label"):
        if not row.get(column):
            raise DataError(f"{where}: {column} is empty")
    path = table.parent / row["file_name"].replace("\\", "/")
    if not path.is_file():
        raise DataError(f"{where}: there is no file {row['file_name']}")
    label, signer = " ".join(row["label"].split()), " ".join(row.get("signer", "").casefold().split())
    return Sample(path, label, signer, row.get("source", ""), _split(row.get("split"), where))


def _split(name: str | None, where: str) -> str:
    if split := _SPLIT_NAMES.get((name or "train").lower()):
        return split
    raise DataError(f"{where}: the split is {name!r}, not train, val or test")


def _read_folders(root: Path) -> list[Sample]:
    """[SPLIT/]LABEL/[SIGNER/]FILE"""
    folders = folders_in(root)
    by_split = folders and all(folder.name.lower() in _SPLIT_NAMES for folder in folders)
    samples = []
    for parent in folders if by_split else [root]:
        split = _SPLIT_NAMES[parent.name.lower()] if by_split else "train"
        for folder in folders_in(parent):
            if not (files := media_in(folder)):
                raise DataError(f"{folder}: the label {folder.name!r} has no photos or clips")
            for file in files:
                signer = "" if file.parent == folder else file.relative_to(folder).parts[0].casefold()
                samples.append(Sample(file, folder.name, signer, split=split))
    return samples


def _read_landmarks(path: Path) -> list[Sample]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
        points = [np.asarray(cell.values, np.float32).reshape(-1, 67, 2) for cell in table["points"]]
        return [
            Sample(path / row["id"], row["label"], row.get("signer") or "", "", _split(row.get("split"), str(path)), at)
            for row, at in zip(table.drop_columns("points").to_pylist(), points, strict=True)
        ]
    except (OSError, KeyError, ValueError) as error:
        raise DataError(f"{path}: expected the columns id, label and points (frames × 67 × 2): {error}") from error
