"""A measurement, with what is needed to repeat it."""

import hashlib
import platform
from importlib.metadata import version
from typing import Any

from slr import tracking
from slr.checkpoints import CONFIG_FILE, open_checkpoints
from slr.runtime import CORES, processor

FORMAT_VERSION = 1


def weights_hash(model: str) -> str:
    digest = hashlib.sha256()
    for checkpoint in open_checkpoints(model):
        for file in (CONFIG_FILE, *(member.file for member in checkpoint.config.members)):
            digest.update((checkpoint.folder / file).read_bytes())
    return digest.hexdigest()


def record(model: str, settings: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "model": model,
        **settings,
        "weights_sha256": weights_hash(model),
        "versions": {"tracker": tracking.VERSION} | {name: version(name) for name in ("slr", "openvino", "mediapipe")},
        "hardware": f"{processor()}, {CORES} cores, {platform.system()}",
        "result": result,
    }
