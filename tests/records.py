"""Made-up records, for tests of the leaderboard."""

import hashlib
from functools import cache

from slr.leaderboard.records import Predictions, Result
from slr.leaderboard.scores import score


@cache
def measured(right):
    truths = "ab" * 10
    guesses = [{label if at < right else "c": 0.8} for at, label in enumerate(truths)]
    predictions = Predictions.of(truths, [("room", "")] * 20, guesses)
    return {"predictions": predictions, "scores": score(predictions, needs_hand=True)}


def result(name, right, seed=0, **fields):
    """A model that read the first `right` of 20 samples."""
    usual = dict(
        command="made up",
        versions={},
        hardware="none",
        model={"name": name, "source": "runs/none", "sha256": hashlib.sha256(f"{name}{seed}".encode()).hexdigest()},
        family="other",
        architectures=["none"],
        training={
            "seed": seed,
            "sets": [],
            "samples_seen": 1,
            "minutes": 1,
            "hardware": "",
            "recipe": {"seed": seed},
            "curves": {},
        },
        saw_split=False,
        data={
            "name": "made-up",
            "protocol": "own",
            "split": "test",
            "variant": "plain",
            "every": 1,
            "signers": "unknown",
            "fingerprint": "0",
        },
        **measured(right),
    )
    return Result(**usual | fields)
