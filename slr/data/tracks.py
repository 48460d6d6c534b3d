"""Tracks a data set once, on all cores. Each file's result is cached by its content, so a stopped run resumes."""

import hashlib
import multiprocessing
import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from slr import tracking
from slr.data.landmarks import to_scenes
from slr.data.samples import Sample
from slr.data.variants import CLIP_VARIANTS, TIGHT_CROP, tight_crop
from slr.errors import DataError, MediaError
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.runtime import CORES
from slr.tracking import Face, Hand, Scene, Tracker, find_hands

_HAND = np.dtype([("points", "f4", (21, 3)), ("score", "f4"), ("id", "i4")])
_SCENE = np.dtype([("time", "f8"), ("count", "u1"), ("hands", _HAND, 2), ("face", "f4", 3)])


def cache_folder() -> Path:
    root = os.environ.get("SLR_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "slr"
    return Path(root) / f"tracks-{tracking.VERSION}"


def track(samples: Sequence[Sample], variant: str = "plain") -> list[list[Scene]]:
    """Each sample's scenes, whether it is a file or came as landmarks."""
    from_files = iter(track_files([sample.path for sample in samples if sample.landmarks is None], variant))
    return [next(from_files) if sample.landmarks is None else to_scenes(sample.landmarks) for sample in samples]


def track_files(paths: Sequence[Path], variant: str = "plain") -> list[list[Scene]]:
    """A clip's scenes, or a photo's two readings as two scenes. Unreadable files are all named in one error.

    Ask for a photo's tight crop only once its plain track has shown a hand.
    """
    cache_folder().mkdir(parents=True, exist_ok=True)
    jobs = [_Job(path, variant, _entry(path, variant)) for path in paths]
    todo = [job for job in jobs if not job.entry.exists()]
    if todo:
        pool = ProcessPoolExecutor(min(CORES, len(todo)), multiprocessing.get_context("spawn"))
        try:
            outcomes = pool.map(_Job.run, todo, chunksize=4)
            progress = tqdm(outcomes, "Tracking", len(jobs), initial=len(jobs) - len(todo), unit="file", disable=None)
            problems = [problem for problem in progress if problem]
        finally:
            pool.shutdown(cancel_futures=True)
        if problems:
            raise DataError("Fix or remove these files:\n" + "\n".join(problems))
    return [_unpack(np.load(job.entry)) for job in jobs]


def _entry(path: Path, variant: str) -> Path:
    suffix = "" if variant == "plain" else f"-{variant}"
    try:
        with path.open("rb") as file:
            return cache_folder() / f"{hashlib.file_digest(file, 'sha256').hexdigest()}{suffix}.npy"
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error


@dataclass(frozen=True)
class _Job:
    path: Path
    variant: str
    entry: Path

    def run(self) -> str | None:
        """Fills the cache entry, or returns what is wrong with the file."""
        try:
            media = open_media(self.path)
            if isinstance(media, Clip):
                tracker = Tracker(faces=True)
                scenes = [tracker.update(frame.pixels, frame.time) for frame in CLIP_VARIANTS[self.variant](media)]
            else:
                if self.variant == TIGHT_CROP:
                    media = tight_crop(media, _unpack(np.load(_entry(self.path, "plain")))[0].hands[0])
                scenes = [Scene(0.0, hands) for hands in zip(*find_hands(media), strict=True)]
        except MediaError as error:
            return str(error)
        partial = self.entry.with_suffix(f".{os.getpid()}.tmp")
        with partial.open("wb") as file:
            np.save(file, _pack(scenes))
        partial.replace(self.entry)
        return None


def _pack(scenes: list[Scene]) -> np.ndarray:
    rows = np.zeros(len(scenes), _SCENE)
    for row, scene in zip(rows, scenes, strict=True):
        row["time"], row["count"] = scene.time, len(scene.hands)
        for slot, hand in enumerate(scene.hands):
            row["hands"][slot] = hand.points, hand.score, hand.id
        if scene.face:
            row["face"] = *scene.face.centre, scene.face.width
    return rows


def _unpack(rows: np.ndarray) -> list[Scene]:
    hands = rows["hands"]
    points, scores, ids = hands["points"], hands["score"].tolist(), hands["id"].tolist()
    return [
        Scene(
            time,
            tuple(Hand(points[at, slot], scores[at][slot], ids[at][slot]) for slot in range(count)),
            Face(face[:2], float(face[2])) if face[2] else None,
        )
        for at, (time, count, face) in enumerate(zip(rows["time"].tolist(), rows["count"], rows["face"], strict=True))
    ]
