"""What the networks see of a moving sign in pixels. Training cuts its clips with the same functions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from slr.checkpoints import Design
from slr.recognition.motion import raised_hands
from slr.recognition.shapes import whole
from slr.tracking import Scene
from slr.tracking.region import Region

_MARGIN = 1.2  # palms around the hands, which takes in part of a second hand that the tracker missed


@dataclass(frozen=True)
class Glimpse(Scene):
    """A scene that keeps a small picture of its hands, so that a stream need not keep whole frames."""

    picture: np.ndarray = field(kw_only=True)


def hands_region(scene: Scene, spare: float = 1.0) -> Region:
    hands = raised_hands(scene) or scene.hands
    points = np.concatenate([hand.points[:, :2] for hand in hands])
    low, high = points.min(axis=0), points.max(axis=0)
    side = float((high - low).max()) + _MARGIN * max(hand.size for hand in hands)
    x, y = ((low + high) / 2).tolist()
    return Region(x, y, side * spare)


def glimpse(scene: Scene, pixels: np.ndarray, size: int, spare: float = 1.0) -> Scene:
    if not scene.hands or isinstance(scene, Glimpse):
        return scene
    return Glimpse(scene.time, scene.hands, scene.face, picture=hands_region(scene, spare).cut(pixels, size))


def evenly(scenes: Sequence[Scene], count: int) -> list[Glimpse]:
    """The glimpses nearest to `count` evenly spaced moments."""
    seen = [scene for scene in scenes if isinstance(scene, Glimpse) and scene.hands]
    times = np.array([scene.time for scene in seen])
    moments = times[0] + (times[-1] - times[0]) * (np.arange(count) + 0.5) / count
    return [seen[at] for at in np.abs(times - moments[:, None]).argmin(axis=1)]


def film(scenes: Sequence[Scene], design: Design) -> np.ndarray:
    """(frames, size, size, 3)"""
    return np.stack([whole(scene.picture, design.size) for scene in evenly(scenes, design.frames)])
