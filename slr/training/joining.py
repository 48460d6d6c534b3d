"""Dictionary clips to signs as they come in a sentence: cut to their cores, and reached from the sign before.

Motions are (count, steps, 2, 21, 5), as `recognition.inputs.motion` encodes them.
"""

import torch
from torch import Tensor
from torch.nn import functional

from slr.landmarks.types import REST_LINE
from slr.recognition.inputs.motion import PRESENT

_KNUCKLE = 9
_LOW = 1.6  # face widths below the face; a clip that starts higher has no rise to cut
_SLOWED = 0.25  # of the rise's top speed


def cores(motions: Tensor) -> Tensor:
    """(count, 2): each sign's first and last step, without the hands' rise from rest and their fall back to it."""
    seen = motions[..., _KNUCKLE, PRESENT] > 0
    depths = motions[..., _KNUCKLE, 1].float().masked_fill(~seen, torch.inf).amin(2)
    depths = functional.avg_pool1d(depths.clamp(max=REST_LINE + 0.5)[:, None], 3, 1, 1, count_include_pad=False)[:, 0]
    return torch.stack([_risen(depths), motions.shape[1] - 1 - _risen(depths.flip(1))], 1)


def _risen(depths: Tensor) -> Tensor:
    """The step at which the higher hand has done most of its rise, and slows."""
    steps, top = depths.shape[1], depths.amin(1, keepdim=True)
    speeds, rise = -depths.diff(), depths[:, :1] - top
    most_done = (depths[:, :-1] - top < 0.55 * rise) | (depths[:, :-1] < _LOW)
    slowed = most_done & (speeds < _SLOWED * speeds.cummax(1).values)
    slowed[:, steps * 2 // 5] = True
    return slowed.int().argmax(1) * ((depths[:, 0] > _LOW) & (rise[:, 0] > 0.4))


def effort(motions: Tensor) -> Tensor:
    """(count, steps): how far the hands have moved by each step, tremor aside. A hold adds almost none."""
    tips = motions[..., [0, 4, 8, 12, 20], :].float()
    moves = tips[..., :2].diff(dim=1).norm(dim=-1) * tips[:, 1:, ..., PRESENT] * tips[:, :-1, ..., PRESENT]
    return functional.pad((moves.mean(-1).amax(-1) - 0.01).clamp(min=1e-4).cumsum(1), (1, 0))


def between(start: Tensor, end: Tensor, shares: Tensor) -> Tensor:
    """Hands on their way from one moment to another. One that is in only one of them comes from rest, or goes there."""
    start, end = _at_rest_if_missing(start, end), _at_rest_if_missing(end, start)
    eased = shares * shares * (3 - 2 * shares)
    moved = start[:, None].lerp(end[:, None], eased[..., None, None, None])
    return moved * (moved[..., 1].amin(-1) < REST_LINE)[..., None, None]


def _at_rest_if_missing(moment: Tensor, other: Tensor) -> Tensor:
    lowered = other.clone()
    lowered[..., 1] += (REST_LINE + 0.7 - other[..., 1].amin(-1, keepdim=True)) * other[..., PRESENT]
    return torch.where(moment[..., PRESENT, None] > 0, moment, lowered)


def spelling(motions: Tensor) -> Tensor:
    """One hand that stays beside the face and takes a few of these signs' handshapes in turn."""
    count, steps = motions.shape[:2]
    shapes = motions[:, steps // 3 : -steps // 3, 0].flatten(0, 1)
    shapes = shapes[(shapes[:, 0, PRESENT] > 0) & (shapes[:, 0, 1] > shapes[:, _KNUCKLE, 1])]
    if not len(shapes):
        return motions
    letters = shapes[torch.randint(len(shapes), (count, 8))]
    letters[..., :2] -= letters[:, :, :1, :2] + torch.randn(count, 8, 1, 2) * 0.05
    letters[..., :2] += torch.tensor([-1.1, 1.3]) + torch.randn(count, 1, 1, 2) * 0.45
    along = torch.linspace(0, 1, steps) * (1.2 + 5 * torch.rand(count, 1) ** 2) + torch.rand(count, 1) * 0.7
    rows, at, change = torch.arange(count)[:, None], along.long(), ((along.frac() - 0.5) * 3 + 0.5).clamp(0, 1)
    hand = letters[rows, at].lerp(letters[rows, at + 1], change[..., None, None])
    return torch.stack([hand, torch.zeros_like(hand)], 2)
