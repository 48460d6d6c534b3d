"""J and Z, read from the path of the one finger that is out. Either direction counts, so either hand does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.landmarks.types import INDEX_TIP, PINKY_TIP, WRIST
from slr.recognition.decoding.trajectory import HandState
from slr.recognition.results import Sign
from slr.tracking.region import angle_from_up

LONGEST = 4.5  # seconds
_STARTS_AS = {"J": {*"IY"}, "Z": {*"DGX"}}  # what the hand reads as while it waits to draw
_TIPS = [INDEX_TIP, 12, 16, PINKY_TIP]
_TURN = 0.3  # palms back the other way before a Z's stroke counts as ended


@dataclass(frozen=True)
class Stroke:
    label: str
    start: float
    clarity: float  # the share of the path on which the right finger alone was out

    def covers(self, sign: Sign) -> bool:
        """Whether a typed letter was only a pause on the way, or the shape held before setting out."""
        leads_in = sign.label in _STARTS_AS[self.label] and sign.end > self.start - 0.3
        return leads_in or sign.start >= self.start

    def is_spelling(self, typed: Sequence[Sign]) -> bool:
        """Whether clear letters lie along it. A fingertip zigzags through some words too."""
        along = [sign for sign in typed[-8:] if sign.start >= self.start and sign.confidence > 0.8]
        return len({sign.label for sign in along} - _STARTS_AS[self.label]) > 1


def find_stroke(moments: Sequence[HandState]) -> Stroke | None:
    """The letter that these moments have just completed, if any."""
    if len(moments) < 4:
        return None
    times = np.array([moment.time for moment in moments])
    points = np.stack([moment.points for moment in moments]) / np.median([moment.size for moment in moments])
    fingers = points[:, _TIPS] - points[:, [WRIST]]
    # Depth is noisy, but without it a finger that points at the camera looks folded. Either view will do.
    reach = np.stack([np.linalg.norm(fingers[..., :axes], axis=2) for axes in (2, 3)])
    index_out = (reach[..., 0] > 1.15 * reach[..., 1:].max(-1)).any(0)
    pinky_out = (reach[..., 3] > 1.1 * reach[..., :3].max(-1)).any(0)
    return _find_j(times, points[..., :2], pinky_out) or _find_z(times, points[:, INDEX_TIP, :2], index_out)


def _find_j(times: np.ndarray, points: np.ndarray, out: np.ndarray) -> Stroke | None:
    """From an upright pinky, down and then sideways. A hand that is only lowered neither hooks nor stops level."""
    tip, pointing = points[:, PINKY_TIP], points[:, PINKY_TIP] - points[:, WRIST]
    upright = out & (-pointing[:, 1] > np.abs(pointing[:, 0])) & (times > times[-1] - 2.5)
    if not out[-1] or not upright.any() or pointing[-1, 1] > np.abs(pointing[-1, 0]):
        return None
    heights = np.where(upright, tip[:, 1], np.inf)
    first = np.flatnonzero(heights < heights.min() + 0.1)[-1]
    path = tip[first:] - tip[first]
    drop = path[:, 1].max()
    if drop < 0.4 or out[first:].mean() < 0.5:
        return None
    low = int(np.argmax(path[:, 1] >= 0.7 * drop))
    bend = np.interp(0.7 * drop, path[low - 1 : low + 1, 1], path[low - 1 : low + 1, 0])
    # On a straight slide, the last 30% of the drop brings only 30% of the way across.
    hooked = abs(path[-1, 0] - bend) >= max(0.4, 0.35 * drop, 0.42 * abs(path[-1, 0]))
    # Some draw it with the wrist alone: the hand turns over on the spot.
    lean = angle_from_up(pointing[-1])
    turned = abs(lean) > 1 and abs(lean - angle_from_up(pointing[first])) > 0.6
    settled = np.ptp(tip[times > times[-1] - 0.22], axis=0).max() < 0.25
    in_place = points[-1, WRIST, 1] - points[first, WRIST, 1] < 1.2
    if hooked or (turned and settled and in_place):
        return Stroke("J", float(times[first]), float(out[first:].mean()))
    return None


def _find_z(times: np.ndarray, tip: np.ndarray, out: np.ndarray) -> Stroke | None:
    """Across, back and down, across again. A wagging finger never goes down."""
    corners = _corners(tip[:, 0])[-4:]
    if len(corners) < 4:
        return None
    # The way in from the letter before may run on into the top stroke, so that stroke is traced back from its end.
    back = np.abs(tip[:, 0] - tip[corners[1], 0])
    enough = 0.8 * min(back[corners[0]], back[corners[2]])
    first = int(np.flatnonzero(back[: corners[1]] >= enough)[-1])
    steps = np.diff(tip[[first, *corners[1:]]], axis=0)
    (top, diagonal, bottom), (sag, descent, tail) = np.abs(steps[:, 0]), steps[:, 1]
    clarity = out[first:].mean()
    drawn = min(top / 0.8, bottom) >= max(0.35, 0.5 * diagonal) and descent >= max(0.25, 0.2 * diagonal)
    level = abs(sag) < 0.8 * top and abs(tail) < 0.8 * bottom and sag + descent + tail > 0.6 * descent
    if not (drawn and level and clarity >= 0.4):
        return None
    while first > corners[0] and back[first - 1] > back[first]:
        first -= 1
    return Stroke("Z", float(times[first]), float(clarity))


def _corners(x: np.ndarray) -> list[int]:
    """Where the path sets out, turns back, and has got to."""
    corners, direction = [0], 0.0
    for at in range(1, len(x)):
        if not direction:
            side = np.sign(x[at] - x[0])
            behind = (x[at] - x[:at]) * side
            if behind.max() > _TURN:
                corners, direction = [int(np.flatnonzero(behind > behind.max() - 0.08)[-1]), at], side
        elif (step := (x[at] - x[corners[-1]]) * direction) > 0:
            corners[-1] = at
        elif step < -_TURN:
            corners.append(at)
            direction = -direction
    return corners
