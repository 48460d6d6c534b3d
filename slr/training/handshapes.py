"""ASL hand shapes as joint angles, and a jointed hand that takes them.

Photo sets show each letter from one customary side. Posed hands fill in the others, such as C and O from the front.
Lengths are in palms and angles in degrees. At rest the palm faces the camera: x points to the thumb, y down, z away.
"""

from dataclasses import dataclass

import numpy as np
import torch

from slr.training.posing import rotations

Finger = tuple[float, float, float, float]  # bend at each of three joints, then lean towards the thumb
Thumb = tuple[tuple[int, ...], tuple[float, float, float]]  # its tip lies at the middle of these joints, plus an offset
Degrees = tuple[float, float]


@dataclass(frozen=True)
class Shape:
    fingers: tuple[Finger, Finger, Finger, Finger]
    thumb: Thumb
    pitch: Degrees = (-15, 35)  # tips the fingers towards the camera
    yaw: Degrees = (-25, 55)  # turns the palm towards the thumb's side
    roll: Degrees = (-18, 18)


def _up(lean: float = 0) -> Finger:
    return 5, 3, 3, lean


FIST, LOOSE, ROUND, ARC = (70, 100, 55, 0), (65, 95, 15, 0), (40, 58, 35, 0), (15, 42, 25, 0)
CLAW, DRAPED, FORWARD, PINCH = (5, 105, 65, 0), (52, 85, 30, 0), (70, 5, 3, 0), (48, 62, 30, 0)
OUT: Thumb = (5,), (0.75, 0.3, -0.1)
BESIDE: Thumb = (5, 6), (0.22, -0.15, 0)
ON_RING: Thumb = (14, 15), (0.03, 0, -0.15)
ON_MIDDLE: Thumb = (10, 11), (0.03, 0, -0.15)
ON_PALM: Thumb = (13,), (0.05, 0.2, -0.25)
BETWEEN: Thumb = (6, 10), (0, 0, -0.1)
SIDEWAYS = {"pitch": (-10, 25), "yaw": (125, 195), "roll": (65, 105)}
SIDE_ON = {"pitch": (0, 35), "yaw": (45, 95)}
ANY_SIDE = {"pitch": (-15, 25), "yaw": (0, 90)}
FACING = {"pitch": (-20, 20), "yaw": (-15, 30)}
TIPPED = {"pitch": (75, 125), "yaw": (10, 95)}


def _touching(joint: int) -> Thumb:
    return (joint,), (0.03, 0.07, 0)


