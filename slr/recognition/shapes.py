"""What the networks see of a held hand shape. Training cuts its inputs with the same functions."""

import numpy as np

from slr.tracking import Hand
from slr.tracking.region import Region

CROP_MARGIN = 1.35


def crop_region(hand: Hand, margin: float = CROP_MARGIN) -> Region:
    """Upright, since which way a hand points tells K from P and U from H."""
    low, high = hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)
    x, y = (low + high) / 2
    return Region(float(x), float(y), max(float((high - low).max()), 4) * margin)


def faces_left(points: np.ndarray) -> np.ndarray:
    """For (..., 21, 3) points: whether thumb and index lie left of the palm. Mirroring a hand reverses the answer."""
    return points[..., [2, 4, 5, 6, 8], 0].mean(axis=-1) < points[..., [0, 17], 0].mean(axis=-1)


def crop(pixels: np.ndarray, hand: Hand, size: int) -> np.ndarray:
    """The hand, mirrored if need be so that left and right hands look alike."""
    cut = crop_region(hand).cut(pixels, size)
    return cut[:, ::-1] if faces_left(hand.points) else cut
