"""OpenVINO, set up to give the same answers on every processor."""

import io
import platform
import sys
from types import ModuleType
from typing import Any

import numpy as np


def _import_openvino() -> ModuleType:
    # Its converter reports usage as it is imported, and the only public opt-out is a file in the user's home.
    converter = "openvino.tools.ovc"
    hide = converter not in sys.modules
    if hide:
        sys.modules[converter] = None  # type: ignore[assignment]
    try:
        import openvino
    finally:
        if hide:
            del sys.modules[converter]
    return openvino


HAS_FAST_INT8 = platform.machine().lower() in ("x86_64", "amd64")  # on ARM, OpenVINO only simulates most of it

ov = _import_openvino()
core, ops = ov.Core(), ov.opset13
core.set_property({"ENABLE_MMAP": False})  # Windows will not rename or delete a mapped file
# OpenVINO sets up its link to NumPy at the first array, and deadlocks if two threads bring that at once.
ov.Tensor(np.zeros(1))
Graph = Any  # an ov.Model

_SETTINGS = {
    "INFERENCE_NUM_THREADS": 1,  # costs the least CPU, and lets visitors run side by side
    "ENABLE_CPU_PINNING": False,
    "INFERENCE_PRECISION_HINT": "f32",  # not bf16, where a processor has it
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,  # with VNNI, it would round the inputs of layers whose weights are packed
}


def compile_graph(graph: Graph) -> Any:
    # OpenVINO 2026.5's fused attention gives wrong numbers for some shapes, such as four tokens.
    attends = any(step.get_type_name() == "Softmax" for step in graph.get_ops())
    return core.compile_model(graph, "CPU", _SETTINGS | ({"SNIPPETS_MODE": "DISABLE"} if attends else {}))


def open_compiled(exported: np.ndarray) -> Any:
    return core.import_model(io.BytesIO(exported.data), "CPU", _SETTINGS)


def build_name() -> str:
    """What a compiled network is good for."""
    return f"{ov.get_version()} {processor()} {core.get_property('CPU', 'OPTIMIZATION_CAPABILITIES')}"


def processor() -> str:
    return str(core.get_property("CPU", "FULL_DEVICE_NAME")).strip()


def has_bfloat16() -> bool:
    return "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
