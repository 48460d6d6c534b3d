"""The one folder for visitors' uploads and outputs. It is swept on a timer, and goes when the server stops."""

import contextlib
import ctypes
import os
import platform
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path


class Storage:
    def __init__(self, folder: Path, keep_minutes: float) -> None:
        self.folder, self.keep_minutes = folder, keep_minutes
        self.lists: list[set[str]] = []  # Gradio's, of every file that it has seen

    def new_folder(self) -> Path:
        """With a name that no other visitor can guess."""
        return Path(tempfile.mkdtemp(prefix=os.urandom(16).hex(), dir=self.folder))

    def holds(self, path: str) -> bool:
        """By its spelling first: to resolve a network path, Windows would log in to the host that it names."""
        if "://" in path or "\0" in path or self.folder not in Path(os.path.abspath(path)).parents:
            return False
        return self.folder in Path(path).resolve().parents

    def megabytes(self) -> float:
        return sum(status.st_size for _, status in self._entries()) / 1e6

    def sweep(self, age: float) -> None:
        for path, status in list(self._entries()):
            if time.time() - status.st_mtime > age:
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


@contextlib.contextmanager
def temporary_storage(keep_minutes: float) -> Iterator[Storage]:
    """Gradio's components read the folder's name as they are made, so make them inside."""
    pause, stopping = keep_minutes * 60 / 20, threading.Event()

    def sweep() -> None:
        while not stopping.wait(pause):
            storage.sweep(keep_minutes * 60 - pause)
            _return_memory()

    with tempfile.TemporaryDirectory(prefix="slr-", ignore_cleanup_errors=True) as folder:
        storage = Storage(Path(folder).resolve(), keep_minutes)
        os.environ["GRADIO_TEMP_DIR"] = str(storage.folder)
        threading.Thread(target=sweep, daemon=True).start()
        try:
            yield storage
        finally:
            stopping.set()
