"""One labelled photo, clip or landmark sequence."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from slr.media.files import is_photo

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str
    signer: str = ""
    source: str = ""
    split: str = ""
    landmarks: np.ndarray | None = field(default=None, compare=False, repr=False)  # in place of a file

    @cached_property
    def is_photo(self) -> bool:
        return self.landmarks is None and is_photo(self.path)


def spaced(items: list, count: int) -> list:
    """At most `count` of them, evenly spaced."""
    return [items[at] for at in np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]
