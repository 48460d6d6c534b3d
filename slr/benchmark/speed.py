"""Speed and memory, side by side with MediaPipe in one run."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from tqdm import tqdm

from slr import Recognizer
from slr.data.samples import Sample
from slr.media.clips import Clip, Frame
from slr.media.writing import write_clip
from slr.tracking import Tracker
from slr.tracking.reference import ReferenceTracker

# A small parent, since a child's peak memory starts from its parent's.
_TIMER = """
import json, resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
seconds = time.perf_counter() - began
print(json.dumps({"seconds": seconds, "cpu_seconds": used.ru_utime + used.ru_stime, "megabytes": megabytes}))
"""


def per_frame(recognizer: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """CPU time for every frame of each clip: MediaPipe's graph, our tracker, and our tracker with the model."""
    seconds, hands, frames = dict.fromkeys(("mediapipe", "tracker", "with_model"), 0.0), Counter[str](), 0
    for sample in tqdm(samples, disable=None):
        clip = list(Clip(sample.path).frames())
        frames += len(clip)
        reference, tracker, stream = ReferenceTracker(), Tracker(), recognizer.stream()
        reference.update(np.zeros_like(clip[0].pixels))  # its graph starts on the first frame
        for name in seconds:
            began = time.process_time()
            for frame in clip:
                if name == "mediapipe":
                    hands[name] += len(reference.update(frame.pixels))
                else:
                    step = tracker.update if name == "tracker" else stream.push
                    hands[name] += len(step(frame.pixels, frame.time).hands)
            seconds[name] += time.process_time() - began
    return {"clips": len(samples), "frames": frames} | {
        name: {
            "cpu_ms_a_frame": round(spent / frames * 1000, 1),
            "hands": hands[name],
            "times_less": round(seconds["mediapipe"] / spent, 2),
        }
        for name, spent in seconds.items()
    }


def commands(model: str, samples: Sequence[Sample]) -> dict[str, Any]:
    """Whole processes, from cold: `slr predict` on a photo and on 720p clips, and a plain MediaPipe loop."""
    predict = [sys.executable, "-m", "slr", "predict", "--model", model]
    with tempfile.TemporaryDirectory() as folder:
        photo, short, long = Path(folder, "photo.jpg"), Path(folder, "30.mp4"), Path(folder, "120.mp4")
        Image.fromarray(next(play(samples, (4000, 3000))).pixels).save(photo)
        write_clip(itertools.islice(play(samples, (1280, 720)), 30 * 30), short)
        write_clip(itertools.islice(play(samples, (1280, 720)), 120 * 30), long)
        ours, plain = (
            time_process([*predict, str(short)], 3),
            time_process([sys.executable, "-m", "slr.tracking.reference", str(short)], 1),
        )
        return {
            "photo_12_megapixels": time_process([*predict, str(photo)], 5),
            "clip_30_s": ours,
            "clip_30_s_plain_loop": plain,
            "times_less": {key: round(plain[key] / ours[key], 2) for key in ("seconds", "cpu_seconds")},
            "clip_120_s": time_process([*predict, str(long)], 1),
        }


def play(samples: Sequence[Sample], size: tuple[int, int]) -> Iterator[Frame]:
    """The clips' frames at 30 a second, padded to one size, for ever."""
    frames = (frame for sample in itertools.cycle(samples) for frame in Clip(sample.path).frames())
    for at, frame in enumerate(frames):
        yield Frame(
            np.asarray(ImageOps.pad(Image.fromarray(frame.pixels), size, Image.Resampling.BILINEAR, "gray")), at / 30
        )


def time_process(command: list[str], runs: int) -> dict[str, float]:
    results = [json.loads(subprocess.check_output([sys.executable, "-c", _TIMER, *command])) for _ in range(runs)]
    return {key: round(statistics.median(result[key] for result in results), 2) for key in results[0]}
