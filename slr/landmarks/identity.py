"""Follows hands by position. MediaPipe's order of hands, and its left and right, change from frame to frame."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from slr.landmarks.types import MAX_HANDS, Hand

REMEMBER = 0.6  # seconds in which a hand found again gets its old id
NEAR = 2.5  # palms


class HandIds:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[float, Hand]] = {}
        self._count = 0

    def assign(self, hands: Sequence[Hand], time: float) -> tuple[Hand, ...]:
        self._seen = {key: (when, hand) for key, (when, hand) in self._seen.items() if time - when < REMEMBER}

        def cost(hand: Hand, key: int) -> float:
            if not key:
                return NEAR
            when, old = self._seen[key]
            return math.dist(old.centre, hand.centre) / hand.size + (time - when)

        choices = itertools.permutations([*self._seen, *[0] * MAX_HANDS], len(hands))
        named = []
        for hand, key in zip(
            hands, min(choices, key=lambda keys: sum(map(cost, hands, keys, strict=True))), strict=True
        ):
            self._count += not key
            named.append(replace(hand, id=key or self._count))
            self._seen[named[-1].id] = time, hand
        return tuple(named)
