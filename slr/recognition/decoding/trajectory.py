"""A hand's recent past. Distances are in palms and times in seconds, so no camera or frame rate is special."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slr.landmarks import Hand

_SPEED_SPAN = 0.13


@dataclass(frozen=True)
class HandState:
    time: float
    points: np.ndarray  # (21, 3) in pixels
    centre: np.ndarray
    size: float

    @classmethod
    def of(cls, time: float, hand: Hand) -> HandState:
        return cls(time, hand.points, hand.centre, hand.size)

    def travel_from(self, other: HandState) -> float:
        return float(np.linalg.norm(self.centre - other.centre)) / self.size

    @cached_property
    def shape(self) -> np.ndarray:
        """(21, 2): the joints around the palm."""
        return (self.points[:, :2] - self.centre) / self.size

    def change_from(self, other: HandState) -> float:
        return float(shape_distance(self.shape, other.shape))


def shape_distance(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far the four joints that moved most have moved."""
    squares = (one - other) ** 2  # NumPy sums slowly along so short an axis
    return np.sqrt(np.sort(squares[..., 0] + squares[..., 1])[..., -4:]).mean(-1)


class Trajectory:
    def __init__(self, seconds: float) -> None:
        self.moments: deque[HandState] = deque()
        self._seconds = seconds

    def add(self, moment: HandState) -> None:
        self.moments.append(moment)
        while len(self.moments) > 2 and moment.time - self.moments[0].time > self._seconds:
            self.moments.popleft()

    def forget(self, until: float) -> None:
        while self.moments and self.moments[0].time <= until:
            self.moments.popleft()

    def speeds(self) -> tuple[float, float]:
        """Of the palm, and of the fingers around it."""
        now = before = self.moments[-1]
        for before in reversed(self.moments):
            if now.time - before.time >= _SPEED_SPAN - 0.035:
                break
        span = max(now.time - before.time, _SPEED_SPAN / 2)
        return now.travel_from(before) / span, now.change_from(before) / span
