"""How well a few examples teach: new signs to other people, and one person's letters to themselves."""

import random
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from slr import Landmarks, Recognizer
from slr.checkpoints.taught import Example, Taught
from slr.data.samples import Sample
from slr.data.splits import by_label
from slr.data.tracks import track
from slr.errors import DataError, MediaError
from slr.recognition.examples import example_of

_SHOTS, _DRAWS = (1, 5), 4
_CORRECTIONS = 3  # photos


def new_signs(base: Recognizer, teachers: Sequence[Sample], pupils: Sequence[Sample]) -> dict[str, Any]:
    """Means over draws of the teachers' clips. A missed hand is wrong, but a teacher would record such a clip again."""
    examples = defaultdict(list)
    for sample, load in zip(teachers, track(teachers), strict=True):
        try:
            examples[sample.label].append(example_of(sample.label, load(), static=False))
        except MediaError:
            continue
    if not examples or min(map(len, examples.values())) < max(_SHOTS):
        raise DataError(f"this measure needs {max(_SHOTS)} clips of each label in the train split")
    clips = [(sample.label, load()) for sample, load in zip(pupils, track(pupils), strict=True)]
    found, rng = {}, random.Random(0)
    for shots in _SHOTS:
        figures = defaultdict(list)
        for _ in range(_DRAWS):
            chosen = [example for own in examples.values() for example in rng.sample(own, shots)]
            for alone in (True, False):
                started = time.perf_counter()
                taught = base.taught(Taught(alone=alone, examples=chosen))
                figures["seconds_to_teach"].append(time.perf_counter() - started)
                for label, landmarks in clips:
                    for name, value in _outcome(taught, label, landmarks).items():
                        figures[f"{'alone' if alone else 'beside'}_{name}"].append(value)
        found[f"{shots} a sign"] = {name: round(float(np.mean(values)), 4) for name, values in figures.items()}
    return found


def _outcome(taught: Recognizer, label: str, landmarks: Landmarks) -> dict[str, bool]:
    typed, matches = taught.predict(landmarks).text, taught.lookup(landmarks, 1)
    first = bool(matches) and label in (matches[0].label, *matches[0].synonyms)
    return {"top_1": first, "typed_right": typed == label, "typed_wrong": typed not in ("", label)}


def corrections(base: Recognizer, samples: Sequence[Sample]) -> dict[str, Any]:
    """Each letter that is misread in half of one person's photos is taught from three of them, from landmarks."""
    photos, people = dict(zip(samples, (load() for load in track(samples)), strict=True)), defaultdict(list)
    for sample in samples:
        people[sample.signer].append(sample)
    right = {sample: base.predict(landmarks).text == sample.label for sample, landmarks in photos.items()}
    figures, mended = defaultdict[str, list[bool]](list), 0
    for own in people.values():
        for label, group in by_label(own).items():
            shown = [sample for sample in group if photos[sample].has_hand]
            if np.mean([right[sample] for sample in group]) > 0.5 or len(shown) <= _CORRECTIONS:
                continue
            shown, mended = random.Random(0).sample(shown, _CORRECTIONS), mended + 1
            examples: list[Example] = [example_of(label, photos[sample], static=True) for sample in shown]
            taught = base.taught(Taught(examples=examples))
            for sample in (sample for sample in own if sample not in shown):
                kind = "letter" if sample.label == label else "others"
                figures[f"{kind}_before"].append(right[sample])
                figures[f"{kind}_after"].append(taught.predict(photos[sample]).text == sample.label)
    return {"letters": mended} | {name: round(float(np.mean(values)), 4) for name, values in figures.items()}
