"""What the commands that read files share: their options, inputs and outputs."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import slr
from slr.errors import MediaError, SlrError
from slr.labels import printable_lines
from slr.outputs import check_new, replacing


def add_model_arguments(parser: argparse.ArgumentParser, default: str = "auto") -> None:
    parser.add_argument("--model", default=default, help=f"a shipped name, a folder or a Hub id (default: {default})")
    parser.add_argument("--vocabulary", metavar="A,B,C", help="only these labels, or those in this text file")


def add_prior_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-prior", dest="prior", action="store_false", help="give English no say in spelled words")


def add_cluster_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ray", metavar="ADDRESS", help="spread the work over this Ray cluster; 'local' starts one")


def load_model(options: argparse.Namespace) -> slr.Recognizer:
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


def say(text: str, end: str = "\n") -> None:
    """Prints above the progress bars."""
    from tqdm import tqdm

    tqdm.write(printable_lines(text), end=end)
