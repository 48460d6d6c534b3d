"""What the commands that read files share: their options, and working through many files on all cores."""

import argparse
import json
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import slr
from slr.errors import MediaError, SlrError
from slr.labels import printable, printable_lines
from slr.outputs import check_new, replacing

Outcome = TypeVar("Outcome")
Advance = Callable[[float], None]  # takes the share of a file that is done


def add_model_arguments(parser: argparse.ArgumentParser, default: str = "auto") -> None:
    parser.add_argument("--model", default=default, help=f"a shipped name, a folder or a Hub id (default: {default})")
    parser.add_argument("--vocabulary", metavar="A,B,C", help="only these labels, or those in this text file")


def add_prior_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-prior", dest="prior", action="store_false", help="give English no say in spelled words")


def load_model(options: argparse.Namespace) -> "slr.Recognizer":
    return slr.load(options.model, vocabulary=vocabulary_in(options), prior=options.prior)


def vocabulary_in(options: argparse.Namespace) -> str | Path | None:
    wanted = options.vocabulary
    return Path(wanted) if wanted and (wanted.lower().endswith((".txt", ".csv")) or os.path.isfile(wanted)) else wanted


def files_of(paths: Sequence[str]) -> dict[str, Path]:
    """Each file, with its place below the folder that was named."""
    from slr.media.files import media_in

    found: dict[str, Path] = {}
    for path in paths:
        inside = media_in(Path(path)) if Path(path).is_dir() else []
        found |= {str(file): file.relative_to(path) for file in inside} or {path: Path(Path(path).name)}
    return found


def outputs_for(files: dict[str, Path], folder: Path, suffix: str) -> dict[str, Path]:
    """Checked before any work is done. Nothing is ever overwritten."""
    outputs, taken = {}, dict[str, str]()
    for source, place in files.items():
        outputs[source] = out = folder / place.parent / f"{place.stem}{suffix}"
        check_new(out)
        if (other := taken.setdefault(str(out).casefold(), source)) != source:
            raise SlrError(f"{other} and {source} would both be written to {out}; rename one, or give them apart")
    return outputs


def write_output(path: Path, write: Callable[[Path], object]) -> None:
    try:
        with replacing(path) as unfinished:
            write(unfinished)
    except SlrError as error:  # which stops no other file
        raise MediaError(f"{path}: {str(error).rpartition(': ')[2]}") from error


class Batch:
    """An unreadable file is reported and stops nothing. `status` is then 1."""

    def __init__(self, sources: Sequence[str], *, as_json: bool = False) -> None:
        self._sources, self._as_json, self.status = sources, as_json, 0

    def each(self, work: Callable[[str, Advance], Outcome]) -> Iterator[Outcome]:
        from tqdm import tqdm

        from slr.runtime import CORES

        def progress(**settings: object) -> tqdm:
            return tqdm(delay=1, leave=False, disable=None, **settings)  # type: ignore[call-overload]

        def attempt(source: str) -> Outcome | MediaError:
            if Path(source).is_dir():
                return MediaError(f"{source}: the folder holds no photos or clips")
            with progress(desc=Path(source).name, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", total=1.0) as bar:

                def advance(share: float) -> None:
                    if stopping.is_set():
                        raise CancelledError
                    bar.update(share - bar.n)

                try:
                    return work(source, advance)
                except MediaError as error:
                    return error

        stopping, pool, count = threading.Event(), ThreadPoolExecutor(CORES), len(self._sources)
        try:
            outcomes = zip(self._sources, pool.map(attempt, self._sources), strict=True)
            for source, outcome in progress(iterable=outcomes, total=count, unit="file") if count > 1 else outcomes:
                if not isinstance(outcome, MediaError):
                    yield outcome
                    continue
                self.status = 1
                if self._as_json:
                    say(json.dumps({"source": source, "error": str(outcome)}))
                else:
                    tqdm.write(printable(f"slr: {outcome}"), file=sys.stderr)
        finally:
            stopping.set()
            pool.shutdown(cancel_futures=True)


def say(text: str, end: str = "\n") -> None:
    """Prints above the progress bars."""
    from tqdm import tqdm

    tqdm.write(printable_lines(text), end=end)
