"""Rows of a CSV file as people save it."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from slr.errors import DataError


def read_rows(table: Path, *needed: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row that is not empty, with its place for messages. Column names come in lower case, with _ for spaces."""
    try:
        text = table.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DataError(f"{table}: not UTF-8 text; save it as CSV UTF-8") from error
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:  # anything above the header is a title
                header = ["_".join(cell.lower().split()).replace("filename", "file_name") for cell in cells]
                if set(needed) <= set(header):
                    for row in reader:
                        if any(cells := [cell.strip() for cell in row]):
                            yield f"{table}, line {reader.line_num}", dict(zip(header, cells, strict=False))
                    return
        except csv.Error as error:
            raise DataError(f"{table}, line {reader.line_num}: {error}") from error
    raise DataError(f"{table}: no header row with the columns {' and '.join(needed)}")
