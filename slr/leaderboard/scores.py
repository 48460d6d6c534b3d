"""Every score, from predictions alone. A sample without a guess counts as wrong."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy import stats
from sklearn import metrics

from slr.leaderboard.records import GUESSES, ClassScores, Curve, Predictions, Scores, Transcripts, Trial


def score(predictions: Predictions, *, needs_hand: bool) -> Scores:
    truths, groups, guesses, confidence = predictions.columns()
    best, present = guesses[:, 0], np.unique(truths)
    right = best == truths
    sources, signers = np.array(predictions.groups)[groups].T
    with warnings.catch_warnings(action="ignore"):  # scikit-learn remarks on small sets
        precision, recall, f1, counts = metrics.precision_recall_fscore_support(
            truths, best, labels=present, zero_division=0
        )
    five, stated = predictions.depth == GUESSES, confidence.any() or (best < 0).all()
    # Labels outside the five guesses tie at zero.
    areas = [
        metrics.roc_auc_score(truths == label, (confidence * (guesses == label)).sum(1))
        for label in present
        if len(present) > 1 and five and stated
    ]
    bins = np.minimum(confidence[:, 0] * 10, 9).astype(int)
    miscalibration = np.abs(np.bincount(bins, right - confidence[:, 0])).sum() / len(right)
    by_signer = "" not in signers and len(set(signers)) > 1
    low, high = (
        _over_signers(right, signers)
        if by_signer
        else stats.binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
    )
    return Scores(
        accuracy=_mean(right),
        interval=(_mean(low), _mean(high)),
        resampled="signers" if by_signer else "samples",
        top_5=_mean((guesses == truths[:, None]).any(1)) if five else None,
        precision=_mean(precision),
        recall=_mean(recall),
        f1=_mean(f1),
        mcc=_mean(_matthews(truths, best)),
        auc=_mean(areas) if areas else None,
        calibration_error=_mean(miscalibration) if stated else None,
        hands_found=_mean(best >= 0) if needs_hand else None,
        by_class={
            predictions.labels[label]: ClassScores(samples=int(count), precision=_mean(p), recall=_mean(r), f1=_mean(f))
            for label, count, p, r, f in zip(present, counts, precision, recall, f1, strict=True)
        },
        by_source={str(source): _mean(right[sources == source]) for source in np.unique(sources)},
    )


def _matthews(truths: np.ndarray, best: np.ndarray) -> float:
    """From the counts alone. scikit-learn's builds the matrix of labels × labels."""
    count, size = len(truths), max(truths.max(), best.max()) + 2
    true, guessed = (np.bincount(each + 1, minlength=size).astype(float) for each in (truths, best))
    spread = np.sqrt((count**2 - true @ true) * (count**2 - guessed @ guessed))
    return float((count * (truths == best).sum() - true @ guessed) / spread) if spread else 0.0


def _over_signers(right: np.ndarray, signers: np.ndarray) -> tuple[float, float]:
    """One person's photos are alike, so it is people who are resampled."""
    _, owners = np.unique(signers, return_inverse=True)
    return stats.bootstrap(
        (np.bincount(owners, right), np.bincount(owners)),
        lambda hits, counts, axis: hits.sum(axis) / counts.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=4000,
        rng=np.random.default_rng(0),
    ).confidence_interval


def transcripts(pairs: Sequence[tuple[str, str]]) -> Transcripts:
    """Character errors are edits over letters, and a stray space is an edit."""
    return Transcripts(
        pairs=list(pairs),
        exact=_mean([label == typed for label, typed in pairs]),
        nothing=_mean([not typed for _, typed in pairs]),
        character_error_rate=_mean(
            sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(label) for label, _ in pairs)
        ),
    )


def trial(right: Sequence[bool]) -> Trial:
    return Trial(right="".join("01"[bool(each)] for each in right), accuracy=_mean(right))


def convergence(studies: list[dict[str, Any]]) -> dict[str, Curve]:
    """For each sampler, the mean and deviation over seeds of the best fitness after each trial."""
    runs: dict[str, list[np.ndarray]] = {}
    for study in studies:
        runs.setdefault(study["sampler"], []).append(
            np.minimum.accumulate([each["fitness"] for each in study["trials"]])
        )
    return {
        name: Curve(
            mean=np.mean(own, 0).round(4).tolist(), deviation=np.std(own, 0, ddof=int(len(own) > 1)).round(4).tolist()
        )
        for name, own in runs.items()
    }


def _mean(values: object) -> float:
    return round(float(np.mean(np.asarray(values))), 4)
