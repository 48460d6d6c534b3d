"""Importance from a probe. Maps of pictures are (pictures, rows, columns), in the network's own view."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from slr.errors import SlrError
from slr.explain.probe import Goal, Probe

_MOVE = 0.35  # of the spread of a hand's joints


def grad_cam(found: Probe) -> Tensor:
    """Cell by cell (HiResCAM). That equals Grad-CAM under a pooling head, and stays true under any other."""
    assert found.features is not None
    return (found.features * found.gradient(found.features)).sum(1).relu().detach()


def saliency(found: Probe, channels: int) -> Tensor:
    """The size of the gradient at each pixel, smoothed. `channels` is the colour axis."""
    gradient = found.gradient(found.given).abs().sum(channels)
    gradient = gradient.reshape(-1, 1, *gradient.shape[-2:])
    window = gradient.shape[-1] // 24 * 2 + 1
    return functional.avg_pool2d(gradient, window, 1, window // 2, count_include_pad=False)[:, 0]


def attention(found: Probe, layer: int, head: int, *, for_goal: bool) -> Tensor:
    """What each cell is given. `layer` and `head` count from 1; 0 is the last layer, and the mean of the heads."""
    if not 0 <= layer <= len(found.attention) or not 0 <= head <= found.attention[layer - 1].shape[1]:
        raise SlrError(
            f"this model's attention has {len(found.attention)} layers of {found.attention[0].shape[1]} heads"
        )
    weights = _weights(found, found.attention[layer - 1], for_goal)
    return _cells(found, weights[:, head - 1] if head else weights.mean(1))


def rollout(found: Probe, *, for_goal: bool) -> Tensor:
    """Attention followed through all layers, with their skip connections (Abnar and Zuidema, 2020)."""
    same = torch.eye(found.attention[0].shape[-1])
    flow = same
    for layer in found.attention:
        mixed = _weights(found, layer, for_goal).mean(1)
        flow = (mixed / mixed.sum(-1).mean(-1)[:, None, None].clamp(min=1e-12) + same) / 2 @ flow
    cells = _cells(found, flow)
    return cells - cells.amin((1, 2), keepdim=True)  # the skip connections give every cell the same floor


def _weights(found: Probe, layer: Tensor, for_goal: bool) -> Tensor:
    """Attention is the same for every label. For a goal, only what raises it counts (Chefer et al., 2021)."""
    return ((layer * found.gradient(layer)).relu() if for_goal else layer).detach()


def _cells(found: Probe, weights: Tensor) -> Tensor:
    """The class token's row, or the mean of all rows where the tokens are pooled."""
    extra = weights.shape[-1] - found.grid**2
    return (weights[:, 0] if extra else weights.mean(1))[:, extra:].unflatten(1, (found.grid, found.grid))


@torch.no_grad()
def joints(module: nn.Module, given: Tensor, goal: Goal, hands: int = 1) -> Tensor:
    """(hands, 21): how far the goal falls when a joint is moved up, down or sideways, at every step.

    Real moves, not gradients: those mostly find the joints that happen to lie close to another.
    """
    reach = _MOVE * given[..., :2].std(-2).norm(dim=-1)[..., None, None]  # nothing, for a missing hand
    directions = torch.eye(given.shape[-1])[:2]
    moves = torch.eye(hands * 21).view(-1, 1, hands, 21, 1) * torch.cat([directions, -directions])[:, None, None]
    moved = torch.stack([given + reach * move.squeeze(0) for move in moves.flatten(0, 1)])
    scores = torch.stack([goal(logits) for batch in moved.split(42) for logits in module(batch)])
    return (goal(module(given[None])[0]) - scores).relu().view(hands, 21, -1).mean(-1)


def over_time(module: nn.Module, given: Tensor, goal: Goal, hide: Callable[[Tensor], Tensor]) -> Tensor:
    """How far the goal falls when each step is hidden with its near neighbours."""
    reach = len(given) // 12
    copies = given.repeat(len(given) + 1, *[1] * given.dim())
    for step in range(len(given)):
        span = slice(max(0, step - reach), step + reach + 1)
        copies[step, span] = hide(given[span])
    with torch.no_grad():
        scores = torch.stack([goal(logits) for logits in module(copies)])
    return (scores[-1] - scores[:-1]).relu()
