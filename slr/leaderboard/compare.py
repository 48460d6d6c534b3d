"""Whether two rows of one board really differ."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.errors import DataError
from slr.leaderboard import tasks
from slr.leaderboard.records import Result
from slr.leaderboard.rows import Row

_LIKE_BUDGETS = 1.25  # the larger over the smaller


@dataclass(frozen=True)
class Comparison:
    difference: float  # in accuracy, the first less the second
    p_value: float
    test: str
    caveats: list[str]

    def __str__(self) -> str:
        return " ".join([f"{self.difference * 100:+.1f} points, p = {self.p_value:.2g} ({self.test}).", *self.caveats])


def compare(first: Row, second: Row) -> Comparison:
    """Pairs samples by id. A difference must stand out among signers, and among seeds where both rows have several."""
    ours, theirs = ({id: at for at, id in enumerate(ids_of(row.first))} for row in (first, second))
    shared = [id for id, at in ours.items() if id in theirs]
    if not (shared and first.first.predictions and second.first.predictions):
        raise DataError(f"{first.name} and {second.name} have no predictions for the same samples to pair")
    a, b = (
        np.array([run.predictions.right for run in row.runs if run.predictions], float)[:, [own[id] for id in shared]]
        for row, own in ((first, ours), (second, theirs))
    )
    signers = first.first.predictions.signers[[ours[id] for id in shared]]
    tests = [_over_samples(a.mean(0) - b.mean(0), signers)]
    if min(len(a), len(b)) > 1:
        paired = [run.seed for run in first.runs] == [run.seed for run in second.runs]
        tests.append(over_seeds(a.mean(1), b.mean(1), paired=paired))
    caveats = []
    if len(shared) < max(len(ours), len(theirs)):
        caveats.append(
            f"They share only {len(shared):,} samples, on which they score {a.mean():.1%} and {b.mean():.1%}."
        )
    if have_unequal_budgets(first, second):
        budgets = [row.values["samples_seen"] for row in (first, second)]
        caveats.append(f"Their budgets are unequal: {budgets[0]:,} and {budgets[1]:,} training samples.")
    if len(set(signers)) == 1:
        caveats.append(f"{'There is one signer' if signers[0] else 'No signer is recorded'}, so others may differ.")
    if min(len(a), len(b)) == 1:
        caveats.append("One seed cannot show the luck of training.")
    return Comparison(float(a.mean() - b.mean()), *max(tests), caveats)


def have_unequal_budgets(*rows: Row) -> bool:
    budgets = [row.values["samples_seen"] for row in rows]
    return all(budgets) and max(budgets) > _LIKE_BUDGETS * min(budgets)


def ids_of(run: Result) -> Sequence[str]:
    """A record stores no ids that its task implies. One of the first format may have only its samples' order."""
    if run.sample_ids:
        return run.listed_ids
    if task := tasks.claimed_by(run.data):
        ids = list(task.samples)[:: max(1, run.data.every)]
        if [task.samples[id].label for id in ids] == run.truths:
            return ids
    return [f"{run.data.fingerprint}:{at}" for at in range(len(run.truths))]


def over_seeds(ours: np.ndarray, theirs: np.ndarray, *, paired: bool) -> tuple[float, str]:
    from scipy import stats

    if paired:
        return _t_test(ours - theirs), f"paired t-test over {len(ours)} seeds"
    varied = np.ptp(ours) + np.ptp(theirs) > 1e-12
    with warnings.catch_warnings(action="ignore"):  # SciPy remarks on a side that does not vary
        p_value = stats.ttest_ind(ours, theirs, equal_var=False).pvalue if varied else ours[0] == theirs[0]
    return float(p_value), f"Welch's t-test over {len(ours)} and {len(theirs)} seeds"


def _over_samples(gaps: np.ndarray, signers: np.ndarray) -> tuple[float, str]:
    from scipy import stats

    people, owners = np.unique(signers, return_inverse=True)
    if len(people) > 1 and "" not in people:
        # One person's samples are alike, so people are the units: a t-test with a cluster-robust error.
        strays = np.bincount(owners, gaps - gaps.mean()) * len(people) / len(gaps)
        return _t_test(gaps.mean() + strays), f"paired t-test over {len(people)} signers, on {len(gaps):,} samples"
    if not np.isin(gaps, (-1, 0, 1)).all():
        return _t_test(gaps), f"paired t-test over {len(gaps):,} samples"
    wins, losses = int((gaps > 0).sum()), int((gaps < 0).sum())
    p_value = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
    return float(p_value), f"McNemar's exact test on {len(gaps):,} samples"


def _t_test(gaps: np.ndarray) -> float:
    from scipy import stats

    if np.ptp(gaps) > 1e-12:
        return float(stats.ttest_1samp(gaps, 0).pvalue)
    return 2.0 ** (1 - len(gaps)) if abs(gaps[0]) > 1e-12 else 1.0  # with no spread, the sign test's
