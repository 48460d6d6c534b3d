"""Frames to hands. All knowledge of MediaPipe's networks stays in this package."""

from slr.tracking.media import track_media
from slr.tracking.photo import find_hands, track_photo
from slr.tracking.stream import CLIP_RATE, Tracker

VERSION = 5  # records name it: raise it when the points that tracking returns change

__all__ = ["CLIP_RATE", "VERSION", "Tracker", "find_hands", "track_media", "track_photo"]
