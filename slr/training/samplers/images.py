"""Batches of pictures: hand crops, whole frames, and clips of both hands."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from slr.landmarks import FrameLandmarks
from slr.recognition.inputs import crops, static
from slr.recognition.inputs.motion import trim
from slr.training import backdrops, pictures, posing
from slr.training.examples import Example, Examples
from slr.training.recipe import Jitter, NetworkRecipe, Recipe
from slr.training.samplers import Batch, BatchSampler
from slr.training.samplers.static import PointsSampler, StaticSampler, readings, views

_SPARE = 1.3  # cut around stored crops, so that turning them shows real background
_STORED_FRAMES = 16
_TREMOR = 0.008  # of a crop's side, in the joints that are drawn on it
_FOR_STRANGERS = Jitter(
    smallest_area=0.7, largest_area=1.5, aspect=1.25, degrees=20, shift=0.04, flip=True, degrade=True
)


def _stored(items: Iterable[np.ndarray], count: int, *shape: int) -> Tensor:
    progress = tqdm(items, "Cutting pictures", count, disable=None, leave=False)
    return torch.from_numpy(np.fromiter(progress, np.dtype((np.uint8, shape)), count))


class CropSampler(StaticSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        self._hands = PointsSampler(examples, recipe, network) if network.drawn else None
        if network.drawn:
            examples = replace(examples, train=[example for example in examples.train if example.sample.has_pixels])
        super().__init__(examples, recipe, network)
        self._network, side = network, round(network.size * _SPARE)
        hands = [readings(example)[0] for example in examples.train]
        regions = [static.crop_region(hand, static.CROP_MARGIN * _SPARE) for hand in hands]
        cuts = (region.cut(example.pixels(), side) for region, example in zip(regions, examples.train, strict=True))
        self._crops = _stored(cuts, len(hands), side, side, 3)
        if network.backdrops:
            frames = (FrameLandmarks(0, (hand,)) for hand in hands)
            near = (backdrops.nearness(frame, region, side) for frame, region in zip(frames, regions, strict=True))
            self._crops = torch.cat([self._crops, _stored(near, len(hands), side, side)[..., None]], 3)
        places = [region.from_frame(hand.points[:, :2]) for region, hand in zip(regions, hands, strict=True)]
        self._places = torch.tensor(np.stack(places)).float()
        depths = [hand.points[:, 2:] / region.side for region, hand in zip(regions, hands, strict=True)]
        self._depths = torch.tensor(np.stack(depths)).float()

    def draw(self, count: int) -> Batch:
        chosen, roll, targets = self._pick(count)
        places, jitter = self._places[chosen], self._network.jitter
        turn = pictures.turns(roll if jitter is None else torch.zeros(count))
        # Mirrored as recognition would mirror it; now and then the other way, as a wrong reading would.
        flip = torch.tensor(static.faces_left((places @ turn).numpy())) ^ (torch.rand(count) < 0.1)
        if jitter:
            to_source, targets = pictures.random_crops(jitter, count, _SPARE), self._targets[chosen]
        else:
            scale = (torch.randn(count, 1, 2) * self._augmentation.stretch * 0.7).exp() / _SPARE
            to_source = torch.cat([turn * scale, posing.uniform(count, 2, 1, reach=0.08)], dim=2)
        to_source[:, :, 0] *= 1 - 2 * flip.float()[:, None]
        stored = self._crops.index_select(0, chosen).to(self.device)
        warped, near = pictures.warp(pictures.from_bytes(stored), to_source, self._network.size).tensor_split([3], 1)
        shown = pictures.relit(warped, jitter) if jitter else pictures.degrade(warped)
        places = pictures.carried(places + torch.randn_like(places) * _TREMOR * self._network.overlay, to_source)
        joints = torch.cat([places, self._depths[chosen] / to_source[:, :, :2].det().abs().sqrt()[:, None, None]], 2)
        if self._hands and (drawn := round(count * self._network.drawn)):
            hands = self._hands.draw(drawn)
            joints[:drawn], targets[:drawn], chosen[:drawn] = _framed(hands.inputs), hands.targets, -1
            # Blurred past telling what the photo's own hand did.
            blots = functional.adaptive_avg_pool2d(shown[:drawn], 5)
            shown[:drawn], near[:drawn] = functional.interpolate(blots, self._network.size, mode="bilinear"), 0
        if self._network.backdrops:
            shown = backdrops.with_backdrops(shown, near, self._network.backdrops)
        inputs = pictures.to_input(shown)
        if self._network.overlay:
            inputs = pictures.with_joints(inputs, joints[..., :2])
        return Batch(inputs, targets, chosen, joints)


def _framed(joints: Tensor) -> Tensor:
    """In fractions of the crop that recognition would cut, give or take a little."""
    joints = joints.clone()
    joints[:, :, 0] *= 1 - 2 * torch.tensor(static.faces_left(joints.numpy())).float()[:, None]
    low, high = joints.aminmax(dim=1, keepdim=True)
    side = (high - low)[..., :2].amax(2, keepdim=True) * static.CROP_MARGIN * (0.04 * torch.randn_like(low)).exp()
    return (joints - (low + high) / 2) / side + 0.5 + 0.015 * torch.randn_like(low)


class FrameSampler(BatchSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples)
        self._network, self._jitter = network, network.jitter or _FOR_STRANGERS
        self._targets, self._weights = (
            torch.tensor(examples.targets(examples.train)),
            torch.tensor(examples.draw_weights()),
        )
        self._places = torch.full((len(examples.train), 21, 2), torch.nan)

        def cut(at: int) -> np.ndarray:
            pixels = examples.train[at].pixels()
            for hand in readings(examples.train[at])[:1]:
                self._places[at] = torch.tensor(hand.points[:, :2] / pixels.shape[1::-1])
            return static.whole(pixels, network.size)

        self._frames = _stored(map(cut, range(len(self._targets))), len(self._targets), network.size, network.size, 3)
        self.val = views(network, examples.val), torch.tensor(examples.targets(examples.val))
        self.unlabelled = views(network, examples.unlabelled)

    def draw(self, count: int) -> Batch:
        chosen = torch.multinomial(self._weights, count, replacement=True)
        to_source = pictures.random_crops(self._jitter, count)
        stored = self._frames.index_select(0, chosen).to(self.device)
        warped = pictures.warp(pictures.from_bytes(stored), to_source, self._network.size)
        inputs = pictures.to_input(pictures.relit(warped, self._jitter))
        if self._network.overlay:
            inputs = pictures.with_joints(inputs, pictures.carried(self._places[chosen], to_source))
        return Batch(inputs, self._targets[chosen], chosen)


class ClipSampler(BatchSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples)
        self._network, self._jitter = network, network.jitter or _FOR_STRANGERS
        # This one scores each frame alone, so a batch of single frames from many clips teaches it more.
        self._drawn = 1 if network.architecture == "ect" else network.frames
        self._targets = torch.tensor(examples.targets(examples.train))
        self._weights = 1 / self._targets.bincount()[self._targets].double()
        side, stored = round(network.size * _SPARE), max(_STORED_FRAMES, network.frames)

        def film(example: Example) -> np.ndarray:
            """A fourth channel says where the hands are."""
            frames = crops.evenly(trim(example.crops(side, _SPARE)), stored)
            near = (backdrops.nearness(frame, crops.hands_region(frame, _SPARE), side) for frame in frames)
            return np.stack([np.dstack([np.asarray(f.crop), each]) for f, each in zip(frames, near, strict=True)])

        self._clips = _stored(map(film, examples.train), len(self._targets), stored, side, side, 4)
        val = np.stack([crops.film(trim(example.crops(network.size)), network) for example in examples.val])
        self.val = torch.tensor(val), torch.tensor(examples.targets(examples.val))

    def draw(self, count: int) -> Batch:
        chosen = torch.multinomial(self._weights, count, replacement=True)
        moments = (torch.arange(self._drawn) + torch.rand(count, self._drawn)) / self._drawn
        frames = self._clips[
            chosen[:, None], (moments * self._clips.shape[1]).long().clamp(max=self._clips.shape[1] - 1)
        ]
        to_source = pictures.random_crops(self._jitter, count, _SPARE).repeat_interleave(self._drawn, 0)
        warped = pictures.warp(pictures.from_bytes(frames.flatten(0, 1).to(self.device)), to_source, self._network.size)
        warped, near = warped.split(3, 1)
        if self._network.backdrops:
            warped = backdrops.with_backdrops(warped, near, self._network.backdrops)
        inputs = pictures.to_input(pictures.relit(warped, self._jitter)).unflatten(0, (count, -1))
        return Batch(inputs, self._targets[chosen], chosen)
