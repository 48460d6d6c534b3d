"""What the networks see of a dynamic sign in pixels. Training cuts its clips with the same functions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slr.checkpoints import Design
from slr.landmarks import FrameLandmarks
from slr.recognition.inputs.motion import raised_hands
from slr.recognition.inputs.static import whole
from slr.tracking.region import Region

_MARGIN = 1.2  # palms around the hands, which takes in part of a second hand that the tracker missed


def hands_region(frame: FrameLandmarks, spare: float = 1.0) -> Region:
    hands = raised_hands(frame) or frame.hands
    points = np.concatenate([hand.points[:, :2] for hand in hands])
    low, high = points.min(axis=0), points.max(axis=0)
    side = float((high - low).max()) + _MARGIN * max(hand.size for hand in hands)
    x, y = ((low + high) / 2).tolist()
    return Region(x, y, side * spare)


def with_crop(frame: FrameLandmarks, pixels: np.ndarray, size: int, spare: float = 1.0) -> FrameLandmarks:
    crop = hands_region(frame, spare).cut(pixels, size) if frame.hands else None
    return replace(frame, pixels=None, crop=crop)


def evenly(frames: Sequence[FrameLandmarks], count: int) -> list[FrameLandmarks]:
    """The frames with crops nearest to `count` evenly spaced moments."""
    seen = [frame for frame in frames if frame.crop is not None and frame.hands]
    times = np.array([frame.time for frame in seen])
    moments = times[0] + (times[-1] - times[0]) * (np.arange(count) + 0.5) / count
    return [seen[at] for at in np.abs(times - moments[:, None]).argmin(axis=1)]


def film(frames: Sequence[FrameLandmarks], design: Design) -> np.ndarray:
    """(frames, size, size, 3)"""
    return np.stack([whole(np.asarray(frame.crop), design.size) for frame in evenly(frames, design.frames)])
