"""The config of an image classifier that transformers or timm saved, in our terms."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from slr.checkpoints.formats import Config, Member
from slr.checkpoints.strict import describe_faults
from slr.errors import CheckpointError

_MOST_LABELS = 1_000_000


class _Stored(BaseModel, coerce_numbers_to_str=True):
    """The keys that we read ourselves, as either library and its older versions write them."""

    names: list[str] | dict[int, str] | None = Field(
        None, validation_alias=AliasChoices("label_names", "id2label", "labels")
    )
    count: int = Field(2, le=_MOST_LABELS, validation_alias=AliasChoices("num_classes", "num_labels"))
    architecture: str = ""
    model_type: str = ""
    model_args: dict[str, Any] | None = None
    pretrained_cfg: dict[str, Any] | None = None


def describe(name: str, library: str, stored: dict[str, Any]) -> Config:
    """`stored` is the repository's config.json."""
    unused = ("label_names", "labels") if library == "transformers" else ()
    try:
        read = _Stored.model_validate(
            {key: value for key, value in stored.items() if value is not None and key not in unused}
        )
        labels = [read.names[at] for at in range(len(read.names))] if read.names else _unnamed(read.count, library)
    except ValidationError as error:
        raise CheckpointError(f"{name}: its config.json is mistyped ({describe_faults(error)})") from error
    except KeyError as error:
        raise CheckpointError(f"{name}: its config.json has no label number {error}") from error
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


def _unnamed(count: int, library: str) -> list[str]:
    name: Callable[[int], str] = "LABEL_{}".format
    if library == "timm":
        from timm.data import ImageNetInfo, infer_imagenet_subset

        if subset := infer_imagenet_subset({"num_classes": count}):
            name = ImageNetInfo(subset).index_to_description
    return [name(at) for at in range(count)]
