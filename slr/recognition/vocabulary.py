"""Labels as data, applied in NumPy to embeddings: prototypes, a prior, synonyms, and which are allowed."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from slr.recognition.results import Sign
from slr.runtime.head import Head

# A word has several signs, so a synonym names this one only if it is at least this likely, beside the best.
_SAME_SIGN = 0.05
# Someone who narrows a model mostly signs those labels, so they become likelier: by the share that was left out, but at
# most as if this many were kept. More would type their neighbours as them too.
_FEWEST_BOOSTED = 100
_CANDIDATES = 5  # for each guess that is wanted


@dataclass(frozen=True)
class Vocabulary:
    """Its probabilities follow `labels`, with one more at the end for "no sign"."""

    labels: Sequence[str]
    heads: Sequence[Head | None] = ()  # for each network
    weights: Sequence[float] = ()
    prior: Sequence[float] = ()  # added to each label's logit; it also orders synonyms
    unknown: float | None = None  # a logit that a sign must beat
    synonyms: Sequence[Sequence[str]] = ()
    # The other labels are still recognised, so that they type nothing instead of the nearest allowed one.
    allowed: Collection[str] | None = None
    two_handed: Collection[str] = ()  # static signs that take both

    def allows(self, label: str) -> bool:
        return self.allowed is None or label in self.allowed

    @cached_property
    def _is_allowed(self) -> np.ndarray:
        return np.array(list(map(self.allows, self.labels)))

    @cached_property
    def _bias(self) -> np.ndarray:
        boost = math.log(max(1, len(self.labels) / max(_FEWEST_BOOSTED, self._is_allowed.sum())))
        return np.append(boost * self._is_allowed + np.array(self.prior or 0), 0)

    @cached_property
    def _synonyms(self) -> dict[int, set[int]]:
        index, found = {label: at for at, label in enumerate(self.labels)}, defaultdict[int, set[int]](set)
        for group in self.synonyms:
            for label in group:
                found[index[label]] |= {index[other] for other in group if other != label}
        return dict(found)

    @cached_property
    def _is_silent(self) -> np.ndarray:
        """The labels that can only type nothing."""
        silent = ~self._is_allowed
        for at, others in self._synonyms.items():
            silent[at] &= not self._is_allowed[list(others)].any()
        return np.append(silent, False)

    def probabilities(self, embeddings: Mapping[int, np.ndarray]) -> np.ndarray:
        """From the embeddings of the networks that had an input, by their number."""
        logits = np.zeros(len(self.labels) + 1)
        for at, embedding in embeddings.items():
            head = self.heads[at]
            logits += self.weights[at] * (head.logits(embedding) if head else embedding)
        # The weights were fitted together, so those of absent networks pass to the rest.
        logits = logits * sum(self.weights) / sum(self.weights[at] for at in embeddings) + self._bias
        if self.unknown is not None:
            logits[-1] = np.logaddexp(logits[-1], self.unknown)
        return self.normalised(np.exp(logits - logits.max()))

    def normalised(self, odds: np.ndarray) -> np.ndarray:
        """Labels that are not allowed count as "no sign"."""
        if self.allowed is not None:
            odds[-1] += odds[self._is_silent].sum()
            odds[self._is_silent] = 0
        return odds / odds.sum()

    def name(self, probabilities: np.ndarray) -> tuple[str, float]:
        """The likeliest label and its probability; the label is empty for "no sign"."""
        best = int(probabilities.argmax())
        return self.labels[best] if best < len(self.labels) else "", float(probabilities[best])

    def guesses(self, probabilities: np.ndarray, count: int = 5) -> dict[str, float]:
        """The likeliest allowed labels, each on its own. "No sign" only lowers their confidence."""
        best = _likeliest(np.where(self._is_allowed, probabilities[:-1], -1), count)
        return {self.labels[at]: float(probabilities[at]) for at in best if self._is_allowed[at]}

    def matches(self, probabilities: np.ndarray, count: int = 5) -> list[Sign]:
        """The likeliest signs. Synonyms share their probability, and the commonest allowed one names it."""
        if not self.synonyms:
            return [Sign(label, 0, 0, own) for label, own in self.guesses(probabilities, count).items()]
        found, used = [], set[int]()
        for best in _likeliest(np.where(self._is_silent[:-1], -1, probabilities[:-1]), _CANDIDATES * count):
            if best in used:
                continue
            others = self._synonyms.get(best, set()) - used
            same = [best, *sorted(at for at in others if probabilities[at] >= _SAME_SIGN * probabilities[best])]
            if names := [at for at in same if self._is_allowed[at]]:
                used.update(same)
                names.sort(key=lambda at: -self._bias[at])
                label, *synonyms = (self.labels[at] for at in names)
                found.append(Sign(label, 0, 0, float(probabilities[same].sum()), synonyms=tuple(synonyms)))
        return sorted(found, key=lambda sign: -sign.confidence)[:count]

    def sign(self, probabilities: np.ndarray, start: float = 0.0, end: float = 0.0) -> Sign:
        """The likeliest, with four alternatives. Its label is empty only if none is allowed."""
        best, *others = self.matches(probabilities) or [Sign("", 0, 0, 0)]
        return replace(best, start=start, end=end, alternatives={other.label: other.confidence for other in others})


def _likeliest(scores: np.ndarray, count: int) -> list[int]:
    best = np.argpartition(-scores, count)[:count] if len(scores) > 8 * count else np.arange(len(scores))
    return best[np.argsort(-scores[best], kind="stable")][:count].tolist()
