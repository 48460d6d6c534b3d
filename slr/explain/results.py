"""What is asked of an explainer, and what it answers."""

from dataclasses import dataclass

import numpy as np

METHODS = {
    "grad-cam": "Where the last convolutional features speak for the answer.",
    "attention": "Which parts one layer of the Transformer looks at. It shows where, not why.",
    "rollout": "Attention followed through all of the Transformer's layers.",
    "saliency": "Where a small change of the pixels would change the answer most.",
    "joints": "Which joints weaken the answer most when they are moved.",
}


@dataclass(frozen=True)
class Question:
    method: str | None = None  # None is the first that fits
    label: str | None = None  # None is the model's own guess
    versus: str | None = None  # why the label, and not this
    layer: int = 0  # from 1; 0 is the last
    head: int = 0  # from 1; 0 is their mean


@dataclass(frozen=True)
class Moment:
    """A photo, or one frame of a clip."""

    time: float
    pixels: np.ndarray
    label: str
    importance: float  # of this moment, from 0 to 1
    heat: np.ndarray | None = None  # (height, width), from 0 to 1
    joints: tuple[tuple[np.ndarray, np.ndarray], ...] = ()  # each hand's (21, 2) pixels, and weights from 0 to 1


@dataclass(frozen=True)
class Explanation:
    method: str
    summary: str
    moments: list[Moment]
