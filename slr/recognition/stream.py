"""Frames in, text out. Cameras and clips both come through here."""

import math
import time as clock
from typing import Protocol

import numpy as np
from PIL import Image

from slr.errors import MediaError
from slr.landmarks import FrameLandmarks
from slr.media.photos import to_rgb
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.results import Sign, Update
from slr.tracking import Tracker


class Reader(Protocol):
    """Writes to a transcript from tracked frames."""

    def update(self, tracked: FrameLandmarks, pixels: np.ndarray) -> Update: ...

    def finish(self) -> None: ...


class Stream:
    """One signer's stream. Get one from `Recognizer.stream()`, and use it from one thread at a time."""

    def __init__(self, tracker: Tracker, reader: Reader, transcript: Transcript) -> None:
        self._tracker, self._reader, self._transcript = tracker, reader, transcript
        self._began: float | None = None
        self._time = -math.inf

    @property
    def text(self) -> str:
        return self._transcript.text

    @property
    def signs(self) -> tuple[Sign, ...]:
        return tuple(self._transcript.signs)

    def push(self, frame: np.ndarray | Image.Image, time: float | None = None, *, bgr: bool = False) -> Update:
        """Reads an RGB frame, or OpenCV's with `bgr`, captured at `time` seconds. Without a time, the clock is used."""
        pixels = to_rgb(frame, bgr=bgr)
        if time is None:
            self._began = self._began or clock.monotonic()
            time = clock.monotonic() - self._began
        if not (math.isfinite(time) and time >= self._time):
            raise MediaError(f"a frame's time must be a number that never goes back, and {time} follows {self._time}")
        self._time = time
        tracked = self._tracker.update(pixels, time)
        assert tracked.pixels is not None
        return self._reader.update(tracked, tracked.pixels)

    def finish(self) -> str:
        """Reads any sign still under way, and returns the text."""
        self._reader.finish()
        return self.text

    def backspace(self) -> None:
        self._transcript.backspace()

    def clear(self) -> None:
        self._transcript.clear()
