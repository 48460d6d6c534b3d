"""Predictions for photos and for clips of one sign.

Hands come from the cache of tracks, so that many models share one pass of the tracker. From there on, this calls what
`predict` calls.
"""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from tqdm import tqdm

from slr import Recognizer
from slr.benchmark.quality.streams import decode
from slr.data.samples import Sample, spaced
from slr.data.tracks import track, with_crops
from slr.data.variants import CORRUPTIONS, LANDMARKS_ONLY, PLAIN, vary_photo
from slr.errors import DataError
from slr.labels import squeezed
from slr.landmarks import FrameLandmarks
from slr.leaderboard import scores
from slr.leaderboard.records import Guesses, Predictions
from slr.leaderboard.rows import MIRRORED, is_symmetric
from slr.media.files import open_media
from slr.recognition.classifier import Classifier
from slr.recognition.inputs.motion import trim
from slr.recognition.still import read_still
from slr.runtime import CORES


def measure(recognizer: Recognizer, samples: Sequence[Sample], variant: str, corruptions: int) -> dict[str, Any]:
    """The fields of a Result. `corruptions` is how many of the samples are also tried in poor conditions."""
    photos = [sample.is_still for sample in samples]
    classifier = recognizer.static if all(photos) else recognizer.dynamic
    if classifier is None or any(photos) != all(photos):
        raise DataError(f"{recognizer.name} is scored on {'photos' if recognizer.static else 'clips of one sign'} only")
    if variant == LANDMARKS_ONLY or not all(sample.has_pixels for sample in samples):
        classifier.require_landmarks_suffice(str(samples[0].path.parent))
    if any(len(sample.signs) != 1 for sample in samples):
        raise DataError("accuracy needs one sign in each sample; for sentences or unknown signs, measure words")
    # Another model may spell the same label in another way.
    spelling = {squeezed(sample.label): sample.label for sample in samples}

    def guess(chosen: Sequence[Sample], variant: str) -> list[Guesses]:
        found = (
            _photo_guesses(classifier, chosen, variant) if all(photos) else _clip_guesses(classifier, chosen, variant)
        )
        return [
            {spelling.get(squeezed(label), label): probability for label, probability in each.items()} for each in found
        ]

    labels, guesses = [sample.label for sample in samples], guess(samples, variant)
    predictions = Predictions.of(labels, [(sample.source, sample.signer) for sample in samples], guesses)
    found: dict[str, Any] = {
        "predictions": predictions,
        "scores": scores.score(predictions, needs_hand=classifier.needs_hand),
    }
    if corruptions and variant == PLAIN and samples[0].has_pixels:
        some = spaced(list(range(len(samples))), corruptions)
        symmetric = is_symmetric([member.model_dump() for member in classifier.config.members])
        tried = {PLAIN: [guesses[at] for at in some]} | {
            name: guess([samples[at] for at in some], name)
            for name in CORRUPTIONS
            if not (symmetric and name == MIRRORED)
        }
        found["robustness"] = {
            name: scores.trial([next(iter(each), None) == labels[at] for at, each in zip(some, own, strict=True)])
            for name, own in tried.items()
        }
    if not all(photos):
        # What `slr predict` prints, where the segmenter must find the sign and an unsure one is left out.
        reader, frames_of = Recognizer(classifier), _remembered(classifier, samples, variant)
        typed = _each(lambda at: decode(reader, frames_of(at))[0].signs, len(samples), "typed")
        texts = [" ".join(spelling.get(squeezed(sign.label), sign.label) for sign in signs) for signs in typed]
        found["typed"] = {"all": scores.transcripts(list(zip(labels, texts, strict=True)))}
    return found


def _photo_guesses(static: Classifier, samples: Sequence[Sample], variant: str) -> list[Guesses]:
    plain = track(samples) if variant != PLAIN else []
    tracks = track(samples, variant) if static.uses_hands else []

    def read(at: int) -> Guesses:
        sample, pixels = samples[at], None
        if sample.has_pixels and variant != LANDMARKS_ONLY:
            if not isinstance(photo := open_media(sample.path), np.ndarray):
                raise DataError(f"{sample.path}: a clip among photos")
            pixels = vary_photo(photo, variant, list(plain[at]()) if plain else [])
        reading = read_still(static, pixels, tracks[at]().readings() if tracks else [])
        return static.vocabulary.guesses(reading.probabilities) if reading else {}

    return _each(read, len(samples), variant)


def _clip_guesses(dynamic: Classifier, samples: Sequence[Sample], variant: str) -> list[Guesses]:
    frames_of = _remembered(dynamic, samples, variant)

    def read(at: int) -> Guesses:
        return dynamic.vocabulary.guesses(dynamic.read_dynamic(sign)) if (sign := trim(frames_of(at))) else {}

    return _each(read, len(samples), variant)


def _remembered(
    dynamic: Classifier, samples: Sequence[Sample], variant: str
) -> Callable[[int], Iterable[FrameLandmarks]]:
    """Each sample's frames by its number, with as much of their pixels as the model needs."""
    tracks, size = track(samples, variant), dynamic.crop_size * (variant != LANDMARKS_ONLY)
    return lambda at: with_crops(samples[at], tracks[at](), size, variant=variant) if size else tracks[at]()


def _each[Outcome](read: Callable[[int], Outcome], count: int, title: str) -> list[Outcome]:
    pool = ThreadPoolExecutor(CORES)
    try:
        return list(tqdm(pool.map(read, range(count)), title, count, leave=False, disable=None))
    finally:
        pool.shutdown(cancel_futures=True)
