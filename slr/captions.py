"""A prediction drawn on its photo or clip."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from slr.annotations import cues
from slr.landmarks.drawing import draw_bones
from slr.lettering import width_of, write
from slr.media.clips import Clip, Frame
from slr.recognition.results import Prediction, SeenHand, Update

_SIGNING, _OTHER = (45, 212, 191), (203, 213, 225)


def captioned(clip: Clip, prediction: Prediction, updates: Sequence[Update]) -> Iterator[Frame]:
    """The clip with skeletons and captions drawn on it."""
    lines = cues(replace(prediction, duration=None))  # to the very last frame, which may not have been read
    for frame in clip.frames(30):
        hands = updates[max(0, bisect_right(updates, frame.time, key=lambda update: update.time) - 1)].hands
        at = bisect_right(lines, frame.time, key=lambda cue: cue.start) - 1
        text = lines[at].text if at >= 0 and frame.time < lines[at].end else ""
        yield Frame(annotate(frame.pixels, hands, text), frame.time)


def annotate(pixels: np.ndarray, hands: Sequence[SeenHand], caption: str = "") -> np.ndarray:
    image = Image.fromarray(pixels)
    draw, unit = ImageDraw.Draw(image), max(1, round(min(image.size) / 160))
    for hand in hands:
        points, colour = hand.points * image.size, _SIGNING if hand.signing else _OTHER
        draw_bones(draw, points, [colour], unit)
        for point in points.tolist():
            draw.circle(point, unit, "white")
        if hand.label:
            left = points[:, 0].mean() - width_of(hand.label, 10 * unit) / 2
            write(draw, (left, max(points[:, 1].min() - 6 * unit, 11 * unit)), hand.label, 10 * unit, colour, unit)
    if caption:
        room = (image.width - 8 * unit) / max(width_of(caption, 11 * unit), 1)
        size = max(1, int(11 * unit * min(room, 1)))
        left, baseline = (image.width - width_of(caption, size)) / 2, image.height - 7 * unit
        box = (left - 4 * unit, baseline - 1.15 * size, image.width - left + 4 * unit, baseline + 0.45 * size)
        draw.rounded_rectangle(box, 2 * unit, "black")
        write(draw, (left, baseline), caption, size, "white")
    return np.asarray(image)
