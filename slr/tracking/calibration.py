"""Measures the ranges with which streams run the tracker's networks in int8."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slr.runtime.calibration import write_ranges
from slr.tracking.networks import DETECTOR_SIZE, LANDMARK_SIZE, networks_in, region_around
from slr.tracking.photo import find_hands
from slr.tracking.region import Region


def calibrate_on(pictures: Sequence[np.ndarray]) -> list[Path]:
    networks = networks_in(None, int8=False)
    inputs = {
        "palm": [Region.whole(pixels).cut(pixels, DETECTOR_SIZE, extend_edges=False) for pixels in pictures],
        "landmarks": [
            region_around(hand).cut(pixels, LANDMARK_SIZE) for pixels in pictures for hand, _ in find_hands(pixels)
        ],
    }
    for name, samples in inputs.items():
        write_ranges(networks.graph(name), samples, networks.ranges(name))
    return [networks.ranges(name) for name in inputs]
