"""Errors in spelled words, at the signer's pace and at others, and letters typed by hands at rest."""

import itertools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tqdm import tqdm

from slr import Recognizer
from slr.data.samples import Sample
from slr.data.tracks import track
from slr.errors import DataError
from slr.leaderboard.records import Transcripts
from slr.leaderboard.scores import transcripts
from slr.media.clips import Clip
from slr.media.timing import Pacer
from slr.recognition.inputs.motion import raised_hands
from slr.runtime import CORES
from slr.tracking import CLIP_RATE

_RATES = (10, 15, 30)
_PACES, _SLOWER = (3, 5), 3  # letters a second, and times as slow
_REST_FRAMES, _REST_SECONDS, _REST_RATE = 6, 3, 15


def transcribe(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Transcripts]:
    """At each frame rate."""

    def spell(sample: Sample, rate: int) -> str:
        stream, pacer = recognizer.stream(), Pacer(rate)
        if sample.has_pixels:
            frames = recognizer.tracker().follow(Clip(sample.path).frames(rate))
        else:
            frames = (frame for frame in sample.landmarks() if pacer.is_due(frame.time))
        for frame in frames:
            stream.read(frame)
        return stream.finish()

    if not all(sample.has_pixels for sample in samples):
        for classifier in recognizer.classifiers:
            classifier.require_landmarks_suffice(str(samples[0].path.parent))
    found = {}
    with ThreadPoolExecutor(CORES) as pool:
        for rate in _RATES:
            spelled = tqdm(pool.map(spell, samples, itertools.repeat(rate)), f"{rate} fps", len(samples), disable=None)
            found[str(rate)] = transcripts(
                [(sample.label, text) for text, sample in zip(spelled, samples, strict=True)]
            )
    return found


def at_other_paces(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Each video is played at 30 frames a second, with frames dropped or repeated, and tracked afresh."""

    def spell(sample: Sample, pace: int | None) -> str:
        clip, stream, shown = Clip(sample.path), recognizer.stream(), 0
        speed = max(1, pace * max(clip.timestamps()) / len(sample.label)) if pace else 1 / _SLOWER
        for frame in clip.frames():
            while shown / CLIP_RATE <= frame.time / speed:
                stream.push(frame.pixels, shown / CLIP_RATE)
                shown += 1
        return stream.finish()

    if not all(sample.has_pixels for sample in samples):
        raise DataError("this measure needs videos")
    found = {}
    with ThreadPoolExecutor(CORES) as pool:
        for pace in (None, *_PACES):
            name = f"{pace} letters a second" if pace else f"{_SLOWER} times as slow"
            spelled = tqdm(pool.map(spell, samples, itertools.repeat(pace)), name, len(samples), disable=None)
            found[name] = transcripts([(s.label, text) for text, s in zip(spelled, samples, strict=True)]).model_dump()
    return found


def strays(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Signs typed a minute by real hands at rest.

    Takes the clips that open or close with hands in view but lowered, and plays those frames back and forth.
    """
    resting = [
        (sample, end)
        for sample, sequence in zip(samples, (list(load()) for load in track(samples)), strict=True)
        for end in (slice(_REST_FRAMES), slice(-_REST_FRAMES, None))
        if all(tracked.hands and not raised_hands(tracked) for tracked in sequence[end])
    ]
    if not resting:
        raise DataError("none of these clips opens with a face and resting hands in view")

    def typed(rest: tuple[Sample, slice]) -> list[str]:
        sample, end = rest
        frames = [frame.pixels for frame in Clip(sample.path).frames(CLIP_RATE)][end]
        stream = recognizer.stream()
        for at, pixels in zip(range(_REST_SECONDS * _REST_RATE), itertools.cycle(frames + frames[::-1]), strict=False):
            stream.push(pixels, at / _REST_RATE)
        stream.finish()
        return [sign.label for sign in stream.signs]

    with ThreadPoolExecutor(CORES) as pool:
        labels = [
            label for found in tqdm(pool.map(typed, resting), total=len(resting), disable=None) for label in found
        ]
    minutes = len(resting) * _REST_SECONDS / 60
    return {"clips": len(resting), "minutes": minutes, "strays": labels, "a_minute": round(len(labels) / minutes, 2)}
