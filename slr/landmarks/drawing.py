"""A hand's skeleton on a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import ImageDraw

from slr.landmarks.types import FINGERS

Colour = str | int | tuple[int, int, int]


def draw_bones(pen: ImageDraw.ImageDraw, joints: np.ndarray, colours: Sequence[Colour], width: int) -> None:
    """`joints` are (21, 2) pixels. `colours` has one for each finger, or one for all."""
    for at, finger in enumerate(FINGERS):
        pen.line(joints[finger].ravel().tolist(), colours[at % len(colours)], width)
