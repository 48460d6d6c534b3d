"""Typed recipes. An unknown key is an error, so a misspelt setting is never silently ignored."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from slr.checkpoints import DYNAMIC_INPUTS, Design, Strict
from slr.checkpoints.decoding import Decoding
from slr.data.datasets import name_of, read_dataset
from slr.data.samples import spaced
from slr.data.splits import Protocol
from slr.labels import normal
from slr.media.files import open_media
from slr.models import ARCHITECTURES
from slr.models.storage import Precision
from slr.models.two_stage import TwoStage
from slr.training.handshapes import SHAPES

Split = Literal["train", "val", "test"]
Name = Annotated[str, AfterValidator(normal)]  # of a label or a source, in the form that data sets give it
_TRACKABLE = 48  # pixels a side; in smaller photos, such as Sign MNIST's, the tracker finds few hands
_PICTURES = ("crop", "frame", "clip")


class DataRecipe(Strict):
    path: str  # below the data folder
    protocol: Protocol = "own"
    aspect: float | None = Field(default=None, gt=0)  # width over height, of the frames that landmarks came from
    handshapes_by: str | None = None  # a model that labels still hands from these clips of ASL signs, as letters
    train: list[Split] = ["train"]
    val: list[Split] = ["val"]
    unlabelled: list[Split] = []  # photos to adapt to; their labels are not read
    source: Name | None = None  # one name for the whole set, in place of its own sources
    corpus: str | None = None  # sets of one corpus name their recordings alike; one in any test split is left out
    val_kept: float = Field(default=1, gt=0, le=1)  # share of val that stays out of training
    labels: dict[Name, Name] | list[Name] | None = None  # keeps only these; a table renames them, and "" is "no sign"
    skip_labels: list[Name] = []
    skip_sources: list[Name] = []
    per_label: int | None = Field(default=None, gt=0)  # at most this many of a label, evenly spaced
    val_per_label: int | None = Field(default=None, gt=0)  # the same for val, if it differs


class Augmentation(Strict):
    """For strangers. Standard deviations: radians for angles, shares for the rest."""

    roll: float = Field(default=0.25, ge=0)
    turn: float = Field(default=0.2, ge=0)
    stretch: float = Field(default=0.15, ge=0)
    bend: float = Field(default=0.04, ge=0)
    bone_length: float = Field(default=0.05, ge=0)
    no_sign: float = Field(default=0.15, ge=0, lt=1)  # of a batch of motion that is made up to be no sign
    joined: float = Field(default=0, ge=0, le=1)  # of that batch, cut to signs' cores and joined as in a sentence
    sparse: float = Field(default=0, ge=0, le=1)  # of that batch, seen in few frames at uneven times, as on a slow link


class Jitter(Strict):
    """The papers' augmentation of pictures. Each is the end of a uniform range, and is off by default."""

    smallest_area: float = Field(default=1, gt=0, le=1)  # of a random crop
    largest_area: float = Field(default=1, ge=1)  # above 1, the picture is padded
    aspect: float = Field(default=1, ge=1)
    degrees: float = Field(default=0, ge=0)
    shift: float = Field(default=0, ge=0)  # share of the side, beyond what the crop leaves
    brightness: float = Field(default=0, ge=0)
    contrast: float = Field(default=0, ge=0)
    noise: float = Field(default=0, ge=0)
    flip: bool = False
    degrade: bool = False  # also the other light, skin and cameras that models for strangers get


class Objective(Strict):
    """The dual-path paper's additions to cross-entropy."""

    mixup: float = Field(default=0, ge=0, le=1)  # share of batches
    cutmix: float = Field(default=0, ge=0, le=1)
    adversarial: float = Field(default=0, ge=0)  # shades out of 255 that half of each batch is pushed uphill
    contrastive: float = Field(default=0, ge=0)  # weight of the loss between two views of each picture
    adaptation: float = Field(default=0, ge=0)  # weight of self-training on the unlabelled photos


