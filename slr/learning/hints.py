"""The one thing to change in an attempt: the hands in use, the place, a finger or the movement."""

from collections.abc import Iterator, Sequence

import numpy as np

from slr.checkpoints.taught import STEPS
from slr.landmarks import FrameLandmarks, Hand
from slr.landmarks.types import FINGERS, PALM
from slr.learning.dictionary import Entry
from slr.recognition.inputs.motion import HAS_FACE, PRESENT, encode, trim

_FINGERS = ("thumb", "index finger", "middle finger", "ring finger", "little finger")
_CORE = slice(STEPS // 4, -STEPS // 4)
# Differences that are worth a hint.
_REACH, _HEIGHT, _ASIDE, _TURN, _TRAVEL = 0.3, 0.55, 0.7, 0.8, 0.9  # palms, face widths twice, radians, a log ratio

Fault = tuple[float, str]  # how large it is, where 1 is worth a hint


def hint_for_shape(hands: Sequence[Hand], wanted: Entry) -> str:
    seen = np.median([(hand.points - hand.points[0]) / hand.size for hand in hands], 0)
    size, words = max(_shape_faults(seen, wanted.points[0, 0]))
    return words if size >= 1 else wanted.description


def hint_for_sign(frames: Sequence[FrameLandmarks], wanted: Entry) -> str:
    ours, theirs = (encode(trim(each), STEPS)[_CORE] for each in (frames, wanted.landmarks()))
    size, words = max(_sign_faults(ours, theirs), default=(0, ""))
    return words if size >= 1 else "Close. Watch the movement again, slowly, and follow it."


def _sign_faults(ours: np.ndarray, theirs: np.ndarray) -> Iterator[Fault]:
    second, needed = (each[:, 1, 0, PRESENT].mean() for each in (ours, theirs))
    if abs(second - needed) > 0.6:
        yield 9, "Use both hands." if needed > second else "Use one hand, and keep the other down."
    one, other = (each[each[:, 0, 0, PRESENT] > 0, 0, :, :3] for each in (ours, theirs))
    if not (len(one) > 1 and len(other) > 1):
        return
    shapes = (np.median(each - each[:, :1], 0) for each in (one, other))
    yield from ((0.7 * size, words) for size, words in _shape_faults(*shapes))  # a moving hand is seen less well
    places = [each[:, PALM, :2].mean(1) for each in (one, other)]
    if ours[..., HAS_FACE].any():
        (across, down), (should_across, should_down) = (place.mean(0) for place in places)
        higher, wider = down - should_down, abs(should_across) - abs(across)
        yield abs(higher) / _HEIGHT, f"Make it {'higher' if higher > 0 else 'lower'}, {_level(should_down)}."
        yield abs(wider) / _ASIDE, "Make it further out to the side." if wider > 0 else "Make it nearer to your middle."
    travel, should_travel = (np.linalg.norm(np.ptp(place, axis=0)) + 0.15 for place in places)
    size = abs(np.log(travel / should_travel)) / _TRAVEL
    yield size, "Make the movement larger." if travel < should_travel else "Keep the movement smaller."


def _level(below_face: float) -> str:
    levels = {-0.1: "level with your forehead", 0.6: "level with your face", 1.2: "level with your chin"}
    return next((words for limit, words in levels.items() if below_face < limit), "level with your chest")


def _shape_faults(ours: np.ndarray, theirs: np.ndarray) -> Iterator[Fault]:
    """For two hands' joints, of any size, and either hand."""
    ours, theirs = ((each - each[0]) / Hand(each * 100, 1).size * 100 for each in (ours, theirs))
    for name, finger in zip(_FINGERS, FINGERS, strict=True):
        base = 13 if name == "thumb" else 0  # a thumb is out when it is far from the ring finger's knuckle
        more = np.linalg.norm(theirs[finger[-1]] - theirs[base]) - np.linalg.norm(ours[finger[-1]] - ours[base])
        verbs = ("Stick out", "Tuck in") if name == "thumb" else ("Straighten", "Bend")
        yield abs(more) / _REACH, f"{verbs[int(more < 0)]} your {name}."
    lean, should_lean = (abs(np.arctan2(each[9, 0], -each[9, 1])) for each in (ours, theirs))
    way = "up" if should_lean < 0.7 else "sideways" if should_lean < 2.2 else "down"
    yield abs(lean - should_lean) / _TURN, f"Turn your hand to point {way}."
