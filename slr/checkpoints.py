"""A shipped name, a folder or a Hub id to a checked checkpoint."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slr.errors import CheckpointError

FORMAT_VERSION = 1
CONFIG_FILE, TRAINING_FILE = "config.json", "training.json"
FOREIGN_WEIGHTS = "model.safetensors"
_FOREIGN_FILES = [FOREIGN_WEIGHTS, "preprocessor_config.json"]
_PACKAGE = Path(__file__).parent
# A wheel carries the weights inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "weights" if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent / "weights"

AUTO, AUTO_PARTS = "auto", ["letters", "asl-words"]  # two shipped models behind the router

Input = Literal[
    "points",  # one hand's joints
    "trail",  # the same, over its last moments
    "crop",  # a picture of one hand
    "frame",  # the whole picture
    "motion",  # both hands' joints, through a sign
    "clip",  # pictures of both hands, through a sign
]
MOVING_INPUTS = ("motion", "clip")


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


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
    def uses_hands(self) -> bool:
        return self.input != "frame" or self.overlay


class Member(Design):
    """One trained network of a checkpoint."""

    file: str = Field(pattern=r"^[\w-]+\.onnx$")
    weight: float  # multiplies its logits; fitted on val, which calibrates the sum
    sha256: str = ""  # of `weights_file`, where the graph reads its weights from there

    @property
    def weights_file(self) -> str:
        return self.file.removesuffix(".onnx") + ".safetensors"


class Source(Strict):
    name: str
    samples: int
    terms: str = ""


class Config(Strict):
    format_version: int = FORMAT_VERSION
    name: str
    description: str = ""
    kind: Literal["held", "moving"]
    labels: list[str] = Field(min_length=2)
    members: list[Member] = Field(min_length=1)
    strokes: bool = False  # also read ASL's J and Z, from their motion
    poses: dict[str, list[tuple[float, float, float]]] = {}  # an averaged hand for each held label, for charts
    trained_on: list[Source] = []

    @property
    def vocabulary(self) -> list[str]:
        return sorted({*self.labels, *("JZ" if self.strokes else "")})


class Routed(Strict):
    """Two checkpoints in folders of their own, behind the router."""

    format_version: int = FORMAT_VERSION
    name: str
    description: str = ""
    parts: tuple[Literal["held"], Literal["moving"]]


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: Config
    name: str  # of the model, which this may be one part of
    foreign: dict[str, Any] | None = None  # the config.json of a transformers or timm model
    about: str = ""  # the whole model's description, for a part

    @property
    def files(self) -> list[Path]:
        """Those that recognition reads."""
        if self.foreign:
            return [file for name in (CONFIG_FILE, *_FOREIGN_FILES) if (file := self.folder / name).exists()]
        names = [
            name for each in self.config.members for name in (each.file, each.weights_file)[: 1 + bool(each.sha256)]
        ]
        return [self.folder / name for name in (CONFIG_FILE, *names)]


def shipped_names() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob(f"*/{CONFIG_FILE}"))


def open_checkpoints(name: str | Path, revision: str | None = None) -> list[Checkpoint]:
    """The one checkpoint behind a name, or the two behind a router. A Hub id may end in @REVISION."""
    if name == AUTO:
        return [part for each in AUTO_PARTS for part in open_checkpoints(each)]
    return _open(_locate(name, revision), str(name))


def weights_hash(name: str) -> str:
    digest = hashlib.sha256()
    for file in (file for part in open_checkpoints(name) for file in part.files):
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _open(folder: Path, name: str) -> list[Checkpoint]:
    stored = _read_config(folder, name)
    if library := _foreign_library(stored, name):
        if not (folder / FOREIGN_WEIGHTS).is_file():
            raise CheckpointError(f"{name}: it has no {FOREIGN_WEIGHTS}, and slr never loads pickled weights")
        from slr.hub.foreign import describe

        return [Checkpoint(folder, describe(name, library, stored), name, stored)]
    try:
        if "parts" in stored:
            routed = Routed.model_validate(stored)
            parts = [part for each in routed.parts for part in _open(folder / each, f"{name}/{each}")]
            return [replace(part, name=routed.name, about=routed.description) for part in parts]
        config = Config.model_validate(stored)
    except ValidationError as error:
        raise CheckpointError(f"{folder / CONFIG_FILE}: {explain(error)}") from error
    return [Checkpoint(folder, config, config.name)]


def _read_config(folder: Path, name: str) -> dict[str, Any]:
    try:
        stored = json.loads((folder / CONFIG_FILE).read_bytes())
    except FileNotFoundError:
        raise CheckpointError(f"{name}: not a checkpoint, since it has no {CONFIG_FILE}") from None
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{folder / CONFIG_FILE}: damaged ({error})") from error
    return stored if isinstance(stored, dict) else {}


def _foreign_library(stored: dict[str, Any], name: str) -> str | None:
    """Which library saved this config, or None for slr. Raises for a model that slr cannot run."""
    if isinstance(version := stored.get("format_version"), int):
        if version > FORMAT_VERSION:
            raise CheckpointError(f"{name}: written in format {version} by a newer slr; upgrade slr to open it")
        return None
    if "architecture" in stored and "num_classes" in stored:
        return "timm"
    if "ForImageClassification" in (classes := str(stored.get("architectures", ""))):
        return "transformers"
    found = f"it is {classes.strip('[]')}" if classes else f"{CONFIG_FILE} has no format_version"
    raise CheckpointError(f"{name}: neither an slr checkpoint nor an image classifier: {found}")


def explain(error: ValidationError) -> str:
    """Each fault, with the key that it is under."""
    plain = {"extra_forbidden": "unknown key", "missing": "missing"}
    return "; ".join(
        f"{'.'.join(map(str, fault['loc']))}: {plain.get(fault['type'], fault['msg'])}" for fault in error.errors()
    )


def _locate(name: str | Path, revision: str | None) -> Path:
    if isinstance(name, str) and name in shipped_names():
        return SHIPPED / name
    path = Path(name).expanduser()
    if path.is_dir():
        return path
    # "runs/typo" is a mistyped folder, and is not sent to the Hub.
    hub_id = isinstance(name, str) and re.fullmatch(r"((\w[\w.-]*)/\w[\w.-]*)(?:@(.+))?", name)
    if hub_id and not Path(hub_id[2]).is_dir():
        return _download(hub_id[1], revision or hub_id[3])
    raise CheckpointError(
        f"{name}: no such model. Give a folder, a Hub id, or one of: {', '.join([*shipped_names(), AUTO])}"
    )


def _download(repository: str, revision: str | None) -> Path:
    from slr.hub.download import download_beside, download_file

    config = download_file(repository, CONFIG_FILE, revision)
    foreign = _foreign_library(_read_config(config.parent, repository), repository)  # before fetching any weights
    wanted = _FOREIGN_FILES if foreign else ["*.json", "*.onnx", "*.safetensors"]
    download_beside(config, repository, wanted)
    return config.parent
