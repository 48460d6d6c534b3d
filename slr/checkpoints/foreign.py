"""The config of an image classifier that transformers or timm saved, in our terms."""

from collections import Counter
from typing import Any

from slr.checkpoints.formats import Config, Member
from slr.errors import CheckpointError


def describe(name: str, library: str, stored: dict[str, Any]) -> Config:
    """`stored` is the repository's config.json."""
    try:
        labels = _timm_labels(stored) if library == "timm" else _transformers_labels(stored)
    except (KeyError, TypeError, ValueError) as error:
        raise CheckpointError(f"{name}: its config.json does not list its labels properly ({error!r})") from error
    if len(labels) < 2:
        raise CheckpointError(f"{name}: not an image classifier, since it has no labels to choose between")
    repeats = Counter(labels)
    return Config(
        name=name,
        description=f"An image classifier saved by {library}, given a close-up of the hand.",
        kind="held",
        labels=[label if repeats[label] == 1 else f"{label} ({at})" for at, label in enumerate(labels)],
        members=[Member(architecture=library, input="crop", file="model.onnx", weight=1)],
    )


def _transformers_labels(stored: dict[str, Any]) -> list[str]:
    names = stored.get("id2label") or {str(at): f"LABEL_{at}" for at in range(stored.get("num_labels", 2))}
    return [str(names[str(at)]) for at in range(len(names))]


def _timm_labels(stored: dict[str, Any]) -> list[str]:
    from timm.data import ImageNetInfo, infer_imagenet_subset

    if names := stored.get("label_names"):
        return [str(names[str(at)] if isinstance(names, dict) else names[at]) for at in range(len(names))]
    subset = infer_imagenet_subset(stored)
    name = ImageNetInfo(subset).index_to_description if subset else "LABEL_{}".format
    return [name(at) for at in range(stored["num_classes"])]
