"""What the networks see of a static sign. Training cuts its inputs with the same functions."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from slr.checkpoints import Design
from slr.landmarks import Hand
from slr.landmarks.drawing import draw_bones
from slr.tracking.region import Region

CROP_MARGIN = 1.35
_FINGER_COLOURS = ((255, 0, 0), (255, 255, 0), (0, 255, 0), (0, 255, 255), (255, 0, 255))


def crop_region(hand: Hand, margin: float = CROP_MARGIN) -> Region:
    """Upright, since which way a hand points tells K from P and U from H."""
    low, high = hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)
    x, y = (low + high) / 2
    return Region(float(x), float(y), max(float((high - low).max()), 4) * margin)


def faces_left(points: np.ndarray) -> np.ndarray:
    """For (..., 21, 3) points: whether thumb and index lie left of the palm. Mirroring a hand reverses the answer."""
    return points[..., [2, 4, 5, 6, 8], 0].mean(axis=-1) < points[..., [0, 17], 0].mean(axis=-1)


def view(design: Design, pixels: np.ndarray | None, hand: Hand | None, past: Sequence[np.ndarray] = ()) -> np.ndarray:
    """A network's input. Only a frame can do without a hand. `past` is the hand's recent joints, oldest first."""
    if not design.uses_pixels:
        assert hand
        moments = np.stack([*past, hand.points])
        return moments[np.linspace(0, len(past), design.frames).round().astype(int)] if design.frames else hand.points
    assert pixels is not None
    if design.input == "frame":
        picture = whole(pixels, design.size)
        return overlaid(picture, hand.points[:, :2] / pixels.shape[1::-1]) if design.overlay and hand else picture
    assert hand
    region = crop_region(hand)
    picture, places = region.cut(pixels, design.size), region.from_frame(hand.points[:, :2])
    if faces_left(hand.points):  # so that left and right hands look alike
        picture, places = picture[:, ::-1], places * (-1, 1) + (1, 0)
    return overlaid(picture, places) if design.overlay else picture


def whole(pixels: np.ndarray, size: int) -> np.ndarray:
    return np.asarray(Image.fromarray(pixels).resize((size, size), Image.Resampling.BILINEAR))


def overlaid(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A square picture with a hand's bones drawn on it, a colour to a finger. `places` are fractions of its side."""
    image = Image.fromarray(picture)
    draw_bones(ImageDraw.Draw(image), places * len(picture), _FINGER_COLOURS, max(1, len(picture) // 100))
    return np.asarray(image)
