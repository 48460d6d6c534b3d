"""A classifier's networks in torch, each with its input and that input's place in the frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from slr.checkpoints import Member
from slr.explain.probe import Probe, probe
from slr.landmarks import Hand
from slr.models import restore
from slr.recognition.classifier import Classifier
from slr.recognition.external import ExternalClassifier, close_up
from slr.recognition.inputs import static
from slr.tracking.region import Region

Box = tuple[float, float, float, float]  # left, top, right, bottom; right is the smaller for a mirrored view


def box_of(region: Region, mirrored: bool = False) -> Box:
    (left, top), (right, bottom) = region.to_frame(np.array([[0, 0], [1, 1]])).tolist()
    return (right, top, left, bottom) if mirrored else (left, top, right, bottom)


@dataclass(frozen=True)
class TorchNetwork:
    member: Member
    module: nn.Module

    colour_axis = -1

    def blank(self) -> Tensor:
        return torch.rand(self.member.shape, generator=torch.Generator().manual_seed(0))

    def view(self, pixels: np.ndarray, hand: Hand | None) -> tuple[Tensor, Box]:
        given = torch.tensor(static.view(self.member, pixels, hand).astype(np.float32))
        if self.member.input == "frame" or hand is None:
            return given, (0, 0, pixels.shape[1], pixels.shape[0])
        return given, box_of(static.crop_region(hand), bool(static.faces_left(hand.points)))

    @cached_property
    def trial(self) -> tuple[list[str], list[int]]:
        """The methods that fit it, and each attention layer's heads: seen by running it, so any architecture works."""
        if self.member.input in ("points", "trail", "motion"):
            return ["joints"], []
        found: Probe = probe(self.module, self.blank(), torch.sum)
        # Attention over a clip's frames is no map of a picture.
        pictures = max(1, self.member.frames)
        heads = [layer.shape[1] for layer in found.attention if found.grid and len(layer) in (pictures, 2 * pictures)]
        methods = ["grad-cam"] * (found.features is not None) + ["attention", "rollout"] * bool(heads)
        return [*methods, "saliency"], heads


@dataclass(frozen=True)
class _ExternalNetwork(TorchNetwork):
    classifier: ExternalClassifier

    colour_axis = 1

    def blank(self) -> Tensor:
        return self.classifier.example()[0]

    def view(self, pixels: np.ndarray, hand: Hand | None) -> tuple[Tensor, Box]:
        assert hand
        left, top, right, bottom = close_up(pixels, hand)
        wide, tall, prepare = right - left, bottom - top, self.classifier.prepare
        # Its preprocessing may crop again. Two ramps sent the same way show which part is left.
        black, white = (prepare(Image.new("RGB", (wide, tall), colour))[0] for colour in ("black", "white"))
        ramps = np.meshgrid((np.arange(wide) + 0.5) / wide, (np.arange(tall) + 0.5) / tall)
        across, down = (
            (prepare(Image.fromarray((ramp * 255).round().astype(np.uint8)).convert("RGB"))[0] - black)
            / (white - black)
            for ramp in ramps
        )
        (x0, x1), (y0, y1) = _ends(across.mean(0)), _ends(down.mean(1))
        box = left + x0 * wide, top + y0 * tall, left + x1 * wide, top + y1 * tall
        return prepare(Image.fromarray(pixels[top:bottom, left:right])), box


def _ends(ramp: Tensor) -> list[float]:
    """Its values at the outer edges of its first and last pixels."""
    return np.polyval(np.polyfit(np.arange(len(ramp)) + 0.5, ramp.numpy(), 1), [0, len(ramp)]).tolist()


def networks_of(classifier: Classifier) -> Sequence[TorchNetwork]:
    members = classifier.config.members
    if isinstance(classifier, ExternalClassifier):
        return [_ExternalNetwork(members[0], classifier.model, classifier)]
    return [TorchNetwork(member, restore(classifier.checkpoint, member).requires_grad_(False)) for member in members]


def placed(heat: Tensor, box: Box, pixels: np.ndarray) -> np.ndarray:
    """A network's map, as (height, width) over the frame, with its peak at 1."""
    left, top, right, bottom = box
    image, (height, width) = Image.fromarray((heat / heat.max().clamp(min=1e-20)).numpy()), pixels.shape[:2]
    across, down = image.width / (right - left), image.height / (bottom - top)
    to_map = across, 0, -left * across, 0, down, -top * down
    return np.asarray(image.transform((width, height), Image.Transform.AFFINE, to_map, Image.Resampling.BILINEAR))
