"""Folders of records to boards: one for each task, with a row for each model."""

import contextlib
import itertools
import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from slr.errors import DataError
from slr.leaderboard import tasks
from slr.leaderboard.records import RECORDS, Budget, Claim, Claims, CostRun, Data, Result, Search, read_all
from slr.leaderboard.rows import Row, rows_of
from slr.leaderboard.standing import arrange

LOCAL = Path("leaderboard")  # where `slr benchmark` writes

_PROTOCOLS = {
    "by-signer": "split by signer",
    "random": "random split",
    "random-70": "random 70/15/15 split",
    "sequential": "sequential protocol",
}
_SIGNERS = {"unseen": "unseen signers", "seen": "signers seen in training", "unknown": "signers not recorded"}


@dataclass(frozen=True)
class Board:
    title: str
    task: tasks.Task | None  # None for a user's own samples
    rows: list[Row]  # best first, each followed by those that fold under it
    timed_on: str

    def named(self, name: str) -> Row | None:
        return next((row for row in self.rows if row.name == name), None)

    def matches(self, text: str) -> bool:
        return text.casefold() in f"{self.title}\n{self.task.id if self.task else ''}".casefold()


@dataclass(frozen=True)
class Leaderboard:
    results: dict[str, list[tuple[Result, bool]]] = field(default_factory=dict)  # by title, with whether it is local
    timings: list[CostRun] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    budgets: list[Budget] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # files that could not be read

    @cached_property
    def boards(self) -> dict[str, Board]:
        """The tasks' come first."""
        places = {task: at for at, task in enumerate(tasks.TASKS.values())}
        made = [self._board(title, records) for title, records in self.results.items()]
        made.sort(key=lambda b: (places[b.task] if b.task else len(places), b.rows[0].first.data.variant != "plain"))
        return {board.title: board for board in made}

    @property
    def rows(self) -> list[Row]:
        return [row for board in self.boards.values() for row in board.rows]

    def adding(self, entry: Result | None) -> Leaderboard:
        """As one visitor sees it."""
        if entry is None:
            return self
        title = title_of(entry.data)
        added = replace(self, results=self.results | {title: [*self.results.get(title, []), (entry, True)]})
        vars(added)["boards"] = self.boards | {title: self._board(title, added.results[title])}
        return added

    def _board(self, title: str, records: list[tuple[Result, bool]]) -> Board:
        task = tasks.claimed_by(records[0][0].data)
        rows = arrange(rows_of(title, records, self.budgets), task)
        for row in rows:
            row.values["task_id"] = task and task.id
        return Board(title, task, rows, _add_costs(rows, self.timings))


def title_of(data: Data) -> str:
    if task := tasks.claimed_by(data):
        data = task.data("", data.variant)
    details: list[Any] = [
        _PROTOCOLS.get(data.protocol),
        data.split != "test" and f"{data.split} split",
        data.variant != "plain" and data.variant,
        data.labels_of and f"the signs that {Path(data.labels_of).name} knows",
    ]
    return ", ".join(filter(None, [data.name.removesuffix(".parquet"), *details])) + f" ({_SIGNERS[data.signers]})"


def folders(local: Path | None, *, only: bool = False) -> list[Path]:
    """The project's records, then a user's own."""
    if (local or only) and not ((local or LOCAL) / "results").is_dir():
        raise DataError(f"{local or LOCAL}: it has no results folder")
    return list(dict.fromkeys(path.resolve() for path in [RECORDS] * (not only) + [local or LOCAL]))


