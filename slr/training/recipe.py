"""Typed recipe files. An unknown key is an error, so a misspelt setting is never silently ignored."""

import inspect
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from slr.checkpoints import Strict, explain
from slr.data.datasets import read_dataset
from slr.errors import DataError
from slr.models import ARCHITECTURES
from slr.training.handshapes import SHAPES

Split = Literal["train", "val", "test"]


class Data(Strict):
    path: str  # below the data folder
    train: list[Split] = ["train"]
    val: list[Split] = ["val"]
    source: str | None = None  # one name for the whole set, in place of its own sources
    by_signer: bool = False  # splits that share no signer, in place of the set's own
    val_kept: float = Field(default=1, gt=0, le=1)  # share of val that stays out of training
    labels: dict[str, str] | None = None  # keeps only these, renamed; "" is "no sign"
    skip_labels: list[str] = []
    skip_sources: list[str] = []
    per_label: int | None = Field(default=None, gt=0)  # at most this many of a label, evenly spaced


class Augmentation(Strict):
    """Standard deviations: radians for angles, shares for the rest."""

    roll: float = Field(default=0.25, ge=0)
    turn: float = Field(default=0.2, ge=0)
    stretch: float = Field(default=0.15, ge=0)
    bend: float = Field(default=0.04, ge=0)
    bone_length: float = Field(default=0.05, ge=0)


class Network(Strict):
    architecture: str
    settings: dict[str, Any] = {}
    size: int = Field(default=0, ge=0, le=1024)
    steps: int = Field(gt=0)
    batch: int = Field(default=128, gt=1)
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    posed: float = Field(default=0, ge=0, lt=1)  # share of each batch of joints that is posed ASL hands
    augmentation: Augmentation = Augmentation()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.architecture not in ARCHITECTURES:
            raise ValueError(f"the architecture {self.architecture!r} is not one of {', '.join(ARCHITECTURES)}")
        architecture = ARCHITECTURES[self.architecture]
        known = list(inspect.signature(architecture.build).parameters)[1:]
        if unknown := sorted(set(self.settings) - set(known)):
            raise ValueError(f"unknown setting {unknown[0]!r}; {self.architecture} takes {', '.join(known)}")
        if architecture.input != "points" and self.size < 8:
            raise ValueError(f"{self.architecture} needs a size of at least 8")
        return self


class Recipe(Strict):
    name: str
    description: str = ""
    limits: str = ""  # for the model card
    seed: int = 0
    data: list[Data] = Field(min_length=1)
    networks: list[Network] = Field(min_length=1)
    strokes: bool = False
    tight_crops: float = Field(
        default=0, ge=0, le=1
    )  # share of photos that are also tracked cropped and stretched square
    rest_when_hanging: list[str] = []  # labels that become "no sign" when turned to point down or lie level
    when_upright: dict[str, str] = {}  # what a label becomes when turned so that its index finger points up
    posed_no_sign: list[str] = []  # hand shapes that are posed as examples of "no sign"
    terms: dict[str, str] = {}  # each source's credit and terms, for the model card

    @property
    def kind(self) -> Literal["held", "moving"]:
        return "moving" if ARCHITECTURES[self.networks[0].architecture].input == "motion" else "held"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({ARCHITECTURES[network.architecture].input == "motion" for network in self.networks}) > 1:
            raise ValueError("the networks must all read held shapes, or all read motion")
        if unknown := sorted(set(self.posed_no_sign) - set(SHAPES)):
            raise ValueError(f"posed_no_sign names {unknown[0]!r}, which is not one of {', '.join(SHAPES)}")
        return self


def recipe_for(dataset: Path) -> Recipe:
    """A recipe for a user's own signs: held shapes from photos, moving signs from clips."""
    samples = read_dataset(dataset)
    labels = len({sample.label for sample in samples})
    if sum(sample.is_photo for sample in samples) > len(samples) / 2:
        network = Network(architecture="joint-mlp", steps=min(400 + 100 * labels, 4000))
    else:
        depth = all(sample.landmarks is None for sample in samples)
        steps = min(300 + 60 * labels, 6000)
        network = Network(architecture="motion-net", settings={"depth": depth}, size=24, steps=steps, batch=48)
    dataset = dataset.resolve()
    return Recipe(name=dataset.stem, data=[Data(path=dataset.name)], networks=[network])


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        raise DataError(f"{path}: {explain(error)}") from error
    except (OSError, ValueError) as error:
        raise DataError(f"{path}: not a readable TOML recipe ({error})") from error
