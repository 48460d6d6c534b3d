"""Predictions for photos and for clips of one sign.

Hands come from the cache of tracks, so that many models share one pass of the tracker. From there on, this calls what
`predict` calls.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from tqdm import tqdm

from slr import Recognizer
from slr.benchmark.quality.streams import read_scenes
from slr.data.samples import Sample, spaced
from slr.data.tracks import track, with_crops
from slr.data.variants import CORRUPTIONS, PLAIN, vary_photo
from slr.errors import DataError
from slr.labels import folded
from slr.landmarks import FrameLandmarks
from slr.leaderboard import scores
from slr.leaderboard.records import Guesses, Predictions
from slr.media.files import open_media
from slr.recognition.classifier import Classifier
from slr.recognition.inputs.motion import trim
from slr.recognition.photo import read_still
from slr.recognition.results import top_guesses
from slr.runtime import CORES


def measure(recognizer: Recognizer, samples: Sequence[Sample], variant: str, corruptions: int) -> dict[str, Any]:
    """The fields of a Result. `corruptions` is how many of the samples are also tried in poor conditions."""
    photos = [sample.is_photo for sample in samples]
    classifier = recognizer.static if all(photos) else recognizer.dynamic
    if classifier is None or any(photos) != all(photos):
        raise DataError(f"{recognizer.name} is scored on {'photos' if recognizer.static else 'clips of one sign'} only")
    # Another model may spell the same label in another case.
    spelling = {folded(sample.label): sample.label for sample in samples}

    def guess(chosen: Sequence[Sample], variant: str) -> list[Guesses]:
        found = (
            _photo_guesses(classifier, chosen, variant) if all(photos) else _clip_guesses(classifier, chosen, variant)
        )
        return [
            {spelling.get(folded(label), label): probability for label, probability in each.items()} for each in found
        ]

    labels, guesses = [sample.label for sample in samples], guess(samples, variant)
    predictions = Predictions.of(labels, [(sample.source, sample.signer) for sample in samples], guesses)
    found: dict[str, Any] = {
        "predictions": predictions,
        "scores": scores.score(predictions, needs_hand=classifier.needs_hand),
    }
    if corruptions and variant == PLAIN and samples[0].landmarks is None:
        some = spaced(list(range(len(samples))), corruptions)
        tried = {PLAIN: [guesses[at] for at in some]} | {
            name: guess([samples[at] for at in some], name) for name in CORRUPTIONS
        }
        found["robustness"] = {
            name: scores.trial([next(iter(each), None) == labels[at] for at, each in zip(some, own, strict=True)])
            for name, own in tried.items()
        }
    if not all(photos):
        # What `slr predict` prints, where the segmenter must find the sign and an unsure one is left out.
        typed = [read_scenes(classifier, frames)[0] for frames in _remembered(classifier, samples, variant)]
        texts = [" ".join(sign.label for sign in signs) for signs in typed]
        found["typed"] = {"all": scores.transcripts(list(zip(labels, texts, strict=True)))}
    return found


def _photo_guesses(static: Classifier, samples: Sequence[Sample], variant: str) -> list[Guesses]:
    untracked: list[list[FrameLandmarks]] = [[] for _ in samples]
    plain = track(samples) if variant != PLAIN else untracked
    tracks = track(samples, variant) if static.uses_hands else untracked

    def read(at: int) -> Guesses:
        if not isinstance(pixels := open_media(samples[at].path), np.ndarray):
            raise DataError(f"{samples[at].path}: a clip among photos")
        hands = list(zip(*(frame.hands for frame in tracks[at]), strict=True))
        reading = read_still(static, vary_photo(pixels, variant, plain[at]), hands)
        return top_guesses(static.labels, reading.probabilities) if reading else {}

    return _each(read, len(samples), variant)


def _clip_guesses(words: Classifier, samples: Sequence[Sample], variant: str) -> list[Guesses]:
    cuts = [trim(frames) for frames in _remembered(words, samples, variant)]
    return _each(
        lambda at: top_guesses(words.labels, words.read_dynamic(cuts[at])) if cuts[at] else {}, len(cuts), variant
    )


def _remembered(words: Classifier, samples: Sequence[Sample], variant: str) -> list[list[FrameLandmarks]]:
    tracks = track(samples, variant)
    if not words.crop_size:
        return tracks
    return [with_crops(*pair, words.crop_size, variant=variant) for pair in zip(samples, tracks, strict=True)]


def _each(read: Callable[[int], Guesses], count: int, title: str) -> list[Guesses]:
    pool = ThreadPoolExecutor(CORES)
    try:
        return list(tqdm(pool.map(read, range(count)), title, count, leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)
