"""A classifier that also knows a user's examples. A sign that is near enough to some takes their label.

How near depends on how sure the base is of a sign of its own. The distances were chosen on val people.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from slr.checkpoints import Checkpoint, Config
from slr.checkpoints.taught import Taught
from slr.errors import CheckpointError
from slr.labels import folded
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.classifier import Classifier
from slr.recognition.examples import frames_of
from slr.recognition.inputs.motion import trim
from slr.recognition.vocabulary import Vocabulary

# The distance at which an example is as likely as not: beside a sure base, beside an unsure one, and alone.
_STATIC_REACH, _DYNAMIC_REACH = (0.1, 0.2, 0.3), (0.6, 0.87, 0.95)
_STATIC_SHARPNESS, _DYNAMIC_SHARPNESS = 90, 30  # logits for a distance of 1
_CORRECTING = 0.7  # of the shortest reach
_TWO_HANDS = 0.6  # of their distance counts, since each is harder to track and to place
_SHAPES = 16  # handshapes that stand for a dynamic sign
_SHAPE_WEIGHT = 0.7  # beside the embeddings' cosine


def taught_config(base: Config, taught: Taught) -> Config:
    """With the labels that the two have together, and a pose for each new handshape."""
    spellings = {folded(label): label for label in base.vocabulary}
    own = {spellings.get(folded(each.label), each.label): each for each in taught.of_kind(static=base.is_static)}
    hands = {label: frames_of(each)[0].hands[0] for label, each in own.items() if base.is_static}
    poses = {label: ((hand.points - hand.points[0]) / hand.size).tolist() for label, hand in hands.items()}
    if taught.alone:
        kept = {"labels": sorted(own), "prior": [], "synonyms": [], "subsets": {}, "strokes": False, "description": ""}
        return base.model_copy(update=kept | {"name": taught.name, "poses": poses})
    new = sorted(set(own) - set(base.labels))
    prior = base.prior and [*base.prior, *[0] * len(new)]
    more = {"labels": [*base.labels, *new], "prior": prior, "poses": base.poses and poses | base.poses}
    return base.model_copy(update=more | {"name": taught.name})


def configs_of(parts: Sequence[Checkpoint]) -> list[Config]:
    """As the model that they load as has them."""
    if (taught := parts[0].taught) is None:
        return [part.config for part in parts]
    return [config for part in parts if (config := taught_config(part.config, taught)).labels]


def with_examples(classifiers: Sequence[Classifier], taught: Taught) -> list[Classifier]:
    """Those that have examples of their kind learn them. Alone, the others are left out."""
    learned = [
        TaughtClassifier(each, taught) if taught.of_kind(static=each.config.is_static) else each for each in classifiers
    ]
    return [each for each in learned if isinstance(each, TaughtClassifier) or not taught.alone] or list(classifiers)


class TaughtClassifier(Classifier):
    def __init__(self, base: Classifier, taught: Taught) -> None:
        if base.needs_pixels and not base.config.is_static:
            raise CheckpointError(f"{base.checkpoint.name} reads pixels, so it cannot be taught moving signs")
        super().__init__(replace(base.checkpoint, name=taught.name), lazy=True)
        self.base, self._alone = base, taught.alone
        self.config = taught_config(base.config, taught)
        self.labels = self.config.labels
        examples = taught.of_kind(static=base.config.is_static)
        numbers = {folded(label): at for at, label in enumerate(self.labels)}
        self._targets = np.array([numbers[folded(example.label)] for example in examples])
        self._examples = [frames_of(example) for example in examples]
        if base.config.is_static:
            self._stills = [_arranged(frames[0].hands) for frames in self._examples]
        else:
            self._embeddings = np.stack([self._embedding(base.embed_dynamic(trim(own))) for own in self._examples])
            self._shapes = np.stack([_handshapes(own) for own in self._examples])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        pairs = zip(self._targets, self._examples, strict=True)
        paired = {self.labels[target] for target, frames in pairs if frames[0].hands[1:]}
        config = self.config
        return Vocabulary(self.labels, (), (), config.prior, None, config.synonyms, self._allowed, paired)

    def narrowed(self, labels: Collection[str]) -> Classifier:
        narrow = super().narrowed(labels)
        assert isinstance(narrow, TaughtClassifier)
        narrow.base = self.base.narrowed(labels)
        return narrow

    def read_static(
        self,
        pixels: np.ndarray | None,
        readings: Sequence[Hand],
        past: Sequence[np.ndarray] = (),
        other: Hand | None = None,
    ) -> np.ndarray:
        known = None if self._alone else self.base.read_static(pixels, readings, past)
        distances = np.full(len(self._targets), np.inf)
        for hands in ([readings[0]], [readings[0], other], [other, readings[0]]) if readings else ():
            if all(hands) and (alike := [at for at, own in enumerate(self._stills) if len(own) == 21 * len(hands)]):
                seen, stills = _arranged(list(filter(None, hands))), np.stack([self._stills[at] for at in alike])
                gaps = _gaps(seen[None], stills)[0] * (_TWO_HANDS if hands[1:] else 1)
                distances[alike] = np.minimum(distances[alike], gaps)
        return self._blend(known, distances, _STATIC_REACH, _STATIC_SHARPNESS)

    def read_dynamic(self, frames: Sequence[FrameLandmarks]) -> np.ndarray:
        embeddings = self.base.embed_dynamic(frames)
        known = None if self._alone else self.base.vocabulary.probabilities(embeddings)
        gaps = _gaps(_handshapes(frames), self._shapes.reshape(-1, 21, 2)).reshape(_SHAPES, -1, _SHAPES)
        unlike = (gaps.min(0).mean(1) + gaps.min(2).mean(0)) / 2
        distances = 1 - self._embeddings @ self._embedding(embeddings) + _SHAPE_WEIGHT * unlike
        return self._blend(known, distances, _DYNAMIC_REACH, _DYNAMIC_SHARPNESS)

    def _embedding(self, embeddings: dict[int, np.ndarray]) -> np.ndarray:
        """Of unit length, from the networks that read landmarks."""
        own = [each for at, each in embeddings.items() if not self.config.members[at].uses_pixels]
        return np.concatenate([each / (np.linalg.norm(each) + 1e-9) for each in own]) / len(own) ** 0.5

    def _blend(
        self, known: np.ndarray | None, distances: np.ndarray, reach: tuple[float, float, float], sharpness: float
    ) -> np.ndarray:
        odds = np.zeros(len(self.labels) + 1)
        if known is None:
            odds[-1], within = 1, reach[2]
        else:
            odds[: len(known) - 1], odds[-1] = known[:-1], known[-1]
            within = float(np.interp(known[:-1].max() ** 2, (0, 1), reach[1::-1]))
        for target in np.unique(self._targets):
            own = np.sort(distances[self._targets == target])
            if (own := own[np.isfinite(own)][:5]).size:
                # A handshape that the base has too is only being corrected, for one person's hand.
                corrects = self.config.is_static and known is not None and target < len(known) - 1
                limit = reach[0] * _CORRECTING if corrects else within
                odds[target] += np.exp(sharpness * (limit - (3 * own[0] + own.mean()) / 4))
        return self.vocabulary.normalised(odds)


def _arranged(hands: Sequence[Hand]) -> np.ndarray:
    """Their joints in the picture's plane, in palms from their middle."""
    centre, palm = np.mean([hand.centre for hand in hands], 0), np.mean([hand.size for hand in hands])
    return ((np.concatenate([hand.points[:, :2] for hand in hands]) - centre) / palm).astype(np.float32)


def _handshapes(frames: Sequence[FrameLandmarks]) -> np.ndarray:
    hands = [hand for frame in frames for hand in frame.hands]
    return np.stack([_arranged([hands[at]]) for at in np.linspace(0, len(hands) - 1, _SHAPES).astype(int)])


def _gaps(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The root mean square distance between the joints of each pair, or of one and the other's mirror image."""
    across, down = (np.einsum("aj,bj->ab", some[..., axis], others[..., axis]) for axis in (0, 1))
    squares = (some**2).sum((1, 2))[:, None] + (others**2).sum((1, 2)) - 2 * (np.abs(across) + down)
    return np.sqrt(squares.clip(0) / some.shape[1])
