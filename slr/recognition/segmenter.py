"""Finds the moments at which a moving sign may start or end. The word model decides which of them really are."""

import enum
import math

from slr.recognition.motion import raised_hands
from slr.recognition.trail import Moment, Trail
from slr.tracking import Scene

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
        self._trails: dict[int, Trail] = {}
        self._raised = self._moved = self._marked = -math.inf
        self._paused = False
        self._peak = 0.0

    def update(self, scene: Scene) -> Boundary | None:
        hands = raised_hands(scene)
        if not hands:
            if self.active and scene.time - self._raised >= DOWN_FOR - 1e-6:
                self.active, self._trails = False, {}
                return Boundary.REST
            return None
        if not self.active:
            self.active, self._paused, self._peak = True, False, 0.0
            self._moved = self._marked = scene.time
        self._raised = scene.time
        refound = bool(self._trails) and not any(hand.id in self._trails for hand in hands)
        self._trails = {hand.id: self._trails.get(hand.id) or Trail(0.3) for hand in hands}
        for hand in hands:
            self._trails[hand.id].add(Moment.of(scene.time, hand))
        speed = max(palm + fingers / 2 for palm, fingers in (trail.speeds() for trail in self._trails.values()))
        self._peak = max(self._peak, speed)
        if speed > _STILL:
            self._moved, self._paused = scene.time, False
        elif not self._paused and scene.time - self._moved >= STILL_FOR:
            self._paused, self._marked, self._peak = True, scene.time, 0.0
            return Boundary.PAUSE
        slowed = self._peak > 2 * _STILL and speed < 0.4 * self._peak
        if (slowed or refound) and scene.time - self._marked >= _SPACING:
            self._marked, self._peak = scene.time, 0.0
            return Boundary.LULL
        return None