class Distillation(Strict):
    teacher: str  # a model that knows every label
    weight: float = Field(default=1, gt=0)  # beside the cross-entropy
    temperature: float = Field(default=3, gt=0)
    fresh: bool = False  # the teacher reads the joints of each augmented sample, and not each example once


class NetworkRecipe(Design):
    start_from: str | None = None  # a checkpoint with this architecture and these labels, whose training goes on
    freeze: list[str] = []  # weights that keep their first values, by patterns of their names, such as "*.stem.*"
    steps: int | None = Field(default=None, gt=0)
    epochs: float | None = Field(default=None, gt=0)  # counts only without `steps`
    batch: int = Field(default=128, gt=1)  # over all processes
    optimizer: Literal["adamw", "adam", "muon"] = "adamw"  # with adam, weight decay is an L2 penalty
    bfloat16: bool = False  # computes in it while training, where the device has it
    schedule: Literal["cosine", "constant"] = "cosine"
    learning_rate: float = Field(default=2e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    clip_gradient: float | None = Field(default=None, gt=0)
    checks: int = Field(default=12, gt=0)  # of val, in a run
    patience: int | None = Field(default=None, gt=0)  # checks without a better val score before it stops early
    keep: Literal["loss", "accuracy", "last"] = "loss"  # which check's weights
    storage: Precision = "float16"
    posed: float = Field(default=0, ge=0, lt=1)  # share of each batch of joints that is posed ASL hands
    drawn: float = Field(default=0, ge=0, lt=1)  # share of each batch of crops that is only an overlay, of any joints
    backdrops: float = Field(default=0, ge=0, le=1)  # share of clips or crops that get a made-up backdrop
    augmentation: Augmentation = Augmentation()
    jitter: Jitter | None = None  # in place of `augmentation`, for pictures
    objective: Objective = Objective()
    prune: float = Field(default=0, ge=0, lt=1)  # share of each layer's weights that end as zero
    distil: Distillation | None = None

    def length(self, examples: int) -> int:
        """In steps."""
        return self.steps or math.ceil((self.epochs or 0) * examples / self.batch)

    @model_validator(mode="before")
    @classmethod
    def _default_input(cls, values: Any) -> Any:
        if isinstance(values, dict) and (name := values.get("architecture")):
            if str(name) not in ARCHITECTURES:
                raise ValueError(f"the architecture {name!r} is not one of {', '.join(ARCHITECTURES)}")
            return {"input": ARCHITECTURES[name].inputs[0], **values}
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        architecture = ARCHITECTURES[self.architecture]
        architecture.check(self.settings)
        faults = {
            f"{self.architecture} reads {' or '.join(architecture.inputs)}": self.input not in architecture.inputs,
            f"{self.architecture} needs a size of at least 8": self.input not in ("points", "trail") and self.size < 8,
            "frames is needed for a trail or a clip, and only there": (self.input in ("trail", "clip"))
            != bool(self.frames),
            "give steps or epochs": not (self.steps or self.epochs),
            "overlay and objective apply only to a crop or a frame": self.input not in ("crop", "frame")
            and (self.overlay or self.objective != Objective()),
            "distil cannot be combined with mixup or cutmix": self.distil is not None
            and bool(self.objective.mixup or self.objective.cutmix),
            "fresh distillation applies only to points, a trail or a crop": bool(self.distil and self.distil.fresh)
            and self.input not in ("points", "trail", "crop"),
            "prune and distil apply only to networks that train by gradient": issubclass(architecture.module, TwoStage)
            and bool(self.prune or self.distil),
            "drawn applies only to a crop with an overlay": self.drawn > 0
            and not (self.input == "crop" and self.overlay),
            "backdrops apply only to a clip or a crop": self.backdrops > 0 and self.input not in ("clip", "crop"),
            "jitter applies only to pictures": self.jitter is not None and self.input not in _PICTURES,
        }
        if fault := next((message for message, applies in faults.items() if applies), None):
            raise ValueError(fault)
        return self


class VocabularyRecipe(Strict):
    everyday: float = Field(default=0, ge=0)  # logits for each point of a sign's frequency in ASL-LEX
    unknown: float | None = Field(default=None, gt=0, lt=1)  # the cosine with a prototype that a sign must beat
    subsets: list[str] = []  # sources whose labels `--vocabulary` may name


class Recipe(Strict):
    name: str
    description: str = ""
    limits: str = ""  # for the model card
    seed: int = 0
    data: list[DataRecipe] = Field(min_length=1)
    networks: list[NetworkRecipe] = Field(min_length=1)
    strokes: bool = False
    decoding: Decoding = Decoding()
    vocabulary: VocabularyRecipe = VocabularyRecipe()
    tight_crops: float = Field(default=0, ge=0, le=1)  # share of photos also tracked cropped and stretched square
    rest_when_hanging: list[Name] = []  # labels that become "no sign" when turned to point down or lie level
    when_upright: dict[Name, Name] = {}  # what a label becomes when turned so that its index finger points up
    posed_no_sign: list[str] = []  # hand shapes that are posed as examples of "no sign"
    terms: dict[Name, str] = {}  # each source's credit and terms, for the model card

    @property
    def kind(self) -> Literal["held", "moving"]:
        return "moving" if self.networks[0].input in DYNAMIC_INPUTS else "held"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len({network.input in DYNAMIC_INPUTS for network in self.networks}) > 1:
            raise ValueError("the networks must all read held shapes, or all read motion")
        if unknown := sorted(set(self.posed_no_sign) - set(SHAPES)):
            raise ValueError(f"posed_no_sign names {unknown[0]!r}, which is not one of {', '.join(SHAPES)}")
        if self.vocabulary.unknown and {network.architecture for network in self.networks} != {"sign-net"}:
            raise ValueError("the vocabulary's unknown is a cosine, which only sign-net gives")
        if not set(self.vocabulary.subsets) <= {data.source for data in self.data}:
            raise ValueError("each of the vocabulary's subsets must be the source of a [[data]] table")
        if any(n.objective.adaptation for n in self.networks) and not any(data.unlabelled for data in self.data):
            raise ValueError("adaptation needs a [[data]] table that names unlabelled splits")
        return self


class RoutedRecipe(Strict):
    """A model of held shapes and one of moving signs, behind the router."""

    name: str
    description: str = ""
    held: Recipe
    moving: Recipe

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.held.kind, self.moving.kind) != ("held", "moving"):
            raise ValueError("held must name a recipe for held shapes, and moving one for moving signs")
        return self


