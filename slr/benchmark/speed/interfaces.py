"""How long users wait: through the library, the command line and the app."""

import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from gradio_client import Client, handle_file

import slr
from slr.benchmark.footage import write_1080p, write_photos
from slr.benchmark.serving import served
from slr.benchmark.speed.processes import time_predict
from slr.data.samples import Sample
from slr.runtime import CORES


def small(models: Sequence[str], samples: Sequence[Sample]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = {
            "photo": write_photos(samples, 1, Path(folder, "photo")),
            "clip_3_s": write_1080p(samples, 3, Path(folder, "short.mp4")),
        }
        return _through_each(models, inputs, runs=3)


def large(models: Sequence[str], samples: Sequence[Sample]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = {
            "photos_1000": write_photos(samples, 1000, Path(folder, "photos")),
            "clip_300_s": write_1080p(samples, 300, Path(folder, "long.mp4")),
        }
        return _through_each(models, inputs, runs=1)


def _through_each(models: Sequence[str], inputs: dict[str, Path], runs: int) -> dict[str, Any]:
    """The command starts from cold. The library and the app have the model loaded, and get a call for each core."""
    found: dict[str, dict[str, Any]] = {}
    with served(*(word for model in models for word in ("--model", model))) as address:
        client = Client(address, verbose=False)

        def through_app(title: str, file: Path) -> None:
            client.predict(handle_file(file), title, api_name="/predict")

        for model, title in zip(models, client.predict(api_name="/models"), strict=False):
            recognizer = slr.load(model)
            for name, path in inputs.items():
                if recognizer.static or not path.is_dir():
                    files = sorted(path.iterdir()) if path.is_dir() else [path]
                    found.setdefault(model, {})[name] = {
                        "library_seconds": _seconds(recognizer.predict, files, runs),
                        "app_seconds": _seconds(partial(through_app, title), files, runs),
                        "command": time_predict(model, path),
                    }
        client.close()
    return found


def _seconds(read: Callable[[Path], object], files: Sequence[Path], runs: int) -> float:
    times = []
    with ThreadPoolExecutor(min(CORES, len(files))) as pool:
        for _ in range(runs):
            began = time.perf_counter()
            list(pool.map(read, files))
            times.append(time.perf_counter() - began)
    return round(statistics.median(times), 3)
