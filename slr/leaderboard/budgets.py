"""How a run's training compares with its paper's."""

from collections.abc import Sequence

from slr.leaderboard.records import Budget, Result


def budget_of(run: Result, budgets: Sequence[Budget]) -> Budget | None:
    """A run follows a paper if it trains one of the paper's networks on the data that stands for the paper's."""
    if not run.training or run.family not in ("paper", "baseline", "ablation"):
        return None
    sets = [data.get("path") for data in run.training.recipe.get("data", [])]
    return next((b for b in budgets if sets == [b.dataset] and set(run.architectures) <= set(b.architectures)), None)


def share_of_budget(run: Result, budgets: Sequence[Budget]) -> float | None:
    budget = budget_of(run, budgets)
    return round(run.training.samples_seen / budget.samples, 4) if budget and run.training else None


def departures(run: Result, budgets: Sequence[Budget]) -> list[str]:
    """What else was given up for time."""
    budget, networks = budget_of(run, budgets), run.networks
    smaller = [each["size"] for each in networks if budget and 0 < each.get("size", 0) < budget.pixels]
    frozen = any(each.get("freeze") or each.get("settings", {}).get("frozen") for each in networks)
    return [f"{size} of {budget.pixels} pixels" for size in smaller if budget] + ["some layers frozen"] * frozen


def stopped_improving(run: Result) -> bool:
    """Whether its own patience with val ended it."""
    curves = run.training.curves.values() if run.training else []

    def level(curve: list[dict[str, float]], network: dict) -> bool:
        by_accuracy = network.get("keep") == "accuracy"
        scores = [point.get("val_accuracy", 0) if by_accuracy else -point.get("val_loss", 0) for point in curve]
        patience = network.get("patience") or len(scores)
        return patience < len(scores) and max(scores[-patience:]) <= max(scores[:-patience])

    return bool(curves) and all(map(level, curves, run.networks, strict=False))
