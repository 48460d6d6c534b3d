"""Rendered hands for the tests."""

import numpy as np

from slr.checkpoints import open_checkpoints
from slr.media.clips import Frame
from slr.rendering import draw_hands

POSES = open_checkpoints("letters")[0].config.poses
DIGITS = open_checkpoints("digits")[0].config.poses


def hand(label, x=0.0, y=0.0, roll=0.0):
    cos, sin = np.cos(roll), np.sin(roll)
    return np.array((POSES | DIGITS)[label]) @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]] + (x, y, 0)


def photo_of(label):
    return draw_hands([hand(label)])


def film(hands_at, seconds, rate=15, size=(400, 300)):
    """Frames of whatever hands `hands_at(time)` returns."""
    return [Frame(draw_hands(hands_at(time), *size), time) for time in np.arange(0, seconds, 1 / rate).tolist()]


def read(recognizer, frames):
    stream = recognizer.stream()
    for frame in frames:
        stream.push(frame.pixels, frame.time)
    return stream.finish()
