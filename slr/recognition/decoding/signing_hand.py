"""Picks the hand that is spelling, when two are in view."""

import math
from dataclasses import dataclass

import numpy as np

from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.results import HandScores

_MEMORY = 1.0  # seconds over which a hand's record as the signer fades
_LOYALTY = 0.35  # by how much the other hand must lead to take over
_WAIT_FOR_SIGNER = 0.3  # seconds before the other hand takes over from a lost one
_BUSY = 1.5  # palms a second
_TOUCHING = 0.6  # palms between two hands' nearest joints


@dataclass
class _Watched:
    hand: Hand
    probabilities: np.ndarray
    trajectory: Trajectory
    record: float = 0.0  # high for a hand that shows signs and changes them
    speed: float = 0.0  # of the palm


class SigningHand:
    def __init__(self) -> None:
        self._watched: dict[int, _Watched] = {}
        self._signer: int | None = None
        self._signer_seen = -math.inf

    def choose(self, frame: FrameLandmarks, scores: HandScores) -> Hand | None:
        self._watched = {hand.id: self._watch(hand, frame.time, scores[hand.id]) for hand in frame.hands}
        waiting = self._signer not in self._watched and frame.time - self._signer_seen < _WAIT_FOR_SIGNER
        if waiting or not self._watched:
            return None
        best = max(
            self._watched.values(),
            key=lambda each: (
                prominence(each.hand, each.probabilities, list(frame.hands))
                + each.record
                + _LOYALTY * (each.hand.id == self._signer)
            ),
        )
        self._signer, self._signer_seen = best.hand.id, frame.time
        return best.hand

    def has_help(self, hand: Hand) -> bool:
        """Whether the other hand moves too, or touches this one, as it does in a sign and not in spelling."""
        for other in self._watched.values():
            if other.hand.id != hand.id:
                gap = np.linalg.norm(other.hand.points[:, None, :2] - hand.points[:, :2], axis=2).min()
                return bool(other.speed > _BUSY or gap < _TOUCHING * hand.size)
        return False

    def _watch(self, hand: Hand, time: float, probabilities: np.ndarray) -> _Watched:
        watched = self._watched.get(hand.id) or _Watched(hand, probabilities, Trajectory(0.3))
        watched.hand, watched.probabilities, past = hand, probabilities, watched.trajectory.moments
        keep = math.exp((past[-1].time - time) / _MEMORY) if past else 1.0
        watched.trajectory.add(HandState.of(time, hand))
        watched.speed, flexing = watched.trajectory.speeds()
        watched.record = keep * watched.record + (1 - keep) * (1 - probabilities[-1]) * min(flexing, 3)
        return watched


def prominence(hand: Hand, probabilities: np.ndarray, hands: list[Hand]) -> float:
    """How much a hand looks like the signing one at a glance: it shows a sign, and is high and near."""
    largest = max(other.size for other in hands)
    below = (hand.centre[1] - min(other.centre[1] for other in hands)) / largest
    return float(1.5 * (1 - probabilities[-1]) - 0.4 * min(below, 3) + hand.size / largest)
