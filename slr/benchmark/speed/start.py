"""How long a cold `slr predict` and the app's start take. Checkouts take turns, so they share the machine's moods."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import slr
from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.errors import DataError

_TURNS = 3


def measure(file: Path, beside: Path | None) -> dict[str, Any]:
    """Medians, in seconds. The first predict of each turn has no compiled networks kept."""
    if beside and not (beside / "slr" / "__main__.py").is_file():
        raise DataError(f"{beside}: not a checkout of slr")
    checkouts = {"this": Path(slr.__file__).parents[1]} | ({"beside": beside.resolve()} if beside else {})
    times = {name: defaultdict[str, list[float]](list) for name in checkouts}
    for _ in range(_TURNS):
        for name, checkout in checkouts.items():
            with tempfile.TemporaryDirectory() as cache:
                where = {"cwd": cache, "env": os.environ | {"PYTHONPATH": str(checkout), "SLR_CACHE": cache}}
                for which in ("first_predict", "predict"):
                    times[name][which].append(_predicting(file.resolve(), where))
                times[name]["app"].append(_serving(where))
    return {name: {key: round(statistics.median(each), 2) for key, each in own.items()} for name, own in times.items()}


def _predicting(file: Path, where: dict[str, Any]) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "slr", "predict", file], check=True, capture_output=True, **where)
    return time.perf_counter() - began


def _serving(where: dict[str, Any]) -> float:
    """From `slr serve` until a browser that was already open shows the button that starts the camera."""
    with chromium() as page:
        began = time.perf_counter()
        with served(**where) as address:
            page.goto(address, wait_until="commit")
            page.get_by_role("button", name="Start camera").wait_for()
            return time.perf_counter() - began
