"""Rewrites an OpenVINO graph so that its dense layers run in integers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from slr.runtime.engine import Graph, ops, ov
from slr.runtime.int8 import LEVELS, Ranges, Rounded, along, layer_key, require_match, round_layer

_ELEMENTWISE = ("Add", "Multiply", "Divide", "Erf", "Relu")
_CHANNELS_FIRST, _CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


@dataclass(frozen=True)
class Layer:
    node: Any
    rows: np.ndarray  # its weights
    channels: int  # the axis of its input and output

    @property
    def rank(self) -> int:
        return len(self.node.input_value(0).get_partial_shape())


def dense_layers(graph: Graph) -> Iterator[Layer]:
    """Convolutions and matrix products, but for those on the raw input. Depthwise ones gain little, and err more."""
    inner, behind_a_layer = [], set[str]()
    for node in graph.get_ordered_ops():
        behind = any(source.get_node().get_name() in behind_a_layer for source in node.input_values())
        dense = node.get_type_name() in ("Convolution", "MatMul")
        if behind or dense or node.get_type_name() == "LSTMSequence":
            behind_a_layer.add(node.get_name())
        if behind and dense:
            inner.append(node)
    for node in inner:  # listed first, since the caller may rewire the graph
        if (weights := constant_value(node.input_value(1))) is None:
            continue
        if node.get_type_name() == "Convolution":
            yield Layer(node, weights, 1)
        elif weights.ndim == 2 and not node.get_attributes()["transpose_a"]:
            yield Layer(node, weights if node.get_attributes()["transpose_b"] else weights.T, -1)


def constant_value(output: Any) -> np.ndarray | None:
    """Its value, unless that depends on the network's input."""
    node = output.get_node()
    if node.get_type_name() == "Constant":
        return node.data
    if node.get_type_name() not in ("Convert", "Multiply", "Transpose", "Reshape", "Unsqueeze", "Range"):
        return None
    inputs = [constant_value(source) for source in node.input_values()]
    if any(each is None for each in inputs):
        return None
    result = ov.Tensor(output.get_element_type(), output.get_shape())
    node.evaluate([result], [ov.Tensor(np.array(each)) for each in inputs])
    return result.data


def quantise(graph: Graph, ranges: Ranges) -> None:
    found, pictures = 0, dict[str, Any]()
    for layer in dense_layers(graph):
        if (own := ranges.get(layer_key(layer.rows))) is not None:
            found += 1
            readers, rounded = layer.node.output(0).get_target_inputs(), round_layer(layer.rows, own)
            if layer.channels == 1:
                result = _convolve(layer.node.input_value(0), rounded, layer.rank, layer.node.get_attributes())
            else:
                result = _multiply(layer, rounded, pictures)
            _hand_over(readers, result)
    for node in graph.get_ordered_ops():
        if _transposes(node, _CHANNELS_FIRST) and (picture := _as_picture(node.input_value(0), pictures)) is not None:
            _hand_over(node.output(0).get_target_inputs(), picture)
    require_match(ranges, found)
    graph.validate_nodes_and_infer_types()


def _hand_over(readers: Any, result: Any) -> None:
    for reader in readers:
        reader.replace_source_output(result.output(0))


def _convolve(inputs: Any, rounded: Rounded, rank: int, settings: dict[str, Any]) -> Any:
    ends = np.array([-rounded.zero, LEVELS - rounded.zero], np.float32)
    limits = [*(along(end * rounded.step, 1, rank) for end in ends), *ends]
    whole = rounded.weights.reshape(rounded.weights.shape + (1,) * (rank - rounded.weights.ndim))
    weights = ops.multiply(ops.convert(ops.constant(whole), "f32"), along(rounded.scale, 0, rank))
    inputs = ops.fake_quantize(inputs, *map(ops.constant, limits), LEVELS + 1)
    return ops.add(ops.convolution(inputs, weights, **settings), along(rounded.bias, 1, rank))


def _multiply(layer: Layer, rounded: Rounded, pictures: dict[str, Any]) -> Any:
    """A matrix product as a 1 × 1 convolution, which OpenVINO runs twice as fast in int8."""
    given = layer.node.input_value(0)
    if (picture := _as_picture(given, pictures)) is None:
        cells = given if layer.rank == 4 else ops.reshape(given, [1, -1, 1, len(rounded.step)], False)
        picture = ops.transpose(cells, _CHANNELS_FIRST)
    pointwise = {"strides": [1, 1], "pads_begin": [0, 0], "pads_end": [0, 0], "dilations": [1, 1]}
    result = ops.transpose(picture := _convolve(picture, rounded, 4, pointwise), _CHANNELS_LAST)
    if layer.rank != 4:
        leading = ops.gather(ops.shape_of(given), list(range(layer.rank - 1)), 0)
        result = ops.reshape(result, ops.concat([leading, np.array([len(rounded.scale)], np.int64)], 0), False)
    pictures[result.get_name()] = picture
    return result


def _as_picture(output: Any, pictures: dict[str, Any]) -> Any:
    """The same values with channels first, if only activations and norms lie between them and an earlier picture.

    Transposing there and back would take longer than the products.
    """
    node = output.get_node()
    if (value := constant_value(output)) is not None:
        return along(value, 1, 4) if value.size == max(value.shape[-1:], default=1) else None
    if node.get_name() in pictures:
        return pictures[node.get_name()]
    if _transposes(node, _CHANNELS_LAST) and node.input_value(0).get_index() == 0:
        return node.input_value(0).get_node()
    if node.get_type_name() == "MVN" and (picture := _as_picture(node.input_value(0), pictures)) is not None:
        pictures[node.get_name()] = _normalised(picture, node)
    if node.get_type_name() in _ELEMENTWISE:
        inputs = [_as_picture(source, pictures) for source in node.input_values()]
        whole = all(each is not None for each in inputs)
        pictures[node.get_name()] = getattr(ops, node.get_type_name().lower())(*inputs) if whole else None
    return pictures.get(node.get_name())


def _transposes(node: Any, order: list[int]) -> bool:
    return node.get_type_name() == "Transpose" and np.array_equal(constant_value(node.input_value(1)), order)  # type: ignore[arg-type]


def _normalised(picture: Any, norm: Any) -> Any:
    """A layer norm over the last axis, for channels that come first."""
    settings, axes = norm.get_attributes(), constant_value(norm.input_value(1))
    last = axes is not None and axes.ravel().tolist() in ([-1], [len(norm.get_output_partial_shape(0)) - 1])
    if not (last and settings["normalize_variance"] and settings["eps_mode"].lower() == "inside_sqrt"):
        return None
    centred = ops.subtract(picture, ops.reduce_mean(picture, [1], True))
    variance = ops.reduce_mean(ops.multiply(centred, centred), [1], True)
    return ops.multiply(centred, ops.power(ops.add(variance, np.float32(settings["eps"])), np.float32(-0.5)))
