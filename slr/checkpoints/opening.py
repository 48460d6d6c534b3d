"""A shipped name, a folder or a Hub id to a checked checkpoint."""

import hashlib
import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from slr.checkpoints.external import describe
from slr.checkpoints.formats import (
    BUNDLE_FILE,
    CONFIG_FILE,
    EXTERNAL_FILES,
    EXTERNAL_WEIGHTS,
    FORMAT_VERSION,
    TRACKER_FOLDER,
    TRAINING_FILE,
    Bundle,
    Checkpoint,
    Config,
    Routed,
)
from slr.checkpoints.strict import describe_faults
from slr.checkpoints.taught import MOST_BYTES, TAUGHT_FILE, Taught
from slr.errors import CheckpointError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the weights inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "weights" if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent / "weights"

WORDS = "asl-words"
AUTO, AUTO_PARTS = "auto", ["letters", WORDS]  # two shipped models, read together


def shipped_names() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob(f"*/{CONFIG_FILE}"))


def open_checkpoints(name: str | Path, revision: str | None = None) -> list[Checkpoint]:
    """The one checkpoint behind a name, or the two behind a router. A Hub id may end in @REVISION."""
    if isinstance(name, str) and name in (*shipped_names(), AUTO) and Path(name, CONFIG_FILE).is_file():
        _note_namesake(Path(name).resolve(), name)
    if name == AUTO:
        return [part for each in AUTO_PARTS for part in open_checkpoints(each)]
    if (folder := _locate(name, revision)).is_file():
        return _open_taught(folder, None)
    if "examples" in _read_config(folder, str(name)):
        return _open_taught(folder / CONFIG_FILE, None)
    parts = _open(folder, str(name))
    parts = _open_taught(folder / TAUGHT_FILE, parts) if (folder / TAUGHT_FILE).exists() else parts
    if not (folder / BUNDLE_FILE).exists():
        return parts
    try:
        bundle = Bundle.model_validate_json((folder / BUNDLE_FILE).read_bytes())
    except ValidationError as error:
        raise CheckpointError(f"{folder / BUNDLE_FILE}: damaged ({describe_faults(error)})") from error
    return [replace(part, bundle=bundle, tracker=folder.resolve() / TRACKER_FOLDER) for part in parts]


def _open_taught(path: Path, base: list[Checkpoint] | None) -> list[Checkpoint]:
    """Without a `base`, the file names a shipped one. It can name nothing else, since it may be a stranger's."""
    try:
        with path.open("rb") as file:
            taught = Taught.parse(file.read(MOST_BYTES + 1), str(path))
    except OSError as error:
        raise CheckpointError(f"{path}: {error.strerror}") from error
    if base is None and taught.base not in (*shipped_names(), AUTO):
        raise CheckpointError(f"{path}: its base, {taught.base!r}, is not a shipped model; give its whole folder")
    parts = base or open_checkpoints(taught.base)
    if not any(taught.of_kind(static=part.config.is_static) for part in parts):
        raise CheckpointError(f"{path}: its base reads no signs of its examples' kind")
    return [replace(part, name=taught.name, taught=taught, taught_file=path) for part in parts]


def own_files(parts: Sequence[Checkpoint]) -> dict[str, Path]:
    """All that a copy of this model needs, with its cards, by their places in it. A shipped base is not among them."""
    first = parts[0]
    if first.taught and first.taught.base and first.taught_file:
        return {CONFIG_FILE: first.taught_file}
    root = first.folder.parent if parts[1:] else first.folder
    files = {root / name for name in (CONFIG_FILE, TAUGHT_FILE, BUNDLE_FILE, "README.md")}
    files |= set((root / TRACKER_FOLDER).glob("*") if first.bundle else ())
    for part in parts:
        networks = [name for member in part.config.members for name in (member.weights_file, member.ranges_file)]
        files |= {*part.files, *(part.folder / name for name in (TRAINING_FILE, "README.md", *networks))}
    return {file.relative_to(root).as_posix(): file for file in sorted(files) if file.is_file()}


