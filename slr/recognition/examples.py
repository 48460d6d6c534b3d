"""Tracked frames to a taught example, and back."""

from collections.abc import Iterable, Sequence

import numpy as np

from slr.checkpoints.taught import STEPS, UNIT, Example
from slr.errors import MediaError
from slr.landmarks import Face, FrameLandmarks, Hand
from slr.recognition.inputs.motion import HAS_FACE, PRESENT, encode, trim
from slr.recognition.results import NO_HAND

_TOGETHER = 3.0  # palms between two hands that make one shape
_SHORTEST = 0.2  # seconds


def example_of(label: str, frames: Iterable[FrameLandmarks], *, static: bool) -> Example:
    """A static one is a still's hands, or those that are most typical of a clip."""
    if not (seen := trim(frames)):
        raise MediaError(NO_HAND)
    if static:
        hands = _most_typical([shape_hands(frame.hands) for frame in seen if frame.hands])
        centre, palm = (*np.mean([hand.centre for hand in hands], 0), 0), np.mean([hand.size for hand in hands])
        return Example(label=label, frames=[[_stored((hand.points - centre) / palm) for hand in hands]])
    if (seconds := seen[-1].time - seen[0].time) < _SHORTEST:
        raise MediaError("the hand is in view too briefly to learn a sign from")
    motion = encode(seen, STEPS)
    steps = [[_stored(hand[:, :3]) if hand[0, PRESENT] else None for hand in step] for step in motion]
    return Example(label=label, frames=steps, seconds=round(seconds, 2), has_face=bool(motion[..., HAS_FACE].any()))


def shape_hands(hands: Sequence[Hand]) -> list[Hand]:
    """The higher hand, and the other if it is near enough to be part of the shape."""
    first, *others = sorted(hands, key=lambda hand: hand.centre[1])
    return [first, *(hand for hand in others if np.linalg.norm(hand.centre - first.centre) < _TOGETHER * first.size)]


def _most_typical(moments: list[list[Hand]]) -> list[Hand]:
    count = round(float(np.median([len(hands) for hands in moments])))
    alike = [hands for hands in moments if len(hands) == count]
    shapes = np.array([(hands[0].points[:, :2] - hands[0].centre) / hands[0].size for hands in alike])
    return alike[int(np.abs(shapes - np.median(shapes, 0)).sum((1, 2)).argmin())]


def _stored(points: np.ndarray) -> list[int]:
    return (points * UNIT).round().clip(-30_000, 30_000).astype(int).ravel().tolist()


def frames_of(example: Example) -> list[FrameLandmarks]:
    face = Face(np.zeros(2), UNIT) if example.has_face else None
    return [
        FrameLandmarks(
            at * example.seconds / max(len(example.frames) - 1, 1),
            tuple(Hand(np.array(own, np.float32).reshape(21, 3), 1, slot) for slot, own in enumerate(hands) if own),
            face,
        )
        for at, hands in enumerate(example.frames)
    ]
