"""A Parquet file with a sequence of landmarks in each row."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from slr.data.include import from_include
from slr.data.metadata import split_of
from slr.data.samples import Sample, Stored
from slr.errors import DataError

_EXPECTED = "expected the columns id, label and points (frames × 67 × 2)"


def read_parquet(path: Path) -> list[Sample]:
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.read_table(path)
    except (OSError, ValueError) as error:
        raise DataError(f"{path}: not a readable Parquet file ({error})") from error
    table = table.rename_columns([name.strip().lower() for name in table.column_names])
    if unclear := [name for name in ("id", "label", "points") if table.column_names.count(name) != 1]:
        raise DataError(f"{path}: {_EXPECTED}, but {unclear[0]} is missing or repeated")
    rows = table.select([name for name in ("id", "label", "signer", "split") if name in table.column_names])
    samples = []
    for number, (cells, points) in enumerate(zip(rows.to_pylist(), table["points"], strict=True), 1):
        where = f"{path}, row {number}"
        row = {column: _text(value, column, where) for column, value in cells.items()}
        if empty := [column for column in ("id", "label") if not row[column]]:
            raise DataError(f"{where}: {empty[0]} is empty")
        split = split_of(row.get("split", ""), where)
        stored = Stored(partial(_points, points, where), from_include)
        samples.append(Sample(path / row["id"], row["label"], row.get("signer", ""), "", split, stored))
    return samples


def _text(value: object, column: str, where: str) -> str:
    if isinstance(value, list | dict):
        raise DataError(f"{where}: {column} should be text or a number")
    if isinstance(value, float):  # pandas makes floats of whole numbers in a column with gaps
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()


def _points(cell: Any, where: str) -> np.ndarray:
    try:
        nested = cell.values.type.num_fields
        points = np.asarray(cell.as_py() if nested else cell.values, np.float32)
        if points.size and points.shape[1:] in ((), (134,), (67, 2)):
            return points.reshape(-1, 67, 2)
    except AttributeError, TypeError, ValueError:
        pass
    raise DataError(f"{where}: points is not a list of frames × 67 × 2 numbers")
