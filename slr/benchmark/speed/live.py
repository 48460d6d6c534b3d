"""The live tab in Chromium, over a link of any delay and bandwidth. Browser and server share this machine's cores."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rapidfuzz.distance import LCSseq

import slr
from slr.benchmark.browser import chromium, record_results
from slr.benchmark.footage import RATE, padded
from slr.benchmark.serving import served
from slr.benchmark.speed.link import distant
from slr.data.samples import Sample, spaced
from slr.errors import SlrError
from slr.media.clips import Clip, Frame

_CLIPS, _SIZE = 24, (640, 480)
_LEAD, _GAP = 3, 2  # seconds of an empty picture, around all the clips and after each; a spelled word ends in one


def measure(model: str, samples: Sequence[Sample], delay: float, bandwidth: float | None) -> dict[str, Any]:
    """Words right are set beside the library's, which reads every one of the same frames."""
    samples, stream, seconds = spaced(list(samples), _CLIPS), slr.load(model).stream(), 0.0

    def also_read() -> Iterator[Frame]:
        nonlocal seconds
        for frame in _camera(samples):
            stream.push(frame.pixels, seconds := frame.time)
            yield frame

    with served("--model", model) as near, chromium(also_read()) as page, contextlib.ExitStack() as link:
        page.set_default_timeout(120_000)
        page.goto(link.enter_context(distant(near, delay, bandwidth)) if delay or bandwidth else near)
        page.get_by_role("button", name="Start camera").wait_for()
        page.wait_for_timeout(3000)  # the server compiles its networks
        page.get_by_role("button", name="Start camera").click()
        latencies = record_results(page, seconds).reshape(-1, 2)[:, 1]
        if not len(latencies):
            raise SlrError(f"the live tab gave no results: {page.locator('.slr-cover-text').text_content()}")
        text = page.get_by_role("log", name="Transcript").text_content() or ""
    return {
        "results_a_second": round(len(latencies) / seconds, 1),
        "latency_ms_p50": round(float(np.median(latencies))),
        "latency_ms_p95": round(float(np.percentile(latencies, 95))),
        "words": len(samples),
        "live": _tally(text, samples),
        "library": _tally(stream.finish(), samples),
    }


def _tally(text: str, samples: Sequence[Sample]) -> dict[str, Any]:
    """Only a label's exact words count, in their order."""
    typed = text.casefold().split()
    right = LCSseq.similarity(typed, [word for sample in samples for word in sample.label.casefold().split()])
    return {"right": right, "other": len(typed) - right, "text": text}


def _camera(samples: Sequence[Sample]) -> Iterator[Frame]:
    empty = np.full((*_SIZE[::-1], 3), 128, np.uint8)

    def pictures() -> Iterator[np.ndarray]:
        yield from [empty] * _LEAD * RATE
        for sample in samples:
            shown = 0
            for frame in Clip(sample.path).frames(RATE):  # at its own speed, so a slower clip's frames repeat
                picture = padded(frame.pixels, _SIZE)
                while shown <= frame.time * RATE + 0.5:
                    shown += 1
                    yield picture
            yield from [empty] * _GAP * RATE
        yield from [empty] * _LEAD * RATE

    return (Frame(picture, at / RATE) for at, picture in enumerate(pictures()))
