"""One labelled photo, clip or landmark sequence. Nothing of it is read until it is needed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from slr.landmarks import Landmarks
from slr.media.files import is_photo, is_pose_file

NO_SIGN = ""
BETWEEN_SIGNS = " | "


@dataclass(frozen=True)
class Stored:
    """Landmarks in a data set's own form."""

    array: Callable[[], np.ndarray]
    convert: Callable[[np.ndarray], Landmarks]

    def with_aspect(self, aspect: float) -> Stored:
        """For fractions of frames whose width over height is this, and not what the reader assumed."""

        def convert(array: np.ndarray) -> Landmarks:
            rows = self.convert(array).rows
            width, height = rows["size"][0].tolist()
            scale = aspect * height / width
            rows["points"] *= (scale, 1, scale)
            rows["face"] *= (scale, 1, scale)
            rows["size"][:, 0] = round(aspect * height)
            return Landmarks(rows)

        return Stored(self.array, convert)


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str
    signer: str = ""
    source: str = ""
    split: str = ""
    stored: Stored | None = field(default=None, compare=False, repr=False)  # in place of a file
    recording: str = ""  # where a set lists one recording under several labels

    @property
    def signs(self) -> list[str]:
        """A label may be a sequence."""
        return self.label.split(BETWEEN_SIGNS) if self.label else []

    @property
    def has_pixels(self) -> bool:
        return self.stored is None and not is_pose_file(self.path)

    @cached_property
    def is_still(self) -> bool:
        return is_photo(self.path) if self.has_pixels else self.landmarks().is_still

    def landmarks(self) -> Landmarks:
        """Of a sample without pixels. The others must be tracked."""
        return self.stored.convert(self.stored.array()) if self.stored else Landmarks.load(self.path)

    def content(self) -> bytes:
        return self.stored.array().tobytes() if self.stored else self.path.read_bytes()


def spaced[Item](items: list[Item], count: int) -> list[Item]:
    """At most `count` of them, evenly spaced."""
    return [items[at] for at in np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]
