"""How much more a string of capitals looks like English than like random letters."""

import lzma
import math
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

_SYMBOLS = 27  # a word's edge, then A to Z
_EDGE = "@"  # the character before A
_ORDER = 4
_SMOOTHING = 8  # the weight of a shorter context, in words of average frequency
_ENDS = 0.2  # the chance that random letters end, after each
_LISTED, _WORDLIKE, _RANDOM = 0.5, 0.25, 0.25  # shares of what people spell


@cache
def _model() -> tuple[dict[str, float], np.ndarray]:
    """Each word's probability, and each letter's after the three before it."""
    with lzma.open(Path(__file__).with_name("english.txt.xz"), "rt", encoding="ascii") as file:
        lines = [line.split() for line in file if not line.startswith("#")]
    words = [word for line in lines for word in line[1:]]
    # The root, since people spell the rarer words and sign the common ones.
    weights = np.repeat([10 ** (-int(line[0]) / 200) for line in lines], [len(line) - 1 for line in lines])
    weights /= weights.mean()
    codes = _codes("".join(_padded(word) for word in words))
    counted = np.repeat(weights, [len(word) + _ORDER for word in words])[_ORDER - 1 :]
    counted[codes % _SYMBOLS**2 == 0] = 0  # padding
    counts = np.bincount(codes, counted, _SYMBOLS**_ORDER).astype(np.float32).reshape([_SYMBOLS] * _ORDER)
    following = np.full(_SYMBOLS, 1 / _SYMBOLS, np.float32)
    for dropped in reversed(range(_ORDER)):
        seen = counts.sum(tuple(range(dropped)))
        following = (seen + _SMOOTHING * following) / (seen.sum(-1, keepdims=True) + _SMOOTHING)
    return dict(zip(words, (weights / len(words)).tolist(), strict=True)), following.ravel()


def _padded(word: str) -> str:
    return _EDGE * (_ORDER - 1) + word + _EDGE


def _codes(text: str) -> np.ndarray:
    """A number for each run of four characters."""
    symbols = np.frombuffer(text.encode("ascii"), np.uint8).astype(int) - ord(_EDGE)
    return np.convolve(symbols, _SYMBOLS ** np.arange(_ORDER), "valid")


def is_spelled(word: str) -> bool:
    """In capitals from A to Z."""
    return word.isascii() and word.isalpha() and word.isupper()


@lru_cache(maxsize=4096)
def log_odds(word: str, *, finished: bool) -> float:
    """It has a floor, so that among strings that are all unlike English, none is preferred."""
    if not is_spelled(word):
        return math.log(_RANDOM)
    listed, following = _model()
    chances = following[_codes(_padded(word))][: len(word) + finished]
    at_random = len(word) * math.log((1 - _ENDS) / (_SYMBOLS - 1)) + finished * math.log(_ENDS)
    wordlike = math.exp(min(float(np.log(chances).sum()) - at_random, 50))
    if not finished:
        return math.log(_RANDOM + (_LISTED + _WORDLIKE) * wordlike)
    return math.log(_RANDOM + _WORDLIKE * wordlike + (word in listed and _LISTED * listed[word] / math.exp(at_random)))
