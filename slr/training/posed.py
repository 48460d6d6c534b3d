"""A stock of posed hands for a vocabulary: half exact, half drawn and then tracked, with the tracker's habits."""

from functools import lru_cache

import numpy as np
from tqdm import tqdm

from slr.errors import DataError
from slr.landmarks import Hand
from slr.rendering import draw_hand
from slr.tracking.networks import networks_in, region_around
from slr.training.handshapes import SHAPES, pose

_EXACT, _DRAWN = 3200, 160  # for each label; "no sign" gets three times as many
_SIDE, _PALM = 200, 62  # pixels


@lru_cache(maxsize=1)
def posed_hands(labels: tuple[str, ...], no_sign: tuple[str, ...], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """(count, 21, 3) points and their targets."""
    if unknown := sorted(set(labels) - set(SHAPES)):
        raise DataError(f"posed hands exist only for ASL letters and digits, not for {', '.join(unknown)}")
    rng = np.random.default_rng(seed)
    groups = [SHAPES[label] for label in labels] + [[shape for name in no_sign for shape in SHAPES[name]]]
    hands, targets = [], []
    for target, group in enumerate(tqdm(groups, "Posing hands", disable=None)):
        for shape in group:
            share = (1 if target < len(labels) else 3) / len(group)
            exact = pose(shape, round(_EXACT * share), rng)
            tracked = [_draw_and_track(points, rng) for points in exact[: round(_DRAWN * share)]]
            both = [*exact, *[points for points in tracked if points is not None] * (_EXACT // _DRAWN)]
            hands += both
            targets += [target] * len(both)
    return np.stack(hands), np.array(targets)


def _draw_and_track(points: np.ndarray, rng: np.random.Generator) -> np.ndarray | None:
    """What the tracker makes of this hand, or None if it misreads the drawing."""
    points = (points - (points.min(axis=0) + points.max(axis=0)) / 2) * _PALM * (1, 1, 1.3) + (_SIDE / 2, _SIDE / 2, 0)
    drawing = draw_hand(points, _SIDE, _SIDE, _PALM)
    pixels = np.where(drawing[..., 3:] > 0, drawing[..., :3] * rng.uniform(0.6, 1), rng.uniform(30, 220, 3))
    hand = networks_in(None, int8=False).read_hand(pixels.astype(np.uint8), region_around(Hand(points, 1)))
    error = np.linalg.norm(hand.points[:, :2] - points[:, :2], axis=1).mean()
    return hand.points if hand.score > 0.5 and error < 0.2 * _PALM else None
