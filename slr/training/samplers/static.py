"""Batches of static signs: augmented for training and plain for val."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from slr.data.samples import NO_SIGN
from slr.landmarks import Hand
from slr.landmarks.types import INDEX_TIP, WRIST
from slr.recognition.inputs import static
from slr.tracking.region import angle_from_up
from slr.training import posing
from slr.training.examples import Example, Examples
from slr.training.posed import posed_hands
from slr.training.recipe import NetworkRecipe, Recipe
from slr.training.samplers import Batch, BatchSampler

_TURNED_SHARE = 0.25  # of the examples that may be turned


class StaticSampler(BatchSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples)
        self._augmentation, self._frames = network.augmentation, network.frames
        self.val = views(network, examples.val), torch.tensor(examples.targets(examples.val))
        self.unlabelled = views(network, examples.unlabelled)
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
    frames = [frame for frame in example.landmarks() if frame.hands]
    if not frames or frames[0].time == frames[-1].time:
        return [frame.hands[0] for frame in frames]
    middle = [frames[int(at * len(frames))] for at in np.linspace(0.3, 0.7, 8)]
    return [min(frame.hands, key=lambda hand: hand.centre[1]) for frame in middle]


def views(network: NetworkRecipe, examples: list[Example]) -> Tensor:
    """What recognition would show the network."""
    pixels = (example.pixels() if network.uses_pixels else None for example in examples)
    hands = (next(iter(readings(example)), None) for example in examples)
    return torch.tensor(np.array([static.view(network, *pair) for pair in zip(pixels, hands, strict=True)]))


class PointsSampler(StaticSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples, recipe, network)
        per_example = [[hand.points for hand in readings(example)] for example in examples.train]
        self._counts = torch.tensor([len(joints) for joints in per_example])
        self._starts = self._counts.cumsum(0) - self._counts
        self._joints = torch.tensor(np.concatenate(per_example)).float()
        self._posed_share = network.posed
        if network.posed:
            posed = posed_hands(tuple(examples.labels), tuple(recipe.posed_no_sign), recipe.seed)
            self._posed, self._posed_targets = map(torch.from_numpy, posed)

    def draw(self, count: int) -> Batch:
        chosen, roll, targets = self._pick(count)
        joints = self._joints[self._starts[chosen] + (torch.rand(count) * self._counts[chosen]).long()]
        if posed := round(count * self._posed_share):
            poses = torch.randint(len(self._posed), (posed,))
            joints[:posed], targets[:posed], roll[:posed] = self._posed[poses], self._posed_targets[poses], 0
            chosen[:posed] = -1
        joints = posing.bend(joints, self._augmentation.bend, self._augmentation.bone_length)
        joints = posing.viewed(joints, roll, self._augmentation.turn, self._augmentation.stretch)
        return Batch(joints, targets, chosen, joints)


class TrajectorySampler(PointsSampler):
    """Photos have no past, so each hand is given one: it settles from a nearby pose, with the tracker's tremor."""

    def draw(self, count: int) -> Batch:
        joints, targets, chosen, _ = super().draw(count)
        earlier = posing.bend(joints, 3 * self._augmentation.bend, self._augmentation.bone_length)
        settled = (torch.linspace(0, 1, self._frames) + torch.rand(count, 1) * 1.5).clamp(max=1)
        tremor = joints.std(1).mean(1)[:, None, None, None] * torch.rand(count, 1, 1, 1) * self._augmentation.bend
        trajectory = earlier[:, None].lerp(joints[:, None], settled[..., None, None])
        return Batch(trajectory + torch.randn_like(trajectory) * tremor, targets, chosen, joints)