@cache  # so that it is said once
def _note_namesake(folder: Path, name: str) -> None:
    if folder != (SHIPPED / name).resolve():
        logging.getLogger("slr").warning(
            "%s is the shipped model. For your folder of that name, write ./%s", name, name
        )


def weights_hash(name: str) -> str:
    digest = hashlib.sha256()
    parts = open_checkpoints(name)
    for file in [*(file for part in parts for file in part.files), *filter(None, [parts[0].taught_file])]:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def _open(folder: Path, name: str) -> list[Checkpoint]:
    stored = _read_config(folder, name)
    if library := _external_library(stored, name):
        if not (folder / EXTERNAL_WEIGHTS).is_file():
            raise CheckpointError(f"{name}: it has no {EXTERNAL_WEIGHTS}, and slr never loads pickled weights")
        return [Checkpoint(folder, describe(name, library, stored), name, stored)]
    try:
        if "parts" in stored:
            routed = Routed.model_validate(stored)
            parts = [part for each in routed.parts for part in _open(folder / each, f"{name}/{each}")]
            return [replace(part, name=routed.name, about=routed.description) for part in parts]
        config = Config.model_validate(stored | {"format_version": FORMAT_VERSION})  # format 2 only added keys
    except ValidationError as error:
        raise CheckpointError(f"{folder / CONFIG_FILE}: {describe_faults(error)}") from error
    return [Checkpoint(folder, config, config.name)]


def _read_config(folder: Path, name: str) -> dict[str, Any]:
    try:
        stored = json.loads((folder / CONFIG_FILE).read_bytes())
    except FileNotFoundError:
        raise CheckpointError(f"{name}: not a checkpoint, since it has no {CONFIG_FILE}") from None
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{folder / CONFIG_FILE}: damaged ({error})") from error
    return stored if isinstance(stored, dict) else {}


def _external_library(stored: dict[str, Any], name: str) -> str | None:
    """Which library saved this config, or None for slr. Raises for a model that slr cannot run."""
    if isinstance(version := stored.get("format_version"), int):
        if version > FORMAT_VERSION:
            raise CheckpointError(f"{name}: written in format {version} by a newer slr; upgrade slr to open it")
        return None
    # transformers' wrapper holds a plain timm model, and would build it in a way that can fetch other files.
    if stored.get("model_type") == "timm_wrapper" or {"architecture", "num_classes"} <= set(stored):
        return "timm"
    if "ForImageClassification" in (classes := str(stored.get("architectures", ""))):
        return "transformers"
    found = f"it is {classes.strip('[]')}" if classes else f"{CONFIG_FILE} has no format_version number"
    raise CheckpointError(f"{name}: neither an slr checkpoint nor an image classifier: {found}")


def _locate(name: str | Path, revision: str | None) -> Path:
    if isinstance(name, str) and name in shipped_names():
        return SHIPPED / name
    path = Path(name).expanduser()
    if path.is_dir() or (path.is_file() and path.suffix.lower() == ".json"):
        return path
    # "runs/typo" is a mistyped folder, and is not sent to the Hub.
    hub_id = isinstance(name, str) and re.fullmatch(r"((\w[\w.-]*)/\w[\w.-]*)(?:@(.+))?", name)
    if hub_id and not Path(hub_id[2]).is_dir():
        return _download(hub_id[1], revision or hub_id[3])
    raise CheckpointError(
        f"{name}: no such model. Give a folder, a Hub id, or one of: {', '.join([*shipped_names(), AUTO])}"
    )


def _download(repository: str, revision: str | None) -> Path:
    from slr.checkpoints.download import download_beside, download_file  # the Hub client is slow to import

    config = download_file(repository, CONFIG_FILE, revision)
    external = _external_library(_read_config(config.parent, repository), repository)  # before fetching any weights
    wanted = EXTERNAL_FILES if external else ["*.json", "*.onnx", "*.safetensors", "*.npz"]
    download_beside(config, repository, wanted)
    return config.parent
