"""One frame's landmarks. Positions are in pixels of the frame, y downwards."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

WRIST, INDEX_TIP, PINKY_TIP = 0, 8, 20
PALM = [0, 5, 9, 13, 17]
FINGERS = [[0, *range(base, base + 4)] for base in (1, 5, 9, 13, 17)]  # thumb first, each from wrist to tip
BONES = [(finger[joint], finger[joint + 1]) for finger in FINGERS for joint in range(4)]
MAX_HANDS = 2
UNKNOWN_SIZE = (0, 0)
PALMS_A_FACE = 1.45
REST_LINE = 3.3  # face widths below the face


@dataclass(frozen=True)
class Hand:
    points: np.ndarray  # (21, 3); z is depth behind the wrist, on the scale of x
    score: float  # how sure the network is that this is a hand
    id: int = 0  # stays the same while the hand is followed
    carried: bool = False  # its shape has not changed, so its last reading was slid along with it

    @cached_property
    def centre(self) -> np.ndarray:
        """The middle of the palm, which stays put as fingers move."""
        return self.points[PALM, :2].mean(axis=0)

    @cached_property
    def size(self) -> float:
        """The palm's length, much the same from any side."""
        spans = np.linalg.norm(self.points[[5, 9, 17, 17]] - self.points[[0, 0, 0, 5]], axis=1)
        return max(float((spans * [1, 1, 1.1, 1.5]).max()), 1.0)

    def is_raised(self, face: Face | None) -> bool:
        return face is None or bool(self.points[:, 1].min() < face.centre[1] + REST_LINE * face.width)


@dataclass(frozen=True)
class Face:
    centre: np.ndarray  # (2,) between the eyes and the mouth
    width: float  # from ear to ear

    @classmethod
    def from_features(cls, eyes: np.ndarray, mouth: np.ndarray, ears: np.ndarray) -> Face:
        return cls((eyes.mean(axis=0) + mouth) / 2, float(np.linalg.norm(ears[0] - ears[1])))


@dataclass(frozen=True)
class FrameLandmarks:
    """Everything tracked in one frame."""

    time: float
    hands: tuple[Hand, ...] = ()
    face: Face | None = None
    size: tuple[int, int] = UNKNOWN_SIZE  # the frame's width and height
    # These ride along for the networks that look at them.
    pixels: np.ndarray | None = field(default=None, repr=False)
    crop: np.ndarray | None = field(default=None, repr=False)  # of the hands, so that a stream need keep no whole frame
