"""Batches of dynamic signs, with made-up examples of "no sign" that teach a network where signs start and end."""

import numpy as np
import torch
from torch import Tensor

from slr.recognition.inputs.motion import HAS_FACE, PRESENT, encode, trim
from slr.training import joining, posing
from slr.training.examples import MOTION_STEPS, Examples
from slr.training.recipe import NetworkRecipe, Recipe
from slr.training.samplers import Batch, BatchSampler

_KINDS_OF_NO_SIGN, _KINDS_OF_NO_SIGN_IN_SENTENCES = 7, 4
_SEEN = (0.2, 0.6)  # of a sparse sign's steps: some 3 to 10 frames a second
_CORE, _WAY = 24, 9  # steps of a sign in a made-up sentence, and between two


class MotionSampler(BatchSampler):
    def __init__(self, examples: Examples, recipe: Recipe, network: NetworkRecipe) -> None:
        super().__init__(examples)
        self._steps, self._augmentation, self._no_sign = network.size, network.augmentation, len(examples.labels)
        self._motions = torch.tensor(np.stack([example.motion for example in examples.train]))
        self._targets = torch.tensor(examples.targets(examples.train))
        if self._augmentation.joined:
            self._cores, self._effort = joining.cores(self._motions), joining.effort(self._motions)
        self._weights = self._targets.bincount()[self._targets].double() ** -0.7
        val = np.stack([encode(trim(example.landmarks()), network.size) for example in examples.val])
        self.val = torch.tensor(val), torch.tensor(examples.targets(examples.val))

    def plain(self) -> tuple[Tensor, Tensor]:
        """The training examples without augmentation."""
        evenly = torch.linspace(0, 1, self._steps)
        whole = self._motions[:, (evenly * (MOTION_STEPS - 1)).round().long()]
        if not self._augmentation.joined:
            return whole, self._targets
        steps = (self._cores[:, :1] + evenly * self._cores.diff()).round().long()
        return torch.cat([whole, self._motions[torch.arange(len(steps))[:, None], steps]]), self._targets.repeat(2)

    def draw(self, count: int) -> Batch:
        chosen = torch.multinomial(self._weights, count, replacement=True)
        joined = round(count * self._augmentation.joined)
        parts = [self._alone(chosen[joined:])] * (joined < count) + ([self._joined(chosen[:joined])] if joined else [])
        motion, targets = map(torch.cat, zip(*parts, strict=True))
        if sparse := round(count * self._augmentation.sparse):
            some = torch.randperm(count)[:sparse]
            motion[some] = _sparse(motion[some])
        return Batch(self._vary(motion), targets, chosen.roll(-joined))

    def _joined(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """Stretches of made-up sentences. Each holds one sign's core and some of the way there, or else is no sign."""
        count, targets = len(chosen), self._targets[chosen]
        kind = (torch.rand(count) / (self._augmentation.no_sign + 1e-9) * _KINDS_OF_NO_SIGN_IN_SENTENCES).long()
        two_signs, astride, spelled, passing = kind == torch.arange(_KINDS_OF_NO_SIGN_IN_SENTENCES)[:, None]
        core, rows = self._core(chosen), torch.arange(count)
        # A hand that has just signed often stays up while the other signs alone.
        idle = (core[:, :, 1, 0, PRESENT].sum(1) == 0) & (torch.rand(count) < 0.1)
        waiting = core.roll(1, 0)[idle, -1:, 1]
        core[idle, :, 1] = waiting * (waiting[..., :1, 1:2] > 1.5)
        before, after = core.roll(1, 0), core.roll(-1, 0)
        way = torch.linspace(0, 1, _WAY + 2)[1:-1].expand(count, -1)
        sentence = torch.cat(
            [
                before,
                joining.between(before[:, -1], core[:, 0], way),
                core,
                joining.between(core[:, -1], after[:, 0], way),
            ],
            1,
        )
        way_in = torch.rand(count) * 1.3
        first, last = _CORE + _WAY * (1 - way_in).clamp(min=0), 2 * _CORE + _WAY - 1 + _WAY * torch.rand(count) ** 2
        inside = _CORE * (0.3 + 0.25 * torch.rand(2, count))
        first = torch.where(two_signs, inside[0] * torch.rand(count), torch.where(astride, inside[0] * 1.2, first))
        last = torch.where(astride, _CORE + _WAY + inside[1], last)
        first, last = torch.where(passing, _CORE - 2, first), torch.where(passing, _CORE + _WAY, last)
        motion = sentence[
            rows[:, None], (first[:, None] + self._shares(count) * (last - first)[:, None]).round().long()
        ]
        motion[spelled] = joining.spelling(motion)[spelled]
        differs = targets != targets.roll(1)
        return motion, targets.masked_fill((two_signs | astride) & differs | spelled | passing, self._no_sign)

    def _core(self, chosen: Tensor) -> Tensor:
        """With its holds shortened, and sometimes without its end, as when a movement is not repeated."""
        count, ends = len(chosen), self._cores[chosen]
        effort = self._effort[chosen]
        by_effort = effort / effort.gather(1, ends).diff().clamp(min=1e-3)
        clock = (torch.arange(MOTION_STEPS) / ends.diff().clamp(min=1)).lerp(by_effort, torch.rand(count, 1) * 0.9)
        start, end = clock.gather(1, ends).T
        cut = torch.rand(2, count) ** 2 * torch.tensor([[0.15], [0.35]]) * (end - start)
        start, end = start + cut[0], end - cut[1]
        moments = start[:, None] + torch.linspace(0, 1, _CORE) * (end - start)[:, None]
        return self._motions[chosen[:, None], torch.searchsorted(clock, moments).clamp(max=MOTION_STEPS - 1)].float()

    def _alone(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        count, targets = len(chosen), self._targets[chosen]
        start, end = torch.rand(2, count) ** 2 * 0.22
        end = 1 - end
        kind = (torch.rand(count) / (self._augmentation.no_sign + 1e-9) * _KINDS_OF_NO_SIGN).long()
        rising, falling, idle, two_signs, mismatched, passing, fidgeting = (
            kind == torch.arange(_KINDS_OF_NO_SIGN)[:, None]
        )
        sliver = 0.04 + torch.rand(count) * 0.16
        start, end = torch.where(rising, 0, start), torch.where(rising, sliver, end)
        start, end = torch.where(falling, 1 - sliver, start), torch.where(falling, 1, end)
        start = torch.where(idle, torch.rand(count) * 0.95, start)
        end = torch.where(idle, start + 0.03, end)
        motion = self._motions[chosen[:, None], self._warped(start, end)].float()

        other, differs = motion.roll(1, 0), targets != targets.roll(1)
        two_signs, mismatched = two_signs & differs, mismatched & differs
        motion[two_signs] = torch.cat([motion[two_signs], other[two_signs]], 1)[:, ::2]
        shapes = (
            other[mismatched, ..., :3] - other[mismatched][..., 9:10, :3]
        )  # another sign's hands on this one's path
        motion[mismatched, ..., :3] = motion[mismatched][..., 9:10, :3] + shapes
        motion[mismatched] *= other[mismatched][..., PRESENT, None]
        motion[passing], motion[fidgeting] = (
            self._passing(motion[passing], other[passing]),
            _fidgeting(motion[fidgeting]),
        )
        no_sign = rising | falling | idle | two_signs | mismatched | passing | fidgeting
        return motion, targets.masked_fill(no_sign, self._no_sign)

    def _passing(self, one: Tensor, other: Tensor) -> Tensor:
        """Hands on their way from the end of one sign to the start of another."""
        start, end = one[:, -2:-1], other[:, 1:2]
        start, end = (torch.where(a[..., PRESENT, None] > 0, a, b) for a, b in ((start, end), (end, start)))
        return start.lerp(end, torch.linspace(0, 1, self._steps)[:, None, None, None])

    def _warped(self, start: Tensor, end: Tensor) -> Tensor:
        """Stored steps from start to end, at a speed that wanders."""
        return (
            ((start[:, None] + self._shares(len(start)) * (end - start)[:, None]) * (MOTION_STEPS - 1)).round().long()
        )

    def _shares(self, count: int) -> Tensor:
        knots = (torch.randn(count, 1, 5) * 0.5).exp()
        elapsed = torch.nn.functional.interpolate(knots, self._steps, mode="linear")[:, 0].cumsum(1)
        return (elapsed - elapsed[:, :1]) / (elapsed[:, -1:] - elapsed[:, :1])

    def _vary(self, motion: Tensor) -> Tensor:
        """Another signer's build and habits, another camera, and the tracker's lapses."""
        count, vary = len(motion), self._augmentation
        lift = motion[..., 9, 1].amin(1) - motion[..., 9, 1].amax(1)
        alike = (motion[..., 0, PRESENT].mean(1).diff().abs() < 0.2) & (lift.diff().abs() < 0.7)
        swap = alike[:, 0] & (torch.rand(count) < 0.3)  # when both hands work, either may be taken to lead
        motion[swap] = motion[swap].flip(2)
        present, has_face = motion[..., PRESENT, None], motion[..., HAS_FACE, None]
        centres = motion[..., 9:10, :3] * torch.tensor([1.0, 1, 0])
        hands = motion[..., :3] - centres

        turns = posing.rotations(torch.randn(count, 1, 2, 3) * torch.tensor([vary.turn, vary.turn, vary.roll]))
        if not hands[..., 2].any():  # flat points cannot be turned out of their plane
            turns = turns * torch.tensor([1.0, 1, 0])
        hands = hands @ turns * (torch.randn(count, 1, 1, 1, 3) * vary.bone_length).exp()
        hands = hands + torch.randn(count, 1, 2, 21, 3) * vary.bend * 0.4
        middle = (centres * present[..., :1, :]).sum((1, 2), keepdim=True)
        middle = middle / present[..., :1, :].sum((1, 2), keepdim=True).clamp(min=1)
        faceless = (torch.rand(count, 1, 1, 1, 1) < 0.08).float()
        centres = (centres - middle) * (torch.randn(count, 1, 1, 1, 3) * vary.stretch).exp() + middle * (1 - faceless)
        centres = centres + torch.randn(count, 1, 1, 1, 3) * 0.15 + torch.randn(count, 1, 2, 1, 3) * 0.06

        camera = torch.eye(3).repeat(count, 1, 1)
        camera[:, :2, :2] += torch.randn(count, 2, 2) * vary.stretch * 0.6
        camera[:, :, 0] *= torch.randint(2, (count, 1)) * 2 - 1
        points = (centres * torch.tensor([1.0, 1, 0]) + hands).flatten(1, 3) @ camera
        points = points.view_as(hands) * (torch.randn(count, 1, 1, 1, 1) * vary.stretch * 0.7).exp()

        lapse = (torch.arange(self._steps)[:, None] / self._steps - torch.rand(count, 1, 2)).abs()
        present = present * (lapse > torch.rand(count, 1, 2) * 0.24 - 0.12)[..., None, None]
        return torch.cat([points, torch.ones_like(present), has_face * (1 - faceless)], -1) * present


def _sparse(motion: Tensor) -> Tensor:
    """Only some steps were seen, and those between are filled in as `encode` would."""
    count, steps = motion.shape[:2]
    at, rows = torch.arange(steps), torch.arange(count)[:, None]
    seen = torch.rand(count, steps) < torch.empty(count, 1).uniform_(*_SEEN)
    seen[:, 0] = seen[:, -1] = True
    before = torch.where(seen, at, 0).cummax(1).values
    after = torch.where(seen, at, steps).flip(1).cummin(1).values.flip(1)
    share = ((at - before) / (after - before).clamp(min=1))[..., None, None, None]
    start, end = motion[rows, before], motion[rows, after]
    return start.lerp(end, torch.where(start[..., PRESENT, None] == end[..., PRESENT, None], share, share.round()))


def _fidgeting(motion: Tensor) -> Tensor:
    """One moment of each, which drifts and trembles at random, as in a scratch or a shuffle."""
    count, steps = motion.shape[:2]
    still = motion[torch.arange(count), torch.randint(steps, (count,))][:, None].repeat(1, steps, 1, 1, 1)
    drift = (torch.randn(count, steps, 2, 1, 2) * torch.rand(count, 1, 2, 1, 1) * 0.15).cumsum(1)
    still[..., :2] += (drift + torch.randn(count, steps, 2, 21, 2) * 0.015) * still[..., PRESENT, None]
    return still
