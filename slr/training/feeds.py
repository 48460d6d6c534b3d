"""Batches of held shapes: joints or crops, augmented for training and plain for val."""

from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from slr.recognition import shapes
from slr.tracking import Hand
from slr.tracking.region import angle_from_up
from slr.tracking.types import INDEX_TIP, WRIST
from slr.training import posing
from slr.training.examples import NO_SIGN, Example, Examples
from slr.training.posed import posed_hands
from slr.training.recipe import Network, Recipe

_TURNED_SHARE = 0.25  # of the examples that may be turned
_SPARE_MARGIN = 1.3  # cut around stored crops, so that turning them shows real background


class Feed(Protocol):
    val: tuple[Tensor, Tensor]

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Inputs and targets. All randomness comes from torch, whose state the trainer saves."""


class _HeldFeed:
    def __init__(self, examples: Examples, recipe: Recipe, network: Network) -> None:
        self._augmentation = network.augmentation
        self._weights = torch.tensor(examples.draw_weights())
        self._targets = torch.tensor(examples.targets(examples.train))
        self._no_sign = len(examples.labels)
        turnable = {*recipe.rest_when_hanging, NO_SIGN}
        self._may_hang = torch.tensor([example.label in turnable for example in examples.train])
        upright = [replace(e, label=recipe.when_upright.get(e.label, e.label)) for e in examples.train]
        self._upright_targets = torch.tensor(examples.targets(upright))
        pointing = [np.subtract(*readings(example)[0].points[[INDEX_TIP, WRIST]]) for example in examples.train]
        self._lean = torch.tensor([angle_from_up(direction) for direction in pointing])

    def _pick(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Which examples, how far to roll each, and their targets once rolled."""
        chosen = torch.multinomial(self._weights, count, replacement=True)
        turned = torch.rand(count) < _TURNED_SHARE
        hanging = turned & self._may_hang[chosen]
        raised = turned & (self._upright_targets != self._targets)[chosen]
        roll = torch.randn(count) * self._augmentation.roll
        roll = torch.where(raised, 0.7 * roll - self._lean[chosen], roll)
        roll = torch.where(hanging, posing.hanging_angles(count), roll)
        targets = torch.where(raised, self._upright_targets[chosen], self._targets[chosen])
        return chosen, roll, targets.masked_fill(hanging, self._no_sign)


def readings(example: Example) -> list[Hand]:
    """A photo's two readings of its surest hand, or the highest hand through the middle of a clip."""
    scenes = [scene for scene in example.scenes if scene.hands]
    if example.sample.is_photo:
        return [scene.hands[0] for scene in scenes]
    middle = [scenes[int(at * len(scenes))] for at in np.linspace(0.3, 0.7, 8)]
    return [min(scene.hands, key=lambda hand: hand.centre[1]) for scene in middle]


class PointsFeed(_HeldFeed):
    def __init__(self, examples: Examples, recipe: Recipe, network: Network) -> None:
        super().__init__(examples, recipe, network)
        per_example = [[hand.points for hand in readings(example)] for example in examples.train]
        self._counts = torch.tensor([len(joints) for joints in per_example])
        self._starts = self._counts.cumsum(0) - self._counts
        self._joints = torch.tensor(np.concatenate(per_example)).float()
        val = np.stack([readings(example)[0].points for example in examples.val])
        self.val = torch.tensor(val), torch.tensor(examples.targets(examples.val))
        self._posed_share = network.posed
        if network.posed:
            posed = posed_hands(tuple(examples.labels), tuple(recipe.posed_no_sign), recipe.seed)
            self._posed, self._posed_targets = map(torch.from_numpy, posed)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        chosen, roll, targets = self._pick(count)
        joints = self._joints[self._starts[chosen] + (torch.rand(count) * self._counts[chosen]).long()]
        if posed := round(count * self._posed_share):
            chosen = torch.randint(len(self._posed), (posed,))
            joints[:posed], targets[:posed], roll[:posed] = self._posed[chosen], self._posed_targets[chosen], 0
        joints = posing.bend(joints, self._augmentation.bend, self._augmentation.bone_length)
        return posing.view(joints, roll, self._augmentation.turn, self._augmentation.stretch), targets


class CropFeed(_HeldFeed):
    def __init__(self, examples: Examples, recipe: Recipe, network: Network) -> None:
        super().__init__(examples, recipe, network)
        self._size = network.size
        side = round(network.size * _SPARE_MARGIN)
        hands = [readings(example)[0] for example in examples.train]
        crops = np.empty((len(hands), side, side, 3), np.uint8)
        for at, example in enumerate(tqdm(examples.train, "Cutting crops", disable=None)):
            crops[at] = shapes.crop_region(hands[at], shapes.CROP_MARGIN * _SPARE_MARGIN).cut(example.pixels(), side)
        self._crops = torch.from_numpy(crops)
        self._points = torch.tensor(np.stack([hand.points[:, :2] for hand in hands]))
        val = np.stack([shapes.crop(e.pixels(), readings(e)[0], network.size) for e in examples.val])
        self.val = torch.tensor(val).float(), torch.tensor(examples.targets(examples.val))

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        chosen, roll, targets = self._pick(count)
        turn = posing.rotations(roll[:, None] * torch.tensor([0.0, 0, 1]))[:, :2, :2]
        # Mirrored as recognition would mirror it; now and then the other way, as a wrong reading would.
        flip = torch.tensor(shapes.faces_left((self._points[chosen] @ turn).numpy())) ^ (torch.rand(count) < 0.1)
        scale = (torch.randn(count, 2) * self._augmentation.stretch * 0.7).exp() / _SPARE_MARGIN
        scale[:, 0] *= 1 - 2 * flip.float()
        to_source = torch.cat([turn * scale[:, None], posing.uniform(count, 2, 1, reach=0.08)], dim=2)
        grid = functional.affine_grid(to_source, [count, 3, self._size, self._size], align_corners=False)
        source = self._crops[chosen].permute(0, 3, 1, 2).float()
        pixels = functional.grid_sample(source, grid, padding_mode="border", align_corners=False) / 255
        return (_degrade(pixels) * 255).permute(0, 2, 3, 1).contiguous(), targets


def _degrade(pixels: Tensor) -> Tensor:
    """Other light, other skin and worse cameras, on (batch, 3, size, size) from 0 to 1."""
    count, size = len(pixels), pixels.shape[-1]
    grey = pixels.mean(1, keepdim=True)
    pixels = grey + (pixels - grey) * (torch.rand(count, 1, 1, 1) * 1.6 - 0.2).clamp(min=0)
    gamma = (torch.randn(count, 1, 1, 1) * 0.4 + torch.randn(count, 3, 1, 1) * 0.08).exp()
    light = functional.interpolate((torch.randn(count, 1, 3, 3) * 0.25).exp(), size, mode="bilinear")
    pixels = pixels.clamp(1e-3, 1) ** gamma * light
    pixels = pixels / (0.85 * pixels.amax((1, 2, 3), keepdim=True)).clamp(min=1)
    for group in torch.arange(count // 2).chunk(4):
        coarse = int(torch.randint(size // 4, size * 2 // 3, ()))
        small = functional.interpolate(pixels[group], coarse, mode="bilinear", antialias=True)
        small = small + torch.randn_like(small) * torch.rand(len(group), 1, 1, 1) * 0.03
        pixels[group] = functional.interpolate(small, size, mode="bilinear")
    return pixels.clamp(0, 1)
