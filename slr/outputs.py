"""Writing so that nothing else is lost: a file or folder appears whole or not at all, and replaces nothing unasked."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slr.errors import SlrError

_LOCK = ".slr-lock"  # which also marks a folder as ours to delete


def check_writable(path: Path) -> None:
    """So that a bad --out is refused before the work."""
    folder = next((parent for parent in path.absolute().parents if os.path.lexists(parent)), path)
    if not folder.is_dir():
        raise SlrError(f"{path}: could not be written ({folder} is not a folder)")
    if not os.access(folder, os.W_OK):
        raise SlrError(f"{path}: could not be written ({folder} is read-only)")


def check_new(path: Path, kind: str = "folder") -> None:
    if os.path.lexists(path):
        raise SlrError(f"{path}: already exists; choose another {kind} with --out")
    check_writable(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a name that nothing else has, whose file takes the place of `path` once it is complete."""
    unfinished = path.with_name(f".unfinished-{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield unfinished
        unfinished.replace(path)
    except OSError as error:
        raise _unwritten(path, error) from error
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()


def work_folder(out: Path) -> Path:
    return out.with_name(f"{out.name}.unfinished")


@contextmanager
def building(out: Path, *, resumable: bool) -> Iterator[Path]:
    """A folder beside `out` for one process to work in. What it leaves there as `result` becomes `out`.

    A resumable job's progress outlives a failure. What a killed job left is taken up or cleared by the next.
    """
    check_new(out)
    work, done = work_folder(out), False
    if os.path.lexists(work) and not is_ours(work) and (not work.is_dir() or any(work.iterdir())):
        raise SlrError(f"{work}: slr works there, but did not make it; move it, or choose another --out")
    made = [parent for parent in out.parents if not os.path.lexists(parent)]
    try:
        work.mkdir(parents=True, exist_ok=True)
        with owning(work) as owned:
            if not owned:
                raise SlrError(f"{out}: another slr is writing it; wait for that, or choose another --out")
            try:
                check_new(out)  # the last owner may just have finished
                if (work / "result").is_dir():
                    shutil.rmtree(work / "result")
                yield work
                (work / "result").rename(out)
                done = True
            finally:
                if done or not resumable or all(each.name.startswith((_LOCK, "result")) for each in work.iterdir()):
                    shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise _unwritten(out, error) from error
    finally:
        with contextlib.suppress(OSError):  # it is not empty
            for parent in made:
                parent.rmdir()
    shutil.rmtree(work, ignore_errors=True)  # Windows kept the lock's file while it was open


@contextmanager
def owning(folder: Path) -> Iterator[bool]:
    """Whether this process has the folder to itself. The system frees the lock of one that is killed."""
    from filelock import FileLock, Timeout

    (folder / _LOCK).touch()
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / f"{_LOCK}-held", timeout=0))
        except Timeout:
            yield False
        else:
            yield True


def is_ours(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.exists(folder / _LOCK)


def _unwritten(path: Path, error: OSError) -> SlrError:
    return SlrError(f"{path}: could not be written ({error.strerror or error})")
