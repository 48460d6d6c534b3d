"""Reads the static sign in one moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.landmarks import Hand
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.signing_hand import prominence


@dataclass(frozen=True)
class StillReading:
    probabilities: np.ndarray
    signer: Hand | None = None
    hands: Sequence[tuple[Hand, np.ndarray]] = ()  # each with its own probabilities


def read_still(static: Classifier, pixels: np.ndarray | None, found: Sequence[Sequence[Hand]]) -> StillReading | None:
    """`found` holds each hand's readings. Only a model of whole frames has an answer without one."""
    if not found:
        return None if static.needs_hand or pixels is None else StillReading(static.read_static(pixels, []))
    others = [readings[0] for readings in found[::-1]] if found[1:] else [None]
    hands = [(own[0], static.read_static(pixels, own, (), other)) for own, other in zip(found, others, strict=True)]
    signer, probabilities = max(hands, key=lambda each: prominence(each[0], each[1], [hand for hand, _ in hands]))
    return StillReading(probabilities, signer, hands)
