"""Notices a word sign that is shown to a model of letters, by asking the word model when spelling is in doubt."""

import math
from collections.abc import Sequence

from slr.checkpoints import WORDS
from slr.landmarks import FrameLandmarks
from slr.recognition.classifier import shared
from slr.recognition.decoding.readings import Slot
from slr.recognition.decoding.speller import Speller
from slr.recognition.decoding.stretches import spelling_odds
from slr.recognition.inputs.motion import trim

ADVICE = f"that looks like a word sign, which auto and {WORDS} read"
_UNLIKE_SPELLING = -0.5  # log odds
_MOVED = 0.3  # palms
_LIKE_LETTERS = {"zero", "one", "two", "six", "nine"}


def is_word_sign(frames: Sequence[FrameLandmarks], speller: Speller, slots: Sequence[Slot]) -> bool:
    words, frames = shared(WORDS), trim(frames)
    settings = words.config.decoding
    if not frames or frames[-1].time - frames[0].time < 2 * settings.words.shortest:
        return False
    hands = [moment.hand for moment in speller.moments]
    if all(max(hand.travel_from(hands[0]), hand.change_from(hands[0])) < _MOVED for hand in hands):
        return False
    has_letters = any(slot.presence > 0 for slot in slots)
    odds = spelling_odds(speller.moments, slots, settings.routing) if has_letters else -math.inf
    if odds > settings.routing.beyond_doubt:
        return False
    sign = words.vocabulary.sign(words.read_dynamic(frames))
    if speller.knows(sign) or sign.label in _LIKE_LETTERS:
        return False
    if not has_letters:
        return sign.confidence >= settings.words.confidence
    # The surer the word model is, the clearer the letters must be.
    return odds < (settings.routing.beyond_doubt - _UNLIKE_SPELLING) * sign.confidence + _UNLIKE_SPELLING
