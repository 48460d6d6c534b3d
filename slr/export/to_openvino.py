"""A network as OpenVINO IR."""

import re
from pathlib import Path

from slr.runtime.engine import core, ov
from slr.runtime.int8 import read_ranges
from slr.runtime.quantise import quantise


def write(source: Path, ranges: Path | None, path: Path) -> None:
    from openvino.passes import ConstantFolding, Manager  # only once the engine has imported OpenVINO its way

    graph, passes = core.read_model(source), Manager()
    passes.register_pass(ConstantFolding())  # unpacks the weights, and drops the arithmetic on shapes
    passes.run_passes(graph)
    if ranges:
        quantise(graph, read_ranges(ranges))
    try:
        ov.save_model(graph, path, compress_to_fp16=False)
    except RuntimeError as error:  # which does not say why it could not write
        raise OSError("the disk may be full") from error
    # Indentation and torch's long names would be a fifth of a small model.
    path.write_bytes(re.sub(rb'[\t\n]| names="/[^"]*"', b"", path.read_bytes()))
