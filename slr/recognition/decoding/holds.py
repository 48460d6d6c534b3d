"""Cuts one spelled word into the shapes that were held, at whatever pace it was spelled.

Lengths are measured against the signer's pace, and speeds over a share of it, so a faster or slower copy of a word is
cut alike. The word is first cut too finely, into runs, and then the runs are joined or passed over at the least cost.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.landmarks import Face
from slr.recognition.decoding.trajectory import HandState, shape_distance

_LEAST_PROBABILITY = 0.01  # so that one misread frame cannot outweigh a hold
_WINDOW = 0.19  # paces on either side of a frame, over which it is seen to move
_STRIDE = 0.5  # palms that the fingers cover, to time how fast they change
_LONGEST_COUNTS = 0.3  # towards the pace: a word's first or last letter is often held for long
_MOVING = 0.15  # a stillness that never adds up to a letter, however long it lasts
_ARRIVED = 0.1  # seconds of stillness; any longer, and the start of a long hold could pass for a sign
_SAME_SHAPE = 0.25  # palms between the fingers of a double letter's two holds
_PASSING = 2.0  # palms, and palms a second
_NEVER = 100.0  # a cost
_DOUBT = 0.15  # paces by which a run may fall short of a letter, and still be offered as one
_SOFTNESS = 0.05  # paces over which a letter becomes likelier by a factor of e


@dataclass(frozen=True)
class Moment:
    """The spelling hand in one frame."""

    hand: HandState
    probabilities: np.ndarray  # of each label, then of "no sign"
    seconds: float  # that it stands for
    helped: bool = False  # by the other hand
    face: Face | None = None


@dataclass(frozen=True)
class Hold:
    start: float
    end: float
    presence: float  # the log odds that it is a letter, and not a passing shape
    probabilities: np.ndarray
    hand: HandState  # at its stillest
    seconds: float = 0.0  # for which it was still
    formed: float = 0.0  # when the hand had arrived


def find_holds(moments: Sequence[Moment], settings: SpellingSettings, cuts: Sequence[float] = ()) -> list[Hold]:
    """No hold runs across a time in `cuts`."""
    if not moments:
        return []
    times, seconds = np.array([(moment.hand.time, moment.seconds) for moment in moments]).T
    probabilities = np.stack([moment.probabilities for moment in moments])
    shapes = np.stack([moment.hand.shape for moment in moments])
    places = np.stack([moment.hand.centre for moment in moments]) / np.median([each.hand.size for each in moments])
    if _is_passing(times, places):
        return []
    labels = probabilities.argmax(1)
    changes = np.flatnonzero(np.diff(labels, prepend=-1))
    signing = seconds * (1 - probabilities[:, -1])
    longest = settings.longest_pace * _time_to_change(times, shapes)

    # The runs say what the pace is, and it says where a double letter parts a run.
    forced = np.searchsorted(times, cuts).clip(max=len(times) - 1)
    edges = np.union1d(changes, forced).astype(int)
    for _ in range(3):
        rough = _pace(np.add.reduceat(signing, edges), longest, settings)
        crossing = _crossing_costs(times, shapes, places, rough, settings)
        crossing[forced] = _NEVER
        edges = np.union1d(changes, np.flatnonzero(crossing))
    still = signing * _stillness(times, shapes, places, rough, settings)
    pace = max(_pace(np.add.reduceat(still, edges), longest, settings), rough / 2)

    logs = np.log(probabilities[:, :-1] + _LEAST_PROBABILITY)
    regrets = (logs.max(1, keepdims=True) - logs) * (still / pace)[:, None] * settings.regret
    holds: list[Hold] = []  # from the last
    for first, last, margin in reversed(_best_cut(still / pace, regrets, crossing, edges, settings.shortest)):
        if (shown := np.flatnonzero(labels[first:last] < regrets.shape[1])).size:  # without a rest before or after
            first, last = first + shown[0], first + shown[-1] + 1
        own, weights = slice(first, last), still[first:last] + 1e-9
        through = (weights.cumsum() - weights / 2) / weights.sum()
        mean = np.average(probabilities[own], 0, weights * through * (1 - through))  # its edges blend with others
        # Before a longer hold of its letter, it may be only the forming of that one.
        if holds and holds[-1].probabilities.argmax() == mean.argmax() and holds[-1].seconds > weights.sum():
            alike = shape_distance(shapes[own], holds[-1].hand.shape) < _SAME_SHAPE
            margin = min(margin, weights[alike].sum() / pace - settings.shortest)
        stillest = moments[first + int(weights.argmax())].hand
        start, end = times[first] - seconds[first] * bool(first), times[last - 1]
        formed = float(np.interp(min(0.2 * weights.sum(), _ARRIVED), weights.cumsum(), times[own]))
        holds.append(Hold(float(start), float(end), margin / _SOFTNESS, mean, stillest, float(weights.sum()), formed))
    return holds[::-1]


def _is_passing(times: np.ndarray, places: np.ndarray) -> bool:
    """A hand that crosses the view and never slows. If its letter flickers, that would pass for a very fast pace."""
    crossed, seconds = math.dist(places[0], places[-1]), times[-1] - times[0]
    if crossed < _PASSING * max(1, seconds):
        return False
    speeds = np.linalg.norm(places[2:] - places[:-2], axis=1) / (times[2:] - times[:-2] + 1e-9)
    return bool(np.all(speeds > crossed / seconds / 4))


def _pace(lengths: np.ndarray, longest: float, settings: SpellingSettings) -> float:
    """The length of a usual letter: a mean of the runs, in which the short ones count for little."""
    lengths = np.minimum(lengths, longest) + 1e-9
    weights = lengths**1.5
    weights[lengths.argmax()] *= _LONGEST_COUNTS
    return max(math.exp(np.average(np.log(lengths), weights=weights)), settings.shortest_pace)


def _time_to_change(times: np.ndarray, shapes: np.ndarray) -> float:
    """How long the fingers take for a stride, on their way. A letter that is held for long does not alter it."""
    took, anchor = [], 0
    while anchor < len(times) - 1:
        ahead = shape_distance(shapes[anchor:], shapes[anchor])
        if not (reached := int((ahead > _STRIDE).argmax())):
            break
        left = int(np.flatnonzero(ahead[:reached] <= _STRIDE / 2)[-1])
        took.append((times[anchor + reached] - times[anchor + left]) * _STRIDE / (ahead[reached] - ahead[left]))
        anchor += reached
    return float(np.median(took)) if took else math.inf


def _shifted(times: np.ndarray, by: float) -> np.ndarray:
    """For each frame, the one nearest to that much later."""
    return np.interp(times + by, times, np.arange(len(times))).round().astype(int)


def _stillness(
    times: np.ndarray, shapes: np.ndarray, places: np.ndarray, pace: float, settings: SpellingSettings
) -> np.ndarray:
    """Of each frame, from 0 to 1."""
    before, after = (_shifted(times, sign * _WINDOW * pace) for sign in (-1, 1))
    path = np.cumsum(np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1))
    travel = (path[after] - path[before] + np.linalg.norm(places[after] - places[before], axis=1)) / 2
    flexing = shape_distance(shapes[after], shapes[before])
    stillness = 1 / (1 + (travel / settings.still_palm) ** 4 + (flexing / settings.still_fingers) ** 2)
    return np.interp(stillness, (_MOVING, 1), (0, 1))


def _crossing_costs(
    times: np.ndarray, shapes: np.ndarray, places: np.ndarray, pace: float, settings: SpellingSettings
) -> np.ndarray:
    """Of taking the frames before and from each one for the same letter, when the hand slid or changed there."""
    at = np.arange(len(times))
    first, last = np.minimum(_shifted(times, -pace / 2), at - 1).clip(0), _shifted(times, pace / 2) + 1

    def means(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sums = np.cumsum(np.concatenate([values[:1] * 0, values]), 0).T
        before, after = sums[..., at] - sums[..., first], sums[..., last] - sums[..., at]
        return (before / np.maximum(at - first, 1)).T, (after / (last - at)).T

    slid = np.linalg.norm(np.subtract(*means(places)), axis=1)
    # A hand that was moving before and after too is passing or drifting.
    outer = ((first, (first + at) // 2), ((at + last) // 2 - 1, last - 1))
    slid -= 2 * np.minimum(*(np.linalg.norm(places[a] - places[b], axis=1) for a, b in outer))
    before, after = places[(first + at) // 2], places[(at + last) // 2]
    bounced = np.minimum(*(np.linalg.norm(places - each, axis=1) for each in (before, after)))
    bounced -= np.linalg.norm(before - after, axis=1) / 2
    changed = shape_distance(*means(shapes))
    costs = np.maximum(np.maximum(slid, bounced) / settings.bounce, changed / settings.new_shape) - 1
    costs[0] = 0
    return costs * ((costs > 0) & (costs >= np.roll(costs, 1)) & (costs > np.roll(costs, -1)))


def _best_cut(
    lengths: np.ndarray, regrets: np.ndarray, crossing: np.ndarray, edges: np.ndarray, shortest: float
) -> list[tuple[int, int, float]]:
    """Each letter's first frame, the one after its last, and by how much it beats being none.

    A letter gains its length less the shortest, and loses what its frames would rather have been and what it crosses.
    """
    bounds = np.append(edges, len(lengths))

    def sums(values: np.ndarray) -> np.ndarray:
        return np.cumsum(np.concatenate([values[:1] * 0, values]), 0)

    length, regret, crossed = sums(lengths)[bounds], sums(regrets)[bounds], sums(crossing)
    gains = length - length[:, None] - np.stack([(regret - start).min(1) for start in regret]) - shortest
    gains -= crossed[bounds] - crossed[np.minimum(bounds + 1, len(lengths))][:, None]
    best, starts = np.zeros(len(bounds)), [-1] * len(bounds)
    for end in range(1, len(bounds)):
        totals = best[:end] + gains[:end, end] + _DOUBT
        start = int(totals.argmax())
        best[end], starts[end] = (totals[start], start) if totals[start] > best[end - 1] else (best[end - 1], -1)
    chosen, end = [], len(bounds) - 1
    while end:
        if starts[end] >= 0:
            chosen.append((starts[end], end))
        end = starts[end] if starts[end] >= 0 else end - 1
    chosen.reverse()
    margins = [gains[span] for span in chosen]
    for at, (one, other) in enumerate(itertools.pairwise(chosen)):
        weaker = at + (gains[other] < gains[one])  # which may be only more of its neighbour
        margins[weaker] = min(margins[weaker], gains[one] + gains[other] - gains[one[0], other[1]])
    return [(bounds[a], bounds[b], float(margin)) for (a, b), margin in zip(chosen, margins, strict=True)]
