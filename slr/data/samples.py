"""One labelled photo, clip or landmark sequence."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from slr.media.files import PHOTO_SUFFIXES

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Sample:
    path: Path
    label: str
    signer: str = ""
    source: str = ""
    split: str = ""
    landmarks: np.ndarray | None = field(default=None, compare=False, repr=False)  # in place of a file

    @property
    def is_photo(self) -> bool:
        return self.path.suffix.lower() in PHOTO_SUFFIXES
