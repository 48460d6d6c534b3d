"""Scores over time to signs and text. Nothing here runs a network or reads a pixel."""

from typing import Protocol

from slr.landmarks import FrameLandmarks
from slr.recognition.results import HandScores, Update


class Decoder(Protocol):
    """Writes to a transcript."""

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update: ...

    def finish(self) -> str:
        """Reads what is under way, and returns the status."""
        ...
