"""Scores each hand of a stream, frame by frame, for the decoders."""

import numpy as np

from slr.landmarks import FrameLandmarks, Hand
from slr.landmarks.types import UNKNOWN_SIZE
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.trajectory import HandState, Trajectory
from slr.recognition.results import HandScores


class HandScorer:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        self._scores: HandScores = {}
        self._trajectories: dict[int, Trajectory] = {}

    def score(self, frame: FrameLandmarks) -> HandScores:
        self._trajectories = {hand.id: self._trajectories.get(hand.id) or Trajectory(0.3) for hand in frame.hands}
        self._scores = {
            hand.id: self._scores[hand.id] if hand.carried and hand.id in self._scores else self._read(hand, frame)
            for hand in frame.hands
        }
        for hand in frame.hands:
            self._trajectories[hand.id].add(HandState.of(frame.time, hand))
        return self._scores

    def _read(self, hand: Hand, frame: FrameLandmarks) -> np.ndarray:
        if misplaced(hand, frame):
            return np.append(np.zeros(len(self._classifier.labels)), 1)
        past = [state.points for state in self._trajectories[hand.id].moments]
        other = next((each for each in frame.hands if each is not hand), None)
        return self._classifier.read_static(frame.pixels, [hand], past, other)


def misplaced(hand: Hand, frame: FrameLandmarks) -> str:
    """Why this hand is not read, if it is not."""
    if frame.size == UNKNOWN_SIZE:
        return ""
    points = hand.points[:, :2] / frame.size
    if ((points[1:] < 0) | (points[1:] > 1)).any(axis=1).mean() > 0.25:  # those fingers are the tracker's guesswork
        return "the hand was partly outside the picture"
    return "the hand stayed along the bottom of the picture, as if at rest" * bool(points[:, 1].min() > 0.75)
