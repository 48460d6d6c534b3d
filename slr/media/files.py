"""Finds and opens media files."""

import contextlib
import os
from pathlib import Path

import numpy as np

from slr.errors import MediaError
from slr.media.clips import Clip
from slr.media.photos import open_still, read_photo

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"}
CLIP_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv", ".flv"}
CLIP_SUFFIXES |= {".3gp", ".ogv", ".gif", ".apng"}
POSE_SUFFIX = ".pose"


def open_media(path: Path) -> np.ndarray | Clip:
    """A photo's pixels or a clip, told apart by content, not by name."""
    try:
        if not path.is_file():
            raise MediaError(f"{path}: {'is not a file' if path.exists() else 'no such file'}")
        with path.open("rb") as file:
            if not file.read(1):
                raise MediaError(f"{path}: the file is empty")
    except OSError as error:
        raise MediaError(f"{path}: {error.strerror}") from error
    if is_pose_file(path):
        raise MediaError(f"{path}: a pose file has no pixels, and this needs the photo or clip itself")
    photo = read_photo(path)
    return Clip(path) if photo is None else photo


def is_pose_file(path: Path) -> bool:
    return path.suffix.lower() == POSE_SUFFIX


def is_photo(path: Path) -> bool:
    """By content, without decoding. A file that cannot be read is taken to be what its name says."""
    with contextlib.suppress(MediaError), open_still(path) as still:
        if still is not None:
            return True
    return path.suffix.lower() in PHOTO_SUFFIXES and not _is_clip(path)


def _is_clip(path: Path) -> bool:
    with contextlib.suppress(MediaError):
        return bool(Clip(path))
    return False


def media_in(folder: Path) -> list[Path]:
    """The files below a folder that are photos, clips or poses, or are named so. In order, without hidden ones."""
    found, visited = [], set[str]()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:  # a link may lead back
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_shown, folders))
        found += [Path(parent, name) for name in filter(_is_shown, names)]
    named = {*PHOTO_SUFFIXES, *CLIP_SUFFIXES, POSE_SUFFIX}
    return sorted(p for p in found if p.is_file() and (p.suffix.lower() in named or is_photo(p) or _is_clip(p)))


def folders_in(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and _is_shown(path.name))


def _is_shown(name: str) -> bool:
    return not name.startswith((".", "__MACOSX"))
