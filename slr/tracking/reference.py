"""MediaPipe's own graph: the reference for parity tests and the baseline for speed. Recognition never uses it."""

import io
import itertools
import zipfile
from importlib.metadata import distributions

import numpy as np

from slr.errors import SlrError
from slr.landmarks.types import MAX_HANDS
from slr.tracking.files import network_file

VERSION = "0.10.33"  # docs/install.md says why


def require_mediapipe() -> None:
    if not any(each.version == VERSION for each in distributions(name="mediapipe")):
        raise SlrError(
            f"comparing with MediaPipe needs its version {VERSION}. In the project's folder: pip install '.[baseline]'"
        )


def landmarker_task() -> bytes:
    """A hand_landmarker.task of the networks that slr's own tracker runs."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as task:
        task.write(network_file("palm"), "hand_detector.tflite")
        task.write(network_file("landmarks"), "hand_landmarks_detector.tflite")
    return packed.getvalue()


class ReferenceTracker:
    def __init__(self) -> None:
        require_mediapipe()
        from mediapipe.tasks.python import BaseOptions, vision

        networks = BaseOptions(model_asset_buffer=landmarker_task())
        options = vision.HandLandmarkerOptions(networks, vision.RunningMode.VIDEO, MAX_HANDS)
        self._graph, self._milliseconds = vision.HandLandmarker.create_from_options(options), itertools.count(step=33)

    def update(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Each hand's (21, 3) points, in pixels."""
        from mediapipe import Image, ImageFormat

        height, width = pixels.shape[:2]
        picture = Image(ImageFormat.SRGB, np.ascontiguousarray(pixels))
        hands = self._graph.detect_for_video(picture, next(self._milliseconds)).hand_landmarks
        return [np.array([(p.x * width, p.y * height, p.z * width) for p in hand]) for hand in hands]
