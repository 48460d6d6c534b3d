"""Compares a bundle with its source on rendered hands, since whoever exports a model may have none of its data."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from slr.checkpoints import open_checkpoints
from slr.data.samples import spaced
from slr.errors import CheckpointError
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.classifier import Classifier
from slr.rendering import Poses, draw_hands, in_pixels, perform

_READINGS, _SIZE = 24, (320, 240)
_MOST_FLOAT, _MOST_INT8 = 0.002, 0.15  # error of the scores, as a share of their spread

Reading = Callable[[Classifier], np.ndarray]


def compare(sources: Sequence[Classifier], exports: Sequence[Classifier], *, int8: bool) -> dict[str, float]:
    """Raises unless each part of the export scores as its source does."""
    agreed, errors, seconds = [], [], np.zeros(2)
    for pair in zip(sources, exports, strict=True):
        timed = [[_timed(reading, classifier) for classifier in pair] for reading in _readings(pair[0])]
        seconds += np.median([[spent for _, spent in row] for row in timed], axis=0)
        scores = np.log(np.array([[probabilities for probabilities, _ in row] for row in timed]) + 1e-30)
        expected, actual = (scores - scores.mean(axis=2, keepdims=True)).swapaxes(0, 1)
        agreed += list(expected.argmax(axis=1) == actual.argmax(axis=1))
        errors.append(np.std(actual - expected) / (np.std(expected) + 1e-9))
    if not (error := np.max(errors)) <= (most := _MOST_INT8 if int8 else _MOST_FLOAT):
        advice = "; export it without --int8, or in another format" if int8 else "; try another format"
        raise CheckpointError(
            f"the export's scores are {error:.1%} off its source's, and {most:.1%} is allowed{advice}"
        )
    source_ms, export_ms = (seconds * 1000).round(2).tolist()
    return {
        "inputs": len(agreed),
        "agreed": int(sum(agreed)),
        "error": round(float(error), 5),
        "source_ms": source_ms,
        "export_ms": export_ms,
    }


def _timed(reading: Reading, classifier: Classifier) -> tuple[np.ndarray, float]:
    began = time.perf_counter()
    return reading(classifier), time.perf_counter() - began


def _readings(source: Classifier) -> Iterator[Reading]:
    poses: Poses = source.config.poses or open_checkpoints("letters")[0].config.poses
    labels = spaced(list(poses), _READINGS)
    for label, following in zip(labels, [*labels[1:], labels[0]], strict=True):
        if source.config.is_static:
            pose = np.array(poses[label])
            yield partial(Classifier.read_static, pixels=draw_hands([pose], *_SIZE), readings=[_hand(pose)])
        else:
            moments = perform("AAB", {"A": poses[label], "B": poses[following]}, rate=5, hold=0.2)
            frames = [
                source.remember(FrameLandmarks(at, (_hand(pose),), None, _SIZE, draw_hands([pose], *_SIZE)))
                for at, pose in moments
            ]
            yield partial(Classifier.read_dynamic, frames=frames)


def _hand(pose: np.ndarray) -> Hand:
    return Hand(in_pixels(pose, *_SIZE), 1)
