"""Hands and a face through time: what cameras, clips, pose files and data sets all become."""

from slr.landmarks.sequence import Landmarks
from slr.landmarks.types import Face, FrameLandmarks, Hand

__all__ = ["Face", "FrameLandmarks", "Hand", "Landmarks"]
