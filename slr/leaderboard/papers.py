"""Whether each of the papers' claims held, worked out from the project's records.

A shortened run that falls short shows nothing, so only a run with the paper's whole budget, or one that went on until
val stopped improving, can refute a claim.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from slr.leaderboard.boards import Leaderboard
from slr.leaderboard.budgets import departures, stopped_improving
from slr.leaderboard.compare import compare, have_unequal_budgets, over_seeds
from slr.leaderboard.records import Claim
from slr.leaderboard.rows import Row, percent

Outcome = Literal["held", "did not hold", "not tested"]
_SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    outcome: Outcome
    reason: str
    figure: str = ""  # ours
    budget: float | None = None  # our share of the paper's

    def cells(self) -> dict[str, str]:
        claim = self.claim
        stated = claim.says or f"{claim.model} scores {claim.accuracy or 0:.2%}"
        budget = "" if self.budget is None else percent(self.budget)
        return {
            "Claim": stated,
            "Our figure": self.figure,
            "Budget": budget,
            "Verdict": self.outcome,
            "Why": self.reason,
        }


def verdicts(found: Leaderboard) -> list[Verdict]:
    return [(_on_samplers if claim.search else _on_rows)(claim, found) for claim in found.claims]


def _on_rows(claim: Claim, found: Leaderboard) -> Verdict:
    boards = [board for board in found.boards.values() if board.matches(claim.task)] if claim.task else []
    named = {row.name: row for board in boards[:1] for row in board.rows if not (row.local or row.first.saw_split)}
    row, rivals = named.get(claim.row), [named[name] for name in claim.beats if name in named]
    if not (row and row.first.scores) or (claim.beats and not rivals):
        return Verdict(claim, "not tested", "There is no such run.")
    agrees, figure, evidence = _against_rivals(row, rivals) if claim.beats else _against_figure(row, claim)
    shares = [each.values["paper_budget"] for each in (row, *rivals) if each.values["paper_budget"] is not None]
    cut = [each for each in (row, *rivals) if each.shortened and not stopped_improving(each.first)]
    absent = [name for name in claim.beats if name not in named]
    outcome: Outcome
    if claim.other_data:
        outcome, reason = "not tested", "Our run is on other data."
    elif agrees and absent:
        outcome, reason = "not tested", f"{evidence}, but there is no run of {', '.join(absent)}."
    elif agrees:
        outcome, reason = "held", f"{evidence}."
    elif cut:
        outcome, reason = "not tested", f"{evidence}, but training was cut short."
    else:
        how = "val had stopped improving" if row.shortened else "it had the whole budget"
        outcome, reason = "did not hold", f"{evidence}, and {how}."
    others = departures(row.first, found.budgets) + ["one seed"] * (len(row.runs) == 1)
    others += ["unequal budgets"] * have_unequal_budgets(row, *rivals)
    reason += f" Ours has {', '.join(others)}." * bool(others)
    return Verdict(claim, outcome, reason, figure, min(shares, default=None))


def _against_figure(row: Row, claim: Claim) -> tuple[bool, str, str]:
    accuracy, low, high = (row.values[key] for key in ("accuracy", "low", "high"))
    agrees = low <= (claim.accuracy or 0) if claim.at_most else high >= (claim.accuracy or 0)
    relation = "reaches it" if agrees else "lies above it" if claim.at_most else "lies below it"
    return agrees, f"{accuracy:.1%}", f"Our 95% interval, {low:.1%} to {high:.1%}, {relation}"


def _against_rivals(row: Row, rivals: list[Row]) -> tuple[bool, str, str]:
    tests = {rival.name: compare(row, rival) for rival in rivals}
    best = max(rivals, key=lambda rival: rival.values["accuracy"])
    figure = f"{row.values['accuracy']:.1%}; {best.name} has {best.values['accuracy']:.1%}"
    agrees, evidence = _standing({name: (test.difference, test.p_value) for name, test in tests.items()})
    return agrees, figure, evidence


def _on_samplers(claim: Claim, found: Leaderboard) -> Verdict:
    search = next((search for search in found.searches if search.name == claim.search), None)
    ends: dict[str, list[float]] = {}
    for study in search.studies if search else []:
        ends.setdefault(study["sampler"], []).append(min(trial["fitness"] for trial in study["trials"]))
    if not search or any(len(ends.get(name, [])) < 2 for name in (claim.row, *claim.beats)):
        return Verdict(claim, "not tested", "There is no such search with several seeds.")
    ours, means = np.array(ends[claim.row]), {name: float(np.mean(each)) for name, each in ends.items()}
    p_values = {name: over_seeds(ours, np.array(ends[name]), paired=False)[0] for name in claim.beats}
    agrees, evidence = _standing({name: (means[name] - means[claim.row], p) for name, p in p_values.items()})
    best = min(claim.beats, key=lambda name: means[name])
    share = search.plan["trials"] / claim.trials if claim.trials else 1
    outcome: Outcome = "held" if agrees else "did not hold" if share >= 1 else "not tested"
    reason = f"{evidence}, over {len(ours)} seeds of our own objective"
    reason += ", but the search was cut short." if outcome == "not tested" else "."
    return Verdict(claim, outcome, reason, f"val loss {ours.mean():.3f}; {best} has {means[best]:.3f}", share)


def _standing(leads: dict[str, tuple[float, float]]) -> tuple[bool, str]:
    """From its lead over each rival, with that lead's p-value."""
    better = [name for name, (lead, p_value) in leads.items() if lead < 0 and p_value < _SIGNIFICANT]
    level = [name for name, (_, p_value) in leads.items() if p_value >= _SIGNIFICANT]
    faults = [f"{how} {', '.join(names)}" for how, names in (("loses to", better), ("is level with", level)) if names]
    return not faults, f"It {' and '.join(faults)}" if faults else f"It wins, at p < {_SIGNIFICANT}"
