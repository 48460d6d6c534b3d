"""A file as another camera or data set would have had it. Variants are tracked afresh, so the tracker's errors show."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from PIL import Image

from slr.media.clips import Clip, Frame
from slr.tracking import Hand

CLIP_RATE = 30
TIGHT_CROP = "tight-crop"


def tight_crop(pixels: np.ndarray, hand: Hand) -> np.ndarray:
    """The hand's box stretched to a small square, which is how many data sets store their photos."""
    rng = np.random.default_rng(int(pixels.sum()))
    low, high = hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)
    margins = rng.uniform(0.06, 0.25, (2, 2)) * (high - low).max()
    left, top = np.clip(low - margins[0], 0, np.array(pixels.shape[1::-1]) - 1)
    right, bottom = np.clip(high + margins[1], (left + 1, top + 1), pixels.shape[1::-1])
    side = int(rng.integers(64, 200))
    return np.asarray(Image.fromarray(pixels).resize((side, side), box=(left, top, right, bottom)))


def _mirrored(clip: Clip) -> Iterator[Frame]:
    return (replace(frame, pixels=np.ascontiguousarray(frame.pixels[:, ::-1])) for frame in clip.frames(CLIP_RATE))


def _wide(clip: Clip) -> Iterator[Frame]:
    """16:9, with the picture at three quarters of the height, and off-centre."""
    for frame in clip.frames(CLIP_RATE):
        height, width = frame.pixels.shape[:2]
        canvas = np.full((height * 4 // 3, max(height * 64 // 27, width * 3 // 2), 3), 110, np.uint8)
        left = (canvas.shape[1] - width) // 5
        canvas[-height:, left : left + width] = frame.pixels
        yield replace(frame, pixels=canvas)


CLIP_VARIANTS: dict[str, Callable[[Clip], Iterator[Frame]]] = {
    "plain": lambda clip: clip.frames(CLIP_RATE),
    "mirrored": _mirrored,
    "wide": _wide,
    "15-fps": lambda clip: clip.frames(15),
}
