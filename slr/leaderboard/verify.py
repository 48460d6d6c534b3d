"""Checks records against themselves and against the committed weights. It needs no data set."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from slr.checkpoints import AUTO, shipped_names, weights_hash
from slr.errors import DataError, SlrError
from slr.leaderboard import scores, tasks
from slr.leaderboard.boards import load
from slr.leaderboard.compare import ids_of
from slr.leaderboard.records import RECORDS, Check, CostRun, Model, Result, Search, read_all
from slr.tracking import VERSION as TRACKER

_KEPT = "leaderboard/checkpoints/"
_ROUNDING = 2e-4
_RESAMPLING = 0.01  # another SciPy may draw other resamples


def verify(root: Path) -> tuple[int, list[str]]:
    """How many records were read, and everything that is wrong."""
    if not (root / "results").is_dir():
        raise DataError(f"{root}: it has no results folder")
    problems = load(root).problems
    results, costs = read_all(Result, root / "results", []), read_all(CostRun, root / "costs", [])
    checks, searches = read_all(Check, root / "checks", problems), read_all(Search, root / "searches", [])
    models = [(path, record.model) for path, record in results.items()]
    models += [(path, model) for path, check in checks.items() for model in check.models]
    models += [(path, cost.model) for path, run in costs.items() for cost in run.costs]
    hashes = {source: _committed_hash(source, root) for source in {model.source for _, model in models}}
    problems += [
        f"{path.name}: {fault}" for path, model in models for fault in _weights_faults(model, hashes[model.source])
    ]
    for path, result in results.items():
        problems += [f"{path.name}: {fault}" for fault in faults_of(result)]
    problems += [
        f"{path.name}: committed weights must be measured with the current tracker, {TRACKER}"
        for path, result in results.items()
        if hashes[result.model.source] and result.versions.get("tracker") != str(TRACKER) and root.resolve() == RECORDS
    ]
    for path, search in searches.items():
        if not _converges_as_stated(search):
            problems.append(f"{path.name}: its convergence does not follow from its trials")
    return len(results) + len(costs) + len(checks) + len(searches), problems


def faults_of(result: Result) -> Iterator[str]:
    yield from (f"{name} does not follow from its predictions" for name in _wrong_scores(result))
    if result.family == "shipped" and result.model.source not in shipped_names():
        yield f"{result.model.source} is not a shipped model"
    if (task := tasks.claimed_by(result.data)) and result.data.task == task.id:
        samples = [task.samples.get(id) for id in ids_of(result)]
        if [sample and sample.label for sample in samples] != result.truths or (
            result.predictions
            and [sample and sample.signer for sample in samples] != result.predictions.signers.tolist()
        ):
            yield f"its samples, labels or signers are not those of {task.id}"


def _committed_hash(source: str, root: Path) -> str | None:
    """None for a model that the project does not hold."""
    if source.startswith(_KEPT):
        source = str((root / "checkpoints" / source.removeprefix(_KEPT)).resolve())
    elif source not in (*shipped_names(), AUTO):
        return None
    try:
        return weights_hash(source)
    except SlrError, OSError:
        return "missing"


def _weights_faults(model: Model, committed: str | None) -> Iterator[str]:
    if committed not in (None, model.sha256):
        yield f"it was measured on other weights than the committed {model.source}"


def _wrong_scores(result: Result) -> Iterator[str]:
    if result.predictions and result.scores:
        again = scores.score(result.predictions, needs_hand=result.scores.hands_found is not None).model_dump()
        for name, stated in result.scores.model_dump().items():
            if not _close(stated, again[name], _RESAMPLING if name == "interval" else _ROUNDING):
                yield name
    for name, trial in result.robustness.items():
        if trial != scores.trial([flag == "1" for flag in trial.right]):
            yield f"robustness.{name}"
    for name, typed in result.typed.items():
        if typed != scores.transcripts(typed.pairs):
            yield f"typed.{name}"


def _close(a: Any, b: Any, slack: float) -> bool:
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(_close(a[key], b[key], slack) for key in a)
    return a == b if a is None or b is None or isinstance(a, str) else bool(np.allclose(a, b, 0, slack))


def _converges_as_stated(search: Search) -> bool:
    try:
        return scores.convergence(search.studies) == search.convergence
    except KeyError, TypeError, ValueError:
        return False
