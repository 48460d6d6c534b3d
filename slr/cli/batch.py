"""Working through many files, on all cores or on a Ray cluster."""

import contextlib
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from slr.cli.inputs import say
from slr.errors import MediaError
from slr.labels import printable

Advance = Callable[[float], None]  # takes the share of a file that is done


def each_file[Outcome](
    sources: Sequence[str],
    read: Callable[[str, Advance], Outcome],
    report: Callable[[str, Outcome], None],
    *,
    as_json: bool = False,
    cluster: str | None = None,
) -> int:
    """`report` hears of each file here, in order. One that fails is named and stops nothing, but the status is 1."""
    from tqdm import tqdm

    from slr.workers import spread

    status, count = 0, len(sources)
    outcomes = (
        spread(_on_a_node, [(read, os.getcwd(), each) for each in sources], cluster)
        if cluster
        else _here(read, sources)
    )
    with contextlib.closing(outcomes):  # type: ignore[type-var]
        pairs = zip(sources, outcomes, strict=True)
        for source, outcome in _progress(iterable=pairs, total=count, unit="file") if count > 1 else pairs:
            try:
                if isinstance(outcome, MediaError):
                    raise outcome
                report(source, outcome)
            except MediaError as error:
                status = 1
                if as_json:
                    say(json.dumps({"source": source, "error": str(error)}))
                else:
                    tqdm.write(printable(f"slr: {error}"), file=sys.stderr)
    return status


def _progress(**settings: Any) -> Any:
    from tqdm import tqdm

    return tqdm(delay=1, leave=False, disable=None, **settings)


def _attempt[Outcome](read: Callable[[str, Advance], Outcome], source: str, advance: Advance) -> Outcome | MediaError:
    if Path(source).is_dir():
        return MediaError(f"{source}: the folder holds no photos or clips")
    try:
        return read(source, advance)
    except MediaError as error:
        return error


def _on_a_node[Outcome](job: tuple[Callable[[str, Advance], Outcome], str, str]) -> Outcome | MediaError:
    read, folder, source = job
    with contextlib.suppress(OSError):  # absolute paths do without it
        os.chdir(folder)
    return _attempt(read, source, lambda _: None)


def _here[Outcome](read: Callable[[str, Advance], Outcome], sources: Sequence[str]) -> Iterator[Outcome | MediaError]:
    from slr.runtime import CORES

    def watched(source: str) -> Outcome | MediaError:
        with _progress(desc=Path(source).name, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", total=1.0) as bar:

            def advance(share: float) -> None:
                if stopping.is_set():
                    raise CancelledError
                bar.update(share - bar.n)

            return _attempt(read, source, advance)

    stopping, pool = threading.Event(), ThreadPoolExecutor(CORES)
    try:
        yield from pool.map(watched, sources)
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
