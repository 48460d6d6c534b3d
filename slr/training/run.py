"""A recipe to a checkpoint folder."""

import hashlib
import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import torch

from slr.cards import model_card, routed_card
from slr.checkpoints import (
    CONFIG_FILE,
    TRAINING_FILE,
    Config,
    Design,
    Member,
    Routed,
    Source,
    file_hash,
    open_checkpoints,
)
from slr.outputs import building, work_folder
from slr.recognition.inputs.static import faces_left
from slr.runtime import processor
from slr.training.calibration import calibrate_network
from slr.training.examples import Examples, gather
from slr.training.network import new_model, sampler_for, seen_by, teacher_for
from slr.training.recipe import NetworkRecipe, Recipe, RoutedRecipe
from slr.training.samplers.static import readings
from slr.training.saving import save_network
from slr.training.trainer import accelerator, fit, fit_ensemble_weights
from slr.training.vocabulary import vocabulary_fields

_AUGMENTING = {"rest_when_hanging", "when_upright", "posed_no_sign"}


def train(recipe: Recipe | RoutedRecipe, data: Path, out: Path, cluster: str | None = None) -> list[float]:
    """Writes a checkpoint to `out` and returns each part's val accuracy. An interrupted run resumes."""
    if not accelerator().is_main_process:
        _train(recipe, data, work_folder(out), cluster)
        return []
    with building(out, resumable=True) as work:
        return _train(recipe, data, work, cluster)


def _train(recipe: Recipe | RoutedRecipe, data: Path, work: Path, cluster: str | None) -> list[float]:
    team, folder = accelerator(), work / "result"
    parts = (
        {folder: recipe}
        if isinstance(recipe, Recipe)
        else {folder / "held": recipe.held, folder / "moving": recipe.moving}
    )
    with team.main_process_first():
        examples = {place: gather(part, data, cluster) for place, part in parts.items()}
        for place in parts if team.is_main_process else ():
            place.mkdir(parents=True)
    accuracies = [_train_part(part, examples[place], work, place) for place, part in parts.items()]
    if team.is_main_process and isinstance(recipe, RoutedRecipe):
        routed = Routed(name=recipe.name, description=recipe.description, parts=("held", "moving"))
        (folder / CONFIG_FILE).write_text(routed.model_dump_json(), encoding="utf-8")
        (folder / "README.md").write_text(routed_card(routed), encoding="utf-8")
    return accuracies


def _train_part(recipe: Recipe, examples: Examples, work: Path, folder: Path) -> float:
    team = accelerator()
    if (missed := examples.without_hands) and team.is_main_process:
        print(f"No hand found in {len(missed)} files, such as {missed[0].path}; leaving them out.", file=sys.stderr)
    members, logits, curves = [], [], {}
    for number, network in enumerate(recipe.networks):
        own, seed = seen_by(network, examples), recipe.seed + number
        model = new_model(network, examples.labels, seed)
        sampler = sampler_for(network, recipe, own)
        state = work / f"{number}-{_fingerprint(recipe, network, own)}.pt"
        teacher = teacher_for(network, recipe, own)
        trained = fit(model, sampler, network, network.length(len(own.train)), seed, state, teacher)
        if not team.is_main_process:
            continue
        path = folder / f"{number + 1}-{network.architecture}.onnx"
        save_network(trained.model, sampler.val[0][:7].float(), path, network.storage)
        calibrate_network(path, network, sampler)
        stored: dict[str, Any] = {
            "file": path.name,
            "sha256": file_hash(path.with_suffix(".safetensors")),
            "int8": network.storage == "int8",
        }
        members.append(stored | network.model_dump(include=set(Design.model_fields)))
        # A network has no say in an example that lacks the hand or the pixels that it needs.
        logits.append(torch.zeros(len(examples.val), len(examples.labels) + 1))
        seen = set(map(id, own.val))
        logits[-1][[id(example) in seen for example in examples.val]] = trained.val_logits
        curves[path.name] = trained.curve
    if not team.is_main_process:
        return 0.0

    targets = torch.tensor(examples.targets(examples.val))
    weights = fit_ensemble_weights(logits, targets)
    accuracy = ((torch.stack(logits, -1) @ torch.tensor(weights)).argmax(1) == targets).float().mean().item()
    counts = Counter(example.sample.source for example in examples.train if not example.cropped_around)
    config = Config(
        **recipe.model_dump(include={"name", "description", "strokes", "decoding"}),
        **vocabulary_fields(recipe, examples, weights),
        kind=recipe.kind,
        labels=examples.labels,
        members=[Member(**member, weight=weight) for member, weight in zip(members, weights, strict=True)],
        poses=_typical_poses(examples.with_hands()) if recipe.kind == "held" else {},
        trained_on=[
            Source(name=name, samples=n, terms=recipe.terms.get(name, "")) for name, n in sorted(counts.items())
        ],
    )
    device = torch.cuda.get_device_name() if team.device.type == "cuda" else processor()
    hardware = f"{device}; processes: {team.num_processes}; threads: {torch.get_num_threads()}"
    record: dict[str, Any] = {
        "recipe": recipe.model_dump(),
        "val_accuracy": round(accuracy, 4),
        "hardware": hardware,
        "curves": curves,
    }
    record["started_from"] = [
        _record_of(name) for name in sorted({n.start_from for n in recipe.networks if n.start_from})
    ]
    (folder / CONFIG_FILE).write_text(config.model_dump_json(), encoding="utf-8")
    (folder / TRAINING_FILE).write_text(json.dumps(record), encoding="utf-8")
    (folder / "README.md").write_text(model_card(config, record), encoding="utf-8")
    return accuracy


def _record_of(name: str) -> dict[str, Any] | None:
    path = open_checkpoints(name)[0].folder / TRAINING_FILE
    return json.loads(path.read_bytes()) if path.exists() else None


def _fingerprint(recipe: Recipe, network: NetworkRecipe, examples: Examples) -> str:
    """Saved progress is taken up only by the same network, on the same examples."""
    digest = hashlib.sha256(f"{network!r} {recipe.seed} {recipe.model_dump(include=_AUGMENTING)}".encode())
    for example in examples.train + examples.val + examples.unlabelled:
        digest.update(example.label.encode() + (example.digest or example.sample.content()))
    return digest.hexdigest()[:16]


def _typical_poses(examples: Examples, neighbours: int = 30) -> dict[str, list[tuple[float, float, float]]]:
    """For each label, the average of its most central hand and those nearest to it. A plain mean would blur styles."""
    by_label = defaultdict(list)
    for example in [example for example in examples.train if example.sample.has_pixels] or examples.train:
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
