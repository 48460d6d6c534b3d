"""Finds hands in a single photo, trying harder than a stream needs to."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from slr.landmarks import FrameLandmarks, Landmarks
from slr.landmarks.types import MAX_HANDS, Hand
from slr.tracking.colours import is_blue, lift, swap
from slr.tracking.networks import Networks, networks_in, region_around, same_hand
from slr.tracking.region import Region

_SURE = 0.9
_SECOND_PASSES = 2
_SAME_REGION = 0.9  # overlap


def track_photo(pixels: np.ndarray, folder: Path | None = None) -> tuple[Landmarks, np.ndarray]:
    """Its landmarks, with a frame for each reading, and its pixels as the networks should see them."""
    found = find_hands(pixels, folder)
    if found and all(is_blue(pixels, hand) for hand, _ in found):
        pixels = swap(pixels)
        found = find_hands(pixels, folder) or found
    readings = [tuple(replace(pair[at], id=n) for n, pair in enumerate(found, 1)) for at in range(2)]
    return Landmarks.of(FrameLandmarks(0, hands, None, (pixels.shape[1], len(pixels))) for hands in readings), pixels


def find_hands(pixels: np.ndarray, folder: Path | None = None) -> list[tuple[Hand, Hand]]:
    """Two readings of each hand, one of them made from its mirror image. The surest hand comes first."""
    networks = networks_in(folder, int8=False)  # a photo has no next frame to put a near miss right
    # Always work on the same one of a photo and its mirror image, so that both give the same answer.
    columns = pixels.sum(axis=0, dtype=np.int64).sum(axis=1)
    if columns @ (2 * np.arange(len(columns)) - len(columns) + 1) >= 0:
        return search_thoroughly(networks, pixels, _SECOND_PASSES)
    found = search_thoroughly(networks, np.ascontiguousarray(pixels[:, ::-1]), _SECOND_PASSES)
    return [(_mirror(first, len(columns)), _mirror(second, len(columns))) for first, second in found]


def search_thoroughly(networks: Networks, pixels: np.ndarray, passes: int = 0) -> list[tuple[Hand, Hand]]:
    found: list[tuple[Hand, Hand]] = []
    for picture, regions, needed in _attempts(networks, pixels):
        for region in regions:
            if any(_presence(pair) >= _SURE and region.overlap(region_around(pair[0])) > 0.5 for pair in found):
                continue
            rough = networks.read_hand(picture, region)
            if rough.score < 0.1:
                continue
            pair = _read_twice(networks, picture, rough)
            if _presence(pair) >= needed and same_hand(*pair):
                found.append(_refined(networks, picture, pair, passes, needed))
        if any(_presence(pair) >= _SURE for pair in found):
            break
    distinct: list[tuple[Hand, Hand]] = []
    for pair in sorted(found, key=_presence, reverse=True):
        if all(region_around(pair[0]).overlap(region_around(other)) < 0.3 for other, _ in distinct):
            distinct.append(pair)
    return distinct[:MAX_HANDS]


def _read_twice(networks: Networks, picture: np.ndarray, rough: Hand) -> tuple[Hand, Hand]:
    first = networks.read_hand(picture, region_around(rough))
    return first, networks.read_hand(picture, region_around(first), mirrored=True)


def _refined(
    networks: Networks, picture: np.ndarray, pair: tuple[Hand, Hand], passes: int, needed: float
) -> tuple[Hand, Hand]:
    """In a small or squashed photo the first region often cuts the fingers off, so it is moved until it stays put."""
    for _ in range(passes):
        if region_around(pair[0]).overlap(region_around(pair[1])) > _SAME_REGION:
            break
        if _presence(again := _read_twice(networks, picture, pair[1])) < needed:
            break
        pair = again
    return pair


def _attempts(networks: Networks, pixels: np.ndarray) -> Iterator[tuple[np.ndarray, list[Region], float]]:
    """(picture, regions to try, presence needed). The less the palm detector saw, the more is needed."""
    yield pixels, networks.detect_palms(pixels, Region.whole(pixels), threshold=0.4), 0.5
    yield pixels, networks.detect_palms(pixels, Region.whole(pixels, margin=1.8), threshold=0.25), 0.6
    lifted = lift(pixels)
    yield lifted, networks.detect_palms(lifted, Region.whole(lifted, margin=1.25), threshold=0.2), 0.7
    # A tight crop is already what the landmark network expects, once it is upright. Its bright part is the hand.
    lifted = lift(pixels, backlit=False)
    for angle in (0, math.pi / 2, -math.pi / 2, math.pi):
        yield lifted, [replace(Region.whole(lifted, margin=1.3), angle=angle)], _SURE


def _presence(pair: tuple[Hand, Hand]) -> float:
    return (pair[0].score + pair[1].score) / 2


def _mirror(hand: Hand, width: int) -> Hand:
    flip = np.array([-1, 1, 1], np.float32)
    return replace(hand, points=hand.points * flip + np.array([width, 0, 0], np.float32))
