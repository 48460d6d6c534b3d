"""Finds and opens media files."""

from pathlib import Path

import numpy as np

from slr.errors import MediaError
from slr.media.clips import Clip
from slr.media.photos import read_photo

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"}
CLIP_SUFFIXES = {".mp4", ".m4v", ".mov", ".webm", ".mkv", ".avi", ".mpg", ".mts", ".wmv", ".3gp", ".ogv", ".gif"}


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
    photo = read_photo(path)
    return Clip(path) if photo is None else photo


def media_in(folder: Path) -> list[Path]:
    """The photos and clips below a folder, in name order, without hidden files."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in PHOTO_SUFFIXES | CLIP_SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def folders_in(parent: Path) -> list[Path]:
    return sorted(path for path in parent.iterdir() if path.is_dir() and not path.name.startswith((".", "__MACOSX")))
