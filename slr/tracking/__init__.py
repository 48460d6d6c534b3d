"""Frames to hands. All knowledge of MediaPipe's networks stays in this package."""

from slr.tracking.photo import find_hands
from slr.tracking.stream import Tracker
from slr.tracking.types import Face, Hand, Scene

VERSION = 3  # records name it: raise it when the points that tracking returns change

__all__ = ["VERSION", "Face", "Hand", "Scene", "Tracker", "find_hands"]
