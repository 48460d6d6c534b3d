"""The palm, landmark and face networks from MediaPipe's wheel, with the geometry that they were trained for."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from slr.errors import CheckpointError
from slr.landmarks.types import Face, Hand
from slr.runtime import CORES, Network
from slr.runtime.engine import Graph
from slr.runtime.kept import kept
from slr.runtime.network import UNREADABLE, OpenVinoNetwork, read_graph
from slr.tracking.files import network_file, network_names
from slr.tracking.region import Region, angle_from_up, axes_at

DETECTOR_SIZE, LANDMARK_SIZE = 192, 224
_STEADY_JOINTS = [0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18]
_PIXEL_RANGES = {"palm": (0, 1), "landmarks": (0, 1), "face": (-1, 1)}


def _anchors(*layers: tuple[int, int]) -> np.ndarray:
    """Anchor centres for layers of (cells a side, anchors a cell)."""
    grids = [((np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) / cells, count) for cells, count in layers]
    return np.concatenate([np.repeat(grid, count, axis=0) for grid, count in grids])


_ANCHORS = {"palm": _anchors((24, 2), (12, 6)), "face": _anchors((48, 1))}


@dataclass(frozen=True)
class _Detection:
    centre: np.ndarray
    extent: np.ndarray
    keypoints: np.ndarray


class Networks:
    """From a bundle's folder, or else from the installed wheel. Each is compiled when it is first needed."""

    def __init__(self, folder: Path | None, int8: bool) -> None:
        self._folder, self._int8 = folder, int8
        self._compiled: dict[str, Network] = {}
        self._compiling = threading.Lock()

    def file(self, name: str) -> Path:
        return network_file(name, self._folder)

    def ranges(self, name: str) -> Path:
        return Path(__file__).parent / "ranges" / f"{name}.npz"

    def graph(self, name: str) -> Graph:
        return read_graph(self.file(name), self._ranges_used(name), _PIXEL_RANGES[name])

    def _ranges_used(self, name: str) -> Path | None:
        return self.ranges(name) if self._int8 and name != "face" else None  # whose layers are too thin to gain

    def _compile(self, name: str) -> Network:
        files = filter(None, (self.file(name), self._ranges_used(name), Path(__file__)))
        try:
            return kept(files, lambda: (OpenVinoNetwork.of(self.graph(name)), None))[0]
        except UNREADABLE as error:
            raise CheckpointError(f"{self.file(name)}: missing or damaged") from error

    def warm_up(self, *, faces: bool = False) -> None:
        """Compiles the networks side by side."""
        with self._compiling, ThreadPoolExecutor(CORES) as pool:
            missing = [name for name in network_names(faces) if name not in self._compiled]
            each = pool.map if CORES > 1 else map  # a thread would only cost memory
            self._compiled |= zip(missing, each(self._compile, missing), strict=True)

    def _network(self, name: str) -> Network:
        if name not in self._compiled:
            self.warm_up(faces=name == "face")
        return self._compiled[name]

    def _detect(self, name: str, pixels: np.ndarray, region: Region, threshold: float, most: int) -> list[_Detection]:
        """The best detections, each a score-weighted average of the boxes that overlap it."""
        raw, logits = self._network(name)(region.cut(pixels, DETECTOR_SIZE, extend_edges=False))
        kept = np.flatnonzero(logits[:, 0] > np.log(threshold / (1 - threshold)))
        scores = 1 / (1 + np.exp(-logits[kept, 0]))
        pairs = raw[kept].reshape(len(kept), raw.shape[1] // 2, 2) / DETECTOR_SIZE
        extents, places = np.abs(pairs[:, 1]), pairs + _ANCHORS[name][kept, None]
        low, high = places[:, 0] - extents / 2, places[:, 0] + extents / 2
        found: list[_Detection] = []
        while scores.any() and len(found) < most:
            best = scores.argmax()
            shared = np.clip(np.minimum(high, high[best]) - np.maximum(low, low[best]), 0, None).prod(axis=1)
            weights = scores * (shared >= 0.3 * (extents.prod(axis=1) + extents[best].prod() - shared))
            merged = region.to_frame(np.average(places, axis=0, weights=weights))
            found.append(_Detection(merged[0], np.average(extents, axis=0, weights=weights) * region.side, merged[2:]))
            scores = scores * (weights == 0)
        return found

    def detect_palms(self, pixels: np.ndarray, region: Region, threshold: float = 0.5, most: int = 2) -> list[Region]:
        """Regions that should each hold an upright hand, likeliest first."""
        regions = []
        for palm in self._detect("palm", pixels, region, threshold, most):
            angle = angle_from_up(palm.keypoints[2] - palm.keypoints[0])
            x, y = palm.centre - 0.5 * palm.extent[1] * axes_at(angle)[1]
            regions.append(Region(x, y, 2.6 * palm.extent.max(), angle))
        return regions

    def detect_faces(self, pixels: np.ndarray, region: Region, most: int) -> list[Face]:
        return [
            Face.from_features(eyes=found.keypoints[:2], mouth=found.keypoints[3], ears=found.keypoints[4:])
            for found in self._detect("face", pixels, region, threshold=0.5, most=most)
        ]

    def read_hand(self, pixels: np.ndarray, region: Region, *, mirrored: bool = False) -> Hand:
        """The hand in a region. `mirrored` shows the network its mirror image, for a second opinion."""
        crop = region.cut(pixels, LANDMARK_SIZE)
        raw, presence, *_ = self._network("landmarks")(crop[:, ::-1] if mirrored else crop)
        points = raw.reshape(21, 3) / LANDMARK_SIZE
        if mirrored:
            points[:, 0] = 1 - points[:, 0]
        points[:, :2] = region.to_frame(points[:, :2])
        points[:, 2] *= region.side / 0.4
        return Hand(points, float(presence[0]))


@cache
def networks_in(folder: Path | None, *, int8: bool) -> Networks:
    """Shared by every model that tracks with them."""
    return Networks(folder, int8)


def region_around(hand: Hand) -> Region:
    """Where to look for this hand next."""
    points = hand.points[:, :2]
    angle = angle_from_up((points[5] + points[13]) / 4 + points[9] / 2 - points[0])
    axes = axes_at(angle)
    upright = points[_STEADY_JOINTS] @ axes.T
    extent = np.ptp(upright, axis=0)
    x, y = (upright.min(axis=0) + extent * (0.5, 0.4)) @ axes
    return Region(x, y, max(2 * extent.max(), 8), angle)


def same_hand(one: Hand, other: Hand) -> bool:
    """Whether two readings are of one hand. Joints decide, since two hands that touch share a region."""
    apart = np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean()
    return bool(apart < 0.45 * max(one.size, other.size))
