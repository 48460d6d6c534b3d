"""Draws hands from their joints, for the alphabet chart, the examples and the tests. None of them is anyone's photo."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from slr.landmarks.types import FINGERS
from slr.media.clips import Frame

Poses = Mapping[str, Sequence[Sequence[float]]]

_SKIN = np.array([224.0, 166, 132])
_LIGHT = np.array([-0.3, -0.45, -0.84])
_RADII = np.array([0.24, 0.2, 0.155, 0.125, 0.1, *[0.135, 0.112, 0.1, 0.085] * 3, 0.125, 0.098, 0.088, 0.076])
_PALMS_HIGH = 4.6  # a frame
_PALM_WEB = [(1, 5), (2, 5), (5, 9), (9, 13), (13, 17), (1, 9)]
# Where the wrist goes while J and Z are drawn, in palms, and how far the hand has turned.
STROKES: dict[str, tuple[str, list[tuple[float, float, float]]]] = {
    "J": ("I", [(0, 0, 0), (0, 0.35, 0.1), (0, 0.55, 0.5), (0.1, 0.5, 1.0), (0.3, 0.35, 1.3)]),
    "Z": ("D", [(0.6, -0.3, 0), (-0.6, -0.3, 0), (0.6, 0.5, 0), (-0.6, 0.5, 0)]),
}


def draw_hand(points: np.ndarray, width: int, height: int, palm: float) -> np.ndarray:
    """RGBA picture of shaded capsules along the bones. `points` are in pixels, and `palm` is the palm's length."""
    depth = np.full((height, width), np.inf, np.float32)
    normals = np.zeros((height, width, 3), np.float32)
    radii = _RADII * palm
    away = points[0] - points[9]
    elbow = points[0] + (away / np.linalg.norm(away) + (0, 1, 0.3)) * 0.9 * palm
    capsules = [(points[0], elbow, radii[0] * 1.15, radii[0] * 1.35)]
    for a, b in [*itertools.chain.from_iterable(map(itertools.pairwise, FINGERS)), *_PALM_WEB]:
        capsules.append((points[a], points[b], radii[a], radii[b]))
    for start, end, first, last in capsules:
        reach = max(first, last)
        left, top = np.clip(np.minimum(start, end)[:2] - reach, 0, (width, height)).astype(int)
        right, bottom = np.clip(np.maximum(start, end)[:2] + reach + 1, 0, (width, height)).astype(int)
        y, x = np.mgrid[top:bottom, left:right].astype(np.float32)
        run = end - start
        along = np.clip(((x - start[0]) * run[0] + (y - start[1]) * run[1]) / (run[:2] @ run[:2] + 1e-6), 0, 1)
        dx, dy, radius = x - start[0] - along * run[0], y - start[1] - along * run[1], first + along * (last - first)
        rise = np.sqrt(np.clip(radius**2 - dx**2 - dy**2, 0, None))
        surface = start[2] + along * run[2] - 0.7 * rise
        nearest = (rise > 0) & (surface < depth[top:bottom, left:right])
        depth[top:bottom, left:right][nearest] = surface[nearest]
        normals[top:bottom, left:right][nearest] = (np.stack([dx, dy, -rise], -1) / radius[..., None])[nearest]
    covered = np.isfinite(depth)
    shade = 0.45 + 0.6 * np.clip(normals[covered] @ _LIGHT, 0, 1)
    picture = np.zeros((height, width, 4), np.uint8)
    picture[covered] = np.column_stack([_SKIN * shade[:, None] ** (0.85, 1.05, 1.1), np.full(len(shade), 255)])
    return picture


def draw_tile(pose: Sequence[Sequence[float]], side: int) -> np.ndarray:
    """A pose, fitted to a transparent square."""
    points = np.array(pose)
    low, high = points.min(axis=0), points.max(axis=0)
    palm = side / ((high - low)[:2].max() + 0.55)
    return draw_hand((points - (low + high) / 2) * palm + side / 2, side, side, palm)


def in_pixels(hand: np.ndarray, width: int, height: int) -> np.ndarray:
    """Where a frame has the joints."""
    return hand * (height / _PALMS_HIGH) + (width / 2, height * 0.7, 0)


def draw_hands(hands: Sequence[np.ndarray], width: int = 640, height: int = 480) -> np.ndarray:
    """RGB picture of hands, given in palms from a spot below the middle, in front of a plain wall."""
    wall = np.linspace((206, 216, 226), (160, 174, 190), height).astype(np.uint8)
    picture = np.repeat(wall[:, None], width, axis=1)
    for hand in hands:
        layer = draw_hand(in_pixels(hand, width, height), width, height, height / _PALMS_HIGH)
        np.copyto(picture, layer[..., :3], where=layer[..., 3:] > 0)
    return picture


def perform(text: str, poses: Poses, rate: float, hold: float) -> Iterator[tuple[float, np.ndarray]]:
    """Times and joints of a hand that spells: it slides to repeat a shape, draws J and Z, and drops for a space."""
    keys: list[tuple[float, np.ndarray]] = []
    time = slide = 0.0
    for previous, letter in itertools.pairwise(" " + text):
        if letter == " ":
            down = keys[-1][1] + (0, 5, 0)
            keys += [(time, down), (time + 1.4, down)]
            time += 1.7
            continue
        shape, path = STROKES.get(letter, (letter, [(0, 0, 0)]))
        slide = 0.9 - slide if shape == previous else 0
        steps = [np.array(poses[shape]) @ _roll(turn) + (x + slide, y, 0) for x, y, turn in path]
        lead = hold / 2
        keys.append((time, steps[0]))
        keys += [(time + lead + at * 0.9 / max(1, len(steps) - 1), step) for at, step in enumerate(steps)]
        time = keys[-1][0] + lead
        keys.append((time, steps[-1]))
        time += 0.3
    for moment in np.arange(0, keys[-1][0] - 1e-6, 1 / rate).tolist():
        (t0, before), (t1, after) = next(pair for pair in itertools.pairwise(keys) if moment < pair[1][0])
        yield moment, before + (after - before) * (moment - t0) / (t1 - t0)


def spell(text: str, poses: Poses, rate: float = 30, hold: float = 0.8) -> Iterator[Frame]:
    """Frames of a rendered hand that spells `text`."""
    drawn, pixels = None, np.empty(0)
    for time, hand in perform(text, poses, rate, hold):
        if drawn is None or not np.array_equal(hand, drawn):
            drawn, pixels = hand, draw_hands([hand])
        yield Frame(pixels, time)


def _roll(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
