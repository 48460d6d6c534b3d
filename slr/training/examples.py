"""The tracked examples that a recipe asks for."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from slr.checkpoints import open_checkpoints
from slr.data.datasets import read_dataset
from slr.data.notes import note, some
from slr.data.recordings import recordings, synonyms
from slr.data.samples import NO_SIGN, Sample, spaced
from slr.data.splits import by_label
from slr.data.tracks import Loader, track, track_files, with_crops
from slr.data.variants import TIGHT_CROP, vary_photo
from slr.errors import DataError
from slr.labels import normal
from slr.landmarks import FrameLandmarks, Hand, Landmarks
from slr.media.files import open_media
from slr.recognition.inputs.motion import encode, trim
from slr.training.handshape_labels import label_hands
from slr.training.recipe import DataRecipe, Recipe

MOTION_STEPS = 64


@dataclass(frozen=True)
class Example:
    sample: Sample
    label: str
    landmarks: Loader  # read when needed: all of a large set's would not fit in memory
    cropped_around: Hand | None = None  # set for a tight crop

    @cached_property
    def digest(self) -> bytes:
        """Of its hands, or empty without one. The same pictures give the same hands, whatever file they are in."""
        landmarks = self.landmarks()
        return hashlib.sha256(landmarks.points.tobytes()).digest() if landmarks.has_hand else b""

    @property
    def has_hand(self) -> bool:
        return bool(self.digest)

    @cached_property
    def motion(self) -> np.ndarray:
        """As recognition encodes it, in more steps. It is kept, since every network of a recipe needs it."""
        return encode(trim(self.landmarks()), MOTION_STEPS).astype(np.float16)

    def crops(self, size: int, spare: float = 1.0) -> list[FrameLandmarks]:
        return with_crops(self.sample, self.landmarks(), size, spare)

    def pixels(self) -> np.ndarray:
        if not self.sample.has_pixels:
            raise DataError(f"{self.sample.path.parent}: it holds only landmarks, and this network reads pixels")
        photo = open_media(self.sample.path)
        if not isinstance(photo, np.ndarray):
            raise DataError(f"{self.sample.path}: a network on still pictures trains on photos, not clips")
        return (
            vary_photo(photo, TIGHT_CROP, [FrameLandmarks(0, (self.cropped_around,))]) if self.cropped_around else photo
        )


@dataclass(frozen=True)
class Examples:
    labels: list[str]
    train: list[Example]
    val: list[Example]
    unlabelled: list[Example]
    synonyms: list[list[str]] = field(default_factory=list)
    without_hands: list[Sample] = field(default_factory=list)  # left out

    def only(self, wanted: Callable[[Example], bool]) -> Examples:
        train, val, unlabelled = (list(filter(wanted, part)) for part in (self.train, self.val, self.unlabelled))
        return replace(self, train=train, val=val, unlabelled=unlabelled)

    def with_hands(self) -> Examples:
        return self.only(lambda example: example.has_hand)

    def targets(self, examples: list[Example]) -> np.ndarray:
        index = {label: at for at, label in enumerate([*self.labels, NO_SIGN])}
        return np.array([index[example.label] for example in examples])

    def draw_weights(self) -> np.ndarray:
        """Evens out labels and sources part of the way, so that one prolific signer does not set the pattern."""
        groups = [(example.label, example.sample.source) for example in self.train]
        sizes = Counter(groups)
        return np.array([sizes[group] ** -0.7 for group in groups])


def gather(recipe: Recipe, root: Path, cluster: str | None = None) -> Examples:
    chosen: dict[str, list[tuple[Sample, str]]] = {"train": [], "val": [], "unlabelled": []}
    sets = [read_dataset(root / data.path, data.protocol, data.aspect) for data in recipe.data]
    groups = [
        group
        for corpus in {data.corpus for data in recipe.data if data.corpus}
        for group in recordings(
            [s for data, own in zip(recipe.data, sets, strict=True) if data.corpus == corpus for s in own]
        )
    ]
    tested = {sample for group in groups if any(each.split == "test" for each in group) for sample in group}
    for data, samples in zip(recipe.data, sets, strict=True):
        if not data.handshapes_by:
            _check_names(data, samples)
        samples = [sample for sample in samples if sample not in tested]
        if data.handshapes_by:
            samples = label_hands([s for s in samples if s.split in (*data.train, *data.val)], data.handshapes_by)
        if sentences := [sample.path.name for sample in samples if sample.signs[1:]]:
            note(f"Training takes one sign a clip, so it leaves out those with several: {some(sentences, 3)}.")
            samples = [sample for sample in samples if not sample.signs[1:]]
        held = [sample for sample in samples if sample.split in data.val]
        kept = spaced(held, round(len(held) * data.val_kept))
        spare = set(held) - set(kept)
        chosen["train"] += _choose(data, [s for s in samples if s.split in data.train or s in spare], data.per_label)
        chosen["val"] += _choose(data, kept, data.val_per_label or data.per_label)
        chosen["unlabelled"] += [(sample, NO_SIGN) for sample in samples if sample.split in data.unlabelled]
    if earlier := _earlier_spellings(recipe):
        chosen = {part: [(s, earlier.get(label, label)) for s, label in pairs] for part, pairs in chosen.items()}
    if groups:
        _keep_recordings_together(chosen, groups)
    labels = sorted({label for _, label in chosen["train"]} - {NO_SIGN})
    if len(labels) < 2:
        raise DataError(f"training needs at least two labels, and found only {', '.join(map(repr, labels)) or 'none'}")
    if unseen := sorted({label for _, label in chosen["val"]} - {*labels, NO_SIGN}):
        raise DataError(f"these labels are in val but not in train: {', '.join(unseen)}")
    if not chosen["val"]:
        raise DataError("too few files to hold any out for val; give each label at least two, and better twenty")
    counts = Counter(label for _, label in chosen["train"] + chosen["val"])
    if lone := [label for label in labels if counts[label] == 1]:
        note(f"These labels have only one file, so the val accuracy says nothing of them: {some(lone)}.")
    samples = [sample for part in chosen.values() for sample, _ in part]
    if recipe.kind == "moving" and (photo := next((s for s in samples if s.has_pixels and s.is_still), None)):
        raise DataError(f"{photo.path}: a model of moving signs trains on clips; keep photos in a set of their own")

    tracking = any(network.uses_hands for network in recipe.networks)
    tracks = iter(
        track(samples, cluster=cluster) if tracking else [lambda: Landmarks.of([FrameLandmarks(0)])] * len(samples)
    )
    train, val, unlabelled = ([Example(*each, next(tracks)) for each in part] for part in chosen.values())
    examples = Examples(labels, train, val, unlabelled, synonyms(group for group in groups if group[0] not in tested))
    if all(network.input != "frame" for network in recipe.networks):
        missed = [example.sample for example in examples.train + examples.val if not example.has_hand]
        examples = replace(examples.with_hands(), without_hands=missed)
    if handless := sorted(set(labels) - {example.label for example in examples.train}):
        raise DataError(f"no hand was found in any training file of: {', '.join(handless)}")
    if not examples.val:
        raise DataError("no file with a hand is left for val; give each label at least five photos or clips")
    _note_copies(examples)
    for part in (examples.train, examples.val):
        part += _tight_crops(part, recipe.tight_crops, cluster)
    return examples


def _keep_recordings_together(chosen: dict[str, list[tuple[Sample, str]]], groups: list[list[Sample]]) -> None:
    """Val gives up what train also holds, and any label that train would lack."""
    paths, labels = {sample.path for sample, _ in chosen["train"]}, {label for _, label in chosen["train"]}
    trained = {sample.path for group in groups if any(each.path in paths for each in group) for sample in group}
    moved = [(s, label) for s, label in chosen["val"] if s.path in trained or (label and label not in labels)]
    chosen["train"] += moved
    gone = set(moved)
    chosen["val"] = [pair for pair in chosen["val"] if pair not in gone]


def _earlier_spellings(recipe: Recipe) -> dict[str, str]:
    """A checkpoint that is trained further keeps its labels in the Unicode form, and so the order, that it has."""
    parts = [part for network in recipe.networks if network.start_from for part in open_checkpoints(network.start_from)]
    return {normal(label): label for part in parts for label in part.config.labels}


def _note_copies(examples: Examples) -> None:
    def content(example: Example) -> bytes:
        return example.digest or hashlib.sha256(example.sample.content()).digest()

    trained = {content(example): example.sample.path for example in examples.train}
    if copies := [(e.sample.path, trained[key]) for e in examples.val if (key := content(e)) in trained]:
        note(
            f"Warning: {len(copies)} of the {len(examples.val)} files in val are copies of files in train, such as "
            f"{copies[0][0]} of {copies[0][1]}. The val accuracy will be too high; record each example afresh."
        )


def _check_names(data: DataRecipe, samples: list[Sample]) -> None:
    """A misspelt name would silently drop a label, or leave in a source that was meant to stay out."""
    for kind, names in (("label", [*(data.labels or []), *data.skip_labels]), ("source", data.skip_sources)):
        if unknown := sorted(set(names) - {getattr(sample, kind) for sample in samples}):
            raise DataError(f"{data.path}: the recipe names the {kind} {unknown[0]!r}, which this set does not have")


def _choose(data: DataRecipe, samples: list[Sample], per_label: int | None) -> list[tuple[Sample, str]]:
    names = data.labels if isinstance(data.labels, dict) else {}
    return [
        (replace(sample, source=data.source or sample.source), names.get(label, label))
        for label, group in by_label(s for s in samples if s.source not in data.skip_sources).items()
        if (data.labels is None or label in data.labels) and label not in data.skip_labels
        for sample in spaced(group, per_label or len(group))
    ]


def _tight_crops(examples: list[Example], share: float, cluster: str | None) -> list[Example]:
    # Chosen by content, so that recipes share cached tracks.
    files = [e for e in examples if share and e.has_hand and e.sample.has_pixels]
    photos = [e for e in files if e.sample.path.stat().st_size // 2 % 100 < share * 100 and e.sample.is_still]
    tracks = track_files([example.sample.path for example in photos], TIGHT_CROP, cluster)
    crops = [
        Example(e.sample, e.label, load, e.landmarks().readings()[0][0]) for e, load in zip(photos, tracks, strict=True)
    ]
    return [example for example in crops if example.has_hand]
