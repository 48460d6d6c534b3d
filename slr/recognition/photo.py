"""Reads the held shape in one photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.recognition.classifier import Classifier
from slr.recognition.spelling import prominence
from slr.tracking import Hand


@dataclass(frozen=True)
class PhotoReading:
    chances: np.ndarray
    signer: Hand | None = None
    hands: Sequence[tuple[Hand, np.ndarray]] = ()  # each with its own probabilities


def read_photo(shapes: Classifier, pixels: np.ndarray, found: Sequence[Sequence[Hand]]) -> PhotoReading | None:
    """`found` holds each hand's readings. Only a model of whole frames has an answer without one."""
    if not found:
        return None if shapes.needs_hand else PhotoReading(shapes.read_shape(pixels, []))
    hands = [(readings[0], shapes.read_shape(pixels, readings)) for readings in found]
    signer, chances = max(hands, key=lambda each: prominence(each[0], each[1], [hand for hand, _ in hands]))
    return PhotoReading(chances, signer, hands)
