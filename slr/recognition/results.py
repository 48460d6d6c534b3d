"""What recognition returns. "Nothing found" is an ordinary value."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from slr.landmarks import Hand

NO_HAND = "no hand found"
NOT_SURE = "not sure"


def top_guesses(labels: Sequence[str], probabilities: np.ndarray) -> dict[str, float]:
    """The five likeliest labels. The last probability, "no sign", only lowers their confidence."""
    return {labels[at]: float(probabilities[at]) for at in np.argsort(-probabilities[:-1])[:5]}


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
class SeenHand:
    points: np.ndarray  # (21, 2) fractions of the frame's width and height
    label: str = ""  # empty while the hand shows no sign
    confidence: float = 0.0
    signing: bool = True

    @classmethod
    def of(
        cls, hand: Hand, pixels: np.ndarray, label: str = "", confidence: float = 0.0, signing: bool = True
    ) -> "SeenHand":
        return cls(hand.points[:, :2] / pixels.shape[1::-1], label, confidence, signing)


@dataclass(frozen=True)
class Prediction:
    source: str
    text: str = ""
    signs: tuple[Sign, ...] = ()
    message: str = ""  # why there is no text
    hands: tuple[SeenHand, ...] = field(default=(), compare=False, repr=False)  # in a photo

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
