"""The public type for landmarks."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from slr.landmarks.types import MAX_HANDS, Face, FrameLandmarks, Hand

_ROW = np.dtype(
    [
        ("time", "f8"),
        ("size", "u4", 2),
        ("points", "f4", (MAX_HANDS, 21, 3)),
        ("ids", "i4", MAX_HANDS),
        ("face", "f4", 3),
    ]
)


class Landmarks:
    """One signer's hands and face, in a photo or in each frame of a clip. Iterating gives the frames."""

    def __init__(self, rows: np.ndarray) -> None:
        self.rows = rows  # one array, since a data set has a million frames

    @classmethod
    def of(cls, frames: Iterable[FrameLandmarks]) -> Landmarks:
        """Keeps no pixels."""
        return cls(np.fromiter(map(_row, frames), _ROW))

    @classmethod
    def from_mediapipe(cls, points: Any, size: tuple[int, int], fps: float | None = None) -> Landmarks:
        """From MediaPipe's fractions of a frame of `size`, which is (width, height) in pixels. NaN is missing.

        `points` is (21, 3), (hands, 21, 3) or one of MediaPipe's results. With `fps`, it holds those for each frame.
        """
        from slr.landmarks.mediapipe import read_mediapipe

        return cls.of(read_mediapipe(points, size, fps))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Landmarks:
        """From a .pose file."""
        from slr.landmarks.pose_files import read_pose

        return cls.of(read_pose(Path(path)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As a .pose file."""
        from slr.landmarks.pose_files import write_pose

        write_pose(self, Path(path))

    @property
    def times(self) -> np.ndarray:
        """In seconds."""
        return self.rows["time"]

    @property
    def points(self) -> np.ndarray:
        """(frames, 2, 21, 3) in pixels, with NaN for a missing hand. z is depth behind the wrist, on x's scale."""
        return self.rows["points"]

    @property
    def is_still(self) -> bool:
        """Whether it is one moment. The frames of a photo are repeated readings of the same hands."""
        return bool(self.times[0] == self.times[-1])

    @property
    def has_hand(self) -> bool:
        return not np.isnan(self.points[:, 0, 0, 0]).all()

    @property
    def has_depth(self) -> bool:
        return bool(np.nan_to_num(self.points[..., 2]).any())

    def readings(self) -> list[tuple[Hand, ...]]:
        """Of each hand in a still."""
        return list(zip(*(frame.hands for frame in self), strict=True))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[FrameLandmarks]:
        points, faces = self.points, self.rows["face"]
        counts = np.isfinite(points[:, :, 0, 0]).sum(axis=1).tolist()
        columns = (self.rows[name].tolist() for name in ("time", "size", "ids"))
        for at, (time, (width, height), ids) in enumerate(zip(*columns, strict=True)):
            hands = tuple(Hand(points[at, slot], 1.0, ids[slot]) for slot in range(counts[at]))
            face = Face(faces[at, :2], float(faces[at, 2])) if faces[at, 2] else None
            yield FrameLandmarks(time, hands, face, (width, height))

    def __repr__(self) -> str:
        return f"<Landmarks: {len(self)} frames, {self.times[-1]:.2f} s>"


def _row(frame: FrameLandmarks) -> tuple[object, ...]:
    points, ids = np.full((MAX_HANDS, 21, 3), np.nan, np.float32), [0] * MAX_HANDS
    for slot, hand in enumerate(frame.hands):
        points[slot], ids[slot] = hand.points, hand.id
    return frame.time, frame.size, points, ids, (*frame.face.centre, frame.face.width) if frame.face else 0
