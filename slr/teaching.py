"""Teaches a model new signs, or one person's way with old ones, from a few examples. Nothing is trained."""

import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import cast

from pydantic import ValidationError

from slr.checkpoints import (
    AUTO,
    CONFIG_FILE,
    WORDS,
    Checkpoint,
    describe_faults,
    open_checkpoints,
    own_files,
    shipped_names,
)
from slr.checkpoints.taught import MOST_EXAMPLES, TAUGHT_FILE, Example, Taught
from slr.data.folders import read_folder
from slr.data.notes import note, some
from slr.errors import DataError, MediaError
from slr.labels import normal
from slr.landmarks import Landmarks
from slr.media.files import is_photo, is_pose_file
from slr.outputs import building, check_new
from slr.recognition.examples import example_of
from slr.recognition.recognizer import Readable, Recognizer, load
from slr.runtime import CORES

Examples = str | os.PathLike[str] | Mapping[str, Readable | Sequence[Readable]]


def teach(
    examples: Examples,
    out: str | os.PathLike[str] | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    alone: bool = False,
) -> Recognizer:
    """From a folder, or from each label's photos, clips or landmarks. With `out`, it is saved as that new folder.

    `model` is the base: `letters` for photos and `asl-words` for clips, unless told. `alone` leaves out its own labels.
    """
    if out is not None:
        check_new(Path(out))
    sources = _sources(examples)
    stills = {_is_still(source) for _, source in sources}
    base = model or (AUTO if len(stills) > 1 else "letters" if True in stills else WORDS)
    parts, recognizer = open_checkpoints(base if isinstance(base, str) else Path(base)), load(base)
    earlier = parts[0].taught
    taught = describe(
        [*(earlier.examples if earlier else ()), *_read(recognizer, sources)],
        parts,
        name=Path(out).resolve().name[:60] if out else "my-signs",
        base=earlier.base if earlier else str(base) if base in (*shipped_names(), AUTO) else "",
        alone=alone or bool(earlier and earlier.alone),
    )
    learned = recognizer.taught(taught)
    if out is not None:
        _save(taught, parts, Path(out))
    return learned


def describe(examples: Sequence[Example], parts: Sequence[Checkpoint], *, name: str, base: str, alone: bool) -> Taught:
    """With the terms of the base's training data, which go on binding."""
    terms = dict.fromkeys(source.terms[:1000] for part in parts for source in part.config.trained_on if source.terms)
    return Taught(name=name, base=base, alone=alone, terms=list(terms)[:100], examples=list(examples))


def _sources(examples: Examples) -> list[tuple[str, Readable]]:
    found: list[tuple[str, Readable]] = []
    if isinstance(examples, Mapping):
        for label, own in examples.items():
            several = isinstance(own, Sequence) and not isinstance(own, str)
            found += [(str(label), each) for each in cast(Sequence[Readable], own if several else [own])]
    elif not Path(examples).is_dir():
        raise DataError(f"{examples}: expected a folder, with a folder for each label or files named for theirs")
    else:
        found += [(sample.label, sample.path) for sample in read_folder(Path(examples))]
    if not 0 < len(found) <= MOST_EXAMPLES:
        raise DataError(f"teaching takes 1 to {MOST_EXAMPLES:,} examples, and found {len(found):,}")
    return found


def _is_still(source: Readable) -> bool:
    if not isinstance(source, str | os.PathLike):
        return source.is_still if isinstance(source, Landmarks) else True
    return Landmarks.load(source).is_still if is_pose_file(Path(source)) else is_photo(Path(source))


def _read(recognizer: Recognizer, sources: Sequence[tuple[str, Readable]]) -> list[Example]:
    def read(label: str, source: Readable) -> Example | str:
        landmarks = recognizer.track(source)
        if landmarks.is_still and not recognizer.static:
            raise MediaError(f"{label}: {recognizer.name} reads moving signs, so it is taught with clips, not photos")
        try:
            return example_of(label, landmarks, static=landmarks.is_still or not recognizer.dynamic)
        except MediaError as error:
            return f"{source if isinstance(source, str | os.PathLike) else label}: {error}"
        except ValidationError as error:
            raise DataError(f"{label[:60]!r}: {describe_faults(error)}") from error

    with ThreadPoolExecutor(CORES) as pool:
        outcomes = list(pool.map(read, *zip(*sources, strict=True)))
    found = [each for each in outcomes if isinstance(each, Example)]
    problems = [each for each in outcomes if isinstance(each, str)]
    if missing := sorted({normal(label) for label, _ in sources} - {example.label for example in found}):
        raise DataError("\n".join([f"no usable example of {some(missing)}; record it again", *problems]))
    for problem in problems:
        note(f"Left out {problem}.")
    return found


def _save(taught: Taught, parts: Sequence[Checkpoint], out: Path) -> None:
    """A shipped base is named. Any other is copied, so that the folder works anywhere."""
    with building(out, resumable=False) as work:
        (folder := work / "result").mkdir()
        if not taught.base:
            _copy(parts, folder)
        (folder / (CONFIG_FILE if taught.base else TAUGHT_FILE)).write_text(taught.model_dump_json(), encoding="utf-8")


def _copy(parts: Sequence[Checkpoint], out: Path) -> None:
    for name, file in own_files(parts).items():
        (out / name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copyfile(file, out / name)
