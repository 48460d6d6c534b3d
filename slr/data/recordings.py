"""Samples that are one recording: listed under several labels, copied, or given by two sets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from slr.data.samples import Sample


def recordings(samples: Sequence[Sample]) -> list[list[Sample]]:
    """In groups. The samples must be of one corpus, in which a file's name is its id."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while parents.setdefault(key, key) != key:
            key = parents[key]
        return key

    for sample in samples:
        twin = sample.recording or hashlib.sha256(sample.content()).hexdigest()
        parents[root(sample.path.stem)] = root(twin)
    groups = defaultdict(list)
    for sample in samples:
        groups[root(sample.path.stem)].append(sample)
    return list(groups.values())


def synonyms(groups: Iterable[Sequence[Sample]]) -> list[list[str]]:
    """A recording that is listed under several labels is a sign with several names."""
    return sorted(map(list, {names for group in groups if len(names := tuple(sorted({s.label for s in group}))) > 1}))
