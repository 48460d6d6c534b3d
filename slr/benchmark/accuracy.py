"""Accuracy on photos and on clips of one sign. A missed hand counts as wrong."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from tqdm import tqdm

from slr import Recognizer, Sign
from slr.benchmark.streams import read_scenes
from slr.data.samples import Sample
from slr.data.tracks import track
from slr.recognition.motion import trim
from slr.recognition.words import read_sign
from slr.runtime import CORES


def measure(recognizer: Recognizer, samples: Sequence[Sample], variant: str = "plain") -> dict[str, Any]:
    if recognizer.words is None:
        with ThreadPoolExecutor(CORES) as pool:
            predictions = pool.map(recognizer.predict, [sample.path for sample in samples])
            signs = [next(iter(p.signs), None) for p in tqdm(predictions, total=len(samples), disable=None)]
        return _score(samples, signs)
    words, tracks = recognizer.words, track(samples, variant)
    cut = [trim(scenes) for scenes in tracks]
    signs = [read_sign(words, scenes) if scenes else None for scenes in cut]
    typed = [[sign.label for sign in read_scenes(words, scenes)[0]] for scenes in tracks]
    return {
        # What `slr predict` prints, where the segmenter finds the sign and an unsure one is left out.
        "typed_exactly": _share([labels == [sample.label] for labels, sample in zip(typed, samples, strict=True)]),
        "typed_nothing": _share([not labels for labels in typed]),
        **_score(samples, signs),
    }


def _score(samples: Sequence[Sample], signs: Sequence[Sign | None]) -> dict[str, Any]:
    pairs = list(zip(samples, signs, strict=True))
    right = np.array([bool(sign and sign.label == sample.label) for sample, sign in pairs])
    confidence = np.array([sign.confidence if sign else 0 for sign in signs])
    bins = np.minimum(confidence * 10, 9).astype(int)

    def by(key: Callable[[Sample], str]) -> dict[str, float]:
        keys = np.array([key(sample) for sample in samples])
        return {str(name): _share(right[keys == name]) for name in np.unique(keys)}

    return {
        "samples": len(samples),
        "accuracy": _share(right),
        "top_5": _share([bool(sign and sample.label in (sign.label, *sign.alternatives)) for sample, sign in pairs]),
        "hands_found": _share([sign is not None for sign in signs]),
        "calibration_error": round(float(np.abs(np.bincount(bins, right - confidence)).sum() / len(right)), 4),
        "by_source": by(lambda sample: sample.source),
        "by_label": by(lambda sample: sample.label),
    }


def _share(flags: Any) -> float:
    return round(float(np.mean(flags)), 4)