SHAPES: dict[str, list[Shape]] = {
    "A": [Shape((FIST,) * 4, BESIDE), Shape((LOOSE,) * 4, BESIDE)],
    "B": [Shape((_up(-3), _up(), _up(3), _up(6)), ON_PALM)],
    "C": [
        Shape((ARC,) * 4, ((8,), (0.12, 0.65, -0.08)), **ANY_SIDE),
        Shape(((25, 55, 30, 0),) * 4, ((8,), (0.25, 0.6, -0.05)), **ANY_SIDE),
        Shape(((30, 55, 25, 0),) * 4, ((8,), (0.25, 0.65, -0.05)), **FACING),
        Shape(((15, 65, 40, 0),) * 4, ((8,), (0.15, 0.55, -0.1)), **FACING),
    ],
    "D": [Shape((_up(), PINCH, PINCH, PINCH), _touching(12), **ANY_SIDE), Shape((_up(), FIST, FIST, FIST), ON_MIDDLE)],
    "E": [Shape((CLAW,) * 4, ((12, 16), (-0.03, 0.16, -0.03)))],
    "F": [Shape((PINCH, _up(3), _up(-8), _up(-20)), _touching(8), **ANY_SIDE)],
    "G": [
        Shape(((20, 5, 3, 0), FIST, FIST, FIST), ((6,), (0.22, 0, -0.15)), **SIDEWAYS),
        Shape((FORWARD, FIST, FIST, FIST), ((7,), (0.1, 0.35, 0)), **SIDE_ON),
    ],
    "H": [Shape(((20, 3, 3, -3), (20, 3, 3, 3), FIST, FIST), ON_RING, **SIDEWAYS | {"roll": (45, 105)})],
    "I": [
        Shape((FIST, FIST, FIST, _up(-5)), ON_MIDDLE),
        Shape((LOOSE, LOOSE, LOOSE, _up(-5)), BESIDE),
        Shape((LOOSE, LOOSE, LOOSE, _up(-3)), ((5, 6), (0.36, -0.05, -0.05))),
    ],
    "K": [
        Shape((_up(5), (30, 5, 3, -8), FIST, FIST), BETWEEN),
        Shape((_up(), (60, 8, 3, 0), LOOSE, LOOSE), BETWEEN, **ANY_SIDE),
    ],
    "L": [Shape((_up(), FIST, FIST, FIST), OUT, yaw=(-25, 35))],
    "M": [Shape((DRAPED, DRAPED, DRAPED, (85, 95, 40, 0)), ((13, 14, 17, 18), (0, -0.08, -0.05)))],
    "N": [Shape((DRAPED, DRAPED, (85, 95, 40, 0), (85, 95, 40, 0)), ((10, 14), (0, -0.15, 0.05)))],
    "O": [
        Shape((ROUND,) * 4, ((8, 12), (0.05, 0.08, 0)), **ANY_SIDE),
        Shape(((42, 52, 32, 0), (30, 45, 25, 0), (22, 42, 22, 0), (12, 35, 22, 0)), _touching(8), **ANY_SIDE),
        Shape(((45, 62, 25, 0),) * 4, ((8,), (0.1, 0.05, 0)), **FACING),
        Shape(((25, 80, 45, 0),) * 4, ((8, 8, 12), (0.02, 0.05, -0.05)), **FACING),
    ],
    "P": [
        Shape((_up(5), (65, 8, 3, 0), LOOSE, LOOSE), BETWEEN, **TIPPED),
        Shape(((15, 3, 3, 18), (60, 8, 3, -5), LOOSE, LOOSE), BETWEEN, pitch=(95, 140), yaw=(-10, 40)),
        Shape(((20, 5, 3, 8), (60, 8, 3, 0), FIST, FIST), BETWEEN, pitch=(95, 155), yaw=(50, 130)),
    ],
    "Q": [Shape(((55, 8, 3, 0), FIST, FIST, FIST), ((7,), (0.2, 0.45, -0.05)), **TIPPED)],
    "R": [Shape(((14, 3, 3, -15), (0, 8, 10, 13), FIST, FIST), ON_RING)],
    "S": [Shape((FIST,) * 4, ON_MIDDLE)],
    "T": [Shape(((42, 90, 35, 5), FIST, FIST, FIST), ((6, 10), (0, -0.17, 0)))],
    "U": [Shape((_up(-3), _up(2), FIST, FIST), ON_RING)],
    "V": [Shape((_up(13), _up(-11), FIST, FIST), ON_RING, yaw=(-30, 40))],
    "W": [Shape((_up(14), _up(), _up(-13), (60, 70, 35, 12)), _touching(20), yaw=(-30, 40))],
    "X": [Shape(((8, 75, 55, 0), FIST, FIST, FIST), ON_MIDDLE, **ANY_SIDE)],
    "Y": [Shape((LOOSE, LOOSE, LOOSE, _up(-25)), ((5,), (0.75, 0.1, -0.1)), yaw=(-30, 35))],
    "1": [Shape((_up(), FIST, FIST, FIST), ON_MIDDLE)],
    "3": [Shape((_up(12), _up(-10), FIST, FIST), OUT, yaw=(-30, 35))],
    "4": [Shape((_up(14), _up(2), _up(-10), _up(-25)), ON_PALM, yaw=(-30, 35))],
    "5": [Shape((_up(12), _up(2), _up(-9), _up(-22)), OUT, yaw=(-40, 40))],
    "7": [Shape((_up(12), _up(), (55, 65, 30, 8), _up(-18)), _touching(16), yaw=(-30, 40))],
    "8": [Shape((_up(12), (52, 65, 30, 3), _up(-6), _up(-20)), _touching(12), yaw=(-30, 40))],
    "open": [
        Shape((_up(), _up(), _up(), _up(-5)), ((5,), (0.5, 0, -0.1)), yaw=(-40, 40)),
        Shape((_up(8), _up(), _up(-6), _up(-14)), ((5,), (0.5, 0, -0.1)), yaw=(130, 230), roll=(-100, 100)),
    ],
    "resting": [
        Shape((finger,) * 4, ((6,), (0.2, 0.1, -0.15)), **view)
        for finger in ((10, 15, 8, 0), (22, 32, 15, 0), (35, 55, 25, 0))
        for view in (
            {"pitch": (70, 110), "yaw": (-60, 90)},  # on a desk or a lap
            {"yaw": (60, 250), "roll": (130, 230)},  # hanging
            {"yaw": (130, 230), "roll": (60, 130)},  # across the body
        )
    ],
}
SHAPES |= {digit: SHAPES[letter] for digit, letter in zip("0269", "OVWF", strict=True)}

