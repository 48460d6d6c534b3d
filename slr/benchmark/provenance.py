"""What is needed to repeat a measurement, or to doubt it."""

import hashlib
import json
import platform
from collections.abc import Collection, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from slr import tracking
from slr.checkpoints import TRAINING_FILE, Checkpoint, open_checkpoints, weights_hash
from slr.data.samples import Sample
from slr.errors import CheckpointError
from slr.leaderboard.records import Model, Training
from slr.runtime import CORES, processor
from slr.tracking import download


def setting(command: str) -> dict[str, Any]:
    """The fields that every record has."""
    versions = {"tracker": str(tracking.VERSION)} | {name: version(name) for name in ("slr", "openvino")}
    versions["mediapipe"] = download.VERSION  # of the networks
    return {"command": command, "versions": versions, "hardware": f"{processor()}, {CORES} cores, {platform.system()}"}


def identify(source: str, name: str | None = None) -> Model:
    parts = open_checkpoints(source)
    own = source if len({part.name for part in parts}) > 1 else parts[0].name
    return Model(name=name or own, source=source, sha256=weights_hash(source))


def training(checkpoint: Checkpoint) -> Training | None:
    if not (path := checkpoint.folder / TRAINING_FILE).exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        recipe, ends = stored["recipe"], _ends(stored)
        return Training(
            seed=recipe["seed"],
            sets=[source.name for source in checkpoint.config.trained_on],
            samples_seen=sum(end["step"] * network["batch"] for end, network in ends),
            minutes=round(sum(end["seconds"] for end, _ in ends) / 60, 1),
            hardware=stored.get("hardware", "not recorded"),
            recipe=recipe,
            curves=stored["curves"],
        )
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise CheckpointError(f"{path}: damaged") from error


def _ends(stored: dict[str, Any]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each network's last point with its recipe, and those of the runs that it started from."""
    own = [
        (curve[-1], each) for curve, each in zip(stored["curves"].values(), stored["recipe"]["networks"], strict=True)
    ]
    return own + [end for earlier in stored.get("started_from", []) if earlier for end in _ends(earlier)]


def saw_split(trained: Training | None, names: Collection[str], protocol: str, split: str) -> bool:
    """Under another protocol, a model's training files are scattered through every split."""
    return bool(trained) and any(
        Path(data["path"]).name in names
        and (
            split in data["train"] + data["val"] + data.get("unlabelled", [])
            or (data["protocol"] != protocol and {data["protocol"], protocol} != {"own", "sequential"})
        )
        for data in (trained.recipe["data"] if trained else [])
    )


def signers(everyone: Sequence[Sample], split: str) -> Literal["unseen", "seen", "unknown"]:
    own, trained = ({sample.signer for sample in everyone if sample.split == name} for name in (split, "train"))
    return "unknown" if "" in own else "seen" if own & trained else "unseen"


def fingerprint(samples: Sequence[Sample]) -> str:
    digest = hashlib.sha256()
    for sample in samples:
        digest.update(sample.label.encode() + hashlib.sha256(sample.content()).digest())
    return digest.hexdigest()
