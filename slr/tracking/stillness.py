"""Tells when part of a picture has not changed, so that a network need not look at it again."""

import numpy as np

_SAMPLES = 64  # a side
_NOISE = 14  # grey levels


class Snapshot:
    """A coarse copy of a box of the frame, good for `lifetime` seconds."""

    def __init__(self, pixels: np.ndarray, box: np.ndarray, time: float, lifetime: float, tolerance: float) -> None:
        """`box` is [[left, top], [right, bottom]]; `tolerance` is the share of it that may change."""
        (left, top), (right, bottom) = np.clip(box, 0, None).astype(int)
        step = max(1, max(right - left, bottom - top) // _SAMPLES)
        self._window = np.s_[top:bottom:step, left:right:step, 1]
        self._copy = pixels[self._window].astype(np.int16)
        self._expires, self._tolerance = time + lifetime, tolerance

    def matches(self, pixels: np.ndarray, time: float) -> bool:
        now = pixels[self._window]
        if time >= self._expires or now.shape != self._copy.shape:
            return False
        return int(np.count_nonzero(np.abs(now - self._copy) > _NOISE)) < self._tolerance * now.size
