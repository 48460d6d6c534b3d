"""Fits what a page sends to its uplink, so that a slow link costs detail and not frames."""

import math
from collections import deque
from typing import Any, NamedTuple


class Picture(NamedTuple):
    scale: float  # of the page's usual size
    quality: float
    focus: bool  # all but the hands' surroundings is blurred, to about what the palm and face detectors see
    cost: float  # in bytes, as a share of the first's


PICTURES = (
    Picture(1, 0.8, False, 1),
    Picture(1, 0.6, False, 0.72),
    Picture(1, 0.55, True, 0.56),
    Picture(0.8, 0.5, True, 0.4),
    Picture(0.67, 0.4, True, 0.28),
)
FASTEST, ENOUGH, SLOWEST = 30, 15, 5  # frames a second
_QUEUED = 0.1  # seconds that every recent frame has waited, if the link is full
_RECENT, _MEASURED, _SETTLED = 0.3, 1.0, 1.5  # seconds
_SHARE, _GROWTH = 0.8, 0.04  # of the bandwidth that is used, and by which that grows each second
_DRIFT = 0.002  # seconds a second: the page's clock may be slow, and a route may change


class Uplink:
    def __init__(self) -> None:
        self._arrivals = deque[tuple[float, float, int]]()  # when, how long it queued, and its bytes
        self._least_delay = self._budget = math.inf  # between the two clocks; bytes a second
        self._level, self._changed, self._full_size = 0, -math.inf, 0.0

    def note(self, captured: float, size: int, now: float) -> None:
        """A frame arrived. It was `captured` by the page's clock, so only changes in its delay mean anything."""
        elapsed = now - self._arrivals[-1][0] if self._arrivals else 0
        self._least_delay = min(self._least_delay + _DRIFT * elapsed, now - captured)
        self._arrivals.append((now, now - captured - self._least_delay, size))
        while now - self._arrivals[0][0] > _MEASURED:
            self._arrivals.popleft()
        queued = [each for each in self._arrivals if each[1] > _QUEUED]
        span = now - queued[0][0] if queued else 0
        if (
            span > _RECENT
            and queued[-1][0] == now
            and len(queued) > 0.8 * sum(a[0] >= now - span for a in self._arrivals)
        ):
            self._budget = _SHARE * sum(size for _, _, size in queued[1:]) / span
        else:
            self._budget *= 1 + _GROWTH * min(elapsed, 1)
        if now - self._changed > _SETTLED:  # until then, pictures of the old kind are on their way
            full = size / PICTURES[self._level].cost
            self._full_size = 0.8 * self._full_size + 0.2 * full if self._full_size else full
            # A better picture must fit with room to spare, or the choice would flicker.
            fits = (at for at in range(len(PICTURES)) if self._rate(at) >= ENOUGH * (1.2 if at < self._level else 1))
            if (level := next(fits, len(PICTURES) - 1)) != self._level:
                self._level, self._changed = level, now

    def _rate(self, level: int) -> float:
        return self._budget / max(self._full_size * PICTURES[level].cost, 1)

    def advice(self, most: float) -> dict[str, Any]:
        """For the page's next frames, of which the server can take `most` a second."""
        scale, quality, focus, _ = PICTURES[self._level]
        rate = max(SLOWEST, min(most, self._rate(self._level)))
        return {"rate": round(rate, 1), "scale": scale, "quality": quality, "focus": focus}
