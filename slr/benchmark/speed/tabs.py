"""How long a visitor waits in the attention and leaderboard tabs, in Chromium."""

import itertools
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page

from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.data.samples import Sample, spaced
from slr.leaderboard import boards
from slr.leaderboard.records import RECORDS, write

_ROWS, _PHOTOS = 1000, 4
_TIME_FILTER = """(text) => new Promise((done) => {
    const box = document.querySelector("#search input"), began = performance.now();
    const shown = () => document.querySelector("#board tbody").textContent, before = shown();
    const look = () => requestAnimationFrame(shown() === before ? look : () => done(performance.now() - began));
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    look();
})"""


def response_times(model: str, samples: Sequence[Sample]) -> dict[str, Any]:
    """The board is the first one's records, repeated under new names until it has 1,000 rows."""
    results = [row.first for row in next(iter(boards.load(RECORDS).boards.values())).rows]
    with tempfile.TemporaryDirectory() as folder:
        for number, result in zip(range(_ROWS), itertools.cycle(results), strict=False):
            other = result.model.model_copy(update={"name": f"{result.model.name}-{number}", "sha256": f"{number:064}"})
            write(
                result.model_copy(update={"model": other, "family": "other", "training": None}),
                Path(folder, "results", f"{number}.json"),
            )
        with served("--model", model, "--records", folder) as address, chromium() as page:
            page.set_default_timeout(120_000)
            page.goto(address)
            return {"filter_ms": _filtering(page), "explanation_ms": _explaining(page, samples)}


def _filtering(page: Page) -> dict[str, int]:
    """From a change of the search text to the frame that shows the new table."""
    page.get_by_role("tab", name="Leaderboard").click()
    page.locator("#drop .main-svg").first.wait_for()
    times = []
    for text in ["1", "2", "", "7", "12", "3", "", "45", "9", ""] * 2:
        page.wait_for_timeout(300)
        times.append(page.evaluate(_TIME_FILTER, text))
    return _summary(times)


def _explaining(page: Page, samples: Sequence[Sample]) -> dict[str, int]:
    """From choosing a method to its picture, for every method on a few photos, once the model is loaded."""
    page.get_by_role("tab", name="Attention").click()
    times = []
    for sample in spaced(list(samples), _PHOTOS):
        page.locator("#explained input[type=file]").set_input_files(sample.path)
        page.locator(".slr-verdict").wait_for()
        page.wait_for_timeout(1500)
        for method in page.locator("#method input:not(:checked)").evaluate_all("(all) => all.map((one) => one.value)"):
            began = time.perf_counter()
            page.get_by_role("radio", name=method, exact=True).check()
            page.get_by_alt_text(f"{method} for").wait_for()
            times.append((time.perf_counter() - began) * 1000)
        page.locator("#explained").get_by_label("Clear").click()
    return _summary(times)


def _summary(times: list[float]) -> dict[str, int]:
    return {"count": len(times), "median": round(float(np.median(times))), "slowest": round(max(times, default=0))}
