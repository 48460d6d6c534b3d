"""A network as one plain ONNX file: float32 weights, or int8 between QuantizeLinear and DequantizeLinear."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from slr.runtime.int8 import along, layer_key, read_ranges, require_match, round_layer

Constants = dict[str, np.ndarray]


def write(source: Path, ranges: Path | None, path: Path) -> None:
    model = onnx.load(source)
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    nodes = [node for node in model.graph.node if not _fold(node, constants)]
    if ranges:
        measured = read_ranges(ranges)
        steps = [_in_int8(node, constants, measured) for node in nodes]
        require_match(measured, sum(len(step) > 1 for step in steps))
        nodes = [node for step in steps for node in step]
    used = {name for node in nodes for name in node.input}
    weights = [numpy_helper.from_array(value, name) for name, value in constants.items() if name in used]
    model.graph.CopyFrom(helper.make_graph(nodes, "slr", model.graph.input, model.graph.output, weights))
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _fold(node: NodeProto, constants: Constants) -> bool:
    """Does a step that only unpacks weights."""
    if node.op_type not in ("Cast", "Mul", "Transpose", "Identity") or any(
        name not in constants for name in node.input
    ):
        return False
    results: Any = ReferenceEvaluator(node).run(None, {name: constants[name] for name in node.input})
    constants[node.output[0]] = results[0]
    return True


def _in_int8(node: NodeProto, constants: Constants, ranges: Constants) -> list[NodeProto]:
    weights = constants.get(node.input[1]) if node.op_type in ("Conv", "MatMul", "Gemm") else None
    if weights is None or (own := ranges.get(layer_key(weights))) is None:
        return [node]
    outputs_first = node.op_type == "Conv" or any(each.name == "transB" and each.i for each in node.attribute)
    rounded = round_layer(weights if outputs_first else weights.T, own)
    result, trailing = node.output[0], weights.ndim - 1  # the channels' axis and those behind it

    def constant(name: str, value: np.ndarray | np.generic) -> str:
        constants[f"{result}.{name}"] = np.asarray(value)
        return f"{result}.{name}"

    grid = [constant("one", np.float32(1)), constant("zero", np.uint8(rounded.zero))]
    whole = constant("whole", rounded.weights if outputs_first else rounded.weights.T)
    scale = [constant("scale", np.float32(rounded.scale)), constant("middle", np.zeros(len(rounded.scale), np.int8))]
    steps, levels, inputs, floats, sums = (f"{result}.{name}" for name in ("steps", "levels", "x", "w", "sums"))
    before = [
        helper.make_node("Mul", [node.input[0], constant("per_step", along(1 / rounded.step, 0, trailing))], [steps]),
        # It changes nothing, but keeps OpenVINO 2026.5 from fusing its neighbours wrongly.
        helper.make_node("Round", [steps], [f"{steps}.whole"]),
        helper.make_node("QuantizeLinear", [f"{steps}.whole", *grid], [levels]),
        helper.make_node("DequantizeLinear", [levels, *grid], [inputs]),
        helper.make_node("DequantizeLinear", [whole, *scale], [floats], axis=int(not outputs_first)),
    ]
    after = helper.make_node("Add", [sums, constant("bias", along(rounded.bias, 0, trailing))], [result])
    node.input[0], node.input[1], node.output[0] = inputs, floats, sums
    return [*before, node, after]
