"""A dense layer in int8, from the ranges that its inputs had on real data.

The ranges are small enough to travel with the weights, so nobody needs that data again. Each input channel has a step
of its own, traded against the weights as in SmoothQuant (Xiao et al., 2023), and a bias makes up for the mean error.
NNCF and ONNX Runtime's quantiser need the data each time, and neither would fit in the core install, which quantises
the tracker as it starts.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from slr.errors import CheckpointError

Ranges = dict[str, np.ndarray]  # by layer: the lowest, highest and mean value of each input channel

LEVELS = 255
_LARGEST_WEIGHT = 63  # seven bits, or the sums overflow on processors without VNNI
_SMOOTHING = 0.6  # the share of the channels' imbalance that moves into the weights
_FLOOR = 0.01  # of the widest channel: one that was silent on the samples may speak later


@dataclass(frozen=True)
class Rounded:
    """A layer as `(clip(round(x / step) + zero, 0, 255) - zero) @ weights * scale + bias`."""

    step: np.ndarray
    zero: int
    weights: np.ndarray  # int8
    scale: np.ndarray
    bias: np.ndarray


def round_layer(rows: np.ndarray, ranges: np.ndarray) -> Rounded:
    """`rows` are the weights as (outputs, inputs, ...)."""
    table = rows.reshape(*rows.shape[:2], -1)
    low, high, mean = np.minimum(ranges[0], 0), np.maximum(ranges[1], 0), ranges[2]
    zero = int(np.clip(LEVELS * np.median(-low / (high - low + 1e-12)), 8, LEVELS - 8)) if low.any() else 0
    needed = _floored(np.maximum(high / (LEVELS - zero), -low / max(zero, 1)))
    step = needed**_SMOOTHING / _floored(np.abs(table).max(axis=(0, 2))) ** (1 - _SMOOTHING)
    step *= (needed / step).max()
    scaled = table * step[:, None]
    scale = np.abs(scaled).max(axis=(1, 2)) / _LARGEST_WEIGHT + 1e-20
    scaled /= scale[:, None, None]
    whole = np.rint(scaled)
    bias = np.einsum("oik,i->o", scaled - whole, mean / step) * scale
    return Rounded(step, zero, whole.astype(np.int8, order="C").reshape(rows.shape), scale, bias)


def _floored(sizes: np.ndarray) -> np.ndarray:
    return np.maximum(sizes, _FLOOR * sizes.max() + 1e-12)


def layer_key(weights: np.ndarray) -> str:
    """Names a layer by its weights, whatever their layout or file format."""
    return f"{weights.size}-{weights.view(np.uint32).sum(dtype=np.uint64):x}"


def require_match(ranges: Ranges, layers_found: int) -> None:
    if ranges and not layers_found:
        raise CheckpointError("the int8 ranges are those of other weights; run `slr calibrate` on the model")


def along(values: np.ndarray, axis: int, rank: int) -> np.ndarray:
    """Shaped to broadcast along one axis."""
    return values.astype(np.float32).reshape([-1 if at == axis % rank else 1 for at in range(rank)])


def read_ranges(path: Path) -> Ranges:
    with np.load(path, allow_pickle=False) as stored:
        return {key: stored[key].astype(np.float32) for key in stored.files}
