"""The tracker beside MediaPipe's graph, on every frame of the same clips."""

import itertools
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from slr import Recognizer
from slr.benchmark.quality.streams import best_label
from slr.data.samples import Sample
from slr.landmarks import FrameLandmarks, Hand
from slr.media.clips import Clip, Frame
from slr.tracking.reference import ReferenceTracker


def compare(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """CPU time and hands found. For a model that reads words from joints, also its top-1 on each one's hands."""
    seconds, hands, right, frames = defaultdict[str, float](float), Counter[str](), Counter[str](), 0
    words = recognizer.dynamic if recognizer.dynamic and not recognizer.dynamic.crop_size else None
    for sample in tqdm(samples, disable=None):
        clip = list(Clip(sample.path).frames(30))
        frames += len(clip)
        tracked = {"tracker": _with_tracker(recognizer, clip), "mediapipe": _with_mediapipe(clip)}
        for name, (sequence, spent) in tracked.items():
            seconds[name] += spent
            hands[name] += sum(len(frame.hands) for frame in sequence)
            if words:  # the tracker's time includes finding the face, which MediaPipe is given
                faced = (replace(a, face=b.face) for a, b in zip(sequence, tracked["tracker"][0], strict=True))
                right[name] += best_label(words, faced) == sample.label
    return {"clips": len(samples), "frames": frames} | {
        name: {
            "cpu_ms_a_frame": round(spent / frames * 1000, 1),
            "times_less": round(seconds["mediapipe"] / spent, 2),
            "hands": hands[name],
        }
        | ({"accuracy": round(right[name] / len(samples), 4)} if words else {})
        for name, spent in seconds.items()
    }


def _with_tracker(recognizer: Recognizer, clip: Sequence[Frame]) -> tuple[list[FrameLandmarks], float]:
    tracker, began = recognizer.tracker(), time.process_time()
    return list(tracker.follow(clip)), time.process_time() - began


def _with_mediapipe(clip: Sequence[Frame]) -> tuple[list[FrameLandmarks], float]:
    tracker, ids = ReferenceTracker(), itertools.count()  # it keeps no ids, so its hands are followed by position
    tracker.update(np.zeros_like(clip[0].pixels))  # its graph starts on the first frame
    began = time.process_time()
    found = [tracker.update(frame.pixels) for frame in clip]
    spent = time.process_time() - began
    return [
        FrameLandmarks(frame.time, tuple(Hand(points, 1, next(ids)) for points in each))
        for frame, each in zip(clip, found, strict=True)
    ], spent
