"""Runs one network on one input, and keeps what the maps are made from."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

Goal = Callable[[Tensor], Tensor]  # logits to the number that is explained

_SMALLEST_GRID = 3


@dataclass(frozen=True)
class Probe:
    given: Tensor  # the input, with a batch axis
    score: Tensor
    attention: list[Tensor]  # each layer's (pictures, heads, queries, keys)
    features: Tensor | None  # the last convolutional map, (pictures, channels, rows, columns)

    def gradient(self, of: Tensor) -> Tensor:
        return torch.autograd.grad(self.score, of, retain_graph=True)[0]

    @property
    def grid(self) -> int:
        """Cells a side, if every layer attends over the same square of them, after any class tokens. Otherwise 0."""
        sizes = {layer.shape[-1] for layer in self.attention}
        tokens = sizes.pop() if len(sizes) == 1 else 0
        return side if tokens - (side := math.isqrt(tokens)) ** 2 <= 5 and side > 1 else 0


class _Attention(TorchFunctionMode):
    """Sees attention in any library's model: as a softmax over a square, or inside the fused call."""

    def __init__(self) -> None:
        super().__init__()
        self.layers: list[Tensor] = []

    def __torch_function__(self, call: Any, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        kwargs = kwargs or {}
        if call is functional.scaled_dot_product_attention and len(args) == 3 and kwargs.get("attn_mask") is None:
            queries, keys, values = args
            scale = kwargs.get("scale") or queries.shape[-1] ** -0.5
            self.layers.append((queries @ keys.mT * scale).softmax(-1))
            return self.layers[-1] @ values
        result = call(*args, **kwargs)
        if getattr(call, "__name__", "") == "softmax" and result.dim() == 4 and result.shape[2] == result.shape[3]:
            self.layers.append(result)
        return result


def probe(module: nn.Module, given: Tensor, goal: Goal) -> Probe:
    maps: list[Tensor] = []
    convolved: list[nn.Module] = []
    patched: list[Tensor] = []  # what a last convolution cut into patches, for a Transformer

    def keep(layer: nn.Module, inputs: Any, out: Any) -> None:
        if isinstance(layer, nn.Conv2d):
            convolved.append(layer)
            patched[:] = inputs[:1] if layer.stride == layer.kernel_size != (1, 1) else []
        is_map = isinstance(out, Tensor) and out.dim() == 4 and out.shape[2] == out.shape[3] >= _SMALLEST_GRID
        if is_map and any(out.shape[1] == each.out_channels for each in convolved) and out.requires_grad:
            maps.extend([out] * all(out is not weights for weights in seen.layers))

    given = given[None].clone().requires_grad_()
    hooks = [layer.register_forward_hook(keep) for layer in module.modules()]
    try:
        with torch.enable_grad(), _Attention() as seen:
            score = goal(module(given)[0])
    finally:
        for hook in hooks:
            hook.remove()
    # A lone convolution only cuts a Transformer's patches.
    return Probe(given, score, seen.layers, (patched or maps)[-1] if maps and len(convolved) > 1 else None)


def margin(label: int, versus: int | None, synonyms: Sequence[int] = ()) -> Goal:
    """How far a label, with its synonyms, leads one rival, or all the others together."""

    def goal(logits: Tensor) -> Tensor:
        own = torch.zeros(len(logits), dtype=torch.bool).index_fill(0, torch.tensor([label, *synonyms]), True)
        return logits[own].logsumexp(0) - (logits[~own].logsumexp(0) if versus is None else logits[versus])

    return goal
