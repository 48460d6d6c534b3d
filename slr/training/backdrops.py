"""Made-up rooms behind hands that were filmed before a plain backdrop."""

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from torch import Tensor
from torch.nn import functional

from slr.landmarks import FrameLandmarks
from slr.landmarks.drawing import draw_bones
from slr.landmarks.types import PALM
from slr.tracking.region import Region
from slr.training import pictures, posing

_LAYERS = 3


def nearness(frame: FrameLandmarks, region: Region, size: int) -> np.ndarray:
    """For each pixel of a region's picture: 255 on a tracked hand, falling to 0 away from it."""
    image = Image.new("L", (size, size))
    pen, palm = ImageDraw.Draw(image), max(hand.size for hand in frame.hands) / region.side * size
    for hand in frame.hands:
        joints = region.from_frame(hand.points[:, :2]) * size
        pen.polygon(joints[PALM].ravel().tolist(), 255)
        draw_bones(pen, joints, [255], round(0.4 * palm))
    return np.asarray(image.filter(ImageFilter.GaussianBlur(0.15 * palm)))


def with_backdrops(frames: Tensor, near: Tensor, share: float) -> Tensor:
    """`frames` are (batch, 3, size, size) and `near` is (batch, 1, size, size), both from 0 to 1."""
    count = len(frames)

    def levels(most: float) -> Tensor:
        return pictures.beside(frames, torch.rand(count, 1, 1, 1) * most)

    shades = frames.mean(1, keepdim=True)
    plain = (shades - shades.flatten(1).median(1).values[:, None, None, None]).abs() < levels(0.1)
    # The tracker misses hands, so what is far from its own is covered only in places.
    behind = ((near < 0.02 + levels(0.3)) | (plain & (near < 0.8))) & (levels(1) < share)
    for _ in range(_LAYERS):
        things = _things(frames)
        frames = torch.where(behind & (things[:, 3:] < levels(0.5)), things[:, :3], frames)
    return frames


def _things(frames: Tensor) -> Tensor:
    """Slanted tiles of any size and shape, with a fourth channel by which to choose among them."""
    count, size = len(frames), frames.shape[-1]
    tiles = functional.interpolate(torch.rand(count, 4, 16, 16, device=frames.device), scale_factor=3)
    stretch = (torch.rand(count, 1, 2) * 2.2 - 2).exp()
    to_source = torch.cat([pictures.turns(posing.uniform(count, reach=3.2)) * stretch.mT, torch.zeros(count, 2, 1)], 2)
    to_source[:, :, 2] = posing.uniform(count, 2, reach=0.3)
    return pictures.warp(tiles, to_source, size)
