"""Trains one candidate and scores it on val."""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from slr.checkpoints import Design
from slr.errors import DataError
from slr.runtime import open_network
from slr.search.plan import Fitness
from slr.training.examples import Examples, gather
from slr.training.network import new_model, sampler_for, seen_by, teacher_for
from slr.training.recipe import Recipe
from slr.training.samplers import BatchSampler
from slr.training.saving import save_network
from slr.training.trainer import fit

UNFIT = 100.0  # added for a candidate that is past a limit or cannot be trained, so that any other beats it
_TIMED_SECONDS = 0.3  # Windows counts CPU time in ticks of 15.6 ms, so no single call can be timed
_SAMPLED_BY = {*Design.model_fields, "posed", "drawn", "backdrops", "augmentation", "jitter"} - {"settings"}
_prepared: dict[str, tuple[Examples, BatchSampler]] = {}  # the last candidate's, which the next can usually share


@dataclass(frozen=True)
class Candidate:
    recipe: Recipe
    data: Path
    fitness: Fitness


def score(candidate: Candidate) -> dict[str, float | str]:
    """`fitness`, and the measurements behind it."""
    recipe, limits = candidate.recipe, candidate.fitness
    (network,), (examples, sampler) = recipe.networks, _prepare(candidate)
    found = {}
    try:
        model = new_model(network, examples.labels, recipe.seed)
        example = sampler.val[0][:1].float()
        if limits.memory_mb:
            found["memory_mb"] = _memory_mb(model, example)
        if limits.latency_ms:
            found["latency_ms"] = _latency_ms(model, example)
        if (load := max((value / getattr(limits, name) for name, value in found.items()), default=0)) > 1:
            return {**found, "fitness": UNFIT + load, "unfit": "past a limit"}
        steps, teacher = network.length(len(examples.train)), teacher_for(network, recipe, examples)
        logits = fit(model, sampler, network, steps, recipe.seed, None, teacher).val_logits
    except DataError as error:
        return {**found, "fitness": 2 * UNFIT, "unfit": str(error)}
    accuracy = (logits.argmax(1) == sampler.val[1]).float().mean().item()
    loss = functional.cross_entropy(logits, sampler.val[1]).item()
    cost = found["latency_ms"] / limits.latency_ms if limits.latency_ms else 0
    fitness = limits.error * (1 - accuracy) + limits.loss * loss + limits.cost * cost
    return {
        name: round(value, 4)
        for name, value in (found | {"accuracy": accuracy, "loss": loss, "fitness": fitness}).items()
    }


def _prepare(candidate: Candidate) -> tuple[Examples, BatchSampler]:
    recipe, (network,) = candidate.recipe, candidate.recipe.networks
    key = f"{candidate.data} {recipe.model_dump(exclude={'networks'})} {network.model_dump(include=_SAMPLED_BY)}"
    if key not in _prepared:
        _prepared.clear()
        examples = seen_by(network, gather(recipe, candidate.data))
        _prepared[key] = examples, sampler_for(network, recipe, examples)
    return _prepared[key]


def _memory_mb(model: nn.Module, example: Tensor) -> float:
    sizes = [weight.nbytes for weight in model.parameters()]
    layers = [module for module in model.modules() if not list(module.children())]
    hooks = [
        layer.register_forward_hook(lambda _, __, out: sizes.append(getattr(out, "nbytes", 0))) for layer in layers
    ]
    with torch.no_grad():
        model.eval()(example)
    for hook in hooks:
        hook.remove()
    return round(sum(sizes) / 1e6, 3)


def _latency_ms(model: nn.Module, example: Tensor) -> float:
    """CPU time as deployed, which other trials on the same machine hardly disturb."""
    with tempfile.TemporaryDirectory() as folder:
        save_network(model, example, path := Path(folder, "candidate.onnx"), "float32")
        network, sample = open_network(path), example[0].numpy()
    network(sample)  # the first call sets up
    began, spent, calls = time.process_time(), 0.0, 0
    while spent < _TIMED_SECONDS:
        network(sample)
        spent, calls = time.process_time() - began, calls + 1
    return round(spent / calls * 1000, 3)
