"""Rows of a CSV file as people save it."""

import csv
import io
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from slr.errors import DataError

_SEPARATORS = ",;\t|"
_TOP = 50  # lines within which a header is looked for, to tell what kind of table it is


def read_rows(table: Path, *needed: str, as_written: bool = False) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not empty, with its place for messages. Column names come in lower case, with _ for spaces.

    `as_written` leaves the names of the columns that are not needed as they are.
    """
    text = _text(table)
    for separator in _SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:  # anything above the header is a title
                header = _header(cells)
                if set(needed) <= set(header):
                    if as_written:
                        header = [
                            name if name in needed else cell.strip() for name, cell in zip(header, cells, strict=True)
                        ]
                    for row in reader:
                        if any(cells := [cell.strip() for cell in row]):
                            yield f"{table}, line {reader.line_num}", dict(zip(header, cells, strict=False))
                    return
        except csv.Error as error:
            raise DataError(f"{table}, line {reader.line_num}: {error}") from error
    raise DataError(f"{table}: no header row with the columns {' and '.join(needed)}")


def read_cells(table: Path, fits: Callable[[list[str]], bool]) -> Iterator[tuple[str, list[str]]]:
    """The same for a table that may have no header. Its separator is the one by which an early row `fits`."""
    text = _text(table)
    for separator in sorted(_SEPARATORS, key=lambda mark: mark == ","):  # the comma may be a decimal mark
        lines = partial(csv.reader, delimiter=separator, skipinitialspace=True)
        try:
            if any(fits([cell.strip() for cell in row]) for row in islice(lines(io.StringIO(text)), _TOP)):
                for row in (reader := lines(io.StringIO(text))):
                    if any(cells := [cell.strip() for cell in row]):
                        yield f"{table}, line {reader.line_num}", cells
                return
        except csv.Error as error:
            raise DataError(f"{table}: {error}") from error


def _text(table: Path) -> str:
    try:
        return table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{table}: not UTF-8 text; save it as CSV UTF-8") from error


def first_rows(table: Path) -> Iterator[list[str]]:
    """Its first lines, cut by each separator in turn."""
    with table.open(encoding="utf-8-sig", errors="replace") as file:
        lines = list(islice(file, _TOP))
    return ([cell.strip().strip('"') for cell in line.split(mark)] for mark in _SEPARATORS for line in lines)


def has_columns(table: Path, *needed: str) -> bool:
    return any(set(needed) <= set(header) for header in header_rows(table))


def header_rows(table: Path) -> Iterator[list[str]]:
    """Each of its first lines, as if it were the header."""
    return map(_header, first_rows(table))


def _header(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().split()).replace("filename", "file_name") for cell in cells]
