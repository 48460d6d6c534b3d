"""A model on one core, as on an edge device: every frame of a camera, from pixels to text."""

import itertools
import json
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import slr
from slr.benchmark.footage import RATE, play
from slr.benchmark.speed.processes import time_python
from slr.data.samples import Sample
from slr.errors import SlrError

_SECONDS = 90


def measure(models: Sequence[str], samples: Sequence[Sample]) -> dict[str, Any]:
    if not hasattr(os, "sched_setaffinity"):
        raise SlrError("this measure pins a process to one core, which needs Linux")
    found, cores = {}, os.sched_getaffinity(0)
    with tempfile.TemporaryDirectory() as folder:
        for model in models:
            report, paths = Path(folder, "report.json"), [sample.path for sample in samples]
            os.sched_setaffinity(0, {min(cores)})  # which the new process inherits
            try:
                megabytes = time_python("-m", __name__, model, report, *paths)["megabytes"]
            finally:
                os.sched_setaffinity(0, cores)
            files = [file for file in Path(model).rglob("*") if file.is_file()]  # none for a shipped name
            disk = round(sum(file.stat().st_size for file in files) / 1e6, 1) or None
            found[model] = json.loads(report.read_bytes()) | {"memory_mb": megabytes, "disk_mb": disk}
    return found


def _watch(model: str, report: str, *clips: str) -> None:
    """Decoding stands in for the camera, and is not timed."""
    (recognizer := slr.load(model)).tracker()  # compiled before the clock starts
    stream, spent, hands = recognizer.stream(), 0.0, 0
    for frame in itertools.islice(play([Sample(Path(clip), "") for clip in clips], (640, 480)), _SECONDS * RATE):
        began = time.perf_counter()
        hands += len(stream.push(frame.pixels, frame.time).hands)
        spent += time.perf_counter() - began
    figures = {"frames_a_second": round(_SECONDS * RATE / spent, 1), "hands_a_frame": round(hands / _SECONDS / RATE, 2)}
    Path(report).write_text(json.dumps(figures | {"text": stream.finish()}))


if __name__ == "__main__":
    _watch(*sys.argv[1:])
