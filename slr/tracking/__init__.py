"""Frames to hands. All knowledge of MediaPipe's networks stays in this package."""

from slr.tracking.photo import find_hands
from slr.tracking.stream import Tracker

VERSION = 3  # records name it: raise it when the points that tracking returns change

__all__ = ["VERSION", "Tracker", "find_hands"]
