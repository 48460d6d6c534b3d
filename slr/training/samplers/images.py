"""Batches of pictures: hand crops, whole frames, and clips of both hands."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from slr.recognition.inputs import crops, static
from slr.recognition.inputs.motion import trim
from slr.training import pictures, posing
from slr.training.examples import Examples
from slr.training.recipe import Jitter, NetworkRecipe, Recipe
from slr.training.samplers import Batch, BatchSampler
from slr.training.samplers.static import StaticSampler, readings, views

_SPARE = 1.3  # cut around stored crops, so that turning them shows real background
_STORED_FRAMES = 16
_FOR_STRANGERS = Jitter(
    smallest_area=0.7, largest_area=1.5, aspect=1.25, degrees=20, shift=0.04, flip=True, degrade=True
)


def _stored(items: Iterable[np.ndarray], count: int, *shape: int) -> Tensor:
    progress = tqdm(items, "Cutting pictures", count, disable=None, leave=False)
    return torch.from_numpy(np.fromiter(progress, np.dtype((np.uint8, (*shape, 3))), count))


class CropSampler(StaticSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples, recipe, network)
        self._network, side = network, round(network.size * _SPARE)
        hands = [readings(example)[0] for example in examples.train]
        regions = [static.crop_region(hand, static.CROP_MARGIN * _SPARE) for hand in hands]
        cuts = (region.cut(example.pixels(), side) for region, example in zip(regions, examples.train, strict=True))
        self._crops = _stored(cuts, len(hands), side, side)
        places = [region.from_frame(hand.points[:, :2]) for region, hand in zip(regions, hands, strict=True)]
        self._places = torch.tensor(np.stack(places)).float()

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
        warped = pictures.warp(pictures.from_bytes(self._crops[chosen]), to_source, self._network.size)
        inputs = pictures.to_input(pictures.relit(warped, jitter) if jitter else pictures.degrade(warped))
        if self._network.overlay:
            inputs = pictures.with_joints(inputs, places + torch.randn_like(places) * 0.008, to_source)
        return Batch(inputs, targets, chosen)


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

        self._frames = _stored(map(cut, range(len(self._targets))), len(self._targets), network.size, network.size)
        self.val = views(network, examples.val), torch.tensor(examples.targets(examples.val))
        self.unlabelled = views(network, examples.unlabelled)

    def draw(self, count: int) -> Batch:
        chosen = torch.multinomial(self._weights, count, replacement=True)
        to_source = pictures.random_crops(self._jitter, count)
        warped = pictures.warp(pictures.from_bytes(self._frames[chosen]), to_source, self._network.size)
        inputs = pictures.to_input(pictures.relit(warped, self._jitter))
        if self._network.overlay:
            inputs = pictures.with_joints(inputs, self._places[chosen], to_source)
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
        clips = (crops.evenly(trim(example.crops(side, _SPARE)), stored) for example in examples.train)
        films = (np.stack([np.asarray(frame.crop) for frame in clip]) for clip in clips)
        self._clips = _stored(films, len(self._targets), stored, side, side)
        val = np.stack([crops.film(trim(example.crops(network.size)), network) for example in examples.val])
        self.val = torch.tensor(val), torch.tensor(examples.targets(examples.val))

    def draw(self, count: int) -> Batch:
        chosen = torch.multinomial(self._weights, count, replacement=True)
        moments = (torch.arange(self._drawn) + torch.rand(count, self._drawn)) / self._drawn
        frames = self._clips[
            chosen[:, None], (moments * self._clips.shape[1]).long().clamp(max=self._clips.shape[1] - 1)
        ]
        to_source = pictures.random_crops(self._jitter, count, _SPARE).repeat_interleave(self._drawn, 0)
        warped = pictures.warp(pictures.from_bytes(frames.flatten(0, 1)), to_source, self._network.size)
        inputs = pictures.to_input(pictures.relit(warped, self._jitter)).unflatten(0, (count, -1))
        return Batch(inputs, self._targets[chosen], chosen)
