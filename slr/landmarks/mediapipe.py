"""Landmarks that users got from MediaPipe themselves. It is never imported: its results are read by their fields."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from slr.errors import MediaError
from slr.landmarks.identity import HandIds
from slr.landmarks.types import MAX_HANDS, Face, FrameLandmarks, Hand

_POSE_EAR_SPAN = 0.91  # of the face detector's, on the same frames; a test compares the two
_EYES, _EARS, _MOUTH = [2, 5], [7, 8], [9, 10]
_MOST_HANDS = 4  # in a frame; more rows than this are frames whose rate was left out
_FARTHEST = 4  # frames; a point that is further out is in pixels
_SHAPES = "expected points of shape (21, 3), (hands, 21, 3) or, with fps, (frames, hands, 21, 3)"


def face_from_pose(pose: np.ndarray) -> Face | None:
    """From MediaPipe's pose points, in pixels."""
    if len(pose) <= max(_MOUTH) or not np.isfinite(pose[: max(_MOUTH) + 1, :2]).all():
        return None
    face = Face.from_features(pose[_EYES, :2], pose[_MOUTH, :2].mean(axis=0), pose[_EARS, :2])
    return Face(face.centre, face.width / _POSE_EAR_SPAN) if face.width else None


def to_frames(
    found: Iterable[tuple[np.ndarray, Face | None]], size: tuple[int, int], fps: float
) -> Iterator[FrameLandmarks]:
    """From each frame's (hands, 21, 3) points in pixels, and its face. A missing hand has NaN, or is all zeros."""
    ids = HandIds()
    for at, (points, face) in enumerate(found):
        hands = [Hand(each, 1.0) for each in points if np.isfinite(each).all() and each.any()]
        if len(hands) > MAX_HANDS:
            hands = sorted(hands, key=lambda hand: -hand.size)[:MAX_HANDS]
        yield FrameLandmarks(at / fps, ids.assign(hands, at / fps), face, size)


def read_mediapipe(given: Any, size: tuple[int, int], fps: float | None) -> list[FrameLandmarks]:
    try:
        width, height = map(int, size)
    except TypeError, ValueError, OverflowError:
        width = height = 0
    if not 1 < min(width, height) <= max(width, height) < 2**16:
        raise MediaError(f"expected the frame's size as (width, height) in pixels, not {size!r}")
    if fps is not None and not (isinstance(fps, int | float | np.number) and 0 < fps < math.inf):
        raise MediaError(f"expected fps to be a number above 0, not {fps!r}")
    is_one = not isinstance(given, np.ndarray | list | tuple) or (isinstance(given, np.ndarray) and given.ndim < 3)
    if not (each := [given] if fps is None or is_one else list(given)):
        raise MediaError("there are no frames in these landmarks")
    scale = np.array([width, height, width], np.float32)
    found = ((hands * scale, face_from_pose(pose * scale)) for hands, pose in map(_read_frame, each))
    return list(to_frames(found, (width, height), fps or 1))


def _read_frame(given: Any) -> tuple[np.ndarray, np.ndarray]:
    """Its hands and its pose points, as fractions."""
    pose = _numbers(getattr(given, "pose_landmarks", None))
    if hasattr(given, "left_hand_landmarks"):  # Holistic
        given = [hand for side in (given.left_hand_landmarks, given.right_hand_landmarks) if (hand := _numbers(side))]
    for field in ("multi_hand_landmarks", "hand_landmarks"):  # Solutions, and Tasks
        given = getattr(given, field, given)
    try:
        hands = np.asarray(_numbers(given), np.float32)
    except TypeError, ValueError:
        raise MediaError(f"{_SHAPES}, or MediaPipe's result, not this {type(given).__name__}") from None
    if hands.size and (hands.ndim not in (2, 3) or hands.shape[-2:] != (21, 3) or hands[..., 0, 0].size > _MOST_HANDS):
        raise MediaError(f"{_SHAPES}, but one frame has {hands.shape}")
    if (np.abs(hands[np.isfinite(hands)]) > _FARTHEST).any():
        raise MediaError("expected MediaPipe's fractions of the frame, from 0 to 1, but these points look like pixels")
    return hands.reshape(-1, 21, 3), np.array(pose, np.float32).reshape(-1, 3)


def _numbers(given: Any) -> Any:
    """MediaPipe's nested objects as nested lists."""
    if given is None:
        return []
    if hasattr(given, "z"):
        return [given.x, given.y, given.z]
    if hasattr(given, "landmark"):
        given = list(given.landmark)
    return list(map(_numbers, given)) if isinstance(given, list | tuple) else given
