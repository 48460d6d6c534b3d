"""The tracked examples that a recipe asks for."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from slr.data.datasets import read_dataset
from slr.data.samples import Sample
from slr.data.tracks import track, track_files
from slr.data.variants import TIGHT_CROP, tight_crop
from slr.errors import DataError
from slr.media.files import open_media
from slr.tracking import Hand, Scene
from slr.training.recipe import Data, Recipe

NO_SIGN = ""


@dataclass(frozen=True)
class Example:
    sample: Sample
    label: str
    scenes: list[Scene]
    cropped_around: Hand | None = None  # set for a tight crop

    def pixels(self) -> np.ndarray:
        photo = open_media(self.sample.path)
        if not isinstance(photo, np.ndarray):
            raise DataError(f"{self.sample.path}: a network on hand crops trains on photos, not clips")
        return tight_crop(photo, self.cropped_around) if self.cropped_around else photo


@dataclass(frozen=True)
class Examples:
    labels: list[str]
    train: list[Example]
    val: list[Example]
    without_hands: list[Sample]

    def targets(self, examples: list[Example]) -> np.ndarray:
        index = {label: at for at, label in enumerate([*self.labels, NO_SIGN])}
        return np.array([index[example.label] for example in examples])

    def draw_weights(self) -> np.ndarray:
        """Evens out labels and sources part of the way, so that one prolific signer does not set the pattern."""
        groups = [(example.label, example.sample.source) for example in self.train]
        sizes = Counter(groups)
        return np.array([sizes[group] ** -0.7 for group in groups])


def gather(recipe: Recipe, root: Path) -> Examples:
    train: list[tuple[Sample, str]] = []
    val: list[tuple[Sample, str]] = []
    for data in recipe.data:
        samples = read_dataset(root / data.path, by_signer=data.by_signer)
        held = [sample for sample in samples if sample.split in data.val]
        kept = _spaced(held, round(len(held) * data.val_kept))
        spare = set(held) - set(kept)
        train += _choose(data, [sample for sample in samples if sample.split in data.train or sample in spare])
        val += _choose(data, kept)
    labels = sorted({label for _, label in train} - {NO_SIGN})
    if len(labels) < 2:
        raise DataError(f"training needs at least two labels, and found only {', '.join(map(repr, labels)) or 'none'}")
    if unseen := sorted({label for _, label in val} - {*labels, NO_SIGN}):
        raise DataError(f"these labels are in val but not in train: {', '.join(unseen)}")
    if recipe.kind == "moving" and (photo := next((sample for sample, _ in train + val if sample.is_photo), None)):
        raise DataError(f"{photo.path}: a model of moving signs trains on clips; keep photos in a set of their own")

    tracks = track([sample for sample, _ in train + val])
    tracked = [Example(sample, label, scenes) for (sample, label), scenes in zip(train + val, tracks, strict=True)]
    parts = [_with_hands(tracked[: len(train)]), _with_hands(tracked[len(train) :])]
    if handless := sorted(set(labels) - {example.label for example in parts[0]}):
        raise DataError(f"no hand was found in any training file of: {', '.join(handless)}")
    if not parts[1]:
        raise DataError("no file with a hand is left for val; give each label at least five photos or clips")
    for part in parts:
        part += _tight_crops(part, recipe.tight_crops)
    return Examples(labels, parts[0], parts[1], [example.sample for example in tracked if not _with_hands([example])])


def _choose(data: Data, samples: list[Sample]) -> list[tuple[Sample, str]]:
    by_label = defaultdict(list)
    for sample in samples:
        wanted = data.labels is None or sample.label in data.labels
        if wanted and sample.label not in data.skip_labels and sample.source not in data.skip_sources:
            by_label[sample.label].append(sample)
    return [
        (replace(sample, source=data.source or sample.source), (data.labels or {}).get(label, label))
        for label, group in by_label.items()
        for sample in _spaced(group, data.per_label or len(group))
    ]


def _spaced(items: list, count: int) -> list:
    return [items[at] for at in np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]


def _with_hands(examples: list[Example]) -> list[Example]:
    return [example for example in examples if any(scene.hands for scene in example.scenes)]


def _tight_crops(examples: list[Example], share: float) -> list[Example]:
    # Chosen by content, so that recipes share cached tracks.
    photos = [e for e in examples if e.sample.is_photo and e.sample.path.stat().st_size // 2 % 100 < share * 100]
    tracks = track_files([example.sample.path for example in photos], TIGHT_CROP)
    return _with_hands(
        [Example(e.sample, e.label, scenes, e.scenes[0].hands[0]) for e, scenes in zip(photos, tracks, strict=True)]
    )
