"""What a checkpoint's vocabulary holds beside its networks' prototypes."""

from collections import Counter, defaultdict
from typing import Any

from slr.data.asl_lex import sign_frequencies
from slr.models.sign_net import SCALE
from slr.training.examples import Examples
from slr.training.recipe import Recipe

_MIDDLE, _UNLISTED = 4.0, 3.2  # ratings; a sign that ASL-LEX leaves out is taken to be fairly rare
_TIE = 1e-3  # for each example: among equals, the label with the most is the commonest


def prior(recipe: Recipe, examples: Examples) -> list[float]:
    if not recipe.vocabulary.everyday:
        return []
    ratings, counts = sign_frequencies(), Counter(example.label for example in examples.train)
    return [
        round(recipe.vocabulary.everyday * (ratings.get(label, _UNLISTED) - _MIDDLE) + _TIE * counts[label], 3)
        for label in examples.labels
    ]


def vocabulary_fields(recipe: Recipe, examples: Examples, weights: list[float]) -> dict[str, Any]:
    """Of a Config whose networks have these weights."""
    by_source = defaultdict(set)
    for example in examples.train:
        by_source[example.sample.source].add(example.label)
    known = set(examples.labels)
    return {
        "prior": prior(recipe, examples),
        "unknown": recipe.vocabulary.unknown and round(recipe.vocabulary.unknown * SCALE * sum(weights), 3),
        "synonyms": [names for group in examples.synonyms if len(names := [n for n in group if n in known]) > 1],
        "subsets": {name: sorted(by_source[name] & known) for name in recipe.vocabulary.subsets},
    }
