"""Parts a network from its last layer, so that it gives an embedding and the labels are applied outside."""

from dataclasses import dataclass

import numpy as np

from slr.runtime.engine import Graph, ops, ov
from slr.runtime.quantise import constant_value

# After the last layer come only its bias, the mean over mirror images or frames, and the best of a label's prototypes.
_PASSED = ("Add", "Multiply", "Reshape", "ReduceMean", "ReduceMax")


@dataclass(frozen=True)
class Head:
    prototypes: np.ndarray  # (prototypes of each output, outputs, the embedding's size)
    bias: np.ndarray  # (outputs,)

    def logits(self, embedding: np.ndarray) -> np.ndarray:
        # Not @, for which BLAS would start threads that fight the other visitors for cores.
        return np.vecdot(self.prototypes, embedding).max(axis=0) + self.bias


def split_head(graph: Graph) -> tuple[Graph, Head | None]:
    """A graph that ends otherwise, such as in trees or in integers, stays whole: its logits are its embedding."""
    outputs = graph.outputs[0].partial_shape.get_max_shape()[-1]
    node, bias = graph.get_results()[0].input_value(0).get_node(), np.zeros(outputs, np.float32)
    while node.get_type_name() in _PASSED:
        if node.get_type_name() == "Add":
            if (added := constant_value(node.input_value(1))) is None or added.size not in (1, outputs):
                return graph, None
            bias += added.ravel()
        if node.get_type_name() == "Multiply" and not np.all(constant_value(node.input_value(1)) == 1):
            return graph, None  # ONNX's Gemm multiplies by one
        node = node.input_value(0).get_node()
    if node.get_type_name() != "MatMul" or (weights := constant_value(node.input_value(1))) is None:
        return graph, None
    rows = np.array(weights if node.get_attributes()["transpose_b"] else weights.T, np.float32, order="C")
    if len(node.input_value(0).get_partial_shape()) != 2 or len(rows) % outputs:
        return graph, None
    embedding = ops.reduce_mean(node.input_value(0), [0], True)
    prototypes = np.ascontiguousarray(rows.reshape(outputs, -1, rows.shape[1]).swapaxes(0, 1))
    return ov.Model([embedding.output(0)], graph.get_parameters()), Head(prototypes, bias)
