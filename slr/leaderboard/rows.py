"""Records to rows: a model's seeds are one row, and a second record of the same weights is no seed."""

import json
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from slr.leaderboard.budgets import share_of_budget
from slr.leaderboard.records import Budget, Cost, Result
from slr.tracking import VERSION as TRACKER

_SPELLING_RATE = "30"  # the rate that `slr predict` reads at
MIRRORED = "mirrored"


@dataclass(eq=False)
class Row:
    """One model's runs on one board, a run to a seed. Scores are their means."""

    task: str  # the board's title
    runs: list[Result]
    values: dict[str, Any]  # by column key
    local: bool = False  # not one of the project's records
    apart: str = ""  # why it is not ranked
    under: Row | None = None
    cost: Cost | None = None
    timed_alone: bool = False  # in another run than the board's other rows

    @property
    def first(self) -> Result:
        return self.runs[0]

    @property
    def name(self) -> str:
        return self.values["model"]

    @property
    def shortened(self) -> str:
        share = self.values.get("paper_budget")
        return f"shortened to {percent(share)}" if share is not None and share < 0.995 else ""

    @property
    def label(self) -> str:
        """Its name for a reader, who must not take a shortened run for the paper's own."""
        return f"{self.name} ({self.shortened})" if self.shortened else self.name


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{share * 100:.2g}%"


def rows_of(task: str, records: Sequence[tuple[Result, bool]], budgets: Sequence[Budget]) -> list[Row]:
    """Each record comes with whether it is local. Of two for the same weights, the earlier stands."""
    groups: list[tuple[list[Result], bool, int | None]] = []  # runs, whether local, and which group they repeat
    seeds_of: dict[tuple, int] = {}
    known: dict[tuple, tuple[int, Result]] = {}
    # A quick look at some samples must not stand for a full record.
    for run, local in sorted(records, key=lambda each: -len(each[0].truths)):
        marks: list[tuple[str, ...]] = [(run.model.sha256, run.adjusted)]
        # A copy under another name has another hash, but the same training. Only spelling depends on its settings.
        marks += [(run.lineage, run.adjusted, "" if run.scores else repr(run.typed))] * bool(
            run.lineage and run.family != "exported"
        )
        if earlier := next((known[mark] for mark in marks if mark in known), None):
            at, other = earlier
            if (run.model.name, run.predictions, run.typed) != (other.model.name, other.predictions, other.typed):
                groups.append(([run], local, at))
            continue
        recipe = json.dumps(run.training.recipe | {"seed": 0}, sort_keys=True) if run.training else run.model.sha256
        at = seeds_of.setdefault((run.model.name, run.family, local, run.data.fingerprint, recipe), len(groups))
        if at < len(groups) and run.seed not in [other.seed for other in groups[at][0]]:
            groups[at][0].append(run)
        else:
            at = len(groups)
            groups.append(([run], local, None))
        known |= dict.fromkeys(marks, (at, run))
    rows = [_row(task, sorted(runs, key=lambda run: run.seed), local, budgets) for runs, local, _ in groups]
    for row, (_, _, repeats) in zip(rows, groups, strict=True):
        if repeats is not None:
            row.under, row.apart = rows[repeats], f"{rows[repeats].name} measured again"
    return sorted(rows, key=lambda row: (bool(row.under), row.local, row.first.family != "shipped"))


def _row(task: str, runs: list[Result], local: bool, budgets: Sequence[Budget]) -> Row:
    first, each = runs[0], [_measured(run) for run in runs]
    values: dict[str, Any] = {key: _mean([own.get(key) for own in each]) for key in each[0]}
    values |= {
        "task": task,
        "model": first.model.name,
        "family": first.family,
        "seeds": len(runs),
        "deviation": round(statistics.stdev(own["accuracy"] for own in each), 4) if runs[1:] and first.scores else None,
        "samples": len(first.truths),
        "samples_seen": first.training and first.training.samples_seen,
        "paper_budget": share_of_budget(first, budgets),
        "minutes": first.training and first.training.minutes,
        "tracker": _tracker(first),
    }
    return Row(task, runs, values, local)


def _tracker(run: Result) -> str:
    if not (version := run.versions.get("tracker")):
        return "its own"
    if run.networks and all(each.get("input") == "frame" and not each.get("overlay") for each in run.networks):
        return "none"
    return version if version == str(TRACKER) else f"{version} (not the current one)"


def _measured(result: Result) -> dict[str, Any]:
    typed = result.typed.get(_SPELLING_RATE) or next(iter(result.typed.values()), None)
    if result.scores is None:
        assert typed
        return {"accuracy": typed.exact, "character_error_rate": typed.character_error_rate}
    low, high = _wilson(result.scores.accuracy, len(result.truths))
    corruptions = [trial.accuracy for name, trial in result.robustness.items() if name not in ("plain", MIRRORED)]
    return {key: value for key, value in result.scores if value is None or isinstance(value, float)} | {
        # A few signers who happen to score alike do not make a figure surer than its samples do.
        "low": min(result.scores.interval[0], low),
        "high": max(result.scores.interval[1], high),
        "robustness": _mean(corruptions),
        "typed": typed and typed.exact,
    }


def _wilson(share: float, count: int, z: float = 1.959964) -> tuple[float, float]:
    middle, reach = share + z * z / (2 * count), z * (share * (1 - share) / count + (z / (2 * count)) ** 2) ** 0.5
    return (middle - reach) / (1 + z * z / count), (middle + reach) / (1 + z * z / count)


def _mean(values: list[Any]) -> float | None:
    return round(sum(values) / len(values), 4) if values and None not in values else None


def is_symmetric(networks: Sequence[dict[str, Any]]) -> bool:
    """Whether they treat both hands alike by construction, so that a mirror image tests nothing."""
    return bool(networks) and all(
        each.get("input") in ("points", "trail", "crop")
        or each.get("architecture") in ("ect", "motion-net", "sign-net")
        for each in networks
    )
