"""Auto mode: tells held shapes from moving signs, so that one stream can mix spelling and words.

Both readers run. Spelling is done with one hand that stays in one place, so letters count only inside such a stay,
and words only outside.
"""

from dataclasses import dataclass, replace

import numpy as np

from slr.landmarks import FrameLandmarks
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.spelling import SpellingReader
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.decoding.words import WordReader
from slr.recognition.inputs.motion import raised_hands
from slr.recognition.results import Sign, Update

_REACH = 1.0  # palms that a spelling hand may wander
_STAY = 1.2  # seconds in one place
_HELD = 0.7  # seconds of letters in a stay
_CLEAR_LETTER = 0.6  # confidence
_CLEAR_WORD = 0.8  # a word this sure wins over a single letter: many signs end in a held letter shape


@dataclass
class _Stay:
    start: float
    end: float
    place: np.ndarray


class Router:
    def __init__(self, static: Classifier, words: Classifier, transcript: Transcript) -> None:
        self._transcript, self._draft = transcript, Draft(transcript)
        self._letters, self._words = Transcript(), Transcript()
        self._speller, self._word_reader = SpellingReader(static, self._letters), WordReader(words, self._words)
        self._stays: list[_Stay] = []
        self._left = -np.inf

    def update(self, frame: FrameLandmarks, pixels: np.ndarray) -> Update:
        hands = raised_hands(frame)
        spelled = self._speller.update(replace(frame, hands=tuple(hands)), pixels)
        signed = self._word_reader.update(frame, pixels)
        if len(hands) == 1:
            stay = self._stays[-1] if self._stays else None
            if (
                stay
                and frame.time - stay.end < 0.3
                and np.linalg.norm(hands[0].centre - stay.place) < _REACH * hands[0].size
            ):
                stay.place = stay.place + (hands[0].centre - stay.place) * min(1, frame.time - stay.end)
                stay.end = frame.time
            else:
                self._stays = [each for each in self._stays if each.end - each.start >= _STAY]
                self._stays.append(_Stay(frame.time, frame.time, hands[0].centre))
        if hands:
            self._left = frame.time
        elif frame.time - self._left >= self._speller.word_gap:
            self._transcript.end_word()
        spelling = self._route()
        if not self._word_reader.in_phrase:
            self._commit()
        shown = spelled if spelling else replace(signed, holding=spelled.holding, progress=min(spelled.progress, 0.95))
        return replace(shown, text=self._transcript.text)

    def finish(self) -> None:
        self._word_reader.finish()
        self._route()
        self._commit()

    def _commit(self) -> None:
        self._draft.commit()
        self._letters.clear()
        self._words.clear()
        self._stays = []

    def _route(self) -> bool:
        """Drafts the phrase so far, and returns whether it ends in spelling."""
        spans = [(stay.start, stay.end) for stay in self._stays if self._is_spelling(stay)]
        letters = [sign for sign in self._letters.signs if _inside(sign, spans) > 0.3]
        strokes = [sign for sign in self._letters.signs if sign.label in ("J", "Z") and sign not in letters]
        words = [sign for sign in self._words.signs if _inside(sign, spans) < 0.4]
        for stroke in strokes:  # J and Z travel, so they count unless a clear word claims the same time
            rivals = [word for word in words if _inside(stroke, [(word.start, word.end)]) > 0.4]
            if (spans or not self._word_reader.in_phrase) and all(word.confidence < _CLEAR_WORD for word in rivals):
                letters.append(stroke)
                words = [word for word in words if word not in rivals]
        signs = sorted([(sign, False) for sign in letters] + [(sign, True) for sign in words], key=lambda s: s[0].start)
        self._draft.show(signs)
        return bool(signs) and not signs[-1][1]

    def _is_spelling(self, stay: _Stay) -> bool:
        span = [(stay.start, stay.end)]
        letters = [s for s in self._letters.signs if _inside(s, span) > 0.3 and s.confidence >= _CLEAR_LETTER]
        if stay.end - stay.start < _STAY or sum(sign.end - sign.start for sign in letters) < _HELD:
            return False
        return len(letters) > 1 or all(word.confidence < _CLEAR_WORD for word in self._words.signs)


def _inside(sign: Sign, spans: list[tuple[float, float]]) -> float:
    """The share of a sign's time that falls in these spans."""
    return sum(max(0, min(sign.end, end) - max(sign.start, start)) for start, end in spans) / max(
        sign.end - sign.start, 1e-3
    )
