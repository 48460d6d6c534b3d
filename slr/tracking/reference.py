"""MediaPipe's own graphs: the reference for parity tests and the baseline for speed. Recognition never uses them."""

import sys
from importlib.metadata import distributions
from pathlib import Path

import numpy as np

from slr.errors import SlrError
from slr.landmarks.types import MAX_HANDS
from slr.tracking.download import VERSION


def require_mediapipe() -> None:
    if not any(each.version == VERSION for each in distributions(name="mediapipe")):
        raise SlrError(
            f"comparing with MediaPipe needs its version {VERSION}, which runs on Python 3.11 and 3.12 only. "
            "In the project's folder: pip install '.[baseline]'"
        )


class ReferenceTracker:
    def __init__(self, *, photos: bool = False) -> None:
        require_mediapipe()
        import mediapipe

        self._graph = mediapipe.solutions.hands.Hands(static_image_mode=photos, max_num_hands=MAX_HANDS)

    def update(self, pixels: np.ndarray) -> list[np.ndarray]:
        """Each hand's (21, 3) points, in pixels."""
        height, width = pixels.shape[:2]
        hands = self._graph.process(pixels).multi_hand_landmarks or []
        return [np.array([(p.x * width, p.y * height, p.z * width) for p in hand.landmark]) for hand in hands]


def plain_loop(path: str) -> None:
    """Reads a clip or a folder of photos as most sign demos do, without even a classifier."""
    tracker = ReferenceTracker(photos=Path(path).is_dir())
    import cv2

    if Path(path).is_dir():
        for photo in sorted(Path(path).iterdir()):
            tracker.update(np.asarray(cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)))
        return
    clip = cv2.VideoCapture(path)
    while (frame := clip.read())[0]:
        tracker.update(cv2.cvtColor(frame[1], cv2.COLOR_BGR2RGB))


if __name__ == "__main__":
    plain_loop(sys.argv[1])
