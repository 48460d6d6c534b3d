"""Moving signs in streams: several in a row, and auto mode's routing."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from slr import Recognizer, Sign
from slr.data.samples import Sample
from slr.data.tracks import track
from slr.data.variants import CLIP_RATE
from slr.errors import DataError
from slr.landmarks import FrameLandmarks
from slr.media.clips import Clip
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.decoding.words import WordReader, read_sign
from slr.recognition.inputs.motion import trim
from slr.runtime import CORES
from slr.tracking import Tracker

_JOINED = 5
_ANY_FRAME = np.empty((1, 1, 3), np.uint8)  # sequence come with all that a model needs of their frames


def read_scenes(words: Classifier, sequence: Sequence[FrameLandmarks]) -> tuple[list[Sign], list[float]]:
    """The signs in tracked sequence, and how long after its end each one appeared."""
    transcript, appeared = Transcript(), dict[tuple[int, str], float]()
    reader = WordReader(words, transcript)
    # A clip's end is followed by an empty picture, as when the hands have left.
    after = [FrameLandmarks(sequence[-1].time + step / 25) for step in range(1, 15)]
    for tracked in [*sequence, *after]:
        reader.update(tracked, _ANY_FRAME)
        for at, sign in enumerate(transcript.signs):
            appeared.setdefault((at, sign.label), tracked.time)
    return transcript.signs, [appeared[at, sign.label] - sign.end for at, sign in enumerate(transcript.signs)]


def join(samples: Sequence[Sample]) -> list[list[Sample]]:
    """Groups of five clips by one signer, in a fixed shuffled order. Left-over clips are not used."""
    by_signer = defaultdict(list)
    for sample in random.Random(0).sample(list(samples), len(samples)):
        by_signer[sample.signer].append(sample)
    return [own[at : at + _JOINED] for own in by_signer.values() for at in range(0, len(own) - _JOINED + 1, _JOINED)]


def track_joined(group: Sequence[Sample]) -> list[FrameLandmarks]:
    """One tracker runs through the cuts, as it would through one file."""
    tracker, sequence = Tracker(faces=True), list[FrameLandmarks]()
    for sample in group:
        start = sequence[-1].time + 0.04 if sequence else 0
        if sample.landmarks is None:
            sequence += [
                tracker.update(frame.pixels, start + frame.time) for frame in Clip(sample.path).frames(CLIP_RATE)
            ]
        else:
            sequence += [replace(tracked, time=start + tracked.time) for tracked in track([sample])[0]]
    return sequence


def sign_errors(words: Classifier, samples: Sequence[Sample]) -> dict[str, Any]:
    """Edits over signs in joined streams, beside the top-1 error of the same clips alone."""
    if not (groups := join(samples)):
        raise DataError(f"no signer has {_JOINED} clips in this split")
    with ThreadPoolExecutor(CORES) as pool:
        streams = list(tqdm(pool.map(track_joined, groups), total=len(groups), disable=None))
    edits, delays = 0, []
    for group, sequence in zip(groups, streams, strict=True):
        signs, waits = read_scenes(words, sequence)
        edits += Levenshtein.distance([sample.label for sample in group], [sign.label for sign in signs])
        delays += waits
    used = [sample for group in groups for sample in group]
    alone = [read_sign(words, sequence).label if sequence else None for sequence in map(trim, track(used))]
    return {
        "streams": len(groups),
        "sign_error_rate": round(edits / len(used), 4),
        "isolated_error": round(float(np.mean([label != s.label for label, s in zip(alone, used, strict=True)])), 4),
        "seconds_after_end_p50": round(float(np.median(delays)), 2),
        "within_half_a_second": round(float(np.mean(np.array(delays) <= 0.5)), 4),
    }


def routing(auto: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Whether each clip came out as letters, words, both or nothing."""

    def kind(sample: Sample) -> str:
        kinds = {"letters" if len(sign.label) == 1 else "words" for sign in auto.predict(sample.path).signs}
        return "both" if len(kinds) > 1 else next(iter(kinds), "nothing")

    with ThreadPoolExecutor(CORES) as pool:
        counts = Counter(tqdm(pool.map(kind, samples), total=len(samples), disable=None))
    return {"clips": len(samples)} | {name: counts[name] for name in ("letters", "words", "both", "nothing")}
