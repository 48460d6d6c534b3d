"""Runs ONNX and TFLite networks on the CPU with OpenVINO."""

import os
import sys
import threading
from pathlib import Path
from types import ModuleType

import numpy as np


def _import_openvino() -> ModuleType:
    # OpenVINO's converter reports usage as it is imported. We never convert, and OpenVINO loads without it.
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


CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

ov = _import_openvino()
_core = ov.Core()
_first_call = threading.Lock()  # OpenVINO deadlocks if two threads are the first to hand it an array

# One thread a call costs the least CPU, and lets visitors run side by side. Full precision gives the same answers
# on every processor.
_SETTINGS = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}


class Network:
    """A compiled network that any thread may call."""

    def __init__(self, path: Path, pixel_range: tuple[float, float] | None = None) -> None:
        """With `pixel_range`, the network takes bytes and maps 0-255 to that range itself."""
        model = _core.read_model(path)
        if pixel_range:
            low, high = pixel_range
            steps = ov.preprocess.PrePostProcessor(model)
            steps.input().tensor().set_element_type(ov.Type.u8)
            steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255 / (high - low)).mean(-low)
            model = steps.build()
        # OpenVINO 2026.5's fused attention gives wrong numbers for some shapes, such as four tokens.
        attends = any(step.get_type_name() == "Softmax" for step in model.get_ops())
        self._compiled = _core.compile_model(
            model, "CPU", _SETTINGS | ({"SNIPPETS_MODE": "DISABLE"} if attends else {})
        )
        self.outputs: int = self._compiled.outputs[0].shape[-1]
        self._per_thread = threading.local()

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        """Runs one sample; neither inputs nor outputs have a batch axis."""
        if hasattr(self._per_thread, "request"):
            return self._run(inputs)
        with _first_call:
            self._per_thread.request = self._compiled.create_infer_request()
            return self._run(inputs)

    def _run(self, inputs: tuple[np.ndarray, ...]) -> list[np.ndarray]:
        outputs = self._per_thread.request.infer([np.ascontiguousarray(item)[None] for item in inputs])
        return [output[0] for output in outputs.values()]


def processor() -> str:
    return str(_core.get_property("CPU", "FULL_DEVICE_NAME")).strip()
