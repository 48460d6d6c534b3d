"""The stretches of a phrase that may each be a sign, and the likeliest way to choose among them."""

import bisect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from slr.checkpoints.decoding import WordSettings
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.readings import Slot
from slr.recognition.decoding.segmenter import Boundary
from slr.recognition.inputs.motion import trim
from slr.recognition.results import Sign
from slr.recognition.vocabulary import Vocabulary

SpanScorer = Callable[[Sequence[FrameLandmarks]], np.ndarray]  # trimmed frames to their probabilities as one sign

_STARTS_TRIED = 8  # the latest boundaries
_SURE = 0.7
_PAUSES_TRIED = 2  # and earlier ones at which the hands had stopped


@dataclass(frozen=True)
class Span:
    """A sign, or a stretch of spelling."""

    start: float
    end: float
    confidence: float
    sign: Sign | None = None
    slots: Sequence[Slot] = ()

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


class Lattice:
    """Of one phrase."""

    def __init__(self, vocabulary: Vocabulary, settings: WordSettings, score: SpanScorer, start: float) -> None:
        self._vocabulary, self._settings, self._score, self.start = vocabulary, settings, score, start
        self.frames: list[FrameLandmarks] = []
        self.spans: list[Span] = []
        self._starts, self._pauses = [start], [start]

    def add(self, frame: FrameLandmarks) -> None:
        self.frames.append(frame)
        while frame.time - self.frames[0].time > self._settings.longest:
            del self.frames[0]

    def mark(self, boundary: Boundary, *, scoring: bool) -> None:
        """A sign may start now. With `scoring`, those that end now are read."""
        if not (phrase := trim(self.frames)):
            return
        now, oldest = phrase[-1].time, self.frames[0].time
        starts = {*self._starts[-_STARTS_TRIED:], *self._pauses[-_PAUSES_TRIED:], self.start}
        times = [frame.time for frame in phrase]
        for start in sorted(start for start in starts if scoring and start >= oldest):
            frames = phrase[bisect.bisect_left(times, start) :]
            frames = frames[next(at for at, frame in enumerate(frames) if frame.hands) :] if frames else frames
            if frames and now - frames[0].time >= self._settings.shortest:
                sign = self._vocabulary.sign(self._score(frames), frames[0].time, now)
                self.spans.append(Span(sign.start, sign.end, sign.confidence, sign))
        self._starts = [*self._starts[-_STARTS_TRIED:], now]
        self._pauses = [*self._pauses[-_PAUSES_TRIED:], *[now] * (boundary is Boundary.PAUSE)]

    def forget(self, until: float) -> None:
        self.spans = [span for span in self.spans if span.start >= until]


def best_path(spans: Sequence[Span], settings: WordSettings) -> list[Span]:
    """Spans that do not overlap, which account best for the time that the hands were up."""
    spans = sorted(spans, key=lambda span: span.end)
    ends = [span.end for span in spans]
    best: list[tuple[float, list[Span]]] = [(0.0, [])]
    for span in spans:
        score, path = best[min(bisect.bisect_right(ends, span.start + 1e-6), len(best) - 1)]
        score += _gain(span, settings) - settings.sign_cost * bool(path)
        best.append((score, [*path, span]) if score > best[-1][0] else best[-1])
    path = best[-1][1]
    if len(path) < 2:
        return path
    path = [_sharpened(span, spans) for span in path]
    # What is left over may hold a short sign, which its neighbour had taken in.
    for span in sorted((span for span in spans if span.confidence >= _SURE), key=lambda span: -span.confidence):
        if span.sign and not any(span.overlaps(other) for other in path):
            path.append(span)
    return sorted(path, key=lambda span: span.start)


def _sharpened(chosen: Span, spans: Sequence[Span]) -> Span:
    """In a sentence, a sign's span takes in the way to it and from it, so it is read again from less of it."""
    if chosen.sign is None:
        return chosen
    least, start, end = (chosen.end - chosen.start) / 2, chosen.start, chosen.end
    inner = [span for span in spans if span.sign and start <= span.start <= span.end - least <= end - least]
    return max([chosen, *inner], key=lambda span: span.confidence)


def _gain(span: Span, settings: WordSettings) -> float:
    seconds = span.end - span.start
    doubt = -math.log(span.confidence + 1e-9) * seconds**settings.by_length
    overrun = settings.overrun_cost * max(0, seconds - settings.usual) if span.sign else 0
    return settings.idle_cost * seconds - doubt - overrun
