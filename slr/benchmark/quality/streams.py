"""Dynamic signs in streams: several in a row, and auto mode's routing."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from slr import Landmarks, Recognizer, Stream
from slr.data.samples import Sample
from slr.data.tracks import track
from slr.errors import DataError
from slr.labels import squeezed
from slr.landmarks import FrameLandmarks
from slr.media.clips import Clip
from slr.recognition.classifier import Classifier
from slr.recognition.inputs.motion import trim
from slr.recognition.word_signs import ADVICE
from slr.runtime import CORES
from slr.tracking import CLIP_RATE, Tracker

_JOINED = 5


def decode(recognizer: Recognizer, frames: Iterable[FrameLandmarks]) -> tuple[Stream, list[float]]:
    """The stream that has read these frames, and how long after its end each of its signs appeared."""
    stream, appeared, frames = recognizer.stream(), dict[tuple[int, str], float](), list(frames)
    # A clip's end is followed by an empty picture, as when the hands have left.
    for frame in [*frames, *(FrameLandmarks(frames[-1].time + step / 25) for step in range(1, 15))]:
        stream.read(frame)
        for at, sign in enumerate(stream.signs):
            appeared.setdefault((at, sign.label), frame.time)
    return stream, [appeared[at, sign.label] - sign.end for at, sign in enumerate(stream.signs)]


def join(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Groups of five clips by one signer, in a fixed shuffled order. Left-over clips are not used."""
    by_signer = defaultdict(list)
    for sample in random.Random(0).sample(list(samples), len(samples)):
        by_signer[sample.signer].append(sample)
    return [own[at : at + _JOINED] for own in by_signer.values() for at in range(0, len(own) - _JOINED + 1, _JOINED)]


def track_joined(group: Sequence[Sample]) -> list[FrameLandmarks]:
    """One tracker runs through the cuts, as it would through one file."""
    tracker, joined = Tracker(faces=True), list[FrameLandmarks]()
    for sample in group:
        start = joined[-1].time + 0.04 if joined else 0
        if sample.has_pixels:
            later = (replace(frame, time=start + frame.time) for frame in Clip(sample.path).frames(CLIP_RATE))
            joined += Landmarks.of(tracker.follow(later))
        else:
            joined += [replace(frame, time=start + frame.time) for frame in sample.landmarks()]
    return joined


def best_label(dynamic: Classifier, frames: Iterable[FrameLandmarks]) -> str:
    """For all of these frames as one sign."""
    return next(iter(dynamic.vocabulary.guesses(dynamic.read_dynamic(sign)))) if (sign := trim(frames)) else ""


def sign_errors(words: Classifier, samples: Sequence[Sample]) -> dict[str, Any]:
    """Edits over signs in joined streams, beside the same clips alone: their top-1 error, and their edits as typed."""
    if not (groups := join(samples)):
        raise DataError(f"no signer has {_JOINED} clips in this split")
    with ThreadPoolExecutor(CORES) as pool:
        streams = list(tqdm(pool.map(track_joined, groups), total=len(groups), disable=None))

    # One name for each sign of a stream, so that a synonym is no error.
    def named(labels: Iterable[str], group: Sequence[Sample]) -> list[str]:
        own = {squeezed(sample.label): sample.label for sample in group}
        same = [names for names in words.config.synonyms if any(sample.label in names for sample in group)]
        others = {squeezed(name): next(n for n in names if squeezed(n) in own) for names in same for name in names}
        return [(others | own).get(squeezed(label), label) for label in labels]

    edits, delays = 0, []
    for group, sequence in zip(groups, streams, strict=True):
        stream, waits = decode(Recognizer(words), sequence)
        edits += Levenshtein.distance([sample.label for sample in group], named((s.label for s in stream.signs), group))
        delays += waits
    used = [sample for group in groups for sample in group]
    alone, typed_edits = [], 0
    for sample, load in zip(used, track(used), strict=True):
        alone += named([best_label(words, landmarks := load())], [sample])
        typed = (sign.label for sign in decode(Recognizer(words), landmarks)[0].signs)
        typed_edits += Levenshtein.distance([sample.label], named(typed, [sample]))
    return {
        "streams": len(groups),
        "sign_error_rate": round(edits / len(used), 4),
        "isolated_error": round(float(np.mean([label != s.label for label, s in zip(alone, used, strict=True)])), 4),
        "isolated_sign_error_rate": round(typed_edits / len(used), 4),
        "seconds_after_end_p50": round(float(np.median(delays)), 2),
        "within_half_a_second": round(float(np.mean(np.array(delays) <= 0.5)), 4),
    }


def routing(auto: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Whether each clip came out as letters, words, both, nothing, or the advice to choose a word model."""

    def kind(sample: Sample) -> str:
        prediction = auto.predict(sample.path)
        kinds = {"letters" if word.is_spelled else "words" for word in prediction.words}
        return "both" if len(kinds) > 1 else next(iter(kinds), "advice" if prediction.message == ADVICE else "nothing")

    with ThreadPoolExecutor(CORES) as pool:
        counts = Counter(tqdm(pool.map(kind, samples), total=len(samples), disable=None))
    return {"clips": len(samples)} | {name: counts[name] for name in ("letters", "words", "both", "nothing", "advice")}
