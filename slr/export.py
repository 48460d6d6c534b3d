"""Writes a trained network as ONNX for recognition, and as safetensors for further work in torch."""

import io
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from safetensors.torch import save
from torch import Tensor, nn

from slr.errors import CheckpointError
from slr.runtime import Network

_SMALLEST_HALVED = 1024  # small tensors hold scales and statistics, which need their range


def export_network(model: nn.Module, examples: Tensor, path: Path) -> None:
    """Writes `path` and its .safetensors twin, large tensors in half precision, and checks it on `examples`."""
    model.eval()
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # tracing needs no further packages, but is marked as legacy
        torch.onnx.export(model, (examples[:1],), buffer, dynamo=False, opset_version=17)  # type: ignore[arg-type]
    graph = onnx.load_from_string(buffer.getvalue())
    _halve(graph.graph)
    onnx.save(graph, path)
    state = {name: _halved(tensor).contiguous() for name, tensor in model.state_dict().items()}
    path.with_suffix(".safetensors").write_bytes(save(state))

    network = Network(path)
    with torch.no_grad():
        expected = model(examples).softmax(1)
    actual = torch.tensor(np.stack([network(example)[0] for example in examples.numpy()])).softmax(1)
    if not (gap := (actual - expected).abs().max()) < 0.05:
        raise CheckpointError(f"{path}: the exported network's probabilities are off by up to {gap:.2f}")


def _halved(tensor: Tensor) -> Tensor:
    return tensor.half() if tensor.dim() > 1 and tensor.numel() >= _SMALLEST_HALVED else tensor


def _halve(graph: onnx.GraphProto) -> None:
    for stored in graph.initializer:
        tensor = torch.tensor(numpy_helper.to_array(stored))
        if tensor.dtype == torch.float32 and (half := _halved(tensor)) is not tensor:
            graph.node.insert(0, helper.make_node("Cast", [f"{stored.name}.half"], [stored.name], to=stored.data_type))
            stored.CopyFrom(numpy_helper.from_array(half.numpy(), f"{stored.name}.half"))
