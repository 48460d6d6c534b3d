"""Reads held shapes from a stream: labels every hand, picks the one that is signing, and spells with it."""

import math
from dataclasses import dataclass

import numpy as np

from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.results import SeenHand, Update

_MEMORY = 1.0  # seconds over which a hand's record as the signer fades
_LOYALTY = 0.35  # by how much the other hand must lead to take over
_WAIT_FOR_SIGNER = 0.3  # seconds before the other hand takes over from a lost one


@dataclass
class _Watched:
    hand: Hand
    probabilities: np.ndarray
    trajectory: Trajectory
    record: float = 0.0  # high for a hand that shows signs and changes them


class SpellingReader:
    def __init__(self, classifier: Classifier, transcript: Transcript) -> None:
        self._classifier, self._transcript = classifier, transcript
        self._speller = Speller(classifier.labels, transcript, read_strokes=classifier.config.strokes)
        self.word_gap = self._speller.word_gap
        self._watched: dict[int, _Watched] = {}
        self._signer: int | None = None
        self._signer_seen = -math.inf

    def update(self, frame: FrameLandmarks, pixels: np.ndarray) -> Update:
        self._watched = {hand.id: self._watch(hand, frame.time, pixels) for hand in frame.hands}
        signer = self._choose(frame.time)
        self._speller.update(frame.time, signer.hand if signer else None, signer.probabilities if signer else None)
        hands = tuple(
            SeenHand.of(each.hand, pixels, *self._classifier.name(each.probabilities), signing=each is signer)
            for each in self._watched.values()
        )
        return Update(frame.time, self._transcript.text, hands, self._speller.guesses, *self._speller.holding)

    def finish(self) -> None:
        """Letters are typed while they are held, so the end of a stream adds none."""

    def _watch(self, hand: Hand, time: float, pixels: np.ndarray) -> _Watched:
        watched = self._watched.get(hand.id)
        probabilities = watched.probabilities if watched and hand.carried else self._read(hand, pixels, watched)
        watched = watched or _Watched(hand, probabilities, Trajectory(0.3))
        watched.hand, watched.probabilities = hand, probabilities
        keep = math.exp((watched.trajectory.moments[-1].time - time) / _MEMORY) if watched.trajectory.moments else 1.0
        watched.trajectory.add(HandState.of(time, hand))
        merit = (1 - probabilities[-1]) * min(watched.trajectory.speeds()[1], 3)
        watched.record = keep * watched.record + (1 - keep) * merit
        return watched

    def _read(self, hand: Hand, pixels: np.ndarray, watched: _Watched | None) -> np.ndarray:
        if misplaced(hand.points[:, :2] / pixels.shape[1::-1]):
            return np.eye(len(self._classifier.labels) + 1)[-1]
        return self._classifier.read_static(
            pixels, [hand], [each.points for each in watched.trajectory.moments] if watched else []
        )

    def _choose(self, time: float) -> _Watched | None:
        if not self._watched or (self._signer not in self._watched and time - self._signer_seen < _WAIT_FOR_SIGNER):
            return None
        hands = [each.hand for each in self._watched.values()]
        best = max(
            self._watched.values(),
            key=lambda each: (
                prominence(each.hand, each.probabilities, hands)
                + each.record
                + _LOYALTY * (each.hand.id == self._signer)
            ),
        )
        self._signer, self._signer_seen = best.hand.id, time
        return best


def misplaced(points: np.ndarray) -> str:
    """Why a hand at these fractions of the frame is not read, if it is not."""
    if ((points[1:] < 0) | (points[1:] > 1)).any(axis=1).mean() > 0.25:  # those fingers are the tracker's guesswork
        return "the hand was partly outside the picture"
    return "the hand stayed along the bottom of the picture, as if at rest" * bool(points[:, 1].min() > 0.75)


def prominence(hand: Hand, probabilities: np.ndarray, hands: list[Hand]) -> float:
    """How much a hand looks like the signing one at a glance: it shows a sign, and is high and near."""
    largest = max(other.size for other in hands)
    below = (hand.centre[1] - min(other.centre[1] for other in hands)) / largest
    return float(1.5 * (1 - probabilities[-1]) - 0.4 * min(below, 3) + hand.size / largest)
