"""Data sets in the layouts that they are published in. Each reader returns nothing for a folder that is not its own."""

import hashlib
import re
import shutil
import string
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from slr.cache import cache_root
from slr.data.samples import Sample
from slr.data.splits import by_number
from slr.data.tables import has_columns, read_rows
from slr.errors import DataError, MediaError
from slr.media.clips import Frame
from slr.media.files import folders_in, media_in
from slr.media.photos import read_photo
from slr.media.writing import write_clip

_ALPHABET_SPLITS = {"train": range(1801), "val": range(1801, 2001), "test": range(2001, 10**6)}
_MNIST_SIDE = 28
_MNIST_LETTERS: dict[float, str] = dict(enumerate(string.ascii_uppercase))
_CSLTR_LEVELS = ("frames_word_level", "frames_sentence_level", "videos_sentence_level")
_CSLTR_RATE = 10  # frames a second; the corpus does not say, and a sign is stretched to a fixed length anyway


def read_published(path: Path) -> list[Sample]:
    return _asl_alphabet(path) or _sign_mnist(path) or _isl_csltr(path)


def _innermost(root: Path, name: str) -> Path | None:
    """The folder of this name at or in `root`. Archives often nest it in another of the same name."""
    inner = (
        next((folder for folder in folders_in(root) if folder.name.lower() == name), None) if root.is_dir() else None
    )
    return _innermost(inner, name) if inner else root if root.name.lower() == name else None


def _asl_alphabet(root: Path) -> list[Sample]:
    """Its photos are consecutive video frames, so they are split by number, not at random."""
    if not (train := _innermost(root, "asl_alphabet_train")):
        return []
    samples = [Sample(file, file.parent.name, "akash", "asl-alphabet") for file in media_in(train)]
    test = _innermost(root, "asl_alphabet_test")
    extra = [
        Sample(file, file.stem.removesuffix("_test"), "akash", "asl-alphabet", "test")
        for file in (media_in(test) if test else [])
    ]
    return by_number(samples, _ALPHABET_SPLITS) + extra


def _sign_mnist(path: Path) -> list[Sample]:
    samples = []
    named = {
        file.name.lower(): file for file in sorted(path.glob("*/*.[cC][sS][vV]")) + sorted(path.glob("*.[cC][sS][vV]"))
    }
    tables = [file for name, file in named.items() if name.startswith("sign_mnist")]
    if path.is_file() and has_columns(path, "label", f"pixel{_MNIST_SIDE**2}"):
        tables = [path]
    for table in filter(Path.is_file, tables):
        folder = _converted([table], partial(_unpack_mnist, table))
        split = "test" if "test" in table.stem.lower() else "train"
        if not any(folder.iterdir()):
            raise DataError(f"{table}: it has no rows below its header")
        samples += [Sample(file, file.stem[-1], source="sign-mnist", split=split) for file in sorted(folder.iterdir())]
    return samples


def _unpack_mnist(table: Path, folder: Path) -> None:
    columns = [f"pixel{number}" for number in range(1, _MNIST_SIDE**2 + 1)]
    for at, (where, row) in enumerate(read_rows(table, "label", columns[-1])):
        try:
            letter = _MNIST_LETTERS[float(row["label"])]
            pixels = np.array([round(float(row[column])) for column in columns], np.uint8)
        except (KeyError, ValueError, OverflowError) as error:
            raise DataError(f"{where}: expected a label from 0 to 25 and 784 pixels from 0 to 255") from error
        Image.fromarray(pixels.reshape(_MNIST_SIDE, -1)).save(folder / f"{at:06}-{letter}.png")


def _isl_csltr(root: Path) -> list[Sample]:
    """Only Frames_Sentence_Level needs reading here: the other two levels are a folder for each label."""
    corpus = _innermost(root, "isl_cslrt_corpus") or root
    if levels := [
        folder for folder in (folders_in(corpus) if corpus.is_dir() else []) if folder.name.lower() in _CSLTR_LEVELS
    ]:
        raise DataError(f"{root}: ISL-CSLTR holds several data sets; choose one of {', '.join(map(str, levels))}")
    if root.name.lower() != "frames_sentence_level":
        return []
    samples = []
    for take in (take for sentence in folders_in(root) for take in folders_in(sentence)):
        if files := media_in(take):
            folder = _converted(files, partial(_film_take, files))
            samples.append(Sample(folder / "take.mp4", take.parent.name, take.name, "isl-csltr", "train"))
    return samples


def _film_take(files: list[Path], folder: Path) -> None:
    frames_to_clip(files, folder / "take.mp4", _CSLTR_RATE)


def frames_to_clip(files: Iterable[Path], clip: Path, rate: float) -> None:
    """In the order of the numbers in their names."""

    def frames() -> Iterator[Frame]:
        for at, file in enumerate(sorted(files, key=lambda file: [int(n) for n in re.findall(r"\d+", file.stem)])):
            if (pixels := read_photo(file)) is None:
                raise MediaError(f"{file}: not a photo that can be read")
            yield Frame(pixels, at / rate)

    write_clip(frames(), clip)


def _converted(sources: list[Path], convert: Callable[[Path], None]) -> Path:
    """A cached folder of ordinary photos or clips, so that the rest of the project needs to know no other kind."""
    digest = hashlib.sha256()
    for source in sources:
        digest.update(source.name.encode() + source.read_bytes())
    folder = cache_root() / "converted" / digest.hexdigest()
    if not folder.exists():
        shutil.rmtree(unfinished := folder.with_suffix(".tmp"), ignore_errors=True)
        unfinished.mkdir(parents=True)
        convert(unfinished)
        unfinished.rename(folder)
    return folder
