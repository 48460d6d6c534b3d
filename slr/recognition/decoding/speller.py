"""Turns one hand's stream of guesses into letters. Distances are in palms, times in seconds."""

import math
from dataclasses import dataclass

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.landmarks import Hand
from slr.recognition.decoding import strokes
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.results import Sign
from slr.recognition.vocabulary import Vocabulary


@dataclass
class _Hold:
    label: int
    start: float
    evidence: np.ndarray  # probabilities, summed over time
    steady: float = 0.0
    typed: bool = False


@dataclass
class _Typed:
    """The last letter, and what the hand has done since."""

    sign: Sign
    evidence: np.ndarray | None  # None for J and Z
    pose: HandState | None  # None until the hand has settled after J or Z
    change: float = 0.0
    away: float = 0.0
    bounced: bool = False


class Speller:
    def __init__(
        self, vocabulary: Vocabulary, settings: SpellingSettings, transcript: Transcript, read_strokes: bool
    ) -> None:
        self._vocabulary, self._labels, self._settings = vocabulary, list(vocabulary.labels), settings
        self._transcript, self._read_strokes = transcript, read_strokes
        self._trajectory = Trajectory(strokes.LONGEST)
        self._smooth: np.ndarray | None = None
        self._hold: _Hold | None = None
        self._last: _Typed | None = None
        self._time: float | None = None
        self._hand_id: int | None = None
        self._unseen = self._idle = 0.0

    @property
    def guesses(self) -> dict[str, float]:
        return {} if self._smooth is None else self._vocabulary.guesses(self._smooth)

    @property
    def holding(self) -> tuple[str, float]:
        """The letter being held, and how near it is to being typed."""
        if self._hold is None:
            return "", 0.0
        return self._labels[self._hold.label], min(
            self._hold.steady / self._settings.hold, 1 if self._hold.typed else 0.95
        )

    def update(self, time: float, hand: Hand | None, probabilities: np.ndarray | None) -> None:
        """`probabilities` follow the labels, with one more for "no sign"."""
        elapsed, self._time = 0.0 if self._time is None else time - self._time, time
        step = min(elapsed, 0.2)  # one frame after a stall is not a long hold
        if hand is None or probabilities is None:
            self._lose_hand(elapsed)
            return
        self._unseen = 0.0
        moment = HandState.of(time, hand)
        if (
            self._hand_id != hand.id
            and self._trajectory.moments
            and moment.travel_from(self._trajectory.moments[-1]) > 2
        ):
            self._trajectory.moments.clear()  # the other hand has taken over, which is no stroke
        self._hand_id = hand.id
        self._trajectory.add(moment)
        keep = math.exp(-step / self._settings.smoothing)
        self._smooth = probabilities if self._smooth is None else keep * self._smooth + (1 - keep) * probabilities
        label = int(self._smooth.argmax())
        resting = label == len(self._labels)
        self._idle = self._idle + elapsed if resting else 0.0
        if self._idle >= 2 * self._settings.word_gap:
            self.end_word()

        finishing_j = self._last and self._last.sign.label == "J" and self._last.pose is None
        stroke = strokes.find_stroke(self._trajectory.moments) if self._read_strokes and not finishing_j else None
        if stroke and not stroke.is_spelling(self._transcript.signs):
            self._type_stroke(stroke, time)
            return
        palm_speed, finger_speed = self._trajectory.speeds()
        moving, flexing = palm_speed > self._settings.still_palm, finger_speed > self._settings.still_fingers
        self._watch_last(moment, step, label, moving, flexing)
        if resting or moving:
            self._hold = None
            return
        if self._hold is None or self._hold.label != label:
            self._hold = _Hold(label, time, np.zeros_like(probabilities))
        self._hold.steady += step * (0.3 if flexing else 1)
        self._hold.evidence += probabilities * max(step, 1e-3)
        sure = self._hold.evidence[label] >= self._settings.confidence * self._hold.evidence.sum()
        if self._hold.typed and flexing:
            return  # fingers on their way to the next letter say nothing more about this one
        if self._hold.typed or (sure and self._hold.steady >= self._settings.hold - 1e-6):
            self._type(self._hold, moment)

    def _lose_hand(self, elapsed: float) -> None:
        self._unseen += elapsed
        self._idle += elapsed
        if self._unseen > self._settings.release:  # a shorter gap is the tracker's blink
            self._smooth = self._hold = self._last = None
            self._trajectory.moments.clear()
        if self._unseen >= self._settings.word_gap or self._idle >= 2 * self._settings.word_gap:
            self.end_word()

    def end_word(self) -> None:
        self._transcript.end_word()
        self._transcript.settle()
        self._last = None

    def _watch_last(self, moment: HandState, step: float, label: int, moving: bool, flexing: bool) -> None:
        if (last := self._last) is None:
            return
        if last.pose is None:
            if not (moving or flexing) and moment.time - last.sign.end > 0.15:
                last.pose = moment
                self._trajectory.restart()  # the stroke's tail is not the start of another
            return
        change = moment.change_from(last.pose)
        last.change = max(last.change, change)
        last.bounced |= moving and moment.travel_from(last.pose) >= self._settings.bounce
        if change > self._settings.new_shape and self._labels[label : label + 1] != [last.sign.label]:
            last.away += step

    def _type(self, hold: _Hold, moment: HandState) -> None:
        last = self._last
        if last and (hold.typed or not self._is_another(last, self._labels[hold.label])):
            if last.evidence is not None:  # more of the same letter, which may now read differently
                last.evidence = last.evidence + hold.evidence
                sign = self._sign(last.evidence, last.sign.start, moment.time)
                self._transcript.revise(last.sign, sign)
                self._last = _Typed(sign, last.evidence, moment)
        else:
            self._last = _Typed(self._sign(hold.evidence, hold.start, moment.time), hold.evidence, moment)
            self._transcript.add(self._last.sign)
            if not self._read_strokes:  # only a stroke takes back more than the last sign
                self._transcript.settle(but=1)
        hold.typed, hold.evidence = True, np.zeros_like(hold.evidence)

    def _is_another(self, last: _Typed, label: str) -> bool:
        if last.bounced:
            return True
        if label == last.sign.label:
            return last.away >= self._settings.release
        return last.change >= self._settings.new_shape * (2 if last.evidence is None else 1)

    def _sign(self, evidence: np.ndarray, start: float, end: float) -> Sign:
        return self._vocabulary.sign(evidence / evidence.sum(), start, end)

    def _type_stroke(self, stroke: strokes.Stroke, time: float) -> None:
        signs, start = self._transcript.signs, stroke.start
        while self._transcript.open_signs and stroke.covers(signs[-1]):
            start = min(start, signs[-1].start)
            self._transcript.backspace()
        sign = Sign(stroke.label, max(start, signs[-1].end) if signs else start, time, stroke.clarity)
        if self._vocabulary.allows(sign.label):
            self._transcript.add(sign)
        self._last, self._hold, self._idle = _Typed(sign, None, None), None, 0.0
        self._trajectory.restart()