def recipe_for(dataset: Path) -> Recipe:
    """A recipe for a user's own signs: held shapes from photos, moving signs from clips."""
    samples = read_dataset(dataset)
    labels = len({sample.label for sample in samples})
    looked_at = spaced(samples, 201)  # telling a photo from a clip opens the file
    first = open_media(samples[0].path) if samples[0].has_pixels and samples[0].is_still else None
    flat = {} if any(s.has_pixels or s.landmarks().has_depth for s in looked_at) else {"depth": False}
    if isinstance(first, np.ndarray) and max(first.shape) < _TRACKABLE:
        settings: dict[str, Any] = {"width": 96}
        network = NetworkRecipe(
            architecture="gwo-ctransnet", input="frame", settings=settings, size=32, epochs=10, batch=64
        )
    elif sum(sample.is_still for sample in looked_at) > len(looked_at) / 2:
        network = NetworkRecipe(
            architecture="joint-mlp", input="points", settings=flat, steps=min(400 + 100 * labels, 4000)
        )
    else:
        steps = min(300 + 60 * labels, 6000)
        network = NetworkRecipe(
            architecture="motion-net", input="motion", settings=flat, size=24, steps=steps, batch=48
        )
    dataset = dataset.resolve()
    return Recipe(name=name_of(dataset), data=[DataRecipe(path=dataset.name)], networks=[network])
