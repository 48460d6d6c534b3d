"""J and Z, read from the path of the one finger that is out. Either direction counts, so either hand does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.landmarks.types import INDEX_TIP, PINKY_TIP, WRIST
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.results import Sign
from slr.tracking.region import angle_from_up

_LONGEST, _LATELY = 6.0, 2.5  # seconds
_STARTS_AS = {"J": "IY", "Z": "DGX"}  # what the hand reads as while it waits to draw
_PASSES_AS = {"J": "IY", "Z": "DGXPQ"}  # and on the way
_TIPS = [INDEX_TIP, 12, 16, PINKY_TIP]
_TURN = 0.3  # palms back the other way before a Z's stroke counts as ended
_SAME_SHAPE = 0.4
_STEEPNESS = 12  # of the confidence, against the log of how far a path's weakest measure exceeds its threshold


@dataclass(frozen=True)
class Stroke:
    label: str
    first: HandState
    last: HandState
    confidence: float  # one half for a path that only just passes

    @property
    def sign(self) -> Sign:
        """Its alternative is the handshape, held."""
        held = {_STARTS_AS[self.label][0]: 1 - self.confidence}
        return Sign(self.label, self.first.time, self.last.time, self.confidence, held)

    def sets_out_from(self, label: str, hand: HandState) -> bool:
        return label in _STARTS_AS[self.label] or hand.change_from(self.first) < _SAME_SHAPE / 2

    def ends_in(self, label: str, hand: HandState) -> bool:
        if self.label == "Z":
            return label in _PASSES_AS["Z"] or hand.change_from(self.last) < _SAME_SHAPE / 2
        pointing = hand.points[PINKY_TIP] - hand.points[WRIST]
        if -pointing[1] > abs(pointing[0]):
            return hand.change_from(self.last) < _SAME_SHAPE / 2
        return bool(_fingers_out(hand.points[None])[1][0]) or hand.change_from(self.last) < 2 * _SAME_SHAPE

    def is_spelling(self, held: Sequence[tuple[Sign, HandState]]) -> bool:
        """Whether clear letters lie along it. A fingertip zigzags through some words too."""
        along = {
            sign.label
            for sign, hand in held
            if self.first.time <= sign.start < sign.end <= self.last.time and sign.confidence > 0.8
            if self.label == "Z" or abs(angle_from_up(hand.points[9] - hand.points[WRIST])) < 0.7  # or it is misread
        }
        return len(along) > 2 or bool(along - set(_PASSES_AS[self.label]))


class StrokeFinder:
    def __init__(self) -> None:
        self.strokes: list[Stroke] = []
        self._trajectory, self._drawing = Trajectory(_LONGEST), False

    def update(self, hand: HandState) -> None:
        self._trajectory.add(hand)
        found = _find_stroke(self._trajectory.moments)
        if self._drawing:
            last = self.strokes[-1]
            took = last.last.time - last.first.time
            if found and found.first.time < last.last.time:
                is_clearer = found.label == last.label and found.confidence > last.confidence + 0.01
                self.strokes[-1] = found if is_clearer else last
                return
            if not found and hand.time - last.last.time < 2 * took:  # it may yet get clearer
                return
            self._trajectory.forget(min(last.last.time + took / 2, found.first.time - 1e-6 if found else hand.time))
        self._drawing = found is not None
        self.strokes += [found] if found else []

    def forget(self, until: float) -> None:
        self.strokes = [stroke for stroke in self.strokes if stroke.last.time > until]
        if self._drawing and not self.strokes:
            self.interrupt()
        if until < math.inf:  # at a word's end, a stroke may be under way
            self._trajectory.forget(until)

    def interrupt(self) -> None:
        """The hand was lost, or the other has taken over."""
        self._trajectory, self._drawing = Trajectory(_LONGEST), False


def _fingers_out(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In which of these hands the index finger alone is out, and in which the pinky."""
    fingers = points[:, _TIPS] - points[:, [WRIST]]
    # Depth is noisy, but without it a finger that points at the camera looks folded. Either view will do.
    reach = np.stack([np.linalg.norm(fingers[..., :axes], axis=2) for axes in (2, 3)])
    return (reach[..., 0] > 1.15 * reach[..., 1:].max(-1)).any(0), (reach[..., 3] > 1.1 * reach[..., :3].max(-1)).any(0)


