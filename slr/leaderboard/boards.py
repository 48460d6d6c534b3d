"""Records to boards: one for each task, with a row for each model."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from slr.errors import DataError
from slr.leaderboard.records import Claim, Claims, Cost, CostRun, Data, Result, Search, read_all

_PROTOCOLS = {
    "by-signer": "split by signer",
    "random": "random split",
    "random-70": "random 70/15/15 split",
    "sequential": "sequential protocol",
}
_SIGNERS = {"unseen": "unseen signers", "seen": "signers seen in training", "unknown": "signers not recorded"}
_FIRST = "asl-letters"
_SPELLING_RATE = "30"  # the rate that `slr predict` reads at


@dataclass(frozen=True)
class Row:
    """One model's runs on one task, a run to a seed. Scores are their means."""

    task: str
    runs: list[Result]
    cost: Cost | None
    values: dict[str, Any]  # by column key

    @property
    def first(self) -> Result:
        return self.runs[0]

    @property
    def name(self) -> str:
        return self.values["model"]


@dataclass
class Leaderboard:
    boards: dict[str, list[Row]] = field(default_factory=dict)  # best first
    timed_on: dict[str, str] = field(default_factory=dict)  # by task
    claims: list[Claim] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # files that could not be read

    @property
    def rows(self) -> list[Row]:
        return [row for board in self.boards.values() for row in board]


def task_of(data: Data) -> str:
    details: list[Any] = [
        _PROTOCOLS.get(data.protocol),
        data.split != "test" and f"{data.split} split",
        data.variant != "plain" and data.variant,
        data.labels_of and f"the signs that {Path(data.labels_of).name} knows",
    ]
    return ", ".join(filter(None, [data.name.removesuffix(".parquet"), *details])) + f" ({_SIGNERS[data.signers]})"


def load(root: Path) -> Leaderboard:
    if not (root / "results").is_dir():
        raise DataError(f"{root}: it has no results folder")
    found = Leaderboard()
    tasks: dict[str, dict[tuple, list[Result]]] = {}
    for result in read_all(Result, root / "results", found.problems).values():
        rows = tasks.setdefault(task_of(result.data), {})
        # Only runs of one recipe on the same samples are averaged.
        recipe = (
            json.dumps(result.training.recipe | {"seed": 0}, sort_keys=True) if result.training else result.model.sha256
        )
        rows.setdefault((result.model.name, result.data.fingerprint, recipe), []).append(result)
    timings = list(read_all(CostRun, root / "costs", found.problems).values())
    for task in sorted(tasks, key=lambda task: (not task.startswith(f"{_FIRST} ("), task)):
        groups = [sorted(runs, key=seed_of) for runs in tasks[task].values()]
        hashes = {runs[0].model.sha256 for runs in groups}
        shipped = {runs[0].model.sha256 for runs in groups if runs[0].family == "shipped"}
        # Latencies are compared only within one run: the one that covers most of the shipped rows, then of all.
        timing = max(
            timings,
            key=lambda run: (
                sum(cost.model.sha256 in shipped for cost in run.costs),
                sum(cost.model.sha256 in hashes for cost in run.costs),
                run.dataset == groups[0][0].data.name,
            ),
            default=None,
        )
        costs = {cost.model.sha256: cost for cost in timing.costs if cost.model.sha256 in hashes} if timing else {}
        if timing and costs:
            found.timed_on[task] = f"{timing.hardware}, on {timing.dataset}"
        found.boards[task] = _ranked([_row(task, runs, costs.get(runs[0].model.sha256)) for runs in groups])
    found.claims = [
        claim for each in read_all(Claims, root, found.problems, "claims.toml").values() for claim in each.claims
    ]
    found.searches = list(read_all(Search, root / "searches", found.problems).values())
    return found


def seed_of(result: Result) -> int:
    return result.training.seed if result.training else 0


def _row(task: str, runs: list[Result], cost: Cost | None) -> Row:
    first, each = runs[0], [_measured(run) for run in runs]
    values: dict[str, Any] = {key: _mean([own.get(key) for own in each]) for key in each[0]}
    values |= {
        "task": task,
        "model": first.model.name,
        "family": first.family,
        "seeds": len(runs),
        "deviation": round(statistics.stdev(own["accuracy"] for own in each), 4) if runs[1:] and first.scores else None,
        "samples": first.predictions.count if first.predictions else len(next(iter(first.typed.values())).pairs),
        "samples_seen": first.training and first.training.samples_seen,
        "minutes": first.training and first.training.minutes,
        "notes": " ".join(filter(None, ["Not ranked: trained or tuned on this split." * first.saw_split, first.notes])),
    }
    if cost:
        values |= cost.model_dump(include={"parameters", "flops", "megabytes", "peak_memory_mb", "runtime"})
        values |= {
            f"{part}_{rank}": getattr(getattr(cost, part), rank)
            for part in ("model_ms", "pipeline_ms", "eager_ms")
            for rank in ("p50", "p95")
        }
    return Row(task, runs, cost, values)


def _measured(result: Result) -> dict[str, Any]:
    typed = result.typed.get(_SPELLING_RATE) or next(iter(result.typed.values()), None)
    if result.scores is None:
        assert typed
        return {"accuracy": typed.exact, "character_error_rate": typed.character_error_rate}
    corruptions = [trial.accuracy for name, trial in result.robustness.items() if name != "plain"]
    return result.scores.model_dump(exclude={"interval", "resampled", "by_class", "by_source"}) | {
        "low": result.scores.interval[0],
        "high": result.scores.interval[1],
        "robustness": _mean(corruptions),
        "typed": typed and typed.exact,
    }


def _mean(values: list[Any]) -> float | None:
    return round(sum(values) / len(values), 4) if values and None not in values else None


def _ranked(rows: list[Row]) -> list[Row]:
    rows.sort(
        key=lambda row: (
            row.first.saw_split,
            row.values.get("character_error_rate", 0),
            -row.values["accuracy"],
            row.name,
        )
    )
    taken: dict[str, int] = {}
    for rank, row in enumerate(rows, 1):
        taken[row.name] = taken.get(row.name, 0) + 1
        repeat = f" ({taken[row.name]})" if taken[row.name] > 1 else ""
        row.values.update(rank=None if row.first.saw_split else rank, model=row.name + repeat)
    return rows


def pareto_front(rows: Sequence[Row]) -> list[Row]:
    """The timed, ranked rows that no other is both faster and more accurate than, fastest first."""
    front: list[Row] = []
    timed = [row for row in rows if row.cost and row.values["rank"]]
    for row in sorted(timed, key=lambda row: (row.values["model_ms_p50"], -row.values["accuracy"])):
        if not front or row.values["accuracy"] > front[-1].values["accuracy"]:
            front.append(row)
    return front


def drops(rows: Sequence[Row]) -> list[tuple[Row, Row]]:
    """The same weights on a signer that they learned from, and on strangers."""
    ranked = [row for row in rows if row.values["rank"] and row.first.scores and row.first.data.variant == "plain"]

    def networks(row: Row) -> tuple[str, ...]:
        return row.first.model.sha256, *row.first.architectures  # a routed model's two parts share a hash

    strangers = {networks(row): row for row in ranked if row.first.data.signers == "unseen"}
    pairs = [(row, strangers.get(networks(row))) for row in ranked if row.first.data.signers == "seen"]
    return sorted(((same, other) for same, other in pairs if other), key=lambda pair: -pair[0].values["accuracy"])
