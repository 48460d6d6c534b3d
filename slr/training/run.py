"""A recipe to a checkpoint folder."""

import hashlib
import json
import shutil
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from slr.checkpoints import CONFIG_FILE, Config, Member, Source
from slr.errors import DataError
from slr.export import export_network
from slr.models import ARCHITECTURES
from slr.recognition.shapes import faces_left
from slr.training.card import model_card
from slr.training.examples import Examples, gather
from slr.training.feeds import CropFeed, Feed, PointsFeed, readings
from slr.training.motion_feed import MotionFeed
from slr.training.recipe import Network, Recipe
from slr.training.trainer import calibrate, fit

_AUGMENTING = {"rest_when_hanging", "when_upright", "posed_no_sign"}
_FEEDS: dict[str, Callable[[Examples, Recipe, Network], Feed]] = {
    "points": PointsFeed,
    "crop": CropFeed,
    "motion": MotionFeed,
}


def train(recipe: Recipe, data: Path, out: Path) -> float:
    """Writes a checkpoint to `out` and returns its val accuracy. Running it again resumes an interrupted run."""
    if out.exists():
        raise DataError(f"{out}: already exists; choose another folder with --out")
    examples = gather(recipe, data)
    if missed := examples.without_hands:
        print(f"No hand found in {len(missed)} files, such as {missed[0].path}; leaving them out.", file=sys.stderr)
    work = out.with_name(f"{out.name}.unfinished")
    folder = work / "checkpoint"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)

    members, logits, curves = [], [], {}
    for number, network in enumerate(recipe.networks):
        architecture = ARCHITECTURES[network.architecture]
        torch.manual_seed(recipe.seed + number)
        feed = _FEEDS[architecture.input](examples, recipe, network)
        model = architecture.build(len(examples.labels) + 1, **network.settings)
        trained = fit(model, feed, network, work / f"{number}-{_fingerprint(recipe, network, examples)}.pt")
        file = f"{number + 1}-{network.architecture}.onnx"
        export_network(trained.model, feed.val[0][:16], folder / file)
        members.append(
            {"file": file, "input": architecture.input, **network.model_dump(include=set(Member.model_fields))}
        )
        logits.append(trained.val_logits)
        curves[file] = trained.curve

    targets = feed.val[1]
    weights = calibrate(logits, targets)
    accuracy = ((torch.stack(logits, -1) @ torch.tensor(weights)).argmax(1) == targets).float().mean().item()
    counts = Counter(example.sample.source for example in examples.train if not example.cropped_around)
    config = Config(
        **recipe.model_dump(include={"name", "description", "strokes"}),
        kind=recipe.kind,
        labels=examples.labels,
        members=[Member(**member, weight=weight) for member, weight in zip(members, weights, strict=True)],
        poses=_typical_poses(examples) if recipe.kind == "held" else {},
        trained_on=[
            Source(name=name, samples=n, terms=recipe.terms.get(name, "")) for name, n in sorted(counts.items())
        ],
    )
    record = {"recipe": recipe.model_dump(), "val_accuracy": round(accuracy, 4), "curves": curves}
    (folder / CONFIG_FILE).write_text(config.model_dump_json(), encoding="utf-8")
    (folder / "training.json").write_text(json.dumps(record), encoding="utf-8")
    (folder / "README.md").write_text(model_card(config, recipe, curves), encoding="utf-8")
    folder.rename(out)
    shutil.rmtree(work)
    return accuracy


def _fingerprint(recipe: Recipe, network: Network, examples: Examples) -> str:
    """Saved progress is taken up only by the same network, on the same examples."""
    digest = hashlib.sha256(f"{network!r} {recipe.seed} {recipe.model_dump(include=_AUGMENTING)}".encode())
    for example in examples.train + examples.val:
        first = next(scene for scene in example.scenes if scene.hands)
        digest.update(example.label.encode() + first.hands[0].points.tobytes())
    return digest.hexdigest()[:16]


def _typical_poses(examples: Examples, neighbours: int = 30) -> dict[str, list[tuple[float, float, float]]]:
    """For each label, the average of its most central hand and those nearest to it. A plain mean would blur styles."""
    by_label = defaultdict(list)
    for example in examples.train:
        if example.label and not example.cropped_around:
            hand = readings(example)[0]
            points = (hand.points - hand.points[0]) / hand.size
            by_label[example.label].append(points * (-1 if faces_left(points) else 1, 1, 1))
    poses = {}
    for label, group in by_label.items():
        hands = torch.tensor(np.stack(group[:: 1 + len(group) // 1000])).flatten(1)
        distances = torch.cdist(hands, hands)
        nearest = distances[distances.median(1).values.argmin()].argsort()[:neighbours]
        poses[label] = hands[nearest].mean(0).reshape(21, 3).numpy().round(3).tolist()
    return poses
