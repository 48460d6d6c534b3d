"""What is asked of an explainer, and what it answers."""

from dataclasses import dataclass

import numpy as np

MAX_SECONDS = 20  # of a clip
METHODS = {
    "grad-cam": "Where the last convolutional features speak for the answer.",
    "attention": "The attention in one layer of the Transformer that speaks for the answer.",
    "rollout": "The attention that speaks for the answer, followed through all of the Transformer's layers.",
    "saliency": "Where a small change of the pixels would change the answer most.",
    "joints": "Which joints weaken the answer most when they are moved.",
}
PATH = "path"  # stands for the method where a rule, and no network, gave the answer
PLAIN = "Plain attention is the same for every sign. It shows where the Transformer looks, not why."


@dataclass(frozen=True)
class Question:
    method: str | None = None  # None is the first that fits
    label: str | None = None  # None is each sign as it was read
    versus: str | None = None  # why the label, and not this
    layer: int = 0  # from 1; 0 is the last
    head: int = 0  # from 1; 0 is their mean
    plain: bool = False  # all attention, and not only what speaks for the label


@dataclass(frozen=True)
class Moment:
    """A photo, or one frame of a clip."""

    time: float
    pixels: np.ndarray
    label: str
    importance: float  # of this moment, from 0 to 1
    heat: np.ndarray | None = None  # (height, width), from 0 to 1
    joints: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # each hand's (21, 2) pixels, and weights from 0 to 1
    path: tuple[np.ndarray, np.ndarray] | None = None  # a fingertip's (n, 2) pixels through a sign, and its place now


@dataclass(frozen=True)
class ExplainedSign:
    method: str
    words: str  # what is explained, such as "M (80%), not N (15%)"
    legend: str  # how to read its pictures
    moments: list[Moment]


@dataclass(frozen=True)
class Explanation:
    answer: str  # a clip's text, or why there is none; a photo's answer is in its one sign's words
    signs: list[ExplainedSign]

    @property
    def method(self) -> str:
        """Of the first sign. Letters and words are read by different networks, so a later sign's may differ."""
        return self.signs[0].method

    @property
    def summary(self) -> str:
        return ": ".join(filter(None, (self.answer, "; ".join(sign.words for sign in self.signs))))

    @property
    def moments(self) -> list[Moment]:
        return [moment for sign in self.signs for moment in sign.moments]
