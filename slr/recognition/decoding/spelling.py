"""Static signs from every hand's scores: follows the hand that is signing, and spells with it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.readings import Slot
from slr.recognition.decoding.signing_hand import SigningHand
from slr.recognition.decoding.speller import BLINK, Speller
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.results import WORD_SIGN, HandScores, SeenHand, Update
from slr.recognition.vocabulary import Vocabulary

_SMOOTHING = 0.07  # seconds, of the guesses that are shown
_READ_EVERY, _READ_SOON = 0.19, 0.06  # seconds between readings of a word, and while a letter is about to be typed
_SHORT_WORD = 100  # frames
MOST_OPEN = 12  # letters that may still be revised
_LONGEST_SIGN = 5.0  # seconds

# Whether a phrase's frames are a word sign, given its slots.
SignCheck = Callable[[Sequence[FrameLandmarks], Speller, Sequence[Slot]], bool]


class SpellingHand:
    """Feeds a speller, and says what there is to see of it."""

    def __init__(self, vocabulary: Vocabulary, settings: SpellingSettings, speller: Speller) -> None:
        self._vocabulary, self.settings, self.speller = vocabulary, settings, speller
        self._chooser = SigningHand()
        self._smooth: np.ndarray | None = None
        self._time: float | None = None
        self._seen = self._signed = self._read = -math.inf
        self._slots: list[Slot] = []
        self._hands: tuple[SeenHand, ...] = ()

    def follow(self, frame: FrameLandmarks, scores: HandScores) -> None:
        elapsed, self._time = 0.0 if self._time is None else frame.time - self._time, frame.time
        hand = self._chooser.choose(frame, scores)
        self._hands = tuple(
            SeenHand.of(each, frame, *self._vocabulary.name(scores[each.id]), signing=each is hand)
            for each in frame.hands
        )
        if hand is None:
            self._smooth = None if frame.time - self._seen > BLINK else self._smooth
            return
        probabilities, keep, self._seen = scores[hand.id], math.exp(-elapsed / _SMOOTHING), frame.time
        self._smooth = probabilities if self._smooth is None else keep * self._smooth + (1 - keep) * probabilities
        has_drawn = self.speller.trace(frame.time, elapsed, hand)
        self._signed = frame.time if self._holding or has_drawn else self._signed
        if self._signed == frame.time or self.speller.moments:
            helped = self._holding not in self._vocabulary.two_handed and self._chooser.has_help(hand)
            self.speller.add(frame, elapsed, probabilities, helped=helped)

    @property
    def _holding(self) -> str:
        return "" if self._smooth is None else self._vocabulary.name(self._smooth)[0]

    @property
    def _progress(self) -> float:
        last = self._slots[-1] if self._slots else None
        if not (last and self._holding in last.sign.guesses and last.sign.end >= self._read - 2 * _READ_SOON):
            return 0.0
        return 1.0 if last.presence > 0 and self.speller.is_word(self._slots) else 0.5

    def word_has_ended(self, time: float) -> bool:
        gap = self.settings.word_gap - 1e-6
        return bool(self.speller.moments) and (time - self._seen >= gap or time - self._signed >= 2 * gap)

    def is_due(self) -> bool:
        """Whether reading the word again may change it."""
        if not self.speller.moments or (waited := self.speller.moments[-1].hand.time - self._read) <= 0:
            return False
        is_new = self._holding and not (self._progress == 1 and self._slots[-1].sign.label == self._holding)
        slower = max(1, len(self.speller.moments) / _SHORT_WORD)  # so that a frame's cost does not grow with the word
        soon = min(_READ_SOON * slower, _READ_EVERY)
        return waited >= (soon if is_new else _READ_EVERY * slower) or self._seen != self._time

    def slots(self) -> list[Slot]:
        if self.speller.moments and self._read < (latest := self.speller.moments[-1].hand.time):
            self._slots, self._read = self.speller.slots(), latest
        return self._slots

    def forget(self, until: float = math.inf) -> None:
        self.speller.forget(until)
        self._slots, self._read = [], -math.inf

    def update(self, time: float, text: str) -> Update:
        guesses = {} if self._smooth is None else self._vocabulary.guesses(self._smooth)
        return Update(time, text, self._hands, guesses, self._holding, self._progress)


class SpellingDecoder:
    def __init__(self, hand: SpellingHand, transcript: Transcript, is_word_sign: SignCheck | None = None) -> None:
        self._hand, self._transcript, self._draft = hand, transcript, Draft(transcript)
        self._is_word_sign, self._status = is_word_sign, ""
        self._frames: list[FrameLandmarks] | None = []  # of the word, while it is short enough to be a sign

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update:
        self._hand.follow(frame, scores)
        if self._is_word_sign and self._frames is not None and frame.hands:
            self._frames = [*(self._frames if self._hand.speller.moments else []), replace(frame, pixels=None)]
            self._frames = self._frames if frame.time - self._frames[0].time < _LONGEST_SIGN else None
        if self._hand.word_has_ended(frame.time):
            self.finish()
        elif self._hand.is_due():
            self._status, slots = "", self._hand.slots()
            self._show(slots, finished=False)
            if len(slots) > 2 * MOST_OPEN:
                self._draft.commit_until(until := slots[-MOST_OPEN - 1].sign.end)
                self._hand.forget(until)
        return replace(self._hand.update(frame.time, self._transcript.text), status=self._status)

    def finish(self) -> str:
        slots, speller = self._hand.slots(), self._hand.speller
        if self._is_word_sign and self._frames and self._is_word_sign(self._frames, speller, slots):
            slots, self._status = [], WORD_SIGN
        self._show(slots, finished=True)
        self._draft.commit()
        self._transcript.end_word()
        self._hand.forget()
        self._frames = []
        return self._status

    def _show(self, slots: Sequence[Slot], *, finished: bool) -> None:
        open_from = self._draft.open_from
        letters = self._hand.speller.read([slot for slot in slots if slot.sign.start >= open_from], finished=finished)
        self._draft.show([(letters, False)])
