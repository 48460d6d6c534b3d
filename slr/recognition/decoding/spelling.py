"""Static signs from every hand's scores: picks the hand that is signing, and spells with it."""

import math
from dataclasses import dataclass

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.results import HandScores, SeenHand, Update
from slr.recognition.vocabulary import Vocabulary

_MEMORY = 1.0  # seconds over which a hand's record as the signer fades
_LOYALTY = 0.35  # by how much the other hand must lead to take over
_WAIT_FOR_SIGNER = 0.3  # seconds before the other hand takes over from a lost one


@dataclass
class _Watched:
    hand: Hand
    probabilities: np.ndarray
    trajectory: Trajectory
    record: float = 0.0  # high for a hand that shows signs and changes them


class SpellingDecoder:
    def __init__(
        self, vocabulary: Vocabulary, settings: SpellingSettings, transcript: Transcript, read_strokes: bool
    ) -> None:
        self._vocabulary, self.settings, self.transcript = vocabulary, settings, transcript
        self._speller = Speller(vocabulary, settings, transcript, read_strokes)
        self._watched: dict[int, _Watched] = {}
        self._signer: int | None = None
        self._signer_seen = -math.inf

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update:
        self._watched = {hand.id: self._watch(hand, frame.time, scores[hand.id]) for hand in frame.hands}
        signer = self._choose(frame.time)
        self._speller.update(frame.time, signer.hand if signer else None, signer.probabilities if signer else None)
        hands = tuple(
            SeenHand.of(each.hand, frame, *self._vocabulary.name(each.probabilities), signing=each is signer)
            for each in self._watched.values()
        )
        return Update(frame.time, self.transcript.text, hands, self._speller.guesses, *self._speller.holding)

    def finish(self) -> None:
        """Letters are typed while they are held, so the end of a stream adds none."""
        self._speller.end_word()

    def _watch(self, hand: Hand, time: float, probabilities: np.ndarray) -> _Watched:
        watched = self._watched.get(hand.id) or _Watched(hand, probabilities, Trajectory(0.3))
        watched.hand, watched.probabilities, past = hand, probabilities, watched.trajectory.moments
        keep = math.exp((past[-1].time - time) / _MEMORY) if past else 1.0
        watched.trajectory.add(HandState.of(time, hand))
        merit = (1 - probabilities[-1]) * min(watched.trajectory.speeds()[1], 3)
        watched.record = keep * watched.record + (1 - keep) * merit
        return watched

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


def prominence(hand: Hand, probabilities: np.ndarray, hands: list[Hand]) -> float:
    """How much a hand looks like the signing one at a glance: it shows a sign, and is high and near."""
    largest = max(other.size for other in hands)
    below = (hand.centre[1] - min(other.centre[1] for other in hands)) / largest
    return float(1.5 * (1 - probabilities[-1]) - 0.4 * min(below, 3) + hand.size / largest)
