"""Auto mode: tells static signs from dynamic ones, so that one stream can mix spelling and words.

Both decoders run. Spelling is done with one hand that stays in one place, so letters count only inside such a stay,
and words only outside.
"""

from dataclasses import dataclass, replace

import numpy as np

from slr.checkpoints.decoding import RoutingSettings
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.spelling import SpellingDecoder
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.decoding.words import WordDecoder
from slr.recognition.inputs.motion import raised_hands
from slr.recognition.results import HandScores, Sign, Update


@dataclass
class _Stay:
    start: float
    end: float
    place: np.ndarray


class Router:
    def __init__(
        self, spelling: SpellingDecoder, words: WordDecoder, settings: RoutingSettings, transcript: Transcript
    ) -> None:
        """Each decoder writes to a transcript of its own."""
        self._spelling, self._signing, self._settings = spelling, words, settings
        self._letters, self._words = spelling.transcript, words.transcript
        self._transcript, self._draft = transcript, Draft(transcript)
        self._stays: list[_Stay] = []
        self._left = -np.inf

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update:
        hands = raised_hands(frame)
        spelled = self._spelling.update(replace(frame, hands=tuple(hands)), scores)
        signed = self._signing.update(frame, scores)
        if len(hands) == 1:
            stay = self._stays[-1] if self._stays else None
            if (
                stay
                and frame.time - stay.end < 0.3
                and np.linalg.norm(hands[0].centre - stay.place) < self._settings.reach * hands[0].size
            ):
                stay.place = stay.place + (hands[0].centre - stay.place) * min(1, frame.time - stay.end)
                stay.end = frame.time
            else:
                self._stays = [each for each in self._stays if each.end - each.start >= self._settings.stay]
                self._stays.append(_Stay(frame.time, frame.time, hands[0].centre))
        if hands:
            self._left = frame.time
        elif frame.time - self._left >= self._spelling.settings.word_gap:
            self._transcript.end_word()
        spelling = self._route()
        if not self._signing.in_phrase:
            self._commit()
        shown = spelled if spelling else replace(signed, holding=spelled.holding, progress=min(spelled.progress, 0.95))
        return replace(shown, text=self._transcript.text)

    def finish(self) -> None:
        self._signing.finish()
        self._route()
        self._commit()

    def _commit(self) -> None:
        self._draft.commit()
        if not self._letters.signs:
            self._transcript.unsure += self._words.unsure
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
            if (spans or not self._signing.in_phrase) and all(
                word.confidence < self._settings.clear_word for word in rivals
            ):
                letters.append(stroke)
                words = [word for word in words if word not in rivals]
        signs = sorted([(sign, False) for sign in letters] + [(sign, True) for sign in words], key=lambda s: s[0].start)
        self._draft.show(signs)
        return bool(signs) and not signs[-1][1]

    def _is_spelling(self, stay: _Stay) -> bool:
        span = [(stay.start, stay.end)]
        letters = [
            s for s in self._letters.signs if _inside(s, span) > 0.3 and s.confidence >= self._settings.clear_letter
        ]
        if (
            stay.end - stay.start < self._settings.stay
            or sum(sign.end - sign.start for sign in letters) < self._settings.letters_for
        ):
            return False
        return len(letters) > 1 or all(word.confidence < self._settings.clear_word for word in self._words.signs)


def _inside(sign: Sign, spans: list[tuple[float, float]]) -> float:
    """The share of a sign's time that falls in these spans."""
    return sum(max(0, min(sign.end, end) - max(sign.start, start)) for start, end in spans) / max(
        sign.end - sign.start, 1e-3
    )
