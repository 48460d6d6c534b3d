"""Tells when a network has nothing new to see: a hand has only shifted, or the rest of the picture has not changed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slr.landmarks.types import Hand

_GREEN = 1
_NOISE = 14  # grey levels
_SAMPLES = 64  # across a frame
_PATCH = np.indices((5, 5)).reshape(2, -1).T / 2 - 1  # around each joint
_PATCH_REACH = 0.16  # palms
_STEPS = np.indices((3, 3)).reshape(2, -1).T[[4, 0, 1, 2, 3, 5, 6, 7, 8]] - 1  # staying put comes first, and wins ties
_CHANGED = 0.3  # a joint's patch differs by this share of the hand's contrast


class HandPrint:
    """The pixels around a hand's joints, when the network read it."""

    def __init__(self, pixels: np.ndarray, hand: Hand, expires: float) -> None:
        self._hand, self._expires, self._frame = hand, expires, pixels.shape
        self._places = np.rint(hand.points[:, None, :2] + _PATCH * _PATCH_REACH * hand.size).astype(int)
        self._shift = np.zeros(2, int)
        self._shades = self._look(pixels, self._shift[None])[0]
        self._tolerance = _CHANGED * max(float(self._shades.std()), _NOISE)

    def carry(self, pixels: np.ndarray, time: float) -> Hand | None:
        """The same hand, slid to where it is now. None once a finger has moved, or the reading is old."""
        if time >= self._expires or pixels.shape != self._frame:
            return None
        for stride in sorted({max(1, round(self._hand.size * share)) for share in (0.06, 0.03, 0.015)}, reverse=True):
            shifts = self._shift + _STEPS * stride
            gaps = np.abs(self._look(pixels, shifts) - self._shades).mean(axis=2)
            best = gaps.mean(axis=1).argmin()
            self._shift = shifts[best]
        if np.sort(gaps[best])[-2] > self._tolerance:
            return None
        return replace(self._hand, points=self._hand.points + np.array([*self._shift, 0], np.float32), carried=True)

    def _look(self, pixels: np.ndarray, shifts: np.ndarray) -> np.ndarray:
        """(shifts, joints, patch)"""
        x, y = (self._places[..., axis] + shifts[:, axis, None, None] for axis in (0, 1))
        return pixels[y.clip(0, len(pixels) - 1), x.clip(0, pixels.shape[1] - 1), _GREEN].astype(np.int16)


class Snapshot:
    """A coarse copy of a frame."""

    def __init__(self, pixels: np.ndarray) -> None:
        self._step = max(1, max(pixels.shape[:2]) // _SAMPLES)
        self._copy = pixels[:: self._step, :: self._step, _GREEN].astype(np.int16)

    def change(self, pixels: np.ndarray, beside: Sequence[Hand]) -> float:
        """The share of the picture that has changed, leaving out these hands."""
        now = pixels[:: self._step, :: self._step, _GREEN]
        if now.shape != self._copy.shape:
            return 1
        changed = np.abs(now - self._copy) > _NOISE
        for hand in beside:
            box = np.array([hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)])
            (left, top), (right, bottom) = (
                ((box + np.array([[-0.5], [0.5]]) * hand.size) / self._step).clip(0).astype(int)
            )
            changed[top : bottom + 1, left : right + 1] = False
        return float(changed.mean())
