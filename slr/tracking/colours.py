"""Corrections for pictures that the networks read badly: grey, dim, or with red and blue swapped."""

import numpy as np

from slr.landmarks.types import Hand

_SKIN_TINT = ((np.arange(256)[:, None] / 255) ** 0.7 * (255, 208, 178)).astype(np.uint8)
_GREY = 6  # levels between a pixel's channels that compression can account for
_DIM = 100  # for the brightest parts: a dark backdrop alone does no harm
_BLACK = 16  # levels above the darkest, within which a backdrop lies if it is plain black
_BLUE = 1.2  # times more blue than red, which no skin has in ordinary light


def is_grey(pixels: np.ndarray) -> bool:
    return bool(np.ptp(pixels[::16, ::16], axis=2).max() <= _GREY)


def is_dim(pixels: np.ndarray) -> bool:
    return bool(np.percentile(pixels[::16, ::16], 98) < _DIM)


def tint(pixels: np.ndarray) -> np.ndarray:
    """The networks find more hands in grey video once it has the colour of skin."""
    return _SKIN_TINT.take(pixels[..., 1], axis=0)


def lift(pixels: np.ndarray, *, backlit: bool = True) -> np.ndarray:
    """Stretches the contrast and brightens the shadows, for dim and back-lit hands."""
    low, middle, high = np.percentile(pixels[::4, ::4], (1, 50, 99))
    if backlit and middle - low > _BLACK:  # a window would take up most of the range, so it may go white
        high = min(high, low + 2.5 * (middle - low))
    levels = np.clip((np.arange(256) - low) / max(high - low, 16), 0, 1) ** 0.6
    return (levels * 255).astype(np.uint8).take(pixels)


def swap(pixels: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(pixels[..., ::-1])


def is_blue(pixels: np.ndarray, hand: Hand) -> bool:
    """As in a BGR frame, or in a blue glove. Either reads better with its colours swapped."""
    x, y = np.clip(hand.points[:, :2], 0, np.array(pixels.shape[1::-1]) - 1).astype(int).T
    red, _, blue = np.median(pixels[y, x], axis=0)
    return bool(blue > _BLUE * red + 4)
