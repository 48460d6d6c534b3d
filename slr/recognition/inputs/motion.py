"""What the networks see of a dynamic sign. Training encodes its clips with the same functions.

Positions are in face widths from the face, and time is stretched to a fixed number of steps, so the picture's
framing, shape and frame rate and the signer's speed all drop out.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from slr.landmarks import FrameLandmarks, Hand
from slr.landmarks.types import PALM, PALMS_A_FACE

PRESENT, HAS_FACE = 3, 4  # channels after x, y and z
_BRIDGE = 0.3  # seconds: a hand missed for less is filled in
_LONGEST_STEP = 0.6


def raised_hands(frame: FrameLandmarks) -> list[Hand]:
    return [hand for hand in frame.hands if hand.is_raised(frame.face)]


def trim(given: Iterable[FrameLandmarks]) -> Sequence[FrameLandmarks]:
    """From the first raised hand to the last, without the lowered ones, which most webcams would not see."""
    frames = list(given)
    raised = [replace(frame, hands=tuple(raised_hands(frame))) for frame in frames]
    frames = raised if any(frame.hands for frame in raised) else frames
    active = [at for at, frame in enumerate(frames) if frame.hands]
    return frames[active[0] : active[-1] + 1] if active else []


def encode(frames: Sequence[FrameLandmarks], steps: int) -> np.ndarray:
    """(steps, 2, 21, 5) for frames that hold a hand. The leading hand comes first; a missing one is all zeros."""
    tracks = [(np.array(times), np.stack(points)) for times, points in _follow(frames) if times]
    faces = [(*frame.face.centre, frame.face.width) for frame in frames if frame.face]
    if faces:
        x, y, unit = np.median(faces, axis=0)
    else:
        x, y = np.concatenate([points[:, PALM, :2] for _, points in tracks]).mean(axis=(0, 1))
        unit = PALMS_A_FACE * np.median([hand.size for frame in frames for hand in frame.hands])
    grid = np.linspace(frames[0].time, frames[-1].time, steps)
    # At a low frame rate, the way from one frame to the next is no lapse.
    bridge = max(_BRIDGE, min(_LONGEST_STEP, np.diff([frame.time for frame in frames]).max(initial=0) + 1e-6))
    encoded = np.zeros((steps, 2, 21, 5), np.float32)
    for slot, (times, points) in enumerate(tracks):
        place = np.interp(grid, times, np.arange(len(times)))
        before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
        share = (place - before)[:, None, None]
        nearest = np.minimum(np.abs(times[before] - grid), np.abs(times[after] - grid))
        long_gap = (times[after] - times[before] > bridge) | (before == after)
        share[long_gap] = share[long_gap].round()
        present = ~long_gap | (nearest < 0.03)
        encoded[present, slot, :, :3] = ((points[before] * (1 - share) + points[after] * share - (x, y, 0)) / unit)[
            present
        ]
        encoded[present, slot, :, 3:] = 1, bool(faces)
    return encoded if _lead(encoded[:, 0]) >= _lead(encoded[:, 1]) else encoded[:, ::-1].copy()


def _lead(hand: np.ndarray) -> float:
    """High for the hand that is up for longer, higher, and moves more."""
    present = hand[:, 0, PRESENT] > 0
    height = np.clip(5 - hand[present, :, 1].mean(axis=1), 0.2, 5).sum() / len(hand)
    travel = np.linalg.norm(np.diff(hand[present, :, :2], axis=0), axis=2).mean(axis=1).sum()
    return float(height + 0.1 * travel)


def _follow(frames: Sequence[FrameLandmarks]) -> list[tuple[list[float], list[np.ndarray]]]:
    """Two tracks of times and points. A hand keeps its track; one found anew joins the track that ended nearer."""
    tracks: list[tuple[list[float], list[np.ndarray]]] = [([], []), ([], [])]
    last: list[Hand | None] = [None, None]

    def cost(hand: Hand, slot: int) -> float:
        if (old := last[slot]) is None:
            return 3.0
        return 0.0 if old.id == hand.id else 0.5 + float(np.linalg.norm(old.centre - hand.centre)) / hand.size

    for frame in frames:
        slots = min(((0, 1), (1, 0)), key=lambda order: sum(map(cost, frame.hands, order, strict=False)))
        for hand, slot in zip(frame.hands, slots, strict=False):
            tracks[slot][0].append(frame.time)
            tracks[slot][1].append(hand.points)
            last[slot] = hand
    return tracks
