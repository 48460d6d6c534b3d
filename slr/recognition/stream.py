"""Frames or landmarks in, text out. Cameras, clips and pose files all come through here."""

import math
import time as clock
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from PIL import Image

from slr.errors import MediaError
from slr.landmarks import FrameLandmarks, Landmarks
from slr.landmarks.identity import HandIds
from slr.media.photos import to_rgb
from slr.recognition.classifier import Classifier
from slr.recognition.decoding import Decoder
from slr.recognition.decoding.sentences import SentenceDecoder
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.spelling import SpellingDecoder, SpellingHand
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.results import Sign, Update
from slr.recognition.scoring import HandScorer
from slr.recognition.word_signs import is_word_sign
from slr.tracking import Tracker


class Stream:
    """One signer's stream. Get one from `Recognizer.stream()`, and use it from one thread at a time."""

    def __init__(
        self, static: Classifier | None, dynamic: Classifier | None, tracker: Callable[[], Tracker], *, prior: bool
    ) -> None:
        self._static, self._dynamic, self._new_tracker = static, dynamic, tracker
        self._scorer = static and HandScorer(static)
        self._transcript, self._ids = Transcript(), HandIds()
        self._decoder = _decoder(static, dynamic, self._transcript, prior)
        self._began: float | None = None
        self._time = -math.inf

    @cached_property
    def _tracker(self) -> Tracker:
        """Landmarks need none."""
        return self._new_tracker()

    @property
    def text(self) -> str:
        return self._transcript.text

    @property
    def signs(self) -> tuple[Sign, ...]:
        return tuple(self._transcript.signs)

    @property
    def unsure(self) -> tuple[Sign, ...]:
        """The best guesses at signs that typed nothing."""
        return tuple(self._transcript.unsure)

    @property
    def offered(self) -> tuple[str, ...]:
        """What `choose` takes: other readings of the last word, or the guesses at a later sign that typed nothing."""
        return self._transcript.offered

    @property
    def pieces(self) -> list[str]:
        """What each sign added to the text."""
        return self._transcript.pieces

    def push(
        self, frame: np.ndarray | Image.Image | Landmarks, time: float | None = None, *, bgr: bool = False
    ) -> Update:
        """Reads an RGB frame, OpenCV's with `bgr`, or one frame's landmarks. Without `time`, the clock is used."""
        if not isinstance(frame, Landmarks):
            return self.read(self._tracker.update(to_rgb(frame, bgr=bgr), self._checked(time)))
        if not frame.is_still:
            raise MediaError(f"push takes one frame's landmarks, and these are {len(frame)} frames; use predict")
        for classifier in filter(None, (self._static, self._dynamic)):
            classifier.require_landmarks_suffice()
        given, time = next(iter(frame)), self._checked(time)
        return self.read(replace(given, time=time, hands=self._ids.assign(given.hands, time)))

    def read(self, frame: FrameLandmarks) -> Update:
        """Reads a frame that is already tracked."""
        self._time, scores = frame.time, self._scorer.score(frame) if self._scorer else {}
        update = self._decoder.update(self._dynamic.remember(frame) if self._dynamic else frame, scores)
        return replace(update, finished=self._transcript.take_finished(), offered=self.offered)

    def _checked(self, time: float | None) -> float:
        if time is None:
            self._began = self._began or clock.monotonic()
            return clock.monotonic() - self._began
        if not (math.isfinite(time) and time >= self._time):
            raise MediaError(f"a frame's time must be a number that never goes back, and {time} follows {self._time}")
        return time

    def flush(self) -> Update:
        """Reads any sign still under way, and finishes the last word."""
        status = self._decoder.finish()
        self._transcript.end_word(insist=True)
        self._transcript.settle()
        finished = self._transcript.take_finished()
        return Update(max(self._time, 0), self.text, status=status, finished=finished, offered=self.offered)

    def finish(self) -> str:
        """As `flush`, but it returns the text."""
        return self.flush().text

    def choose(self, label: str) -> None:
        """Types one of `offered`, in place of the last word if it is a reading of that."""
        self._transcript.choose(label)

    def backspace(self) -> None:
        self._transcript.backspace()

    def clear(self) -> None:
        self._transcript.clear()

    def resume(self, pieces: Sequence[str]) -> None:
        """Replaces the text with another stream's `pieces`, which can then be edited sign by sign."""
        self._transcript.resume(pieces)


def _decoder(static: Classifier | None, dynamic: Classifier | None, transcript: Transcript, prior: bool) -> Decoder:
    hand = None
    if static:
        settings = static.config.decoding.spelling
        speller = Speller(static.vocabulary, settings, is_asl=static.config.strokes, prior=prior)
        hand = SpellingHand(static.vocabulary, settings, speller)
    if dynamic:
        return SentenceDecoder(dynamic.vocabulary, dynamic.config.decoding, transcript, dynamic.read_dynamic, hand)
    assert static and hand
    # A bundle is for a small device, and reads with its own networks alone.
    checks = static.config.strokes and not (static.checkpoint.bundle or static.vocabulary.two_handed)
    return SpellingDecoder(hand, transcript, is_word_sign if checks else None)
