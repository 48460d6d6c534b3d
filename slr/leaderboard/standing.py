"""Which rows of a board are ranked, which stand apart, and which fold under another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from slr.leaderboard.records import Result
from slr.leaderboard.rows import Row
from slr.leaderboard.tasks import Task, digest_of


def arrange(rows: Sequence[Row], task: Task | None) -> list[Row]:
    """Best first, each followed by what folds under it. An earlier row keeps its name, so give the project's first."""
    taken = Counter[str]()
    fullest = max((row.first for row in rows), key=lambda run: (run.data.every == 1, len(run.truths)))
    for row in rows:
        taken[name := row.name] += 1
        row.values["model"] += f" ({taken[name]})" * (taken[name] > 1)
        row.apart = row.apart or _why_apart(row.first, task, fullest)
    heads = [row for row in rows if row.first.family not in ("exported", "ablation") and not row.under]
    for row in rows:
        row.under = row.under or _head_of(row, heads)
    tops = sorted((row for row in rows if not row.under), key=_order)
    folded: dict[int, list[Row]] = {id(top): [] for top in tops}
    for row in sorted((row for row in rows if row.under), key=_order):
        while row.under and row.under.under:
            row.under = row.under.under
        folded[id(row.under)].append(row)
    places: dict[tuple[float, float], int] = {}
    ranks = {id(row): places.setdefault(_score(row), at) for at, row in enumerate(tops, 1) if not row.apart}
    for row in rows:
        notes = [row.apart and f"Not ranked: {row.apart}.", row.first.notes]
        row.values.update(rank=ranks.get(id(row)), under=row.under and row.under.name)
        row.values["notes"] = " ".join(filter(None, notes))
    return [row for top in tops for row in (top, *folded[id(top)])]


def _score(row: Row) -> tuple[float, float]:
    return row.values.get("character_error_rate", 0), -row.values["accuracy"]


def _order(row: Row) -> tuple[Any, ...]:
    return bool(row.apart), _score(row), row.name


def is_whole(run: Result, task: Task) -> bool:
    """Whether it has a prediction for each of the task's samples, and for no other."""
    return not run.sample_ids and run.data.task in ("", task.id) and digest_of(run.truths) == task.digest


def _why_apart(run: Result, task: Task | None, fullest: Result) -> str:
    """A user's own set is no task, so its fullest record stands for it."""
    count = len(run.truths)
    if run.saw_split:
        return "trained, tuned or chosen by looking at these samples"
    if task is None:
        if run.data.every > 1:
            return f"only one sample in {run.data.every}"
        return "" if run.data.fingerprint == fullest.data.fingerprint else "other samples than this board's"
    if is_whole(run, task):
        return "" if task.spelled != bool(run.scores) else "another measure than the task's"
    if run.data.task == task.id or (run.format_version == 1 and run.data.every > 1):
        return f"only {count:,} of the task's {task.count:,} samples"
    return f"measured on {run.data.task}" if run.data.task else f"its {count:,} samples are not the task's"


def _head_of(row: Row, heads: Sequence[Row]) -> Row | None:
    """An export's model has its training. An ablation's has its networks, and its description or the likest recipe."""
    run = row.first
    if run.family == "exported":
        return next((head for head in heads if run.lineage and head.first.lineage == run.lineage), None)
    if run.family != "ablation":
        return None
    own = _settings(run)
    described = {setting for setting in own if setting.startswith(".description=")}
    alike = [head for head in heads if head.first.architectures == run.architectures]
    return min(alike, key=lambda head: [len(each - _settings(head.first)) for each in (described, own)], default=None)


def _settings(run: Result) -> set[str]:
    def leaves(value: Any, key: str) -> Iterator[str]:
        if isinstance(value, dict | list):
            for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
                yield from leaves(inner, f"{key}.{name}")
        else:
            yield f"{key}={value}"

    return set(leaves(run.training.recipe if run.training else {}, ""))
