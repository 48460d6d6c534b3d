"""A prediction as subtitles, or drawn on its photo or clip."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from slr.media.clips import Clip, Frame
from slr.recognition.results import Prediction, SeenHand, Update
from slr.tracking.types import FINGERS

_LINGER = 1.5  # seconds that a caption outlasts its sign
_LINE = 24  # characters
_SIGNING, _OTHER = (45, 212, 191), (203, 213, 225)
# SRT has no escapes, and players read these as markup.
_HARMLESS = str.maketrans({"<": "\u2039", ">": "\u203a", "{": "(", "}": ")", "\\": "\u2216"})


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


def cues(prediction: Prediction) -> list[Cue]:
    """One for each sign, showing the text up to it."""
    found, written = [], 0
    starts = [sign.start for sign in prediction.signs[1:]] + [np.inf]
    for sign, next_start in zip(prediction.signs, starts, strict=False):
        written = prediction.text.index(sign.label, written) + len(sign.label)
        line = prediction.text[max(0, written - max(_LINE, len(sign.label))) : written]
        if written > len(line) and len(line) > len(sign.label):
            line = line.split(" ", 1)[-1]  # no half word at the front
        found.append(Cue(sign.start, min(sign.end + _LINGER, next_start), " ".join(line.split())))
    return found


def to_srt(prediction: Prediction) -> str:
    return "".join(
        f"{number}\n{_timecode(cue.start)} --> {_timecode(cue.end)}\n{cue.text.translate(_HARMLESS)}\n\n"
        for number, cue in enumerate(cues(prediction), 1)
    )


def _timecode(time: float) -> str:
    seconds, thousandths = divmod(round(time * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02},{thousandths:03}"


def captioned(clip: Clip, prediction: Prediction, updates: Sequence[Update]) -> Iterator[Frame]:
    """The clip with skeletons and captions drawn on it."""
    lines = cues(prediction)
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
        for finger in FINGERS:
            draw.line(points[finger].ravel().tolist(), colour, unit)
        for point in points.tolist():
            draw.circle(point, unit, "white")
        if hand.label:
            place = (points[:, 0].mean(), max(points[:, 1].min() - 3 * unit, 12 * unit))
            draw.text(place, hand.label, colour, _font(10 * unit), "md", stroke_width=unit, stroke_fill="black")
    if caption:
        font, place = _font(11 * unit), (image.width / 2, image.height - 10 * unit)
        left, top, right, bottom = draw.textbbox(place, caption, font, "mm")
        draw.rounded_rectangle(
            (left - 4 * unit, top - 3 * unit, right + 4 * unit, bottom + 3 * unit), 2 * unit, "black"
        )
        draw.text(place, caption, "white", font, "mm")
    return np.asarray(image)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
