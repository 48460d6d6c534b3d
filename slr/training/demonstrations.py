"""Builds the dictionary: for each sign, the average of training clips that agree with one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from slr import Recognizer
from slr.checkpoints.taught import STEPS
from slr.landmarks.types import BONES
from slr.learning.dictionary import Entry, write_signs
from slr.recognition.classifier import Classifier
from slr.recognition.inputs.motion import HAS_FACE, PRESENT, trim
from slr.training.examples import MOTION_STEPS, Example, Examples
from slr.training.joining import cores

_ALIKE = 0.55  # the cosine between two clips' embeddings
_NEAR = 0.46  # and the face widths between their joints, once aligned; two variants of a sign are further apart
_ONE_HAND = 0.25  # face widths between two readings of it
_MOST = 4  # clips in an average; more blur it
_LEAD = 4  # steps of the rise and the fall that are kept


@dataclass(frozen=True)
class _Take:
    motion: np.ndarray  # (STEPS, 2, 21, 5), right-handed
    embedding: np.ndarray
    seconds: float


def build_dictionary(recognizer: Recognizer, examples: Examples, out: Path) -> dict[str, int]:
    """A sign of which no two clips agree is left out. Of several averages, the one that reads best is kept."""
    words = recognizer.dynamic
    assert words
    by_label = defaultdict[str, dict[bytes, Example]](dict)
    for example in examples.train + examples.val:
        by_label[example.label].setdefault(example.sample.path.stem.encode(), example)
    entries, read_back = [], 0
    for label in tqdm(words.labels, "Averaging signs", disable=None):
        distinct = {each.digest: each for each in by_label[label].values() if each.motion[..., HAS_FACE].any()}
        takes = [_take(words, example) for example in distinct.values()]
        averages = [Entry(label, *_average(group)) for group in _agreeing(takes)]
        if averages:
            entries.append(best := max(averages, key=lambda entry: _confidence(words, entry)))
            read_back += any(label in (s.label, *s.synonyms) for s in recognizer.lookup(best.landmarks(), 1))
    write_signs(entries, out)
    return {"labels": len(words.labels), "demonstrated": len(entries), "read_back": read_back}


def _confidence(words: Classifier, entry: Entry) -> float:
    return float(words.read_dynamic(trim(entry.landmarks()))[words.labels.index(entry.label)])


def _take(words: Classifier, example: Example) -> _Take:
    frames, motion = trim(example.landmarks()), example.motion.astype(np.float32)
    first, last = np.clip(
        cores(torch.from_numpy(motion)[None])[0].numpy() + np.array([-_LEAD, _LEAD]), 0, MOTION_STEPS - 1
    )
    motion = motion[np.linspace(first, last, STEPS).round().astype(int)]
    motion = _without_ghost(motion)
    elbows = (2.5 * motion[:, :, 0, 0] - 1.5 * motion[:, :, 9, 0]).sum(0)
    if elbows[0] > elbows[1]:
        motion[..., 0] *= -1
    embedding = np.concatenate([each / np.linalg.norm(each) for each in words.embed_dynamic(frames).values()])
    seconds = (frames[-1].time - frames[0].time) * (last - first) / (MOTION_STEPS - 1)
    return _Take(motion, embedding / np.linalg.norm(embedding), seconds)


def _without_ghost(motion: np.ndarray) -> np.ndarray:
    """A tracker may take one hand for two: both at once, or by turns."""
    present = motion[:, :, 0, PRESENT] > 0
    apart = np.linalg.norm(motion[:, 0, :, :2] - motion[:, 1, :, :2], axis=-1).mean(-1)
    if (present.all(1) & (apart > _ONE_HAND)).mean() >= 0.15:
        return motion
    one = np.where(present[:, 0, None, None, None], motion[:, :1], motion[:, 1:])
    return np.concatenate([one, one * 0], 1)


def _agreeing(takes: Sequence[_Take]) -> Iterator[list[_Take]]:
    """For each take that has any, itself and those nearest to it, aligned to its timing."""
    for seed in takes[:8]:
        alike = sorted((take for take in takes if take is not seed), key=lambda take: -take.embedding @ seed.embedding)
        aligned = [_aligned(take, seed) for take in alike[:_MOST] if take.embedding @ seed.embedding >= _ALIKE]
        if near := [take for distance, take in sorted(aligned, key=lambda each: each[0]) if distance < _NEAR]:
            yield [seed, *near[: _MOST - 1]]


def _aligned(take: _Take, seed: _Take) -> tuple[float, _Take]:
    """By dynamic time warping, with the hands in whichever order fits."""
    best = []
    for motion in (take.motion, take.motion[:, ::-1]):
        ours, theirs = seed.motion[:, None], motion[None]
        apart = ours[..., :2] - theirs[..., :2]
        place = apart.mean(-2, keepdims=True)
        gaps = 1.5 * np.linalg.norm(apart - place, axis=-1).mean(-1) + 0.35 * np.linalg.norm(place[..., 0, :], axis=-1)
        both, either = (how(ours[..., 0, PRESENT], theirs[..., 0, PRESENT]) for how in (np.minimum, np.maximum))
        costs = (gaps * both + 0.7 * (either - both)).sum(-1) / np.maximum(either.sum(-1), 1)
        steps = _warp(costs)
        best.append((float(costs[np.arange(STEPS), steps].mean()), _Take(motion[steps], take.embedding, take.seconds)))
    return min(best, key=lambda each: each[0])


def _warp(costs: np.ndarray) -> np.ndarray:
    """For each row a column, which stays or moves on by up to three."""
    edge = 0.15 * np.arange(STEPS)
    totals, moves = costs[0] + edge, []
    for row in costs[1:]:
        options = np.stack([np.append([np.inf] * by, totals[: STEPS - by]) + 0.05 * abs(by - 1) for by in range(4)])
        moves.append(options.argmin(0))
        totals = options.min(0) + row
    steps = [int((totals + edge[::-1]).argmin())]
    for move in reversed(moves):
        steps.append(steps[-1] - move[steps[-1]])
    return np.array(steps[::-1])


def _average(takes: Sequence[_Take]) -> tuple[np.ndarray, float]:
    """Bone by bone, since averaged joints give short fingers."""
    motions = np.stack([take.motion for take in takes])
    weights = motions[..., :1, PRESENT, None] / np.maximum(motions[..., :1, PRESENT, None].sum(0), 1)
    points = (motions[..., :3] * weights).sum(0)
    for start, end in BONES:
        bones = motions[..., end, :3] - motions[..., start, :3]
        mean, length = (
            (each * weights[..., 0, :]).sum(0) for each in (bones, np.linalg.norm(bones, axis=-1)[..., None])
        )
        points[..., end, :] = points[..., start, :] + mean * length / (np.linalg.norm(mean, axis=-1)[..., None] + 1e-6)
    points[motions[..., 0, PRESENT].mean(0) < 0.5] = np.nan
    for slot in range(2):
        seen = np.flatnonzero(np.isfinite(points[:, slot, 0, 0]))
        if len(seen) < STEPS // 6:
            points[:, slot] = np.nan
            continue
        # The tracker's lapses are bridged.
        span, known = np.arange(seen[0], seen[-1] + 1), points[seen, slot].reshape(len(seen), -1)
        points[span, slot] = np.stack([np.interp(span, seen, each) for each in known.T], 1).reshape(-1, 21, 3)
    return points, float(np.clip(np.median([take.seconds for take in takes]), 0.6, 3))
