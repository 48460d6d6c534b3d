"""Writing files so that nothing else is lost: a file appears whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slr.errors import SlrError


def check_writable(path: Path) -> None:
    """So that a bad --out is refused before the work."""
    folder = next(parent for parent in path.absolute().parents if os.path.lexists(parent))
    if not folder.is_dir():
        raise SlrError(f"{path}: {folder} is not a folder")
    if not os.access(folder, os.W_OK):
        raise SlrError(f"{path}: {folder} cannot be written to")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name that nothing else has, whose file takes the place of `path` once it is complete."""
    unfinished = path.with_name(f".{secrets.token_hex(6)}{path.suffix}.unfinished")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
