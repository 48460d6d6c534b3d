"""Rotated squares of a frame, cut out for a network."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image


@dataclass(frozen=True)
class Region:
    x: float
    y: float
    side: float
    angle: float = 0.0  # clockwise, in radians

    @classmethod
    def whole(cls, pixels: np.ndarray, margin: float = 1.0) -> Region:
        height, width = pixels.shape[:2]
        return cls(width / 2, height / 2, max(width, height) * margin)

    @property
    def axes(self) -> np.ndarray:
        """Rows: the region's right and down directions in the frame."""
        return axes_at(self.angle)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """From fractions of the region to pixels of the frame."""
        return (points - 0.5) * self.side @ self.axes + (self.x, self.y)

    def from_frame(self, points: np.ndarray) -> np.ndarray:
        return (points - (self.x, self.y)) @ self.axes.T / self.side + 0.5

    def cut(self, pixels: np.ndarray, size: int, *, extend_edges: bool = True) -> np.ndarray:
        """The region at size x size. Beyond the frame it repeats the edge, or is black."""
        reach = self.side / 2 * float(np.abs(self.axes[0]).sum()) + 1
        height, width = pixels.shape[:2]
        left, top = math.floor(self.x - reach), math.floor(self.y - reach)
        right, bottom = math.ceil(self.x + reach), math.ceil(self.y + reach)
        x0, y0 = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
        x1, y1 = max(min(right, width), x0 + 1), max(min(bottom, height), y0 + 1)
        patch = Image.fromarray(pixels[y0:y1, x0:x1])
        shrink = max(1, int(self.side / size))  # averaging first keeps a large region from aliasing
        if shrink > 1:
            patch = patch.reduce(shrink)
        if extend_edges and (left, top, right, bottom) != (x0, y0, x1, y1):
            gaps = np.array([[y0 - top, bottom - y1], [x0 - left, right - x1], [0, 0]])
            pad = np.clip(np.ceil(gaps / shrink), 0, 3 * size).astype(int)
            patch = Image.fromarray(np.pad(np.asarray(patch), pad, mode="edge"))
            x0, y0 = x0 - pad[1, 0] * shrink, y0 - pad[0, 0] * shrink
        (ax, ay), (bx, by) = self.axes * self.side / size / shrink
        cx, cy = (self.to_frame(np.zeros(2)) - (x0, y0)) / shrink
        transform = (ax, bx, cx, ay, by, cy)
        return np.asarray(patch.transform((size, size), Image.Transform.AFFINE, transform, Image.Resampling.BILINEAR))

    def overlap(self, other: Region) -> float:
        """Intersection over union, ignoring rotation."""
        shared = 1.0
        for distance in (abs(self.x - other.x), abs(self.y - other.y)):
            shared *= max(0, min((self.side + other.side) / 2 - distance, self.side, other.side))
        return shared / (self.side**2 + other.side**2 - shared)


def axes_at(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, sin], [-sin, cos]])


def angle_from_up(direction: np.ndarray) -> float:
    return math.atan2(direction[0], -direction[1])
