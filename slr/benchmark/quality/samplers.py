"""The search samplers side by side, on an objective that takes a millisecond, so that each gets many seeds.

It is the val loss of a kernel ridge classifier on the hands of a set of photos. Its settings are the ridge, a
temperature, and how much each finger, depth and the bones' directions count.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import numpy as np
import optuna
from scipy.linalg import solve
from scipy.spatial.distance import cdist
from scipy.special import log_softmax
from tqdm import tqdm

from slr.data.datasets import read_dataset
from slr.data.samples import spaced
from slr.data.splits import by_label
from slr.data.tracks import track
from slr.errors import DataError
from slr.landmarks.types import FINGERS
from slr.leaderboard.records import Search
from slr.leaderboard.scores import convergence
from slr.recognition.inputs.static import faces_left
from slr.runtime import processor
from slr.search.plan import Plan, Range, SamplerName
from slr.search.run import grid, new_sampler

_TRAIN, _VAL = 120, 240  # hands
_PARTS = ("thumb", "index", "middle", "others", "depth", "bones")
_SPACE = {part: Range(low=1e-3, high=30.0, log=True) for part in _PARTS}
_SPACE |= {"ridge": Range(low=1e-5, high=10.0, log=True), "sharpness": Range(low=1.0, high=100.0, log=True)}

Objective = Callable[[dict[str, float]], float]


def measure(dataset: Path, population: int, generations: int, seeds: int) -> Search:
    """The record keeps each generation's best, since all trials would make it megabytes."""
    if min(population - 1, generations, seeds) < 1:
        raise DataError("samplers need a population of at least 2, a generation and a seed")
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    objective, names = _objective(dataset), list(get_args(SamplerName))
    trials, space = population * generations, dict[str, Any](_SPACE)
    plan = Plan(recipe="", samplers=names, seeds=list(range(seeds)), trials=trials, population=population, space=space)
    studies, bests = [], []
    for name, seed in tqdm([(name, seed) for name in names for seed in plan.seeds], "Searching", disable=None):
        study = optuna.create_study(sampler=new_sampler(plan, name, seed, 0))
        points, distributions = grid(plan, seed) if name == "grid" else [], plan.distributions
        for point in points:
            study.enqueue_trial(point)
        for _ in range(len(points) or trials):
            trial = study.ask(distributions)
            study.tell(trial, objective(trial.params))
        values = [round(trial.values[0], 4) for trial in study.get_trials(deepcopy=False)]
        kept = [{"fitness": min(values[at : at + population])} for at in range(0, len(values), population)]
        studies.append({"sampler": name, "seed": seed, "trials": kept})
        bests.append({"settings": study.best_params, "fitness": min(values)})
    return Search(
        name=f"samplers, population {population}",
        plan=plan.model_dump(exclude={"recipe"}) | {"dataset": dataset.resolve().name, "trials_a_point": population},
        hardware=processor(),
        best=min(bests, key=lambda best: best["fitness"]),  # type: ignore[arg-type, return-value]
        convergence=convergence(studies),
        studies=studies,
    )


def _objective(dataset: Path) -> Objective:
    samples = read_dataset(dataset)
    labels = sorted({sample.label for sample in samples})

    def hands(split: str, count: int) -> tuple[list[np.ndarray], np.ndarray]:
        groups = by_label(sample for sample in samples if sample.split == split).values()
        chosen = [sample for group in groups for sample in spaced(group, max(1, count // len(labels)))]
        found = [
            (s, readings[0][0])
            for s, load in zip(chosen, track(chosen), strict=True)
            if (readings := load().readings())
        ]
        if not found:
            raise DataError(f"{dataset}: no hand was found in its {split} split")
        joints = np.stack([(hand.points - hand.points[0]) / hand.size for _, hand in found])
        joints[faces_left(joints), :, 0] *= -1
        bones = np.diff(joints[:, np.array(FINGERS)], axis=2)
        directions = bones / (np.linalg.norm(bones, axis=-1, keepdims=True) + 1e-6)
        fingers = [*FINGERS[:3], [*FINGERS[3], *FINGERS[4]]]
        parts = [*(joints[:, finger, :2] for finger in fingers), joints[..., 2], directions]
        return [part.reshape(len(found), -1) for part in parts], np.array([labels.index(s.label) for s, _ in found])

    (train, taught), (val, truths) = hands("train", _TRAIN), hands("val", _VAL)
    gaps = np.stack([cdist(np.concatenate([a, b]), a, "sqeuclidean") for a, b in zip(train, val, strict=True)], -1)
    gaps, count = gaps / (gaps.mean((0, 1)) + 1e-9), len(taught)

    def loss(settings: dict[str, float]) -> float:
        kernel = np.exp(-np.minimum(gaps @ [settings[part] for part in _PARTS], 50))
        weights = solve(kernel[:count] + settings["ridge"] * np.eye(count), np.eye(len(labels))[taught], assume_a="pos")
        scores = log_softmax(settings["sharpness"] * kernel[count:] @ weights, axis=1)
        return -float(scores[np.arange(len(truths)), truths].mean())

    return loss
