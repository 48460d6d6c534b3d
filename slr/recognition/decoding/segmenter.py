"""Finds the moments at which a moving sign may start or end. The word model decides which of them really are."""

import enum
import math

from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.inputs.motion import raised_hands

DOWN_FOR = 0.2  # seconds without a raised hand that end a phrase
STILL_FOR = 0.25
_STILL = 1.3  # palms a second, of the palm and half of the fingers
_SPACING = 0.3  # seconds between lulls


class Boundary(enum.Enum):
    LULL = enum.auto()  # the hands slowed, or jumped: one sign may have run into the next
    PAUSE = enum.auto()  # the hands stopped
    REST = enum.auto()  # the hands went down or left


class Segmenter:
    def __init__(self) -> None:
        self.active = False
        self._trajectories: dict[int, Trajectory] = {}
        self._raised = self._moved = self._marked = -math.inf
        self._paused = False
        self._peak = 0.0

    def update(self, frame: FrameLandmarks) -> Boundary | None:
        hands = raised_hands(frame)
        if not hands:
            if self.active and frame.time - self._raised >= DOWN_FOR - 1e-6:
                self.active, self._trajectories = False, {}
                return Boundary.REST
            return None
        if not self.active:
            self.active, self._paused, self._peak = True, False, 0.0
            self._moved = self._marked = frame.time
        self._raised = frame.time
        refound = bool(self._trajectories) and not any(hand.id in self._trajectories for hand in hands)
        self._trajectories = {hand.id: self._trajectories.get(hand.id) or Trajectory(0.3) for hand in hands}
        for hand in hands:
            self._trajectories[hand.id].add(HandState.of(frame.time, hand))
        speed = max(
            palm + fingers / 2 for palm, fingers in (trajectory.speeds() for trajectory in self._trajectories.values())
        )
        self._peak = max(self._peak, speed)
        if speed > _STILL:
            self._moved, self._paused = frame.time, False
        elif not self._paused and frame.time - self._moved >= STILL_FOR:
            self._paused, self._marked, self._peak = True, frame.time, 0.0
            return Boundary.PAUSE
        slowed = self._peak > 2 * _STILL and speed < 0.4 * self._peak
        if (slowed or refound) and frame.time - self._marked >= _SPACING:
            self._marked, self._peak = frame.time, 0.0
            return Boundary.LULL
        return None
