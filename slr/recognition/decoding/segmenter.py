"""Finds the moments at which a dynamic sign may start or end. The word model decides which of them really are."""

import enum
import math

from slr.checkpoints.decoding import WordSettings
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.inputs.motion import raised_hands


class Boundary(enum.Enum):
    LULL = enum.auto()  # the hands slowed, or jumped: one sign may have run into the next
    PAUSE = enum.auto()  # the hands stopped
    REST = enum.auto()  # the hands went down or left


class Segmenter:
    def __init__(self, settings: WordSettings) -> None:
        self._settings = settings
        self.active = False
        self._trajectories: dict[int, Trajectory] = {}
        self._raised = self._moved = self._marked = -math.inf
        self._paused = False
        self._peak = 0.0

    def update(self, frame: FrameLandmarks) -> Boundary | None:
        hands = raised_hands(frame)
        if not hands:
            if self.active and frame.time - self._raised >= self._settings.down_for - 1e-6:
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
        if speed > self._settings.still:
            self._moved, self._paused = frame.time, False
        elif not self._paused and frame.time - self._moved >= self._settings.still_for:
            self._paused, self._marked, self._peak = True, frame.time, 0.0
            return Boundary.PAUSE
        slowed = self._peak > 2 * self._settings.still and speed < 0.4 * self._peak
        overdue = not self._paused and frame.time - self._marked >= self._settings.every
        if (slowed or refound or overdue) and frame.time - self._marked >= self._settings.lull_spacing:
            self._marked, self._peak = frame.time, 0.0
            return Boundary.LULL
        return None
