"""MediaPipe pose and hand points, as INCLUDE is published."""

import numpy as np

from slr.landmarks import FrameLandmarks, Hand, Landmarks
from slr.landmarks.mediapipe import face_from_pose

_RATE, _SIZE = 25, (1920, 1080)
_WRISTS = [15, 16]


def from_include(points: np.ndarray) -> Landmarks:
    """(frames, 67, 2) fractions of a 16:9 frame: pose points 0-24, then two hands. NaN is missing."""
    return Landmarks.of(map(_frame, np.arange(len(points)) / _RATE, points * np.array(_SIZE, np.float32), strict=True))


def _frame(time: float, points: np.ndarray) -> FrameLandmarks:
    pose, hands = points[:25], [hand for hand in (points[25:46], points[46:]) if np.isfinite(hand).all()]
    # The two slots swap within a clip, so each hand takes the id of the pose's nearer wrist.
    gaps = np.nan_to_num([np.linalg.norm(pose[_WRISTS] - hand[0], axis=1) for hand in hands])
    first = 0 if not hands else int(gaps[0].argmin() if len(hands) == 1 else gaps.trace() > gaps[::-1].trace())
    found = tuple(Hand(np.pad(hand, ((0, 0), (0, 1))), 1.0, 1 + (first + n) % 2) for n, hand in enumerate(hands))
    return FrameLandmarks(time, found, face_from_pose(pose), _SIZE)
