"""The ways to read one word's holds as letters."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.recognition.decoding import english
from slr.recognition.decoding.trajectory import HandState
from slr.recognition.results import Sign

_BEAM = 32
_RISING = 2.0  # log odds against a first shape that is too brief: a hand comes up in one, as VERY does in an E
_OFFERED, _WORTH_OFFERING = 4, 0.01


@dataclass(frozen=True)
class Slot:
    """A hold or a stroke."""

    sign: Sign  # its likeliest letter, with the alternatives
    presence: float  # the log odds that it is a letter at all
    hand: HandState
    seconds: float  # for which it was still, or being drawn
    formed: float  # when the hand had arrived
    drawn: bool = False


def read_word(slots: Sequence[Slot], settings: SpellingSettings, *, prior: bool, finished: bool) -> list[Sign]:
    """The likeliest letters. The last carries the other readings of the word."""
    beam: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for slot in slots:
        rising = slot is slots[0] and slot.presence < 0
        options = _options(replace(slot, presence=slot.presence - _RISING) if rising else slot, settings)
        beam = sorted(((score + own, (*read, label)) for score, read in beam for label, own in options), reverse=True)
        del beam[_BEAM:]
    if prior and len(plain := "".join(beam[0][1])) > 1 and english.is_spelled(plain):  # any letter may stand alone
        weight = settings.prior
        beam = sorted(
            ((s + weight * english.log_odds("".join(r), finished=finished), r) for s, r in beam), reverse=True
        )
    top, best = beam[0]
    signs = [slot.sign.as_other(label) for slot, label in zip(slots, best, strict=True) if label]
    odds: dict[str, float] = {}
    for score, read in beam:
        odds["".join(read)] = odds.get("".join(read), 0) + math.exp(score - top)
    total = sum(odds.values())
    others = [(word, own / total) for word, own in odds.items() if word not in ("", "".join(best))]
    if not (signs and (others := [other for other in others if other[1] >= _WORTH_OFFERING])):
        return signs
    return [*signs[:-1], replace(signs[-1], readings=dict(sorted(others, key=lambda other: -other[1])[:_OFFERED]))]


def _options(slot: Slot, settings: SpellingSettings) -> list[tuple[str, float]]:
    """Each letter that it may be, or none, with its log probability. Nothing that is beyond doubt has a rival."""
    there, missing = -np.logaddexp(0, -slot.presence), -np.logaddexp(0, slot.presence)
    rivals = {label: own / slot.sign.confidence for label, own in slot.sign.guesses.items()}
    options = [(label, there + math.log(own)) for label, own in rivals.items() if own >= settings.doubt]
    return options + [("", missing)] * bool(missing >= math.log(settings.doubt))
