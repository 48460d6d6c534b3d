"""`slr predict` beside plain MediaPipe loops, which only find hands. Each is a whole process, from cold."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from slr.benchmark.footage import write_720p, write_photos
from slr.benchmark.speed.processes import time_predict, time_python
from slr.data.samples import Sample
from slr.tracking.reference import landmarker_task


def measure(models: Sequence[str], samples: Sequence[Sample]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = {
            "clip_720p_30_s": write_720p(samples, Path(folder, "clip.mp4")),
            "photos_1000": write_photos(samples, 1000, Path(folder, "photos")),
        }
        (task := Path(folder, "hand_landmarker.task")).write_bytes(landmarker_task())
        return {name: _side_by_side(models, path, task) for name, path in inputs.items()}


def _side_by_side(models: Sequence[str], path: Path, task: Path) -> dict[str, Any]:
    plain = time_python("-P", Path(__file__).with_name("plain_loop.py"), task, path)
    found: dict[str, Any] = {"mediapipe": plain}
    for model in models:
        own = time_predict(model, path)
        found[model] = own | {
            "times_less": {key: round(plain[key] / own[key], 2) for key in ("seconds", "cpu_seconds")}
        }
    return found
