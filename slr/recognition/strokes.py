"""J and Z, read from the path of the one finger that is out. Either direction counts, so either hand does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.recognition.trail import Moment
from slr.tracking.types import INDEX_TIP, PINKY_TIP, WRIST

LONGEST = 3.5  # seconds
STARTS_AS = {"J": "IY", "Z": "DGX"}  # what the hand reads as while it waits to draw
_TIPS = [INDEX_TIP, 12, 16, PINKY_TIP]
_TURN = 0.3  # palms back the other way before a Z's stroke counts as ended


@dataclass(frozen=True)
class Stroke:
    label: str
    start: float
    clarity: float  # the share of the path on which the right finger alone was out


def find_stroke(moments: Sequence[Moment]) -> Stroke | None:
    """The letter that these moments have just completed, if any."""
    if len(moments) < 4:
        return None
    times = np.array([moment.time for moment in moments])
    points = np.stack([moment.points for moment in moments]) / np.median([moment.size for moment in moments])
    reach = np.linalg.norm(points[:, _TIPS] - points[:, [WRIST]], axis=2)
    index_out, pinky_out = reach[:, 0] > 1.15 * reach[:, 1:].max(1), reach[:, 3] > 1.1 * reach[:, :3].max(1)
    return _find_j(times, points, pinky_out) or _find_z(times, points[:, INDEX_TIP], index_out)


def _find_j(times: np.ndarray, points: np.ndarray, out: np.ndarray) -> Stroke | None:
    """From an upright pinky, down and then sideways. A hand that is only lowered never makes the hook."""
    tip, pointing = points[:, PINKY_TIP], points[:, PINKY_TIP] - points[:, WRIST]
    upright = out & (-pointing[:, 1] > np.abs(pointing[:, 0])) & (times > times[-1] - 2.5)
    if not out[-1] or not upright.any() or pointing[-1, 1] > np.abs(pointing[-1, 0]):
        return None
    heights = np.where(upright, tip[:, 1], np.inf)
    first = np.flatnonzero(heights < heights.min() + 0.1)[-1]
    path = tip[first:] - tip[first]
    drop = path[:, 1].max()
    if drop < 0.5 or out[first:].mean() < 0.5:
        return None
    low = int(np.argmax(path[:, 1] >= 0.7 * drop))
    bend = np.interp(0.7 * drop, path[low - 1 : low + 1, 1], path[low - 1 : low + 1, 0])
    hook = abs(path[-1, 0] - bend)
    # On a straight slide, the last 30% of the drop brings only 30% of the way across.
    if hook < max(0.4, 0.35 * drop, 0.42 * abs(path[-1, 0])):
        return None
    return Stroke("J", float(times[first]), float(out[first:].mean()))


def _find_z(times: np.ndarray, tip: np.ndarray, out: np.ndarray) -> Stroke | None:
    """Across, back and down, across again. A wagging finger never goes down."""
    corners = _corners(tip[:, 0])[-4:]
    if len(corners) < 4:
        return None
    steps = np.diff(tip[corners], axis=0)
    (top, diagonal, bottom), (sag, descent, tail) = np.abs(steps[:, 0]), steps[:, 1]
    clarity = out[corners[0] :].mean()
    drawn = min(top, bottom) >= max(0.35, 0.5 * diagonal) and descent >= max(0.25, 0.2 * diagonal)
    level = abs(sag) < 0.8 * top and abs(tail) < 0.8 * bottom and sag + descent + tail > 0.6 * descent
    return Stroke("Z", float(times[corners[0]]), float(clarity)) if drawn and level and clarity >= 0.4 else None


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
