"""Reads moving signs from a stream: the likeliest way to cut each phrase at the segmenter's boundaries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from slr.landmarks import FrameLandmarks
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.segmenter import Boundary, Segmenter
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.inputs.motion import trim
from slr.recognition.results import NOT_SURE, SeenHand, Sign, Update, top_guesses

SHORTEST, LONGEST = 0.25, 6.0  # seconds of a sign
SURE = 0.5  # below this confidence, nothing is typed
_SURE_MIDWAY = 0.6  # needed while the hands are still up, when the sign may not be over
_SIGN_COST = 0.3  # in log probability: what it takes to cut one sign in two
_IDLE_COST = 1.0  # a second, for raised hands that no sign accounts for
_USUAL, _OVERRUN_COST = 2.0, 0.7  # seconds that a sign may take, and the cost of each further one
_STARTS_TRIED = 8


@dataclass(frozen=True)
class _Reading:
    """The best account of a phrase up to a boundary."""

    time: float
    score: float = 0.0
    signs: tuple[Sign, ...] = ()


class WordReader:
    def __init__(self, classifier: Classifier, transcript: Transcript) -> None:
        self._classifier, self._transcript, self._draft = classifier, transcript, Draft(transcript)
        self._segmenter = Segmenter()
        self._frames: list[FrameLandmarks] = []
        self._readings: list[_Reading] = []
        self._guesses: dict[str, float] = {}
        self._status = ""

    @property
    def in_phrase(self) -> bool:
        return bool(self._readings)

    def update(self, frame: FrameLandmarks, pixels: np.ndarray) -> Update:
        if frame.face and (before := self._frames and self._frames[-1].face) and before.id != frame.face.id:
            self.finish()  # someone else has taken over
            self._segmenter = Segmenter()
        boundary = self._segmenter.update(frame)
        if self._segmenter.active:
            if not self._readings:
                self._readings, self._status = [_Reading(frame.time)], "signing"
            self._frames.append(self._classifier.remember(replace(frame, pixels=None), pixels))
            while frame.time - self._frames[0].time > LONGEST:
                del self._frames[0]
        if boundary is Boundary.REST:
            self.finish()
        elif boundary:
            signs = self._extend().signs
            if boundary is Boundary.PAUSE:
                self._show(signs, _SURE_MIDWAY)
        hands = tuple(SeenHand.of(hand, pixels, signing=hand.is_raised(frame.face)) for hand in frame.hands)
        return Update(frame.time, self._transcript.text, hands, self._guesses, status=self._status)

    def finish(self) -> None:
        if self._readings:
            long_enough = self._frames[-1].time - self._readings[0].time > 2 * SHORTEST
            shown = self._show(self._extend().signs, SURE)
            self._status = NOT_SURE if long_enough and not shown else ""
            self._draft.commit()
            self._frames, self._readings = [], []

    def _show(self, signs: tuple[Sign, ...], needed_of_last: float) -> bool:
        if signs:
            self._guesses = {signs[-1].label: signs[-1].confidence, **signs[-1].alternatives}
        shown = [sign for sign in signs if sign.confidence >= (needed_of_last if sign is signs[-1] else SURE)]
        self._draft.show([(sign, True) for sign in shown])
        return bool(shown)

    def _extend(self) -> _Reading:
        """Adds the best reading that ends now: an earlier one, followed by one sign or by none."""
        phrase = trim(self._frames)
        now, previous = (phrase or self._frames)[-1].time, self._readings[-1]
        best = replace(previous, time=now, score=previous.score - _IDLE_COST * (now - previous.time))
        self._readings = [reading for reading in self._readings if now - reading.time <= LONGEST]
        for earlier in self._readings[:1] + self._readings[1:][-_STARTS_TRIED:]:
            frames = trim([frame for frame in phrase if frame.time >= earlier.time])
            if not frames or frames[-1].time - frames[0].time < SHORTEST:
                continue
            sign = read_sign(self._classifier, frames)
            score = earlier.score + math.log(sign.confidence + 1e-9) - _SIGN_COST * bool(earlier.signs)
            score -= _OVERRUN_COST * max(0, sign.end - sign.start - _USUAL)
            if score > best.score:
                best = _Reading(now, score, _joined(earlier.signs, sign))
        self._readings.append(best)
        return best


def read_sign(classifier: Classifier, frames: Sequence[FrameLandmarks]) -> Sign:
    """Trimmed frames, read as one sign."""
    guesses = top_guesses(classifier.labels, classifier.read_dynamic(frames))
    return Sign.best_of(guesses, frames[0].time, frames[-1].time)


def _joined(signs: tuple[Sign, ...], sign: Sign) -> tuple[Sign, ...]:
    """Many signs repeat their movement, so the same label twice with the hands still up is one sign."""
    if signs and signs[-1].label == sign.label:
        surer = max(signs[-1], sign, key=lambda each: each.confidence)
        return (*signs[:-1], replace(surer, start=signs[-1].start, end=sign.end))
    return (*signs, sign)
