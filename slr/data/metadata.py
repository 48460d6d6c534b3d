"""A CSV file that lists photos and clips with their labels."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from slr.data.names import split_named
from slr.data.samples import Sample
from slr.data.tables import has_columns, read_rows
from slr.errors import DataError
from slr.labels import folded


def files_in(folder: Path, pattern: str) -> list[Path]:
    """In any case, without hidden files."""
    return sorted(file for file in folder.iterdir() if re.fullmatch(rf"(?!\.){pattern}", file.name, re.IGNORECASE))


def tables_in(folder: Path) -> list[Path]:
    return [file for file in files_in(folder, r".*\.[ct]sv") if has_columns(file, "file_name", "label")]


class Finder:
    """Finds the files that a table names. It may have been written where case or Unicode form does not count."""

    def __init__(self, root: Path, hint: str = "") -> None:
        self._root, self._hint = root, hint

    @cached_property
    def _index(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for file in filter(Path.is_file, self._root.rglob("*")):
            for name in {file.relative_to(self._root).as_posix(), file.name}:
                index[folded(name)].append(file)
        return index

    def find(self, name: str, where: str) -> Path:
        if (path := self._root / name.replace("\\", "/")).is_file():
            return path
        for form in (normalize(kind, str(path)) for kind in ("NFC", "NFD")):
            if Path(form).is_file():
                return Path(form)
        found = self._index.get(folded(Path(name.replace("\\", "/")).as_posix()), [])
        if len(found) > 1 and self._hint:  # train.csv means the 1.jpg in train/
            found = [file for file in found if split_named(file.relative_to(self._root).parts[0]) == self._hint]
        if len(found) > 1:
            raise DataError(f"{where}: {name} could be {found[0]} or {found[1]}; give its path")
        if not found:
            raise DataError(f"{where}: there is no file {name}")
        return found[0]


def read_metadata(table: Path, split: str = "") -> list[Sample]:
    """Rows that name no split take `split`, or else the one in the table's own name."""
    split = split or split_named(table.stem)
    finder, samples = Finder(table.parent, split), []
    for where, row in read_rows(table, "file_name", "label"):
        row.setdefault("label", "")
        for column in ("file_name", "label"):
            if not row.get(column) and not is_unknown(Path(row.get("file_name", ""))):
                raise DataError(f"{where}: {column} is empty")
        path, signer = finder.find(row["file_name"], where), row.get("signer", "").casefold()
        samples.append(
            Sample(path, row["label"], signer, row.get("source", ""), split_of(row.get("split") or split, where))
        )
    return samples


def is_unknown(file: Path) -> bool:
    """Whether it may go without a label, as an example of what should type nothing."""
    return file.parent.name.lower() == "unknown"


def split_of(name: str, where: str) -> str:
    if split := split_named(name or "train"):
        return split
    raise DataError(f"{where}: the split is {name!r}, not train, val or test")
