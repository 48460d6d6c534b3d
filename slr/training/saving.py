"""Writes a trained network: its weights as safetensors, and an ONNX graph that reads them from that same file."""

import io
import json
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper
from safetensors.torch import save
from torch import Tensor, nn

from slr.errors import CheckpointError
from slr.models.storage import SCALE, SMALLEST_PACKED, Precision, pack, unpack
from slr.runtime import open_network

_TYPES = {"F32": onnx.TensorProto.FLOAT, "F16": onnx.TensorProto.FLOAT16, "I8": onnx.TensorProto.INT8}


def save_network(model: nn.Module, examples: Tensor, path: Path, storage: Precision = "float16") -> None:
    """Writes `path` and its .safetensors file, and checks them on `examples`. The model keeps the rounded weights."""
    packed = pack(model.eval().state_dict(), storage)
    model.load_state_dict(unpack(packed))
    weights, buffer = path.with_suffix(".safetensors"), io.BytesIO()
    weights.write_bytes(stored := save(packed))
    with warnings.catch_warnings(action="ignore"):  # tracing needs no further packages, but is marked as legacy
        # Unfolded, each weight keeps its name and layout. The runtime folds them as it loads.
        torch.onnx.export(model, (examples[:1],), buffer, dynamo=False, opset_version=17, do_constant_folding=False)  # type: ignore[arg-type]
    graph = onnx.load_from_string(buffer.getvalue())
    _point_into(graph.graph, stored, weights.name)
    path.write_bytes(graph.SerializeToString())

    network = open_network(path)
    with torch.no_grad():
        expected = model(examples).softmax(1)
    actual = torch.tensor(np.stack([network(example)[0] for example in examples.numpy()])).softmax(1)
    # The median, since a threshold in a network can tip one example either way.
    if not (gap := (actual - expected).abs().amax(1).median()) < 0.01:
        raise CheckpointError(f"{path}: the exported network's probabilities are off by {gap:.2f}")


def _point_into(graph: onnx.GraphProto, stored: bytes, file: str) -> None:
    """Swaps the graph's large weights for references to their bytes in a safetensors file."""
    data_start = 8 + int.from_bytes(stored[:8], "little")
    header = json.loads(stored[8:data_start])

    def refer(name: str, alias: str) -> str:
        start, end = header[name]["data_offsets"]
        tensor = graph.initializer.add(name=alias, data_type=_TYPES[header[name]["dtype"]], dims=header[name]["shape"])
        tensor.data_location = onnx.TensorProto.EXTERNAL
        for key, value in {"location": file, "offset": data_start + start, "length": end - start}.items():
            tensor.external_data.add(key=key, value=str(value))
        return alias

    for at, tensor in reversed(list(enumerate(graph.initializer))):
        name = tensor.name
        if name in header and header[name]["dtype"] in _TYPES and np.prod(tensor.dims) >= SMALLEST_PACKED:
            del graph.initializer[at]
            floats = f"{name}.float" if header[name]["dtype"] == "I8" else name
            if floats != name:
                graph.node.insert(0, helper.make_node("Mul", [floats, refer(name + SCALE, name + SCALE)], [name]))
            cast = helper.make_node("Cast", [refer(name, f"{name}.stored")], [floats], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
