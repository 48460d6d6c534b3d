"""The field's .pose format, with the names and units of pose-format's MediaPipe Holistic tool."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pose_format import Pose
from pose_format.numpy import NumPyPoseBody
from pose_format.pose_header import VERSION, PoseHeader, PoseHeaderComponent, PoseHeaderDimensions

from slr.errors import MediaError
from slr.landmarks.mediapipe import face_from_pose, to_frames
from slr.landmarks.sequence import Landmarks
from slr.landmarks.types import BONES, UNKNOWN_SIZE, Face, FrameLandmarks

_HANDS, _BODY = ("LEFT_HAND_LANDMARKS", "RIGHT_HAND_LANDMARKS"), "POSE_LANDMARKS"
_FACE, _FACE_POINTS = "FACE_SPAN", ["RIGHT_EDGE", "LEFT_EDGE"]  # ours: the tracker finds a face's place and width only
_JOINTS = ["WRIST", *(f"THUMB_{joint}" for joint in ("CMC", "MCP", "IP", "TIP"))] + [
    f"{finger}_{joint}"
    for finger in ("INDEX_FINGER", "MIDDLE_FINGER", "RING_FINGER", "PINKY")
    for joint in ("MCP", "PIP", "DIP", "TIP")
]
_EYE = ("EYE_INNER", "EYE", "EYE_OUTER")
_HEAD = ["NOSE", *(f"{side}_{part}" for side in ("LEFT", "RIGHT") for part in _EYE)]
_HEAD += ["LEFT_EAR", "RIGHT_EAR", "MOUTH_LEFT", "MOUTH_RIGHT"]
_USUAL_RATE = 30.0
_PIXELS = 5  # a hand that spans fewer is in other units, as after pose-format's `normalize`


def write_pose(landmarks: Landmarks, path: Path) -> None:
    """The format has one frame size and one frame rate, so landmarks whose own vary are fitted to them."""
    frames, times = list(landmarks), landmarks.times
    width, height = frames[0].size
    points = np.zeros((len(frames), 2 * 21 + 2, 3), np.float32)
    sides: dict[int, int] = {}
    for row, frame in zip(points, frames, strict=True):
        sides = _sides(frame, sides)
        for hand in frame.hands:
            row[21 * sides[hand.id] :][:21] = hand.points
        if frame.face:
            row[-2:, :2] = frame.face.centre + np.array([[-0.5, 0], [0.5, 0]]) * frame.face.width
        if frame.size != (width, height):
            zoom, seen = height / frame.size[1], row.any(axis=1)
            row[seen] = row[seen] * zoom + ((width - frame.size[0] * zoom) / 2, 0, 0)
    points[..., 2] /= width or 1
    if landmarks.is_still:
        fps, points = _USUAL_RATE, points.mean(axis=0, keepdims=True)
    else:
        steps = np.diff(times)
        fps = 1 / steps.mean() if steps.max() < 1.5 * steps.min() else _USUAL_RATE
        grid = times[0] + np.arange(round((times[-1] - times[0]) * fps) + 1) / fps
        points = points[np.interp(grid, times, np.arange(len(times))).round().astype(int)]
    parts = [(name, _JOINTS, BONES) for name in _HANDS] + [(_FACE, _FACE_POINTS, [(0, 1)])]
    components = [PoseHeaderComponent(*part, [(13, 148, 136)], "XYZC") for part in parts]
    body = NumPyPoseBody(fps, points[:, None], points[:, None].any(axis=-1).astype(np.float32))
    try:
        with path.open("wb") as file:
            Pose(PoseHeader(VERSION, PoseHeaderDimensions(width, height), components), body).write(file)
    except OSError as error:
        raise MediaError(f"{path}: could not be written ({error.strerror})") from error


def _sides(frame: FrameLandmarks, before: dict[int, int]) -> dict[int, int]:
    """A hand keeps its side. A new one is the signer's right if it comes on the left of the picture."""
    sides = {hand.id: before[hand.id] for hand in frame.hands if hand.id in before}
    middle = frame.face.centre[0] if frame.face else frame.size[0] / 2
    for hand in sorted(frame.hands, key=lambda hand: -abs(hand.centre[0] - middle)):
        side = int(hand.centre[0] < middle)
        sides.setdefault(hand.id, 1 - side if side in sides.values() else side)
    return sides


def read_pose(path: Path) -> Iterator[FrameLandmarks]:
    try:
        pose = Pose.read(path.read_bytes())
        # The first person. It has no confidence in a missing point.
        points = np.where(pose.body.confidence[:, 0, :, None] > 0, pose.body.data.data[:, 0, :, :3], np.nan)
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}") from error
    except (struct.error, ValueError, TypeError, IndexError, EOFError, NotImplementedError, MemoryError) as error:
        raise MediaError(f"{path}: not a pose file, or it is damaged or cut short") from error
    names = [(component.name, point) for component in pose.header.components for point in component.points]
    columns = {name: at for at, name in enumerate(names)}
    if not any((hand, _JOINTS[0]) in columns for hand in _HANDS) or points.shape[2] < 3:
        raise MediaError(f"{path}: it has no MediaPipe hands in 3-D; make it with slr track or video_to_pose")
    if not len(points) or not (len(points) == 1 or 0 < pose.body.fps < np.inf):
        raise MediaError(f"{path}: it has no frames, or no frame rate")
    padded = np.pad(points.astype(np.float32), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)

    def part(component: str, wanted: list[str]) -> np.ndarray:
        return padded[:, [columns.get((component, point), -1) for point in wanted]]

    hands = np.stack([part(name, _JOINTS) for name in _HANDS], axis=1)
    heads, spans = part(_BODY, _HEAD), part(_FACE, _FACE_POINTS)[..., :2]
    size = int(pose.header.dimensions.width), int(pose.header.dimensions.height)
    if len(seen := hands[np.isfinite(hands).all(axis=(2, 3))]):
        span = float(np.median(np.ptp(seen[..., :2], axis=1).max(axis=1)))
        if 0 < span < _PIXELS:
            size, hands, heads, spans = UNKNOWN_SIZE, hands * 100 / span, heads * 100 / span, spans * 100 / span
        elif np.abs(seen[..., 2]).max() < 2:  # a fraction of the width; older versions of the tool wrote pixels
            hands[..., 2] *= size[0]
    faces = (
        Face(span.mean(axis=0), float(np.ptp(span[:, 0]))) if np.isfinite(span).all() else face_from_pose(head)
        for span, head in zip(spans, heads, strict=True)
    )
    return to_frames(zip(hands, faces, strict=True), size, pose.body.fps if len(points) > 1 else _USUAL_RATE)
