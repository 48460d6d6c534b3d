"""Reads a data set: a folder with `metadata.csv`, a folder per label, or a Parquet file of landmarks."""

import csv
import io
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from slr.data.samples import Sample
from slr.errors import DataError
from slr.media.files import media_in

_SPLIT_NAMES = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ("val", "valid", "validation", "dev"), "val"
)
_VAL_SHARE = 0.2


def read_dataset(path: Path, *, by_signer: bool = False) -> list[Sample]:
    """Every sample, each with a split. A set that names no val split gets one from its train split.

    `by_signer` replaces the set's own splits with ones that share no signer.
    """
    if path.is_file() and path.suffix.lower() == ".parquet":
        samples = _read_landmarks(path)
    elif not path.is_dir():
        raise DataError(f"{path}: expected a data set's folder or Parquet file; unpack it first if it is an archive")
    elif tables := [file for file in path.iterdir() if file.name.lower() == "metadata.csv"]:
        samples = _read_table(tables[0])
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
    if by_signer:
        return _split_by_signer(samples, path)
    return samples if any(sample.split == "val" for sample in samples) else _hold_out_val(samples)


def _read_table(table: Path) -> list[Sample]:
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{table}: not UTF-8 text; save it as CSV UTF-8") from error
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:  # anything above the header is a title
                header = ["_".join(cell.lower().split()).replace("filename", "file_name") for cell in cells]
                if {"file_name", "label"} <= set(header):
                    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
                    return [
                        _row_to_sample(table, line, dict(zip(header, row, strict=False)))
                        for line, row in rows
                        if any(row)
                    ]
        except csv.Error as error:
            raise DataError(f"{table}, line {reader.line_num}: {error}") from error
    raise DataError(f"{table}: no header row with the columns file_name and label")


def _row_to_sample(table: Path, line: int, row: dict[str, str]) -> Sample:
    where = f"{table}, line {line}"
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
    folders = _folders_in(root)
    by_split = folders and all(folder.name.lower() in _SPLIT_NAMES for folder in folders)
    samples = []
    for parent in folders if by_split else [root]:
        split = _SPLIT_NAMES[parent.name.lower()] if by_split else "train"
        for folder in _folders_in(parent):
            if not (files := media_in(folder)):
                raise DataError(f"{folder}: the label {folder.name!r} has no photos or clips")
            for file in files:
                signer = "" if file.parent == folder else file.relative_to(folder).parts[0].casefold()
                samples.append(Sample(file, folder.name, signer, split=split))
    return samples


def _folders_in(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith((".", "__MACOSX")))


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


def _split_by_signer(samples: list[Sample], path: Path) -> list[Sample]:
    """Deals out the signers, most prolific first, each to the split that is furthest short of its share."""
    signers = Counter(sample.signer for sample in samples)
    if "" in signers or len(signers) < 3:
        raise DataError(f"{path}: a split by signer needs a signer for every sample, and at least three of them")
    shares = {"train": 0.72, "val": 0.12, "test": 0.16}
    sizes, splits = dict.fromkeys(shares, 0), {}
    for signer, count in signers.most_common():
        splits[signer] = min(shares, key=lambda split: sizes[split] / shares[split])
        sizes[splits[signer]] += count
    return [replace(sample, split=splits[sample.signer]) for sample in samples]


def _hold_out_val(samples: list[Sample]) -> list[Sample]:
    """Holds out whole signers where they are known. Otherwise each label's last files: neighbours look alike."""
    train = [sample for sample in samples if sample.split == "train"]
    held: set[Sample] = set()
    if all(sample.signer for sample in train):
        labels = {sample.label for sample in train}
        for signer, _ in reversed(Counter(sample.signer for sample in train).most_common()):
            more = held | {sample for sample in train if sample.signer == signer}
            if len(held) < _VAL_SHARE * len(train) and {s.label for s in train if s not in more} == labels:
                held = more
    if not held:
        by_label = defaultdict(list)
        for sample in train:
            by_label[sample.label].append(sample)
        for group in by_label.values():
            held.update(group[max(1, int(len(group) * (1 - _VAL_SHARE))) :])
    return [replace(sample, split="val") if sample in held else sample for sample in samples]
