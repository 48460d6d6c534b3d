"""Labels as data, applied in NumPy to the networks' embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from slr.runtime.head import Head


@dataclass(frozen=True)
class Vocabulary:
    """Its probabilities follow `labels`, with one more at the end for "no sign"."""

    labels: Sequence[str]
    heads: Sequence[Head | None]  # for each network
    weights: Sequence[float]

    def probabilities(self, embeddings: Mapping[int, np.ndarray]) -> np.ndarray:
        """From the embeddings of the networks that had an input, by their number."""
        logits = np.zeros(len(self.labels) + 1)
        for at, embedding in embeddings.items():
            head = self.heads[at]
            logits += self.weights[at] * (head.logits(embedding) if head else embedding)
        # The weights were fitted together, so those of absent networks pass to the rest.
        logits *= sum(self.weights) / sum(self.weights[at] for at in embeddings)
        odds = np.exp(logits - logits.max())
        return odds / odds.sum()

    def name(self, probabilities: np.ndarray) -> tuple[str, float]:
        """The likeliest label and its probability; the label is empty for "no sign"."""
        best = int(probabilities.argmax())
        return self.labels[best] if best < len(self.labels) else "", float(probabilities[best])

    def guesses(self, probabilities: np.ndarray, count: int = 5) -> dict[str, float]:
        """The likeliest labels. "No sign" only lowers their confidence."""
        return {self.labels[at]: float(probabilities[at]) for at in np.argsort(-probabilities[:-1])[:count]}
