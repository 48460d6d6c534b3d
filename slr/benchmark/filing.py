"""Where a record is written. It replaces only an earlier record of its kind, and never a fuller one."""

import os
from pathlib import Path

from slr.errors import DataError
from slr.leaderboard.records import Check, CostRun, Part, Result, Search, file_name, name_for, read, write
from slr.outputs import check_writable


def check_place(path: Path, kind: type[Part], every: int = 1) -> None:
    check_writable(path)
    if not os.path.lexists(path):
        return
    try:
        earlier = read(kind, path)
    except DataError as error:
        raise DataError(f"{path}: it exists, and is not a record of this measure; choose another --out") from error
    had = earlier.data.every if isinstance(earlier, Result) else every
    if every > (earlier.data.get("every", 1) if isinstance(earlier, Check) else had):
        raise DataError(f"{path}: it has more samples than this run would; choose another --out")


def file_record(record: Result | CostRun | Check | Search, root: Path, out: Path | None) -> Path:
    """In `out`, if that is given and can take it. A measurement is never thrown away."""
    if isinstance(record, Result) and out and out.exists() and len(read(Result, out).truths) > len(record.truths):
        write(record, usual := _usual_place(record, root))
        raise DataError(f"{out}: it has more samples than this run, whose record is in {usual}")
    write(record, path := out or _usual_place(record, root))
    return path


def _usual_place(record: Result | CostRun | Check | Search, root: Path) -> Path:
    if isinstance(record, Result):
        return root / "results" / name_for(record)
    if isinstance(record, Search):
        return root / "searches" / file_name(record.name)
    if isinstance(record, Check):
        models = (f"{model.name} {model.sha256[:6]}" for model in record.models)
        return root / "checks" / file_name(record.measure, *map(str, record.data.values()), *models)
    first, weights = record.costs[0].model, sum(int(cost.model.sha256, 16) for cost in record.costs)
    return root / "costs" / file_name(record.dataset, record.hardware, first.name, f"{weights % 16**6:06x}")
