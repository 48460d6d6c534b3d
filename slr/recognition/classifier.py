"""A checkpoint's networks, run together as one calibrated classifier."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from slr.checkpoints import Checkpoint, Config, Member, file_hash
from slr.errors import CheckpointError
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.inputs import crops, motion, static
from slr.runtime import HAS_FAST_INT8, Network, open_network
from slr.runtime.network import UNREADABLE


class Classifier:
    """Its probabilities follow `labels`, with one more at the end for "no sign"."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.config: Config = checkpoint.config
        self.labels = self.config.labels
        members = self.config.members
        self.uses_hands = any(member.uses_hands for member in members)
        self.needs_hand = all(member.input != "frame" for member in members)
        self.crop_size = max(member.size * (member.input == "clip") for member in members)
        self._load()

    def _load(self) -> None:
        self.networks = [(member, _compile(self.checkpoint, member)) for member in self.config.members]

    def read_static(self, pixels: np.ndarray, readings: Sequence[Hand], past: Sequence[np.ndarray] = ()) -> np.ndarray:
        """Probabilities for one hand, from its readings. With none, only networks on the whole frame have a say."""

        def inputs(member: Member) -> list[np.ndarray]:
            hands: Sequence[Hand | None] = [next(iter(readings), None)] if member.input == "frame" else readings
            return [static.view(member, pixels, hand, past) for hand in hands]

        return self._combine(inputs)

    def remember(self, frame: FrameLandmarks, pixels: np.ndarray) -> FrameLandmarks:
        """The frame, with as much of its frame as `read_dynamic` will need."""
        return crops.with_crop(frame, pixels, self.crop_size) if self.crop_size else frame

    def read_dynamic(self, frames: Sequence[FrameLandmarks]) -> np.ndarray:
        """Probabilities for one moving sign, from remembered frames."""
        return self._combine(lambda member: [view_motion(member, frames)])

    def name(self, probabilities: np.ndarray) -> tuple[str, float]:
        """The likeliest label and its probability; the label is empty for "no sign"."""
        best = int(probabilities.argmax())
        return [*self.labels, ""][best], float(probabilities[best])

    def _combine(self, inputs: Callable[[Member], list[np.ndarray]]) -> np.ndarray:
        logits = np.zeros(len(self.labels) + 1)
        for member, network in self.networks:
            if items := inputs(member):
                logits += member.weight * np.mean([network(item.astype(np.float32))[0] for item in items], axis=0)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()


def view_motion(member: Member, frames: Sequence[FrameLandmarks]) -> np.ndarray:
    return crops.film(frames, member) if member.input == "clip" else motion.encode(frames, member.size)


def _compile(checkpoint: Checkpoint, member: Member) -> Network:
    path, weights = checkpoint.folder / member.file, checkpoint.folder / member.weights_file
    if member.sha256 and not (weights.is_file() and file_hash(weights) == member.sha256):
        raise _unusable(weights)
    ranges = checkpoint.folder / member.ranges_file if member.int8 and HAS_FAST_INT8 else None
    try:
        with checkpoint.network_file(member) as file:
            network = open_network(file, ranges)
    except UNREADABLE as error:
        raise _unusable(ranges if ranges and path.exists() else path) from error
    if network.outputs != len(checkpoint.config.labels) + 1:
        raise CheckpointError(f"{path}: it scores {network.outputs - 1} labels, which is not what config.json lists")
    return network


def _unusable(path: Path) -> CheckpointError:
    return CheckpointError(f"{path}: {'damaged' if path.exists() else 'missing'}")
