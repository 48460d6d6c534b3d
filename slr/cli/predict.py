"""Read photos, clips, or folders of them."""

import argparse
import json
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import slr
from slr.errors import MediaError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    parser.add_argument("--model", default="letters", help="a shipped name, a folder or a Hub id (default: letters)")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line for each input")


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from slr.media.files import media_in
    from slr.runtime import CORES

    recognizer = slr.load(options.model)
    sources = [str(file) for path in options.paths for file in (Path(path).is_dir() and media_in(Path(path))) or [path]]
    stopping = threading.Event()

    def read(source: str) -> slr.Prediction | MediaError:
        if Path(source).is_dir():
            return MediaError(f"{source}: the folder holds no photos or clips")
        with _bar(desc=Path(source).name, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", total=1.0) as bar:

            def advance(_: slr.Update, share: float) -> None:
                if stopping.is_set():
                    raise CancelledError
                bar.update(share - bar.n)

            try:
                return recognizer.predict(source, advance)
            except MediaError as error:
                return error

    def _bar(**settings: object) -> tqdm:
        return tqdm(delay=1, leave=False, disable=None, **settings)  # type: ignore[call-overload]

    failed, pool = False, ThreadPoolExecutor(CORES)
    try:
        outcomes = zip(sources, pool.map(read, sources), strict=True)
        for source, outcome in _bar(iterable=outcomes, total=len(sources), unit="file") if sources[1:] else outcomes:
            failed |= isinstance(outcome, MediaError)
            if isinstance(outcome, MediaError) and not options.json:
                tqdm.write(f"slr: {outcome}", file=sys.stderr)
            elif isinstance(outcome, MediaError):
                tqdm.write(json.dumps({"source": source, "error": str(outcome)}))
            else:
                tqdm.write(json.dumps(outcome.to_dict()) if options.json else _describe(outcome))
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)
    return int(failed)


def _describe(prediction: "slr.Prediction") -> str:
    if not prediction.signs:
        return f"{prediction.source}: {prediction.message}"
    sure = f" ({prediction.signs[0].confidence:.0%})" if len(prediction.signs) == 1 else ""
    return f"{prediction.source}: {prediction.text}{sure}"
