"""Tracks a data set once, on all cores. Each file's result is cached by its content, so a stopped run resumes."""

import hashlib
import io
from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from tqdm import tqdm

from slr import tracking
from slr.cache import cache_root
from slr.checkpoints import file_hash
from slr.data.samples import Sample
from slr.data.variants import LANDMARKS_ONLY, PLAIN, vary_clip, vary_photo
from slr.errors import DataError, MediaError
from slr.landmarks import FrameLandmarks, Landmarks
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.outputs import replacing
from slr.recognition.inputs.crops import with_crop
from slr.runtime import HAS_FAST_INT8
from slr.tracking import Tracker, track_photo
from slr.tracking.files import network_file, network_names
from slr.workers import spread

# What a track depends on, besides its file and the networks.
_SOURCES = (
    "tracking/**/*.py",
    "tracking/ranges/*",
    "landmarks/types.py",
    "landmarks/sequence.py",
    "landmarks/identity.py",
    "media/*.py",
    "runtime/*.py",
    "data/tracks.py",
    "data/variants.py",
    "recognition/inputs/static.py",
)
_LIBRARIES = ("av", "openvino", "pillow")

Loader = Callable[[], Landmarks]


def cache_folder() -> Path:
    return cache_root() / f"tracks-{_tracker_digest()}-{'int8' if HAS_FAST_INT8 else 'float'}"


@cache
def _tracker_digest() -> str:
    package = Path(tracking.__file__).parents[1]
    files = [file for pattern in _SOURCES for file in sorted(package.glob(pattern))]
    files += map(network_file, network_names(faces=True))
    return hashlib.sha256(" ".join([*map(file_hash, files), *map(version, _LIBRARIES)]).encode()).hexdigest()[:16]


def track(samples: Sequence[Sample], variant: str = PLAIN, cluster: str | None = None) -> list[Loader]:
    """What loads each sample's landmarks, whether it is a file or came as landmarks."""
    variant = PLAIN if variant == LANDMARKS_ONLY else variant
    from_files = iter(track_files([sample.path for sample in samples if sample.has_pixels], variant, cluster))
    return [next(from_files) if sample.has_pixels else sample.landmarks for sample in samples]


def with_crops(
    sample: Sample, landmarks: Landmarks, size: int, spare: float = 1.0, variant: str = PLAIN
) -> list[FrameLandmarks]:
    """A clip's landmarks with pictures of their hands, which the cache does not keep."""
    if not sample.has_pixels:
        raise DataError(f"{sample.path.parent}: it holds only landmarks, and this network reads pixels")
    frames = vary_clip(Clip(sample.path), variant, list(track([sample])[0]()) if variant != PLAIN else [])
    return [with_crop(tracked, frame.pixels, size, spare) for tracked, frame in zip(landmarks, frames, strict=True)]


def track_files(paths: Sequence[Path], variant: str = PLAIN, cluster: str | None = None) -> list[Loader]:
    """One error names all unreadable files.

    Ask for a photo's tight crop only once its plain track has shown a hand.
    """
    cache_folder().mkdir(parents=True, exist_ok=True)
    entries = [_entry(path, variant) for path in paths]
    todo = {entry: path for entry, path in zip(entries, paths, strict=True) if not _is_kept(entry)}
    plain = [] if variant == PLAIN else track_files(list(todo.values()), PLAIN, cluster)
    jobs = [(path.resolve(), variant, list(plain[at]()) if plain else []) for at, path in enumerate(todo.values())]
    problems = []
    outcomes = zip(todo, spread(_track_file, jobs, cluster), strict=True)
    for entry, outcome in tqdm(outcomes, "Tracking", len(todo), unit="file", disable=None if todo else True):
        if isinstance(outcome, str):
            problems.append(outcome)
            continue
        np.save(packed := io.BytesIO(), outcome)  # NumPy would not say that the disk is full
        with replacing(entry) as unfinished:
            unfinished.write_bytes(packed.getbuffer())
    if problems:
        raise DataError("Fix or remove these files:\n" + "\n".join(problems))
    return [partial(_load, entry) for entry in entries]


def _entry(path: Path, variant: str) -> Path:
    suffix = "" if variant == PLAIN else f"-{variant}"
    try:
        return cache_folder() / f"{file_hash(path)}{suffix}.npy"
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error


def _is_kept(entry: Path) -> bool:
    """A power cut can leave an entry empty."""
    return entry.exists() and entry.stat().st_size > 0


def _load(entry: Path) -> Landmarks:
    try:
        return Landmarks(np.load(entry))
    except (ValueError, EOFError) as error:
        entry.unlink(missing_ok=True)
        raise DataError(
            f"{entry}: this cached track was damaged, and has been removed; run the command again"
        ) from error


def _track_file(job: tuple[Path, str, list[FrameLandmarks]]) -> np.ndarray | str:
    """The landmarks' rows, or what is wrong with the file."""
    path, variant, plain = job
    try:
        if isinstance(media := open_media(path), Clip):
            return Landmarks.of(Tracker(faces=True).follow(vary_clip(media, variant, plain))).rows
    except MediaError as error:
        return str(error)
    return track_photo(vary_photo(media, variant, plain))[0].rows
