"""MediaPipe pose and hand points, as INCLUDE is published."""

import numpy as np

from slr.landmarks import Face, FrameLandmarks, Hand

RATE = 25
_FRAME = np.array([1920, 1080], np.float32)
_POSE_EAR_SPAN = 0.91  # of the face detector's, on the same frames; a test compares the two
_EYES, _EARS, _MOUTH, _WRISTS = [2, 5], [7, 8], [9, 10], [15, 16]


def face_from_pose(pose: np.ndarray) -> Face:
    face = Face.from_features(pose[_EYES], pose[_MOUTH].mean(axis=0), pose[_EARS])
    return Face(face.centre, face.width / _POSE_EAR_SPAN)


def to_scenes(landmarks: np.ndarray) -> list[FrameLandmarks]:
    """(frames, 67, 2) fractions of a 16:9 frame: pose points 0-24, then two hands. NaN is missing."""
    sequence = []
    for at, frame in enumerate(landmarks * _FRAME):
        pose = frame[:25]
        hands = [points for points in (frame[25:46], frame[46:]) if np.isfinite(points).all()]
        # The two slots swap within a clip, so each hand takes the id of the pose's nearer wrist.
        gaps = np.nan_to_num([np.linalg.norm(pose[_WRISTS] - points[0], axis=1) for points in hands])
        first = 0 if not hands else int(gaps[0].argmin() if len(hands) == 1 else gaps.trace() > gaps[::-1].trace())
        flat = [np.pad(points, ((0, 0), (0, 1))) for points in hands]
        found = tuple(Hand(points, 1.0, 1 + (first + n) % 2) for n, points in enumerate(flat))
        sequence.append(
            FrameLandmarks(at / RATE, found, face_from_pose(pose) if np.isfinite(pose[:11]).all() else None)
        )
    return sequence
