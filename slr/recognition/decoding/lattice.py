"""Dynamic signs: the likeliest way to cut each phrase at the segmenter's boundaries."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slr.checkpoints.decoding import WordSettings
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.segmenter import Boundary, Segmenter
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.inputs.motion import trim
from slr.recognition.results import NOT_SURE, HandScores, SeenHand, Sign, Update
from slr.recognition.vocabulary import Vocabulary

_STARTS_TRIED = 8
_GUESS = 0.002  # the least confidence that is worth offering
_BEYOND_DOUBT = 0.9  # what a sign needs to be shown while the hands move on, when it may be half of another
_ANOTHER_PERSON = 2.2  # face widths that the face jumps

SpanScorer = Callable[[Sequence[FrameLandmarks]], np.ndarray]  # trimmed frames to their probabilities as one sign


@dataclass(frozen=True)
class _Reading:
    """The best account of a phrase up to a boundary."""

    time: float
    score: float = 0.0
    signs: tuple[Sign, ...] = ()


class WordDecoder:
    def __init__(
        self, vocabulary: Vocabulary, settings: WordSettings, transcript: Transcript, score: SpanScorer
    ) -> None:
        self._vocabulary, self._settings, self.transcript, self._score = vocabulary, settings, transcript, score
        self._segmenter, self._draft = Segmenter(settings), Draft(transcript)
        self._frames: list[FrameLandmarks] = []
        self._readings: list[_Reading] = []
        self._guesses: dict[str, float] = {}
        self._status = ""

    @property
    def in_phrase(self) -> bool:
        return bool(self._readings)

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update:
        before = self._frames[-1].face if self._frames else None
        if frame.face and before and math.dist(frame.face.centre, before.centre) > _ANOTHER_PERSON * before.width:
            self.finish()
        boundary = self._segmenter.update(frame)
        if self._segmenter.active:
            if not self._readings:
                self._readings, self._status = [_Reading(frame.time)], "signing"
            self._frames.append(frame)
            while frame.time - self._frames[0].time > self._settings.longest:
                del self._frames[0]
        if boundary is Boundary.REST:
            self.finish()
        elif boundary:
            signs = self._extend().signs
            if boundary is Boundary.PAUSE:
                self._show(signs, self._settings.confidence_midway)
                # In a long phrase, what is older than any sign can be is final.
                self._draft.commit_until(frame.time - self._settings.longest)
            elif signs and signs[-1].confidence >= _BEYOND_DOUBT:
                self._show(signs, _BEYOND_DOUBT)
            elif signs[:-1]:
                self._show(signs[:-1], self._settings.confidence)
        hands = tuple(SeenHand.of(hand, frame, signing=hand.is_raised(frame.face)) for hand in frame.hands)
        return Update(frame.time, self.transcript.text, hands, self._guesses, status=self._status)

    def finish(self) -> None:
        if self._readings:
            long_enough = self._frames[-1].time - self._readings[0].time > 2 * self._settings.shortest
            signs = self._extend().signs or self._as_one_sign()
            shown = self._show(signs, self._settings.confidence)
            if long_enough:
                self.transcript.unsure += [s for s in signs if _GUESS <= s.confidence < self._settings.confidence]
            self._status = NOT_SURE if long_enough and not shown else ""
            self._draft.commit()
            self._frames, self._readings, self._segmenter = [], [], Segmenter(self._settings)

    def _as_one_sign(self) -> tuple[Sign, ...]:
        """The best guess at a phrase that no sign accounts for."""
        sign = self._read(trim(self._frames))
        return (sign,) if sign and sign.confidence < self._settings.confidence else ()

    def _read(self, frames: Sequence[FrameLandmarks]) -> Sign | None:
        if not frames or frames[-1].time - frames[0].time < self._settings.shortest:
            return None
        return self._vocabulary.sign(self._score(frames), frames[0].time, frames[-1].time)

    def _show(self, signs: tuple[Sign, ...], needed_of_last: float) -> bool:
        if signs:
            self._guesses = signs[-1].guesses
        shown = [
            sign
            for sign in signs
            if sign.confidence >= (needed_of_last if sign is signs[-1] else self._settings.confidence)
        ]
        self._draft.show([(sign, True) for sign in shown])
        return bool(shown)

    def _extend(self) -> _Reading:
        """Adds the best reading that ends now: an earlier one, followed by one sign or by none."""
        phrase = trim(self._frames)
        now, previous = (phrase or self._frames)[-1].time, self._readings[-1]
        best = replace(previous, time=now, score=previous.score - self._settings.idle_cost * (now - previous.time))
        self._readings = [reading for reading in self._readings if now - reading.time <= self._settings.longest]
        for earlier in self._readings[:1] + self._readings[1:][-_STARTS_TRIED:]:
            if (sign := self._read(trim(frame for frame in phrase if frame.time >= earlier.time))) is None:
                continue
            score = earlier.score + math.log(sign.confidence + 1e-9) - self._settings.sign_cost * bool(earlier.signs)
            score -= self._settings.overrun_cost * max(0, sign.end - sign.start - self._settings.usual)
            if score > best.score:
                best = _Reading(now, score, _joined(earlier.signs, sign))
        self._readings.append(best)
        return best


def _joined(signs: tuple[Sign, ...], sign: Sign) -> tuple[Sign, ...]:
    """Many signs repeat their movement, so the same label twice with the hands still up is one sign."""
    if signs and signs[-1].label == sign.label:
        surer = max(signs[-1], sign, key=lambda each: each.confidence)
        return (*signs[:-1], replace(surer, start=signs[-1].start, end=sign.end))
    return (*signs, sign)
