"""What recognition returns. "Nothing found" is an ordinary value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from slr.labels import letters
from slr.landmarks import FrameLandmarks, Hand

NO_HAND = "no hand found"
NOT_SURE = "not sure"

HandScores = dict[int, np.ndarray]  # each hand's probabilities in one frame, by its id


@dataclass(frozen=True)
class Sign:
    label: str
    start: float  # seconds; 0 in a photo
    end: float
    confidence: float
    alternatives: dict[str, float] = field(default_factory=dict)  # the next four, likeliest first

    @classmethod
    def best_of(cls, guesses: dict[str, float], start: float = 0.0, end: float = 0.0) -> "Sign":
        (label, confidence), *others = guesses.items()
        return cls(label, start, end, confidence, dict(others))

    def to_dict(self) -> dict[str, Any]:
        return {
            "label": self.label,
            "start": round(self.start, 3),
            "end": round(self.end, 3),
            "confidence": round(self.confidence, 4),
            "alternatives": {label: round(probability, 4) for label, probability in self.alternatives.items()},
        }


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
    ) -> "SeenHand":
        return cls(hand.points[:, :2] / np.maximum(frame.size, 1), label, confidence, signing)


@dataclass(frozen=True)
class Prediction:
    source: str
    text: str = ""
    signs: tuple[Sign, ...] = ()
    message: str = ""  # why there is no text
    hands: tuple[SeenHand, ...] = field(default=(), compare=False, repr=False)  # in a photo
    duration: float | None = field(default=None, compare=False, repr=False)  # of a clip, in seconds

    @property
    def words(self) -> tuple[Word, ...]:
        return words_in(self.text, self.signs)

    def to_dict(self) -> dict[str, Any]:
        found = {"source": self.source, "text": self.text, "signs": [sign.to_dict() for sign in self.signs]}
        return found | ({"message": self.message} if self.message else {})


@dataclass(frozen=True)
class Update:
    """A stream's state after one frame."""

    time: float
    text: str
    hands: tuple[SeenHand, ...] = ()
    guesses: dict[str, float] = field(default_factory=dict)  # the top five, likeliest first
    holding: str = ""  # the letter about to be typed
    progress: float = 0.0  # of that hold, from 0 to 1
    status: str = ""  # "signing" during a moving sign, and "not sure" after one that was not recognised
    finished: tuple[Word, ...] = ()  # the words that have just ended, and will not be revised; each comes once
