"""A data set's folders and their photos and clips, listed once."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from slr.media.files import folders_in, media_in


@dataclass
class Folder:
    path: Path
    loose: list[Path]  # the photos and clips directly in it
    folders: list[Folder]

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def files(self) -> list[Path]:
        """At any depth, in name order."""
        return sorted(self.loose + [file for folder in self.folders for file in folder.files])

    @cached_property
    def filled(self) -> list[Folder]:
        return [folder for folder in self.folders if folder.loose or folder.filled]


def scan(root: Path) -> Folder:
    names: dict[Path, list[str]] = defaultdict(list)  # by real folder, since links may lead to one twice
    for parent, files in groupby(media_in(root), lambda file: file.parent):
        names[parent.resolve()] += [file.name for file in files]

    def build(path: Path, above: tuple[Path, ...]) -> Folder:
        above = (*above, path.resolve())
        inner = [build(folder, above) for folder in folders_in(path) if folder.resolve() not in above]
        return Folder(path, [path / name for name in names[above[-1]]], inner)

    return build(root, ())