_KNUCKLES = np.array([(0.26, -0.99, 0), (0.03, -1, 0.02), (-0.19, -0.92, -0.01), (-0.39, -0.78, -0.06)])
_FINGER_BONES = np.array([(0.40, 0.24, 0.20), (0.44, 0.28, 0.21), (0.41, 0.26, 0.20), (0.32, 0.19, 0.17)])
_THUMB_BASE, _THUMB_BONES = np.array((0.3, -0.2, -0.12)), np.array((0.43, 0.35, 0.28))


def pose(shape: Shape, count: int, rng: np.random.Generator) -> np.ndarray:
    """(count, 21, 3) different people's hands in this shape, each from its own side."""
    play = rng.normal(0, (6, 6, 6, 2), (count, 4, 4)) + rng.normal(0, (7, 5, 5, 2), (count, 1, 4))
    angles = np.radians(np.array(shape.fingers) + play)
    bends, lean = angles[..., :3].cumsum(-1), angles[..., 3:]
    directions = np.stack([np.cos(bends) * np.sin(lean), -np.cos(bends) * np.cos(lean), -np.sin(bends)], -1)
    bones = directions * _FINGER_BONES[..., None] * rng.normal(1, 0.07, (count, 1, 1, 1))
    knuckles = (_KNUCKLES * rng.normal(1, (0.08, 0.02, 0.3), (count, 1, 3)))[:, :, None]
    points = np.zeros((count, 21, 3))
    points[:, 5:] = np.concatenate([knuckles, knuckles + bones.cumsum(2)], 2).reshape(count, 16, 3)
    joints, offset = shape.thumb
    points[:, 1:5] = _reach(points[:, list(joints)].mean(1) + offset + rng.normal(0, 0.04, (count, 3)), rng)
    for axis, bounds, sign in ((0, shape.pitch, 1), (1, shape.yaw, -1), (2, shape.roll, 1)):
        turns = sign * np.radians(rng.uniform(*bounds, (count, 1))) * np.eye(3)[axis]
        points = points @ rotations(torch.tensor(turns)).numpy()
    points[..., 2] *= rng.uniform(0.45, 1, (count, 1))  # the tracker underestimates depth
    return points.astype(np.float32)


def _reach(tips: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A thumb's four joints: an arc from its base to each tip, bulging away from the palm."""
    chord = tips - _THUMB_BASE
    distance = np.linalg.norm(chord, axis=1, keepdims=True)
    along = chord / distance
    bulge = rng.normal((1, 0.1, -0.3), 0.25, chord.shape)
    bulge -= (bulge * along).sum(1, keepdims=True) * along
    bulge /= np.linalg.norm(bulge, axis=1, keepdims=True)
    # With equal bends at both joints, the outer bones leave the chord at that angle, to either side.
    bend = np.arccos(np.clip((distance - _THUMB_BONES[1]) / (_THUMB_BONES[0] + _THUMB_BONES[2]), 0.2, 0.99))
    second = _THUMB_BASE + _THUMB_BONES[0] * (np.cos(bend) * along + np.sin(bend) * bulge)
    third = tips - _THUMB_BONES[2] * (np.cos(bend) * along - np.sin(bend) * bulge)
    return np.stack([np.broadcast_to(_THUMB_BASE, tips.shape), second, third, tips], 1)
