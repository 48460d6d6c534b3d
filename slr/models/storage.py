"""Weights in fewer bytes."""

from typing import Literal

import torch
from torch import Tensor

Precision = Literal["float32", "float16", "int8"]

SMALLEST_PACKED = 1024  # small tensors hold scales and statistics, which need their range
SCALE = ".scale"


def is_large(tensor: Tensor) -> bool:
    return tensor.is_floating_point() and tensor.dim() > 1 and tensor.numel() >= SMALLEST_PACKED


def pack(state: dict[str, Tensor], storage: Precision) -> dict[str, Tensor]:
    """Large tensors in the smaller type. int8 has a scale for each output channel."""
    packed = {}
    for name, tensor in state.items():
        large = is_large(tensor)
        if large and storage == "int8":
            scale = packed[name + SCALE] = tensor.abs().amax(tuple(range(1, tensor.dim())), True).clamp(min=1e-12) / 127
            tensor = (tensor / scale).round().to(torch.int8)
        elif large and storage == "float16":
            tensor = tensor.half()
        packed[name] = tensor.contiguous()
    return packed


def unpack(packed: dict[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor * packed[name + SCALE] if tensor.dtype == torch.int8 else tensor
        for name, tensor in packed.items()
        if not (name.endswith(SCALE) and name.removesuffix(SCALE) in packed)
    }
