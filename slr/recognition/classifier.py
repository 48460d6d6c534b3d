"""A checkpoint's networks and its vocabulary, run together as one calibrated classifier."""

import copy
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np

from slr.checkpoints import Checkpoint, Config, Member, file_hash, open_checkpoints
from slr.errors import CheckpointError, MediaError
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.inputs import crops, motion, static
from slr.recognition.vocabulary import Vocabulary
from slr.runtime import HAS_FAST_INT8, open_network
from slr.runtime.head import Head
from slr.runtime.kept import Compiled, kept
from slr.runtime.network import UNREADABLE, OpenVinoNetwork, open_encoder

Embeddings = dict[int, np.ndarray]  # by the network's number
_JOINTS_LEAD, _JOINTS_SURE = 2 / 3, 0.9  # their share of the weights, and their probability


class Classifier:
    def __init__(self, checkpoint: Checkpoint, *, lazy: bool = False) -> None:
        """A `lazy` one compiles its networks when it first needs them."""
        self.checkpoint = checkpoint
        self.config: Config = checkpoint.config
        self.labels = self.config.labels
        members = self.config.members
        self.uses_hands = any(member.uses_hands for member in members)
        self.needs_hand = all(member.input != "frame" for member in members)
        self.needs_pixels = all(member.uses_pixels for member in members)
        self.crop_size = max(member.size * (member.input == "clip") for member in members)
        of_joints = sum(member.weight for member in members if not member.uses_pixels)
        self._joints_lead = _JOINTS_LEAD < of_joints / (sum(member.weight for member in members) or 1) < 1
        self._allowed: frozenset[str] | None = None
        self._compiled, self._compiling = cache(self._load), threading.Lock()  # which narrowed copies share
        if not lazy:
            self._compiled()

    @cached_property
    def networks(self) -> Sequence[Compiled]:
        with self._compiling:
            return self._compiled()

    @cached_property
    def vocabulary(self) -> Vocabulary:
        config, weights = self.config, [member.weight for member in self.config.members]
        heads = [head for _, head in self.networks] or [None]
        return Vocabulary(self.labels, heads, weights, config.prior, config.unknown, config.synonyms, self._allowed)

    def allows(self, label: str) -> bool:
        return self._allowed is None or label in self._allowed

    def narrowed(self, labels: Collection[str]) -> Classifier:
        """With the same networks."""
        narrow = copy.copy(self)
        narrow._allowed = frozenset(labels)
        vars(narrow).pop("vocabulary", None)
        return narrow

    def _load(self) -> Sequence[Compiled]:
        return [_compile(self.checkpoint, member) for member in self.config.members]

    def require_landmarks_suffice(self, source: str = "landmarks") -> None:
        if self.needs_pixels:
            raise MediaError(f"{source}: {self.checkpoint.name} needs pixels, so give it the photo or clip itself")

    def embed_static(
        self, pixels: np.ndarray | None, readings: Sequence[Hand], past: Sequence[np.ndarray] = ()
    ) -> Embeddings:
        """For one hand, from its readings. With none, only networks on the whole frame have a say."""

        def inputs(member: Member) -> list[np.ndarray]:
            hands: Sequence[Hand | None] = [next(iter(readings), None)] if member.input == "frame" else readings
            blind = pixels is None and member.uses_pixels
            return [] if blind else [static.view(member, pixels, hand, past) for hand in hands]

        return self._embed(inputs)

    def embed_dynamic(self, frames: Sequence[FrameLandmarks]) -> Embeddings:
        """For one sign, from remembered frames."""
        blind = all(frame.crop is None for frame in frames)
        encoded = cache(partial(motion.encode, frames))  # networks of one size share it

        def inputs(member: Member) -> list[np.ndarray]:
            return [encoded(member.size)] if member.input != "clip" else [] if blind else [crops.film(frames, member)]

        return self._embed(inputs)

    def read_static(
        self,
        pixels: np.ndarray | None,
        readings: Sequence[Hand],
        past: Sequence[np.ndarray] = (),
        other: Hand | None = None,
    ) -> np.ndarray:
        """The signer's `other` hand counts only in taught signs."""
        if readings and self._joints_lead:  # a picture costs ten times as much, and would not overrule sure joints
            of_joints = self.vocabulary.probabilities(self.embed_static(None, readings, past))
            if pixels is None or of_joints.max() >= _JOINTS_SURE:
                return of_joints
        return self.vocabulary.probabilities(self.embed_static(pixels, readings, past))

    def read_dynamic(self, frames: Sequence[FrameLandmarks]) -> np.ndarray:
        return self.vocabulary.probabilities(self.embed_dynamic(frames))

    def remember(self, frame: FrameLandmarks) -> FrameLandmarks:
        """The frame with only as many of its pixels as `read_dynamic` will need."""
        if frame.pixels is None:
            return frame
        return crops.with_crop(frame, frame.pixels, self.crop_size) if self.crop_size else replace(frame, pixels=None)

    def _embed(self, inputs: Callable[[Member], list[np.ndarray]]) -> Embeddings:
        return {
            at: np.mean([network(item.astype(np.float32))[0] for item in items], axis=0)
            for at, (member, (network, _)) in enumerate(zip(self.config.members, self.networks, strict=True))
            if (items := inputs(member))
        }


@cache
def shared(name: str) -> Classifier:
    """One of auto's parts, which each recognizer that needs it shares. A photo never waits for the word model."""
    return Classifier(open_checkpoints(name)[0], lazy=True)


def view_dynamic(member: Member, frames: Sequence[FrameLandmarks]) -> np.ndarray:
    return crops.film(frames, member) if member.input == "clip" else motion.encode(frames, member.size)


def _compile(checkpoint: Checkpoint, member: Member) -> Compiled:
    path, weights = checkpoint.folder / member.file, checkpoint.folder / member.weights_file
    if member.sha256 and not (weights.is_file() and file_hash(weights) == member.sha256):
        raise _unusable(weights)
    ranges = checkpoint.folder / member.ranges_file if member.int8 and HAS_FAST_INT8 else None

    def compile_anew() -> tuple[OpenVinoNetwork, Head | None]:
        with checkpoint.network_file(member) as file:
            return open_encoder(file, ranges)

    try:
        if path.suffix == ".tflite":
            network, head = open_network(path), None
        elif member.sha256 or path.suffix == ".xml":  # any other graph may have weights in files that we do not know
            network, head = kept(filter(None, (path, weights, ranges)), compile_anew)
        else:
            network, head = compile_anew()
    except UNREADABLE as error:
        raise _unusable(ranges if ranges and path.exists() else path) from error
    if (scored := len(head.bias) if head else network.outputs) != len(checkpoint.config.labels) + 1:
        raise CheckpointError(f"{path}: it scores {scored - 1} labels, which is not what config.json lists")
    return network, head


def _unusable(path: Path) -> CheckpointError:
    return CheckpointError(f"{path}: {'damaged' if path.exists() else 'missing'}")
