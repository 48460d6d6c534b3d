"""Ways to divide a data set into train, val and test."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from slr.data.samples import Sample
from slr.errors import DataError

Protocol = Literal[
    "own",  # the set's own splits
    "by-signer",  # splits that share no signer
    "random",  # 80, 10 and 10% of each label, as in the dual-path paper; neighbouring video frames leak across it
    "random-70",  # 70, 15 and 15%, as in the GWO-CTransNet paper
    "sequential",  # the CT-Net paper's first protocol, by the numbers in ASL Alphabet's file names
]

_VAL_SHARE = 0.2
_SEQUENTIAL = {"train": range(1, 501), "val": range(1801, 2001), "test": range(2001, 2251)}


def split(samples: list[Sample], protocol: Protocol, path: Path) -> list[Sample]:
    """A set that names no val split gets one from its train split."""
    if protocol == "by-signer":
        return _split_by_signer(samples, path)
    if protocol == "sequential":
        return by_number(samples, _SEQUENTIAL)
    if protocol != "own":
        return _split_at_random(samples, 0.15 if protocol == "random-70" else 0.1)
    return samples if any(sample.split == "val" for sample in samples) else _hold_out_val(samples)


def by_number(samples: list[Sample], numbers: dict[str, range]) -> list[Sample]:
    """Splits by the number that ends each file's name, and drops the files that no split takes."""
    kept = []
    for sample in samples:
        if not (number := re.search(r"\d+$", sample.path.stem)):
            raise DataError(f"{sample.path}: a split by number needs file names that end in one, such as A17.jpg")
        kept += [replace(sample, split=name) for name, taken in numbers.items() if int(number[0]) in taken]
    return kept


def by_label(samples: Iterable[Sample]) -> dict[str, list[Sample]]:
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.label].append(sample)
    return groups


def _split_at_random(samples: list[Sample], share: float) -> list[Sample]:
    splits: dict[Sample, str] = {}
    for label, group in by_label(samples).items():
        group.sort(key=lambda sample: sample.path.as_posix())
        random.Random(label).shuffle(group)
        held = round(len(group) * share)
        splits |= dict.fromkeys(group[:held], "val") | dict.fromkeys(group[held : 2 * held], "test")
    return [replace(sample, split=splits.get(sample, "train")) for sample in samples]


def _split_by_signer(samples: list[Sample], path: Path) -> list[Sample]:
    """Deals out the signers, most prolific first, each to the split that is furthest short of its share."""
    signers = Counter(sample.signer for sample in samples)
    if "" in signers or len(signers) < 3:
        raise DataError(f"{path}: a split by signer needs a signer for every sample, and at least three of them")
    shares = {"train": 0.72, "val": 0.12, "test": 0.16}
    sizes, splits = dict.fromkeys(shares, 0), {}
    for signer, count in signers.most_common():
        splits[signer] = min(shares, key=lambda split: sizes[split] / shares[split])
        sizes[splits[signer]] += count
    return [replace(sample, split=splits[sample.signer]) for sample in samples]


def _hold_out_val(samples: list[Sample]) -> list[Sample]:
    """Holds out whole signers where they are known. Otherwise each label's last files: neighbours look alike."""
    train = [sample for sample in samples if sample.split == "train"]
    held: set[Sample] = set()
    if all(sample.signer for sample in train):
        labels = {sample.label for sample in train}
        for signer, _ in reversed(Counter(sample.signer for sample in train).most_common()):
            more = held | {sample for sample in train if sample.signer == signer}
            if len(held) < _VAL_SHARE * len(train) and {s.label for s in train if s not in more} == labels:
                held = more
    if not held:
        for group in by_label(train).values():
            held.update(group[max(1, int(len(group) * (1 - _VAL_SHARE))) :])
    return [replace(sample, split="val") if sample in held else sample for sample in samples]
