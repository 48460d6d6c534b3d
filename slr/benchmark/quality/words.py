"""What a word model types for signs, for sentences and for what it does not know, and what a lookup finds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tqdm import tqdm

from slr import Recognizer
from slr.data.samples import Sample
from slr.data.tracks import Loader, track
from slr.labels import squeezed
from slr.runtime import CORES


def measure(recognizer: Recognizer, samples: Sequence[Sample], synonyms: Sequence[Sequence[str]]) -> dict[str, Any]:
    """A synonym counts as right. A clip that types anything else, even beside the right word, counts as wrong."""
    names = defaultdict[str, set[str]](set)
    for group in [*synonyms, *(group for each in recognizer.classifiers for group in each.config.synonyms)]:
        for label in group:
            names[squeezed(label)] |= set(map(squeezed, group))
    known = set(map(squeezed, recognizer.labels))

    def score(sample: Sample, load: Loader) -> tuple[str, dict[str, float]]:
        wanted = [{squeezed(sign), *names[squeezed(sign)]} for sign in sample.signs]
        prediction = recognizer.predict(landmarks := load())
        typed = [squeezed(word.text) for word in prediction.words]
        extra = sum(not any(word in each for each in wanted) for word in typed)
        if len(wanted) > 1:
            return "sentences", {
                "signs": len(wanted),
                "found": sum(bool(each & set(typed)) for each in wanted),
                "extra": extra,
            }
        if not (wanted and wanted[0] & known):
            return "unknown", {"typed": bool(typed)}
        ranks = [at for at, match in enumerate(recognizer.lookup(landmarks)) if squeezed(match.label) in wanted[0]]
        right = bool(typed) and not extra
        return "signs", {
            "typed_right": right,
            "typed_wrong": bool(extra),
            **{f"lookup_top_{count}": any(at < count for at in ranks) for count in (1, 5, 10)},
        }

    sums, clips = defaultdict[str, Counter[str]](Counter), Counter[str]()
    with ThreadPoolExecutor(CORES) as pool:
        for kind, figures in tqdm(pool.map(score, samples, track(samples)), total=len(samples), disable=None):
            sums[kind].update({name: int(value) for name, value in figures.items()})
            clips[kind] += 1
    return {
        kind: {"clips": clips[kind]}
        | {name: round(value / (own["signs"] or clips[kind]), 4) for name, value in own.items() if name != "signs"}
        for kind, own in sums.items()
    }
