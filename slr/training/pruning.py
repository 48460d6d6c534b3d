"""Gradual magnitude pruning (Zhu and Gupta, 2017): the smallest weights of each layer are zeroed after every step."""

import torch
from torch import nn

from slr.models.storage import is_large

_BEGINS, _ENDS = 0.1, 0.6  # shares of the run; the rest of it heals the network


def sparsity(final: float, progress: float) -> float:
    """Quick at first, while many weights are to spare."""
    left = min(max((_ENDS - progress) / (_ENDS - _BEGINS), 0), 1)
    return final * (1 - left**3)


@torch.no_grad()
def prune(model: nn.Module, share: float) -> None:
    for weight in filter(is_large, model.parameters()):
        if count := round(share * weight.numel()):
            sizes = weight.abs()
            weight.masked_fill_(sizes <= sizes.flatten().kthvalue(count).values, 0)
