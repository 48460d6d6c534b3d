"""Tracks a data set once, on all cores. Each file's result is cached by its content, so a stopped run resumes."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
from tqdm import tqdm

from slr import tracking
from slr.checkpoints import file_hash
from slr.data.cache import cache_root
from slr.data.include import to_scenes
from slr.data.samples import Sample
from slr.data.variants import PLAIN, vary_clip, vary_photo
from slr.errors import DataError, MediaError
from slr.landmarks import Face, FrameLandmarks, Hand
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.recognition.inputs.crops import with_crop
from slr.runtime import HAS_FAST_INT8
from slr.tracking import Tracker, find_hands
from slr.tracking.files import network_file, network_names
from slr.workers import spread

_HAND = np.dtype([("points", "f4", (21, 3)), ("score", "f4"), ("id", "i4")])
_SCENE = np.dtype([("time", "f8"), ("count", "u1"), ("hands", _HAND, 2), ("face", "f4", 3)])
# What a track depends on, besides its file and the networks.
_SOURCES = (
    "tracking/**/*.py",
    "tracking/ranges/*",
    "media/*.py",
    "runtime/*.py",
    "data/tracks.py",
    "data/variants.py",
    "recognition/static.py",
)
_LIBRARIES = ("av", "openvino", "pillow")


def cache_folder() -> Path:
    return cache_root() / f"tracks-{_tracker_digest()}-{'int8' if HAS_FAST_INT8 else 'float'}"


@cache
def _tracker_digest() -> str:
    package = Path(tracking.__file__).parents[1]
    files = [file for pattern in _SOURCES for file in sorted(package.glob(pattern))]
    files += map(network_file, network_names(faces=True))
    return hashlib.sha256(" ".join([*map(file_hash, files), *map(version, _LIBRARIES)]).encode()).hexdigest()[:16]


def track(samples: Sequence[Sample], variant: str = PLAIN, cluster: str | None = None) -> list[list[FrameLandmarks]]:
    """Each sample's sequence, whether it is a file or came as landmarks."""
    from_files = iter(track_files([sample.path for sample in samples if sample.landmarks is None], variant, cluster))
    return [next(from_files) if sample.landmarks is None else to_scenes(sample.landmarks) for sample in samples]


def with_crops(
    sample: Sample, sequence: list[FrameLandmarks], size: int, spare: float = 1.0, variant: str = PLAIN
) -> list[FrameLandmarks]:
    """A clip's tracked sequence with pictures of their hands, which the cache does not keep."""
    if sample.landmarks is not None:
        raise DataError(f"{sample.path.parent}: it holds only landmarks, and this network reads pixels")
    frames = vary_clip(Clip(sample.path), variant, track([sample])[0] if variant != PLAIN else [])
    return [with_crop(tracked, frame.pixels, size, spare) for tracked, frame in zip(sequence, frames, strict=True)]


def track_files(paths: Sequence[Path], variant: str = PLAIN, cluster: str | None = None) -> list[list[FrameLandmarks]]:
    """A clip's sequence, or a photo's two readings of each hand as two sequence. One error names all unreadable files.

    Ask for a photo's tight crop only once its plain track has shown a hand.
    """
    cache_folder().mkdir(parents=True, exist_ok=True)
    entries = [_entry(path, variant) for path in paths]
    todo = {entry: path for entry, path in zip(entries, paths, strict=True) if not entry.exists()}
    plain = [[] for _ in todo] if variant == PLAIN else track_files(list(todo.values()), PLAIN, cluster)
    jobs = [(path.resolve(), variant, sequence) for path, sequence in zip(todo.values(), plain, strict=True)]
    problems = []
    outcomes = zip(todo, spread(_track_file, jobs, cluster), strict=True)
    for entry, outcome in tqdm(outcomes, "Tracking", len(todo), unit="file", disable=None if todo else True):
        if isinstance(outcome, str):
            problems.append(outcome)
            continue
        with (partial := entry.with_suffix(f".{os.getpid()}.tmp")).open("wb") as file:
            np.save(file, outcome)
        partial.replace(entry)
    if problems:
        raise DataError("Fix or remove these files:\n" + "\n".join(problems))
    return [_unpack(np.load(entry)) for entry in entries]


def _entry(path: Path, variant: str) -> Path:
    suffix = "" if variant == PLAIN else f"-{variant}"
    try:
        return cache_folder() / f"{file_hash(path)}{suffix}.npy"
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error


def _track_file(job: tuple[Path, str, list[FrameLandmarks]]) -> np.ndarray | str:
    """The packed sequence, or what is wrong with the file."""
    path, variant, plain = job
    try:
        media = open_media(path)
        if isinstance(media, Clip):
            tracker = Tracker(faces=True)
            return _pack([tracker.update(frame.pixels, frame.time) for frame in vary_clip(media, variant, plain)])
    except MediaError as error:
        return str(error)
    photo = vary_photo(media, variant, plain)
    return _pack([FrameLandmarks(0.0, hands) for hands in zip(*find_hands(photo), strict=True)])


def _pack(sequence: list[FrameLandmarks]) -> np.ndarray:
    rows = np.zeros(len(sequence), _SCENE)
    for row, tracked in zip(rows, sequence, strict=True):
        row["time"], row["count"] = tracked.time, len(tracked.hands)
        for slot, hand in enumerate(tracked.hands):
            row["hands"][slot] = hand.points, hand.score, hand.id
        if tracked.face:
            row["face"] = *tracked.face.centre, tracked.face.width
    return rows


def _unpack(rows: np.ndarray) -> list[FrameLandmarks]:
    hands = rows["hands"]
    points, scores, ids = hands["points"], hands["score"].tolist(), hands["id"].tolist()
    return [
        FrameLandmarks(
            time,
            tuple(Hand(points[at, slot], scores[at][slot], ids[at][slot]) for slot in range(count)),
            Face(face[:2], float(face[2])) if face[2] else None,
        )
        for at, (time, count, face) in enumerate(zip(rows["time"].tolist(), rows["count"], rows["face"], strict=True))
    ]