def _find_stroke(moments: Sequence[HandState]) -> Stroke | None:
    """The letter that these moments have just completed, if any."""
    if len(moments) < 3:
        return None
    points = np.stack([moment.points for moment in moments]) / np.median([moment.size for moment in moments])
    times, (index_out, pinky_out) = np.array([moment.time for moment in moments]), _fingers_out(points)
    paths = {"J": _find_j(times, points[..., :2], pinky_out), "Z": _find_z(points[:, INDEX_TIP, :2], index_out)}
    label = max(paths, key=lambda each: paths[each][1])
    first, excess = paths[label]
    return Stroke(label, moments[first], moments[-1], 1 / (1 + excess**-_STEEPNESS)) if excess >= 1 else None


def _find_j(times: np.ndarray, points: np.ndarray, out: np.ndarray) -> tuple[int, float]:
    """From an upright pinky, down and then sideways. A hand that is only lowered neither hooks nor stops level.

    Gives where it starts, and its weakest measure as a multiple of what is needed.
    """
    tip, pointing = points[:, PINKY_TIP], points[:, PINKY_TIP] - points[:, WRIST]
    upright = out & (-pointing[:, 1] > np.abs(pointing[:, 0]))
    if not out[-1] or not upright.any():
        return 0, 0
    # An earlier I is another letter, so only the last spell with the pinky out counts, or else the last moments.
    latest = np.flatnonzero(upright)[-1]
    spell = np.append(0, np.flatnonzero(~(out[1:latest] | out[: max(latest - 1, 0)])))[-1]
    upright[: min(spell, np.searchsorted(times, times[-1] - _LATELY))] = False
    heights = np.where(upright, tip[:, 1], np.inf)
    first = int(np.flatnonzero(heights < heights.min() + 0.1)[-1])
    path = tip[first:] - tip[first]
    sunk, hanging = points[-1, WRIST, 1] - points[first, WRIST, 1], pointing[-1, 1] > abs(pointing[-1, 0])
    if (drop := path[:, 1].max()) < 0.4 or (hanging and sunk > 0.6):
        return 0, 0
    low = int(np.argmax(path[:, 1] >= 0.7 * drop))
    bend = np.interp(0.7 * drop, path[low - 1 : low + 1, 1], path[low - 1 : low + 1, 0])
    # On a straight slide, the last 30% of the drop brings only 30% of the way across.
    hooked = abs(path[-1, 0] - bend) / max(0.4, 0.35 * drop, 0.42 * abs(path[-1, 0]))
    # Some draw it with the wrist alone: the hand turns over on the spot.
    lean = angle_from_up(pointing[-1])
    turned = abs(lean - angle_from_up(pointing[first])) / 0.6 * (abs(lean) > 1)
    lately = min(int(np.searchsorted(times, times[-1] - min(0.22, 0.25 * (times[-1] - times[first])))), len(tip) - 2)
    settled = np.ptp(tip[lately:], axis=0).max() < 0.25 and sunk < 1.2
    return first, float(min(max(hooked, turned * settled), drop / 0.4, out[first:].mean() / 0.5))


def _find_z(tip: np.ndarray, out: np.ndarray) -> tuple[int, float]:
    """Across, back and down, across again. A wagging finger never goes down."""
    corners = _corners(tip[:, 0])[-4:]
    if len(corners) < 4:
        return 0, 0
    # The way in from the letter before may run on into the top stroke, so that stroke is traced back from its end.
    back = np.abs(tip[:, 0] - tip[corners[1], 0])
    enough = 0.8 * min(back[corners[0]], back[corners[2]])
    first = int(np.flatnonzero(back[: corners[1]] >= enough)[-1])
    steps = np.diff(tip[[first, *corners[1:]]], axis=0)
    (top, diagonal, bottom), (sag, descent, tail) = np.abs(steps[:, 0]), steps[:, 1]
    if not (abs(sag) < 0.8 * top and abs(tail) < 0.8 * bottom and sag + descent + tail > 0.6 * descent):
        return 0, 0
    across, down = min(top / 0.8, bottom) / max(0.35, 0.5 * diagonal), descent / max(0.25, 0.2 * diagonal)
    excess = min(across, down, out[first:].mean() / 0.4)
    while first > corners[0] and back[first - 1] > back[first]:
        first -= 1
    return first, float(excess)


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
