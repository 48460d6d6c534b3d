"""What recognition returns. "Nothing found" is an ordinary value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from slr.errors import SlrError
from slr.labels import letters
from slr.landmarks import FrameLandmarks, Hand

NO_HAND = "no hand found"
NOT_SURE = "not sure"
WORD_SIGN = "word sign"

HandScores = dict[int, np.ndarray]  # each hand's probabilities in one frame, by its id


@dataclass(frozen=True)
class Sign:
    label: str
    start: float  # seconds; 0 in a photo
    end: float
    confidence: float
    alternatives: dict[str, float] = field(default_factory=dict)  # the next four, likeliest first
    synonyms: tuple[str, ...] = ()  # other names of the same sign
    readings: dict[str, float] = field(default_factory=dict)  # on a spelled word's last letter: what else it may be

    @property
    def guesses(self) -> dict[str, float]:
        return {self.label: self.confidence, **self.alternatives} if self.label else {}

    def as_other(self, label: str) -> Sign:
        """As the user corrected it, to one of its alternatives or synonyms."""
        guesses = self.guesses | dict.fromkeys(self.synonyms, self.confidence)
        if label not in guesses:
            raise SlrError(f"{label[:40]!r} is not among the guesses for this sign")
        if label in (self.label, *self.synonyms):
            return replace(self, label=label, synonyms=tuple(n for n in (self.label, *self.synonyms) if n != label))
        others = {name: confidence for name, confidence in self.guesses.items() if name != label}
        return Sign(label, self.start, self.end, guesses[label], others)

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "confidence": round(self.confidence, 4),
            "alternatives": _rounded(self.alternatives),
        } | {
            name: value
            for name, value in (("synonyms", list(self.synonyms)), ("readings", _rounded(self.readings)))
            if value
        }


def _rounded(probabilities: dict[str, float]) -> dict[str, float]:
    return {label: round(probability, 4) for label, probability in probabilities.items()}


@dataclass(frozen=True)
class Word:
    """One sign, or the letters of one spelled word."""

    signs: tuple[Sign, ...]

    @property
    def text(self) -> str:
        return "".join(sign.label for sign in self.signs)

    @property
    def start(self) -> float:
        return self.signs[0].start

    @property
    def end(self) -> float:
        return self.signs[-1].end

    @property
    def confidence(self) -> float:
        """Of its least sure sign."""
        return min(sign.confidence for sign in self.signs)

    @property
    def is_spelled(self) -> bool:
        return len(self.signs) > 1 or (len(letters(self.text)) == 1 and not self.text.islower())

    @property
    def alternatives(self) -> dict[str, float]:
        """Other readings of the whole word, likeliest first."""
        return self.signs[-1].readings if self.is_spelled else self.signs[-1].alternatives

    def as_other(self, text: str) -> Word:
        """As the user corrected it, to one of its other readings or names."""
        if text not in (readings := self.signs[-1].readings):
            if self.signs[1:]:
                raise SlrError(f"{text[:40]!r} is not among the readings of this word")
            return Word((self.signs[0].as_other(text),))
        labels = letters(text)
        if len(labels) == len(self.signs) and all(
            map(lambda s, own: own in s.guesses, self.signs, labels, strict=True)
        ):
            *signs, last = map(Sign.as_other, self.signs, labels, strict=True)
        else:  # a letter more or fewer, whose time is not known
            times = np.linspace(self.start, self.end, len(labels) + 1).tolist()
            *signs, last = map(Sign, labels, times, times[1:], [readings[text]] * len(labels), strict=False)
        others = {self.text: 1 - sum(readings.values())} | {r: share for r, share in readings.items() if r != text}
        return Word((*signs, replace(last, readings=others)))

    def to_dict(self) -> dict[str, Any]:
        own = {"start": round(self.start, 3), "end": round(self.end, 3), "confidence": round(self.confidence, 4)}
        return {"text": self.text, **own, "signs": [sign.to_dict() for sign in self.signs]}


def words_in(text: str, signs: Sequence[Sign]) -> tuple[Word, ...]:
    """`text` is the signs' labels, with a space between words."""
    groups: list[list[Sign]] = []
    at = 0
    for sign in signs:
        if not groups or text[at] == " ":
            groups.append([])
        groups[-1].append(sign)
        at = text.index(sign.label, at) + len(sign.label)
    return tuple(Word(tuple(group)) for group in groups)


@dataclass(frozen=True)
class SeenHand:
    points: np.ndarray  # (21, 2) fractions of the frame's width and height
    label: str = ""  # empty while the hand shows no sign
    confidence: float = 0.0
    signing: bool = True

    @classmethod
    def of(
        cls, hand: Hand, frame: FrameLandmarks, label: str = "", confidence: float = 0.0, signing: bool = True
    ) -> SeenHand:
        return cls(hand.points[:, :2] / np.maximum(frame.size, 1), label, confidence, signing)


@dataclass(frozen=True)
class Prediction:
    source: str
    text: str = ""
    signs: tuple[Sign, ...] = ()
    message: str = ""  # why there is no text
    hands: tuple[SeenHand, ...] = field(default=(), compare=False, repr=False)  # in a photo
    duration: float | None = field(default=None, compare=False, repr=False)  # of a clip, in seconds
    unsure: tuple[Sign, ...] = field(default=(), compare=False)  # the best guesses where nothing was typed

    def corrected(self, sign: Sign, label: str) -> Prediction:
        """With one of its signs, or of its unsure ones, read as one of that sign's guesses or `readings`."""

        def mended(word: Word) -> Word:
            if not any(each is sign for each in word.signs):
                return word
            if label in sign.readings and word.signs[-1] is sign:
                return word.as_other(label)
            return Word(tuple(sign.as_other(label) if each is sign else each for each in word.signs))

        words = list(map(mended, self.words))
        if any(each is sign for each in self.unsure):
            words = sorted([*words, Word((sign.as_other(label),))], key=lambda word: word.start)
        signs, unsure = [each for word in words for each in word.signs], [s for s in self.unsure if s is not sign]
        text = " ".join(word.text for word in words)
        return replace(self, text=text, signs=tuple(signs), unsure=tuple(unsure), message="")

    @property
    def words(self) -> tuple[Word, ...]:
        return words_in(self.text, self.signs)

    def to_dict(self) -> dict[str, Any]:
        found = {"source": self.source, "text": self.text, "signs": [sign.to_dict() for sign in self.signs]}
        if self.unsure:
            found["unsure"] = [sign.to_dict() for sign in self.unsure]
        return found | ({"message": self.message} if self.message else {})


@dataclass(frozen=True)
class Update:
    """A stream's state after one frame."""

    time: float
    text: str
    hands: tuple[SeenHand, ...] = ()
    guesses: dict[str, float] = field(default_factory=dict)  # the top five, likeliest first
    holding: str = ""  # the letter that the hand shows
    progress: float = 0.0  # 1 once that letter is typed, and less before
    status: str = ""  # "signing" during a moving sign; after one that typed nothing, "not sure" or "word sign"
    finished: tuple[Word, ...] = ()  # the words that have just ended, and will not be revised; each comes once
    offered: tuple[str, ...] = ()  # for `Stream.choose`: other readings of the last word, or of an unsure one
