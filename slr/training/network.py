"""One network of a recipe: its examples, its sampler and its untrained model."""

from collections.abc import Callable
from dataclasses import replace
from fnmatch import fnmatchcase

import httpx2
import torch
from torch import nn

from slr.checkpoints import open_checkpoints
from slr.checkpoints.download import cause
from slr.errors import CheckpointError, DataError
from slr.models import build, restore
from slr.models.gwo_ctransnet import GwoCTransNet, embed_words
from slr.training.examples import Examples
from slr.training.recipe import NetworkRecipe, Recipe
from slr.training.samplers import BatchSampler
from slr.training.samplers.images import ClipSampler, CropSampler, FrameSampler
from slr.training.samplers.motion import MotionSampler
from slr.training.samplers.static import PointsSampler, TrajectorySampler
from slr.training.teacher import FreshTeacher, RoteTeacher, Teacher

_SAMPLERS: dict[str, Callable[[Examples, Recipe, NetworkRecipe], BatchSampler]] = {
    "points": PointsSampler,
    "trail": TrajectorySampler,
    "crop": CropSampler,
    "frame": FrameSampler,
    "motion": MotionSampler,
    "clip": ClipSampler,
}


def seen_by(network: NetworkRecipe, examples: Examples) -> Examples:
    if network.uses_pixels and any(example.sample.has_pixels for example in examples.train):
        pictured = examples.only(lambda example: example.sample.has_pixels)
        only_joints = [example for example in examples.train if network.drawn and not example.sample.has_pixels]
        examples = replace(pictured, train=pictured.train + only_joints)
    return examples if network.input == "frame" else examples.with_hands()


def sampler_for(network: NetworkRecipe, recipe: Recipe, examples: Examples) -> BatchSampler:
    return _SAMPLERS[network.input](examples, recipe, network)


def teacher_for(network: NetworkRecipe, recipe: Recipe, examples: Examples) -> Teacher | None:
    if not network.distil:
        return None
    return (FreshTeacher if network.distil.fresh else RoteTeacher)(network.distil, examples, recipe.kind)


def new_model(network: NetworkRecipe, labels: list[str], seed: int) -> nn.Module:
    torch.manual_seed(seed)
    try:
        model = build(network, len(labels) + 1, **({"pretrained": False} if network.start_from else {}))
        if network.start_from:
            earlier, same_labels = _earlier(network.start_from, network, labels)
            kept = {
                name: each
                for name, each in earlier.state_dict().items()
                if same_labels or name not in ("prototypes", "bias")
            }
            model.load_state_dict(model.state_dict() | kept)
        if isinstance(model, GwoCTransNet) and model.words:
            model.set_meanings(embed_words(model.words, [*labels, "no sign"]))
        with torch.no_grad():  # so that settings which do not fit together fail before any data is cut
            getattr(model, "features", model).eval()(torch.rand(1, *network.shape))
    except (OSError, httpx2.HTTPError) as error:
        raise CheckpointError(
            f"{network.architecture}: the Hub did not provide its pretrained weights ({cause(error)})"
        ) from error
    except (ValueError, RuntimeError, AssertionError, KeyError) as error:
        raise DataError(f"{network.architecture} cannot be built with these settings and this size: {error}") from error
    for pattern in network.freeze:
        if not (frozen := [weight for name, weight in model.named_parameters() if fnmatchcase(name, pattern)]):
            raise DataError(f"freeze: no weight of {network.architecture} has a name like {pattern!r}")
        for weight in frozen:
            weight.requires_grad_(False)
    return model


def _earlier(name: str, network: NetworkRecipe, labels: list[str]) -> tuple[nn.Module, bool]:
    """With whether it has these labels. A sign-net's encoder serves any."""
    architecture = network.architecture
    for part in open_checkpoints(name):
        for member in sorted(part.config.members, key=lambda member: member.settings != network.settings):
            if member.architecture == architecture and (part.config.labels == labels or architecture == "sign-net"):
                return restore(part, member), part.config.labels == labels
    raise DataError(f"start_from: {name} has no {architecture} network with the same labels")
