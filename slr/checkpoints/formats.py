"""What a checkpoint and a bundle hold."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from slr.checkpoints.decoding import Decoding
from slr.checkpoints.strict import Strict
from slr.checkpoints.taught import Taught

FORMAT_VERSION = 2  # of a checkpoint's config.json
CONFIG_FILE, TRAINING_FILE = "config.json", "training.json"
BUNDLE_FILE, TRACKER_FOLDER = "bundle.json", "tracker"
EXTERNAL_WEIGHTS = "model.safetensors"
EXTERNAL_FILES = [EXTERNAL_WEIGHTS, "preprocessor_config.json"]

Input = Literal[
    "points",  # one hand's joints
    "trail",  # the same, over its last moments
    "crop",  # a picture of one hand
    "frame",  # the whole picture
    "motion",  # both hands' joints, through a sign
    "clip",  # pictures of both hands, through a sign
]
DYNAMIC_INPUTS = ("motion", "clip")
Format = Literal["onnx", "openvino", "litert"]


class Design(Strict):
    """A network, and what it sees. It scores every label, then "no sign"."""

    architecture: str
    settings: dict[str, Any] = {}
    input: Input
    size: int = Field(default=0, ge=0, le=1024)  # a picture's side in pixels, or a motion's number of steps
    frames: int = Field(default=0, ge=0, le=128)  # of a trail or a clip
    overlay: bool = False  # the tracked joints are drawn on a crop or frame

    @property
    def shape(self) -> tuple[int, ...]:
        if self.input == "motion":
            return self.size, 2, 21, 5
        one = (21, 3) if self.input in ("points", "trail") else (self.size, self.size, 3)
        return (self.frames, *one) if self.frames else one

    @property
    def uses_pixels(self) -> bool:
        return self.input in ("crop", "frame", "clip")

    @property
    def uses_hands(self) -> bool:
        return self.input != "frame" or self.overlay


class Member(Design):
    """One trained network of a checkpoint."""

    file: str = Field(pattern=r"^[\w-]+\.(onnx|xml|tflite)$")
    weight: float  # multiplies its logits; fitted on val, which calibrates the sum
    sha256: str = ""  # of `weights_file`, where the graph reads its weights from there
    int8: bool = False  # it runs in int8 where that is faster

    @property
    def weights_file(self) -> str:
        return Path(self.file).with_suffix(".bin" if self.file.endswith(".xml") else ".safetensors").name

    @property
    def ranges_file(self) -> str:
        return Path(self.file).with_suffix(".npz").name

    @property
    def files(self) -> list[str]:
        return [self.file, *[self.weights_file] * bool(self.sha256), *[self.ranges_file] * self.int8]


class Source(Strict):
    name: str
    samples: int
    terms: str = ""


class Config(Strict):
    format_version: int = FORMAT_VERSION
    name: str
    description: str = ""
    kind: Literal["held", "moving"]  # static signs, or dynamic ones
    labels: list[str] = Field(min_length=2)
    members: list[Member] = Field(min_length=1)
    strokes: bool = False  # also read ASL's J and Z, from their motion
    poses: dict[str, list[tuple[float, float, float]]] = {}  # an averaged hand for each held label, for charts
    trained_on: list[Source] = []
    decoding: Decoding = Decoding()
    prior: list[FiniteFloat] = []  # added to each label's logit
    unknown: FiniteFloat | None = None  # a second logit for "no sign", which a sign must beat
    synonyms: list[list[str]] = []  # labels that may name one sign
    subsets: dict[str, list[str]] = {}  # names that a vocabulary may be given by

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.prior and len(self.prior) != len(self.labels):
            raise ValueError("prior must have a number for each label")
        if stray := set().union(*self.synonyms, *self.subsets.values()) - set(self.labels):
            raise ValueError(f"synonyms or subsets name {min(stray)!r}, which is not a label")
        return self

    @property
    def is_static(self) -> bool:
        return self.kind == "held"

    @property
    def vocabulary(self) -> list[str]:
        return sorted({*self.labels, *("JZ" if self.strokes else "")})


class Routed(Strict):
    """Two checkpoints in folders of their own, behind the router."""

    format_version: int = 1
    name: str
    description: str = ""
    parts: tuple[Literal["held"], Literal["moving"]]


class Bundle(Strict):
    """Marks a checkpoint that `slr export` wrote, and says how it compared with its source."""

    format_version: int = 1
    format: Format
    int8: bool
    source: str
    source_sha256: str
    check: dict[str, float] = {}

    @property
    def name(self) -> str:
        return f"{self.source}-{self.format}{'-int8' * self.int8}"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: Config
    name: str  # of the model, which this may be one part of
    external: dict[str, Any] | None = None  # the config.json of a transformers or timm model
    about: str = ""  # the whole model's description, for a part
    bundle: Bundle | None = None
    tracker: Path | None = None  # a bundle's own copy of the tracker's networks
    taught: Taught | None = None  # a user's signs, on top of it
    taught_file: Path | None = None

    @property
    def files(self) -> list[Path]:
        """Those that recognition reads."""
        if self.external:
            return [file for name in (CONFIG_FILE, *EXTERNAL_FILES) if (file := self.folder / name).exists()]
        names = [name for member in self.config.members for name in member.files]
        return [self.folder / name for name in (CONFIG_FILE, *names)]

    @contextmanager
    def network_file(self, member: Member) -> Iterator[Path]:
        """The Hub's cache holds links, and no runtime follows one to weights outside a graph's folder."""
        path, weights = self.folder / member.file, self.folder / member.weights_file
        if not (member.sha256 and weights.is_symlink()):
            yield path
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            shutil.copy(weights, folder)
            yield Path(shutil.copy(path, folder))


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
