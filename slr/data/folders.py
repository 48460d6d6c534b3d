"""Finds the splits and labels in a folder: [WRAPPER/][SPLIT/]LABEL/[SIGNER/]FILE, or files named for their labels."""

from dataclasses import replace
from pathlib import Path

from slr.data.annotations import read_annotated
from slr.data.metadata import files_in, read_metadata, tables_in
from slr.data.names import is_only_a_split, is_signer, is_untitled, label_and_signer, split_named
from slr.data.notes import note, some
from slr.data.samples import Sample
from slr.data.tree import Folder, scan
from slr.errors import DataError
from slr.labels import folded, letters

_MANY = 5  # this many folders beside one named train are a vocabulary, in which train is a word
_WAYS = "put each label's files in a folder of its name, name them as in hello_01.mp4, or add a metadata.csv"


def read_folder(root: Path) -> list[Sample]:
    if tables := files_in(root, "metadata.csv"):  # before the scan, which takes a while in a large set
        return read_metadata(tables[0])
    return _read_set(scan(root))


def _read_set(root: Folder) -> list[Sample]:
    if samples := _read_listed(root):
        return samples
    if splits := _split_folders(root):
        return _read_splits(root, splits)
    if inner := _wrapped(root):
        note(f"Reading the data set in {inner.path}.")
        _leave_out(root, [inner])
        return _read_set(inner)
    return _read_labels(root)


def _read_listed(folder: Folder, split: str = "") -> list[Sample]:
    """By tables or annotations."""
    tables = files_in(folder.path, "metadata.csv") or _other_tables(folder)
    return [sample for table in tables for sample in read_metadata(table, split)] or read_annotated(folder)


def _other_tables(folder: Folder) -> list[Path]:
    """Where folders give the labels, a CSV file may be anything, such as a model's answers."""
    tables = tables_in(folder.path)
    by_split = [table for table in tables if split_named(table.stem)]
    if any(split_named(table.stem) == "train" for table in by_split):
        return by_split
    if tables and _has_labels(folder):
        note(f"{folder.path}: reading the folders, not {some(t.name for t in tables)}; to use a table, give its path.")
        return []
    if len(tables) > 1:
        raise DataError(f"{folder.path}: {some(t.name for t in tables)} each list labels; give the path of one")
    return tables


def _has_labels(folder: Folder) -> bool:
    return sum(map(_is_label, folder.filled)) > 1 or any(map(_has_labels, folder.filled))


def _is_label(folder: Folder) -> bool:
    return not split_named(folder.name) and not is_untitled(folder.name)


def _contents(folder: Folder) -> set[str]:
    """What its labels would be, if it were a set or a split."""
    names = {inner.name for inner in folder.filled} or {label_and_signer(file)[0] for file in folder.loose}
    return {folded(name) for name in names if name and not is_untitled(name)}


def _split_folders(root: Folder) -> list[Folder]:
    """Train and test are also words that people sign, so what lies beside and within such folders decides."""
    named = [folder for folder in root.filled if split_named(folder.name)]
    others = [folder for folder in root.filled if not split_named(folder.name)]
    if not named or not others:
        return named
    within, beside = set().union(*map(_contents, named)), {folded(folder.name) for folder in others}
    alphabet = len(others) > 1 and sum(len(letters(name)) == 1 for name in beside) > len(beside) / 2
    if not any(split_named(folder.name) == "train" for folder in named) and (
        held := [f for f in named if alphabet or is_only_a_split(f.name) or len(_contents(f) & beside) > 1]
    ):
        return [Folder(root.path, [], [folder for folder in root.filled if folder not in held]), *held]
    nested, paired = any(folder.filled for folder in named), len({split_named(folder.name) for folder in named}) > 1
    alike = [folder for folder in others if _contents(folder) & within]
    if any(is_only_a_split(folder.name) for folder in named):
        return named
    if within and all(map(is_signer, within)):
        return []
    if nested and not alike and (paired or not any(folder.filled for folder in others)) and len(others) < _MANY:
        return named
    if paired and not alike and len(set.intersection(*map(_contents, named))) > 1:
        return named
    if nested and len(others) < _MANY:
        raise DataError(
            f"{root.path}: {some(f.name for f in named)} could be splits or labels, beside "
            f"{some(f.name for f in others)}. If splits, move the other folders away; if labels, name the folders "
            "in them signer-1, signer-2 and so on, or list the files in a metadata.csv"
        )
    if all(is_untitled(folder.name) for folder in others):
        return named
    note(f"{root.path}: taking {some(f.name for f in named)} for signs, like the folders beside them, not for splits.")
    return []


