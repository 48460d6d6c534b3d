"""Tells spelling from the handshapes that signs pass through: one hand stays in one place, and holds clear letters."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from slr.checkpoints.decoding import RoutingSettings
from slr.landmarks.types import PALMS_A_FACE, Face
from slr.recognition.decoding.holds import Moment
from slr.recognition.decoding.lattice import Span
from slr.recognition.decoding.readings import Slot
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.trajectory import HandState

_SPARED = 2  # slots at either end of a stay that may belong to a sign


def stretches(speller: Speller, slots: Sequence[Slot], settings: RoutingSettings, pause: float) -> list[Span]:
    """Each is as confident as it is likely to be spelling. None holds a `pause` of so many seconds."""
    spans = []
    for start, end, stay in _stays(speller.moments, slots, settings.reach, pause):
        # Spelling has a pace of its own.
        own = stay
        if len(stay) < len(slots):
            again = _stays(speller.moments, speller.slots(start, end), settings.reach, pause)
            own = max((each for _, _, each in again), key=len, default=[])
        letters = [at for at, slot in enumerate(own) if slot.presence > 0]
        for first, last in itertools.product(letters[: _SPARED + 1], letters[-_SPARED - 1 :]):
            if first <= last:
                part = own[first * (first > letters[0]) : last + 1 if last < letters[-1] else None]
                odds = spelling_odds(speller.moments, part, settings)
                spans.append(Span(own[first].formed, own[last].sign.end, 1 / (1 + math.exp(-odds)), slots=part))
    return spans


def _stays(
    moments: Sequence[Moment], slots: Sequence[Slot], reach: float, pause: float
) -> Iterator[tuple[float, float, list[Slot]]]:
    """Slots between which the hand stayed in one place, with the times between those before and after."""
    times, wrists = _wrists(moments)
    start, stay = -math.inf, list[Slot]()
    for slot in slots:
        if stay:
            way = wrists[
                np.searchsorted(times, _anchor(stay[-1], last=True)) : np.searchsorted(times, _anchor(slot)) + 1
            ]
            left = len(way) and np.linalg.norm(way - way[0], axis=1).max() > reach
            if left or slot.sign.start - stay[-1].sign.end >= pause:
                yield start, slot.sign.start, stay
                start, stay = stay[-1].sign.end, []
        stay.append(slot)
    if stay:
        yield start, math.inf, stay


def _anchor(slot: Slot, *, last: bool = False) -> float:
    """When the hand was in place for it. J and Z travel."""
    return (slot.sign.end if last else slot.sign.start) if slot.drawn else slot.hand.time


def _wrists(moments: Sequence[Moment]) -> tuple[np.ndarray, np.ndarray]:
    """Times, and places in palms."""
    if not moments:
        return np.empty(0), np.empty((0, 2))
    palm = np.median([moment.hand.size for moment in moments])
    return np.array([m.hand.time for m in moments]), np.array([m.hand.points[0, :2] for m in moments]) / palm


def spelling_odds(moments: Sequence[Moment], slots: Sequence[Slot], settings: RoutingSettings) -> float:
    """The log odds that these slots are spelling. At least one must be a letter."""
    found = evidence(moments, slots)
    return float(np.clip(settings.bias + sum(getattr(settings, name) * found[name] for name in found), -20, 20))


def evidence(moments: Sequence[Moment], slots: Sequence[Slot]) -> dict[str, float]:
    letters = [slot for slot in slots if slot.presence > 0]
    own = [moment for moment in moments if letters[0].sign.start <= moment.hand.time <= letters[-1].sign.end]
    surest: dict[str, float] = {}
    for slot in letters:
        surest[slot.sign.label] = max(surest.get(slot.sign.label, 0), slot.sign.confidence)
    times, wrists = _wrists(own)
    held = [wrists[(times >= slot.sign.start) & (times <= slot.sign.end)] for slot in letters if not slot.drawn]
    drift = [np.median(np.linalg.norm(way - np.median(way, 0), axis=1)) for way in held if len(way)]
    seconds = max(letters[-1].sign.end - letters[0].sign.start, 0.01)
    on_body, low = np.mean([_place(slot.hand, face) for slot in letters], 0) if (face := own[-1].face) else (0, 0)
    return {
        "variety": min(sum(surest.values()), 4),
        "clarity": float(np.mean([slot.sign.confidence for slot in letters])),
        "stillness": math.log(min(sum(slot.seconds for slot in letters), 4) + 0.1),
        "hurry": min(max(len(letters) / seconds - 3.5, 0), 3),
        "repeats": 1 - len(surest) / len(list(itertools.groupby(slot.sign.label for slot in letters))),
        "drift": min(float(np.mean(drift)), 0.3) if drift else 0.04,
        "two_hands": float(np.mean([moment.helped for moment in own])),
        "on_body": on_body,
        "low": low,
        "no_face": face is None,
    }


def _place(hand: HandState, face: Face) -> np.ndarray:
    """How far it is in front of the face or chest, and how far below the shoulder, each from 0 to 1."""
    nearer = max(PALMS_A_FACE * hand.size / face.width, 1)  # a hand that is held out to the camera touches nothing
    across, below = (hand.centre - face.centre) / face.width / nearer
    return np.clip([min((0.7 - abs(across)) / 0.4, (1.6 - nearer) / 0.3), below - 1.3], 0, 1)
