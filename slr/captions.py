"""A prediction as subtitles, or drawn on its photo or clip."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from slr.labels import letters
from slr.landmarks.types import FINGERS
from slr.lettering import width_of, write
from slr.media.clips import Clip, Frame
from slr.recognition.results import Prediction, SeenHand, Update

_LINGER = 1.5  # seconds that a caption outlasts its sign
_LINE = 24  # letters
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
        recent = prediction.text[max(0, written - len(sign.label) - 16 * _LINE) : written]
        line = "".join(letters(recent)[-max(_LINE, len(letters(sign.label))) :])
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
