"""A shipped name, a folder or a Hub id to a checked checkpoint."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from slr.errors import CheckpointError

FORMAT_VERSION = 1
CONFIG_FILE = "config.json"
_PACKAGE = Path(__file__).parent
# A wheel carries the weights inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "weights" if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent / "weights"

AUTO, AUTO_PARTS = "auto", ["letters", "asl-words"]  # two shipped models behind the router

Input = Literal["points", "crop", "motion"]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Member(Strict):
    """One network of a checkpoint. It scores every label, then "no sign"."""

    file: str = Field(pattern=r"^[\w-]+\.onnx$")
    architecture: str
    settings: dict[str, Any] = {}
    input: Input
    size: int = Field(ge=0, le=1024)  # a crop's side in pixels, or a motion's number of steps
    weight: float  # multiplies its logits; fitted on val, which calibrates the sum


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


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    config: Config


def shipped_names() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob(f"*/{CONFIG_FILE}"))


def open_checkpoints(name: str | Path, revision: str | None = None) -> list[Checkpoint]:
    """The one checkpoint behind a name, or the two behind "auto"."""
    return [_open(part, revision) for part in (AUTO_PARTS if name == AUTO else [name])]


def _open(name: str | Path, revision: str | None) -> Checkpoint:
    folder = _locate(name, revision)
    path = folder / CONFIG_FILE
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise CheckpointError(f"{name}: not a checkpoint, since it has no {CONFIG_FILE}") from None
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{path}: damaged ({error})") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise CheckpointError(f"{name}: not an slr checkpoint, since {CONFIG_FILE} has no format_version")
    if version > FORMAT_VERSION:
        raise CheckpointError(f"{name}: written in format {version} by a newer slr; upgrade slr to open it")
    try:
        return Checkpoint(folder, Config.model_validate(stored))
    except ValidationError as error:
        raise CheckpointError(f"{path}: {explain(error)}") from error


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
    if isinstance(name, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not path.parent.is_dir():
        return _download(name, revision)
    raise CheckpointError(
        f"{name}: no such model. Give a folder, a Hub id, or one of: {', '.join([*shipped_names(), AUTO])}"
    )


def _download(repository: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        config = Path(hf_hub_download(repository, CONFIG_FILE, revision=revision))
        if b"format_version" in config.read_bytes():  # no need to fetch the weights of another kind of model
            snapshot_download(repository, revision=config.parent.name, allow_patterns=["*.onnx"])
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise CheckpointError(f"{repository}: no such folder, and the Hub did not provide it ({cause})") from error
    return config.parent
