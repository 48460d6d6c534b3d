"""A checkpoint's networks, run together as one calibrated classifier."""

from collections.abc import Callable, Sequence

import numpy as np

from slr.checkpoints import Checkpoint, Member
from slr.errors import CheckpointError
from slr.recognition import motion, shapes
from slr.runtime import Network
from slr.tracking import Hand, Scene


class Classifier:
    """Its probabilities follow `labels`, with one more at the end for "no sign"."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.config = checkpoint.config
        self.labels = self.config.labels
        self._members = [(member, _load(checkpoint, member)) for member in self.config.members]

    def read_shape(self, pixels: np.ndarray, readings: Sequence[Hand]) -> np.ndarray:
        """Probabilities for one hand, from one or more readings of it."""

        def inputs(member: Member) -> list[np.ndarray]:
            if member.input == "points":
                return [hand.points for hand in readings]
            return [shapes.crop(pixels, hand, member.size).astype(np.float32) for hand in readings]

        return self._combine(inputs)

    def read_motion(self, scenes: Sequence[Scene]) -> np.ndarray:
        """Probabilities for one moving sign."""
        encoded = {size: motion.encode(scenes, size) for size in {member.size for member, _ in self._members}}
        return self._combine(lambda member: [encoded[member.size]])

    def name(self, probabilities: np.ndarray) -> tuple[str, float]:
        """The likeliest label and its probability; the label is empty for "no sign"."""
        best = int(probabilities.argmax())
        return [*self.labels, ""][best], float(probabilities[best])

    def _combine(self, inputs: Callable[[Member], list[np.ndarray]]) -> np.ndarray:
        logits = np.zeros(len(self.labels) + 1)
        for member, network in self._members:
            logits += member.weight * np.mean([network(item)[0] for item in inputs(member)], axis=0)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


def _load(checkpoint: Checkpoint, member: Member) -> Network:
    path = checkpoint.folder / member.file
    try:
        network = Network(path)
    except RuntimeError as error:
        raise CheckpointError(f"{path}: {'damaged' if path.exists() else 'missing'}") from error
    if network.outputs != len(checkpoint.config.labels) + 1:
        raise CheckpointError(f"{path}: it scores {network.outputs - 1} labels, which is not what config.json lists")
    return network