def _read_splits(root: Folder, splits: list[Folder]) -> list[Sample]:
    _leave_out(root, [f for split in splits for f in (split.folders if split.path == root.path else [split])])
    names = {folder.path: "train" if folder.path == root.path else split_named(folder.name) for folder in splits}
    read: dict[Path, list[Sample]] = {}
    known: dict[str, str] = {}
    for folder in sorted(splits, key=lambda folder: names[folder.path] != "train"):
        split = names[folder.path]
        read[folder.path] = [replace(sample, split=split) for sample in _read_split(folder, split, known)]
        if split == "train":
            known |= {folded(sample.label): sample.label for sample in read[folder.path]}
    return [sample for folder in splits for sample in read[folder.path]]


def _read_split(folder: Folder, split: str, known: dict[str, str]) -> list[Sample]:
    """`known` holds train's labels."""
    if samples := _read_listed(folder, split):
        return samples
    if len(folder.filled) == 1 and folded((inner := folder.filled[0]).name) not in known:
        holds_labels = _contents(inner) & known.keys() if known else _wrapped(folder)
        if holds_labels or not _is_label(inner):
            _leave_out(folder, [inner])
            return _read_split(inner, split, known)
    if folder.filled or split == "train" or not known:
        return _read_labels(folder)
    samples, unlabelled = [], []
    for file in folder.loose:
        label, signer = label_and_signer(file)
        if folded(label) in known:
            samples.append(Sample(file, known[folded(label)], signer))
        else:
            unlabelled.append(file.name)
    if unlabelled:
        note(f"{folder.path}: leaving out files whose names give none of train's labels: {some(unlabelled, 3)}.")
    return samples


def _wrapped(root: Folder) -> Folder | None:
    """The one folder that holds the set, as after unpacking an archive. It may instead be the only label."""
    if len(root.filled) != 1 or len(root.loose) > len((inner := root.filled[0]).files):
        return None
    if any(folder is not inner and not any(folder.path.iterdir()) for folder in root.folders):
        return None  # a label that is still empty
    if inner.filled:
        return inner if _by_signer(inner) or not all(is_signer(folder.name) for folder in inner.filled) else None
    return inner if len(_contents(inner)) > 1 or is_untitled(inner.name) or _read_listed(inner) else None


def _by_signer(root: Folder) -> bool:
    """SIGNER/LABEL/FILE"""
    return all(is_signer(folder.name) for folder in root.filled) and any(len(_contents(f)) > 1 for f in root.filled)


def _read_labels(root: Folder) -> list[Sample]:
    if root.loose and len(root.filled) < 2 and 2 * len(root.loose) > len(root.files):
        _leave_out(Folder(root.path, [], root.folders), [])
        return _read_named(root)
    if not root.filled:
        return []
    _leave_out(root, root.folders)
    if _by_signer(root):
        return [replace(s, signer=folder.name.casefold()) for folder in root.filled for s in _read_labels(folder)]
    # LABEL/SPLIT/FILE. Without a train among them, Val and Dev are people.
    by_split = any(split_named(inner.name) == "train" for folder in root.filled for inner in folder.filled)
    samples = []
    for folder in root.folders:
        if not folder.files:
            raise DataError(f"{folder.path}: the label {folder.name!r} has no photos or clips")
        if by_split and any(split_named(inner.name) and inner.filled for inner in folder.filled):
            raise DataError(f"{folder.path}: it has splits of its own, so it is a data set, not a label; give it alone")
        marks = {file: inner.name for inner in folder.filled for file in inner.files}
        for file in folder.files:
            mark = marks.get(file, "")
            split = split_named(mark) if by_split else ""
            samples.append(Sample(file, folder.name, "" if split else mark.casefold(), split=split or "train"))
    return samples


def _read_named(root: Folder) -> list[Sample]:
    samples = [Sample(file, *label_and_signer(file), split="train") for file in root.loose]
    vocabulary = len(_contents(Folder(root.path, root.loose, []))) > 1  # in which "take" and "photo" are signs
    if nameless := [s.path.name for s in samples if not s.label or (is_untitled(s.label) and not vocabulary)]:
        raise DataError(f"{root.path}: no label in the names of {some(nameless, 3)}; {_WAYS}")
    note(f"{root.path}: taking the labels from the files' names: {some(sorted({s.label for s in samples}), 30)}.")
    return samples


def _leave_out(root: Folder, used: list[Folder]) -> None:
    paths = {folder.path for folder in used}
    if names := [f"{f.name}/" for f in root.filled if f.path not in paths] + [file.name for file in root.loose]:
        note(f"{root.path}: leaving out what is in no split or label: {some(names, 5)}.")
