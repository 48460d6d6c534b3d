"""A clip's timestamps as steady time."""

import math

_REORDERED = 0.5  # seconds that a stamp may go back before it counts as a new start
_SPLICE = 10  # seconds that a stamp may leap in a stream that can be spliced, as FFmpeg's player has it


class Clock:
    """Seconds from the first frame. They never go back, even where recordings were joined end to end."""

    def __init__(self, step: float, *, spliced: bool) -> None:
        self._step, self._leap = step, _SPLICE if spliced else math.inf
        self._origin: float | None = None
        self._time = -step

    def tell(self, stamp: float | None) -> float:
        if stamp is None or self._origin is None or not -_REORDERED < stamp - self._origin - self._time < self._leap:
            self._time += self._step
            self._origin = self._origin if stamp is None else stamp - self._time
        else:
            self._time = max(self._time, stamp - self._origin)
        return self._time


class Pacer:
    """Thins a stream to `rate` frames a second, by timestamp."""

    def __init__(self, rate: float | None) -> None:
        self._rate = rate
        self._last_slot = -math.inf

    def is_due(self, time: float) -> bool:
        if self._rate is None:
            return True
        own = slot(time, self._rate)
        due, self._last_slot = own > self._last_slot, max(own, self._last_slot)
        return due


def slot(time: float, rate: float) -> int:
    return math.floor(time * rate + 0.25)  # the offset keeps rounded timestamps off a slot's edge
