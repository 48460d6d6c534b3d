"""A task is a name, a version and a fixed list of samples, taken from the manifests that `slr prepare` builds from."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Literal

from slr.data.prepare import ManifestRow, read_manifest
from slr.data.samples import Sample
from slr.data.splits import Protocol, split
from slr.errors import DataError
from slr.labels import normal
from slr.leaderboard.records import Data


@dataclass(frozen=True)
class Task:
    """The test split of a data set. Any change to its samples or their labels makes a new version."""

    name: str
    dataset: str
    signers: Literal["unseen", "seen", "unknown"]
    count: int
    digest: str  # of its labels in order, by which a record is known without reading the manifest
    protocol: Protocol = "own"
    labels_of: str = ""  # the model whose labels these are
    labels: tuple[str, ...] = ()
    spelled: bool = False  # scored by character errors
    version: int = 1

    @property
    def id(self) -> str:
        return f"{self.name}@{self.version}"

    @cached_property
    def manifest(self) -> dict[str, ManifestRow]:
        return {
            row.get("id") or str(PurePosixPath(row["file_name"]).with_suffix("")): row
            for row in read_manifest(self.dataset)
        }

    @cached_property
    def samples(self) -> dict[str, Sample]:
        """By id. Their files are not here."""
        ids = {Path(row.get("file_name", id)): id for id, row in self.manifest.items()}
        listed = [
            Sample(path, normal(row["label"]), row.get("signer", ""), row.get("source", self.dataset), row["split"])
            for path, row in zip(ids, self.manifest.values(), strict=True)
        ]
        return {
            ids[sample.path]: sample
            for sample in split(listed, self.protocol, Path(self.dataset))
            if sample.split == "test" and (not self.labels or sample.label in self.labels)
        }

    def data(self, fingerprint: str, variant: str = "plain", every: int = 1) -> Data:
        return Data(
            name=self.dataset,
            task=self.id,
            protocol=self.protocol,
            split="test",
            variant=variant,
            every=every,
            labels_of=self.labels_of,
            signers=self.signers,
            fingerprint=fingerprint,
        )

    def arranged(self, found: dict[str, Sample]) -> dict[str, Sample]:
        """Samples of its own that are on this machine, in its order and with its signers."""
        return {
            id: replace(found[id], signer=own.signer, source=own.source)
            for id, own in self.samples.items()
            if id in found
        }


_TWELVE = ("before", "book", "candy", "chair", "clothes", "computer", "cousin", "deaf", "drink", "fine", "go", "who")
TASKS = {
    task.name: task
    for task in (
        Task("asl-letters", "asl-letters", "unseen", 1880, "97c923252b3f"),
        Task("asl-digits", "asl-digits", "unseen", 700, "552c92a000ec"),
        Task("asl-spelling", "asl-spelling", "unseen", 21, "d633e667263b", spelled=True),
        Task("wlasl2000", "wlasl2000", "seen", 1414, "d3c4b13a02c9"),
        Task("wlasl2000-by-signer", "wlasl2000", "unseen", 1917, "b7912da18e21", "by-signer"),
        Task("wlasl100", "wlasl100", "seen", 258, "ece0cfe10f7d"),
        Task("wlasl12", "wlasl100", "seen", 41, "dec6bb845806", labels_of="lstm-3dcnn", labels=_TWELVE),
        Task("include50", "include50", "unknown", 192, "c1a4bee702f5"),
        Task("isl-emergency", "isl-emergency", "unseen", 96, "c47abf16aaef"),
        Task("asl-alphabet", "asl-alphabet", "seen", 6529, "d68b6c802ac7"),
        Task("asl-alphabet-sequential", "asl-alphabet", "seen", 1678, "668688b68cef", "sequential"),
        Task("asl-alphabet-random", "asl-alphabet", "seen", 1931, "6a3b0be439b8", "random"),
        Task("asl-alphabet-random-70", "asl-alphabet", "seen", 2902, "3a2e00f6b19d", "random-70"),
    )
}


def named(name: str) -> Task:
    """With its version or without."""
    if task := next((task for task in TASKS.values() if name.casefold() in (task.name, task.id)), None):
        return task
    raise DataError(f"{name}: no such task. Choose from: {', '.join(TASKS)}")


def digest_of(labels: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(labels).encode()).hexdigest()[:12]


def by_id(samples: Sequence[Sample], dataset: Path) -> dict[str, Sample]:
    """An id is a file's path in its set, without the ending, which depends on how the set was built."""
    root, seen, found = dataset if dataset.is_dir() else dataset.parent, Counter[str](), {}
    for sample in samples:
        if sample.stored:
            name = Path(os.path.relpath(sample.path, dataset)).as_posix()
        else:
            name = Path(os.path.relpath(sample.path, root)).with_suffix("").as_posix()
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name}#{seen[name]}"] = sample
    return found


def holding(found: dict[str, Sample], protocol: str, *, some_labels: bool) -> Task | None:
    """The task that has all these test samples, with these labels, whatever their folder is called."""
    for task in TASKS.values():
        if task.protocol == protocol and bool(task.labels) == some_labels and len(found) <= task.count:
            own = task.samples
            if all(id in own and own[id].label == sample.label for id, sample in found.items()):
                return task if not some_labels or len(found) == task.count else None
    return None


def claimed_by(data: Data) -> Task | None:
    """The task on whose board a record belongs. Other samples that go by its name are shown there, apart."""
    if data.task:
        return TASKS.get(data.task.partition("@")[0])
    known = (data.name.removesuffix(".parquet").casefold(), data.protocol, data.split, Path(data.labels_of).name)
    return next((t for t in TASKS.values() if known == (t.dataset, t.protocol, "test", t.labels_of)), None)
