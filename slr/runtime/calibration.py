"""Measures the ranges that int8 needs."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from slr.runtime.engine import Graph, ops, ov
from slr.runtime.int8 import layer_key
from slr.runtime.network import OpenVinoNetwork
from slr.runtime.quantise import dense_layers

SAMPLES = 192


def write_ranges(graph: Graph, samples: Iterable[np.ndarray], path: Path) -> None:
    keys, probes = [], []
    for layer in dense_layers(graph):
        across = [axis for axis in range(layer.rank) if axis != layer.channels % layer.rank]
        rows = [each(layer.node.input_value(0), across) for each in (ops.reduce_min, ops.reduce_max, ops.reduce_mean)]
        keys.append(layer_key(layer.rows))
        probes.append(ops.concat([ops.unsqueeze(row, [0, 1]) for row in rows], 1).output(0))
    seen = defaultdict(list)
    if probes:
        network = OpenVinoNetwork.of(ov.Model(probes, graph.get_parameters()))
        for sample in samples:
            for key, figures in zip(keys, network(sample), strict=True):
                seen[key].append(figures)
    ranges = {key: (np.min(each, 0)[0], np.max(each, 0)[1], np.mean(each, 0)[2]) for key, each in seen.items()}
    np.savez_compressed(path, allow_pickle=False, **{key: np.array(each, np.float16) for key, each in ranges.items()})
