"""The one folder for visitors' uploads and outputs. It is swept on a timer, and goes when the server stops."""

import contextlib
import ctypes
import os
import platform
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from slr.outputs import is_ours, owning
from slr.ui.server import limits

_PREFIX = "slr-uploads-"


class Storage:
    def __init__(self, folder: Path, keep_minutes: float) -> None:
        self.folder, self.keep_minutes = folder, keep_minutes
        self.lists: list[set[str]] = []  # Gradio's, of every file that it has seen
        self._in_use: list[Path] = []

    def new_folder(self) -> Path:
        """With a name that no other visitor can guess."""
        return Path(tempfile.mkdtemp(prefix=os.urandom(16).hex(), dir=self.folder))

    @contextlib.contextmanager
    def keeping(self, path: Path) -> Iterator[Path]:
        """A running job's file or folder, which no sweep takes meanwhile."""
        self._in_use.append(path)
        try:
            yield path
        finally:
            self._in_use.remove(path)

    def holds(self, path: str) -> bool:
        """By its spelling first: to resolve a network path, Windows would log in to the host that it names."""
        if "://" in path or "\0" in path or self.folder not in Path(os.path.abspath(path)).parents:
            return False
        return self.folder in Path(path).resolve().parents

    def has_room(self, size: int) -> bool:
        """For so many more bytes, with some left on the disk for the results of others."""
        stored = sum(status.st_size for _, status in self._entries())
        free = shutil.disk_usage(self.folder).free
        return stored <= limits.STORED_MEGABYTES * 1e6 and size + limits.SPARE_MEGABYTES * 1e6 <= free

    def drop_unfinished_uploads(self) -> None:
        """Gradio keeps them loose in the folder, and open, so they are emptied as well."""
        for path in filter(Path.is_file, self.folder.iterdir()):
            with contextlib.suppress(OSError):
                os.truncate(path, 0)
                path.unlink()

    def sweep(self, age: float) -> None:
        for path, status in list(self._entries()):
            if time.time() - status.st_mtime > age and not {path, path.parent} & {*self._in_use}:
                with contextlib.suppress(OSError):  # a folder that is not empty yet
                    path.rmdir() if path.is_dir() else path.unlink()
        for names in self.lists:
            names -= {name for name in list(names) if not os.path.exists(name)}

    def _entries(self) -> Iterator[tuple[Path, os.stat_result]]:
        for parent, folders, files in os.walk(self.folder, topdown=False):
            for name in files + folders:
                with contextlib.suppress(FileNotFoundError):
                    yield Path(parent, name), os.lstat(Path(parent, name))


def _return_memory() -> None:
    """glibc keeps what departed visitors freed, unless it is asked."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _sweep_killed_servers() -> None:
    """A server makes `files` only once it holds its lock."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        if is_ours(folder) and os.path.isdir(folder / "files"):
            with contextlib.suppress(OSError), owning(folder) as abandoned:
                if abandoned:
                    shutil.rmtree(folder)


@contextlib.contextmanager
def temporary_storage(keep_minutes: float) -> Iterator[Storage]:
    """Gradio's components read the folder's name as they are made, so make them inside."""
    pause, stopping = keep_minutes * 60 / 20, threading.Event()

    def sweep() -> None:
        while not stopping.wait(pause):
            storage.sweep(keep_minutes * 60 - pause)
            _return_memory()

    _sweep_killed_servers()
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder, owning(Path(folder)):
        storage = Storage(Path(folder, "files").resolve(), keep_minutes)
        storage.folder.mkdir()
        os.environ["GRADIO_TEMP_DIR"] = str(storage.folder)
        threading.Thread(target=sweep, daemon=True).start()
        try:
            yield storage
        finally:
            stopping.set()
