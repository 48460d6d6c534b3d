"""Whether two rows of one board really differ."""

from dataclasses import dataclass

import numpy as np

from slr.errors import DataError
from slr.leaderboard.boards import Row, seed_of


@dataclass(frozen=True)
class Comparison:
    difference: float  # in accuracy, the first less the second
    p_value: float
    test: str

    def __str__(self) -> str:
        return f"{self.difference * 100:+.1f} points, p = {self.p_value:.2g} ({self.test})"


def compare(first: Row, second: Row) -> Comparison:
    """Paired by seed where both have several. Otherwise by sample, which says nothing about training's own luck."""
    from scipy import stats

    if first.first.data.fingerprint != second.first.data.fingerprint or not (
        first.first.predictions and second.first.predictions
    ):
        raise DataError(
            f"{first.name} and {second.name} have no predictions for the same samples, so they cannot be paired"
        )
    a, b = ({seed_of(run): run.predictions.right for run in row.runs if run.predictions} for row in (first, second))
    if len(seeds := sorted(a.keys() & b.keys())) > 1:
        gaps = np.array([a[seed].mean() - b[seed].mean() for seed in seeds])
        p_value = stats.ttest_1samp(gaps, 0).pvalue if np.ptp(gaps) > 1e-12 else float(not gaps.any())
        return Comparison(float(gaps.mean()), float(p_value), f"paired t-test over {len(seeds)} seeds")
    ours, theirs = a[min(a)], b[min(b)]
    wins, losses = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    p_value = stats.binomtest(wins, wins + losses).pvalue if wins + losses else 1
    return Comparison(
        (wins - losses) / len(ours), float(p_value), f"McNemar's exact test on {len(ours):,} samples, one seed"
    )