def load(*roots: Path) -> Leaderboard:
    """Records in later folders add to those of the first, and alter none of them."""
    found = Leaderboard()
    for at, root in enumerate(roots):
        results = read_all(Result, root / "results", found.problems)
        # Of two records of the same weights, the one with the plainer name was placed there on purpose.
        for path in sorted(results, key=lambda path: (results[path].family != "shipped", len(path.name))):
            found.results.setdefault(title_of(results[path].data), []).append((results[path], at > 0))
        found.timings.extend(read_all(CostRun, root / "costs", found.problems).values())
        searches = read_all(Search, root / "searches", found.problems).values()
        found.searches.extend([search for search in searches if search not in found.searches])
        for stated in read_all(Claims, root, found.problems, "claims.toml").values():
            found.claims.extend([] if found.claims else stated.claims)
            found.budgets.extend(stated.budgets)
    return found


class Watched:
    """A leaderboard that is read again once its files have changed."""

    def __init__(self, roots: Sequence[Path]) -> None:
        self._roots, self._lock = roots, threading.Lock()
        self._state: object = None
        self._found = Leaderboard()

    def now(self) -> Leaderboard:
        with self._lock:
            if (state := list(self._stamps())) != self._state:
                self._found, self._state = load(*self._roots), state
            return self._found

    def _stamps(self) -> Iterator[tuple[str, int, int]]:
        for root, kind in itertools.product(self._roots, ("results", "costs", "searches")):
            with contextlib.suppress(OSError), os.scandir(root / kind) as files:
                yield from ((file.path, file.stat().st_mtime_ns, file.stat().st_size) for file in files)


def _add_costs(rows: Sequence[Row], timings: Sequence[CostRun]) -> str:
    """From the run that timed most of the shipped rows, or else from any. Returns where that run was."""
    hashes = {row.first.model.sha256: row for row in reversed(rows)}

    def coverage(run: CostRun) -> tuple[int, bool, int]:
        timed = [hashes[cost.model.sha256] for cost in run.costs if cost.model.sha256 in hashes]
        shipped = sum(row.first.family == "shipped" for row in timed)
        return shipped, run.dataset == rows[0].first.data.name, len(timed)

    def fits(run: CostRun) -> bool:
        return bool(coverage(run)[2])

    runs = sorted(filter(fits, timings), key=coverage, reverse=True)
    for run in reversed(runs):
        costs = {cost.model.sha256: cost for cost in run.costs}
        for row in rows:
            if cost := costs.get(row.first.model.sha256):
                row.cost, row.timed_alone = cost, run is not runs[0]
                row.values |= cost.model_dump(include={"parameters", "flops", "megabytes", "peak_memory_mb", "runtime"})
                row.values |= {
                    f"{part}_{rank}": getattr(getattr(cost, part), rank)
                    for part in ("model_ms", "pipeline_ms", "eager_ms")
                    for rank in ("p50", "p95")
                }
                row.values["timed_apart"] = f"{run.hardware}, on {run.dataset}" if row.timed_alone else None
    return f"{runs[0].hardware}, on {runs[0].dataset}" if runs else ""


def pareto_front(rows: Sequence[Row]) -> list[Row]:
    """Of the rows that were timed together and do not stand apart, those that no other beats in both, fastest first."""
    front: list[Row] = []
    timed = [row for row in rows if row.cost and not (row.apart or row.timed_alone)]
    for row in sorted(timed, key=lambda row: (row.values["model_ms_p50"], -row.values["accuracy"])):
        if not front or row.values["accuracy"] > front[-1].values["accuracy"]:
            front.append(row)
    return front


def drops(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """The same weights on a signer that they learned from, and on strangers."""
    fair = [row for row in rows if not (row.under or row.first.saw_split)]
    fair = [row for row in fair if row.first.scores and row.first.data.variant == "plain"]

    def networks(row: Row) -> tuple[str, ...]:
        return row.first.model.sha256, *row.first.architectures  # a routed model's two parts share a hash

    strangers = {networks(row): row for row in fair if row.first.data.signers == "unseen"}
    pairs = [(row, strangers.get(networks(row))) for row in fair if row.first.data.signers == "seen"]
    return sorted(((same, other) for same, other in pairs if other), key=lambda pair: -pair[0].values["accuracy"])
