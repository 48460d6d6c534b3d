"""Compiled networks that any thread may call. They run one sample, so neither inputs nor outputs have a batch axis."""

import queue
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, Self
from zipfile import BadZipFile

import numpy as np

from slr.runtime.cores import CORES
from slr.runtime.engine import Graph, compile_graph, core, ov
from slr.runtime.head import Head, split_head
from slr.runtime.int8 import read_ranges
from slr.runtime.quantise import quantise

UNREADABLE = (RuntimeError, OSError, ValueError, EOFError, BadZipFile)  # what a missing or damaged file raises


class Network(Protocol):
    outputs: int

    def __call__(self, sample: np.ndarray) -> list[np.ndarray]: ...


class OpenVinoNetwork:
    """A compiled network runs one call at a time, so calls that meet each take a copy, up to one a core."""

    def __init__(self, compiled: Any, copy: Callable[[], Any] | None = None) -> None:
        """Where there is no `copy`, or it fails, they take turns."""
        self.compiled, self._copy = compiled, copy
        self.outputs: int = compiled.outputs[0].partial_shape.get_max_shape()[-1]
        self._idle = queue.LifoQueue[Any]()
        for request in [*[None] * (CORES - 1), compiled.create_infer_request()]:
            self._idle.put(request)

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(compile_graph(graph))

    def __call__(self, sample: np.ndarray) -> list[np.ndarray]:
        request = self._idle.get()
        try:
            if request is None:
                request = self._another().create_infer_request()
            return [output[0] for output in request.infer([np.ascontiguousarray(sample)[None]]).values()]
        finally:
            self._idle.put(request)

    def _another(self) -> Any:
        try:
            return self._copy() if self._copy else self.compiled
        except UNREADABLE:
            return self.compiled


class LiteRtNetwork:
    def __init__(self, path: Path) -> None:
        self._model, self._per_thread = path.read_bytes(), threading.local()
        self.outputs = int(self._interpreter().get_output_details()[0]["shape"][-1])

    def _interpreter(self) -> Any:
        from ai_edge_litert.interpreter import Interpreter

        if not hasattr(self._per_thread, "interpreter"):
            self._per_thread.interpreter = Interpreter(model_content=self._model, num_threads=1)
            self._per_thread.interpreter.allocate_tensors()
        return self._per_thread.interpreter

    def __call__(self, sample: np.ndarray) -> list[np.ndarray]:
        interpreter = self._interpreter()
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], np.ascontiguousarray(sample)[None])
        interpreter.invoke()
        return [interpreter.get_tensor(output["index"])[0] for output in interpreter.get_output_details()]


def read_graph(path: Path, ranges: Path | None = None, pixel_range: tuple[float, float] | None = None) -> Graph:
    """With `ranges`, it is int8. With `pixel_range`, it takes bytes and maps 0-255 to that range itself."""
    graph = core.read_model(path)
    if ranges:
        quantise(graph, read_ranges(ranges))
    if not pixel_range:
        return graph
    low, high = pixel_range
    steps = ov.preprocess.PrePostProcessor(graph)
    steps.input().tensor().set_element_type(ov.Type.u8)
    steps.input().preprocess().convert_element_type(ov.Type.f32).scale(255 / (high - low)).mean(-low)
    return steps.build()


def open_network(path: Path, ranges: Path | None = None) -> Network:
    """A model's network, on the runtime that its file was made for."""
    return LiteRtNetwork(path) if path.suffix == ".tflite" else OpenVinoNetwork.of(read_graph(path, ranges))


def open_encoder(path: Path, ranges: Path | None = None) -> tuple[OpenVinoNetwork, Head | None]:
    """The same on OpenVINO without its last layer, which comes beside it."""
    graph, head = split_head(core.read_model(path))
    if ranges:
        quantise(graph, read_ranges(ranges))
    return OpenVinoNetwork.of(graph), head
