"""One hand's scores through a word, as letters."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from slr.checkpoints.decoding import SpellingSettings
from slr.landmarks import FrameLandmarks, Hand
from slr.recognition.decoding.holds import Hold, Moment, find_holds
from slr.recognition.decoding.readings import Slot, read_word
from slr.recognition.decoding.strokes import Stroke, StrokeFinder
from slr.recognition.decoding.trajectory import HandState
from slr.recognition.results import Sign
from slr.recognition.vocabulary import Vocabulary

_LONGEST_FRAME = 0.2  # seconds; one frame after a stall is not a long hold
BLINK = 0.25  # seconds for which the tracker may lose a hand that is still there
_MOST_MOMENTS = 400
_CERTAIN = 20.0  # log odds


class Speller:
    """It keeps a word's moments, and reads any stretch of them afresh."""

    def __init__(self, vocabulary: Vocabulary, settings: SpellingSettings, *, is_asl: bool, prior: bool) -> None:
        self._vocabulary, self._settings = vocabulary, settings
        self._is_asl, self._prior = is_asl, is_asl and prior
        self.moments: list[Moment] = []
        self._cuts: list[float] = []
        self._finder = StrokeFinder()
        self._last: tuple[int, HandState] | None = None  # with the hand's id

    def trace(self, time: float, seconds: float, hand: Hand) -> bool:
        """Follows the hand, signing or not, and says whether it has just drawn a letter.

        `seconds` have passed since the frame before, with or without a hand.
        """
        state, last = HandState.of(time, hand), self._last
        self._last = hand.id, state
        if last and ((last[0] != hand.id and state.travel_from(last[1]) > 2) or time - seconds - last[1].time > BLINK):
            self._cuts += [time] * bool(self.moments)
            self._finder.interrupt()
        if self._is_asl:
            self._finder.update(state)
        return bool(self._finder.strokes) and self._finder.strokes[-1].last.time == time

    def add(self, frame: FrameLandmarks, seconds: float, probabilities: np.ndarray, *, helped: bool) -> None:
        """Makes the hand that was last traced a moment of the word."""
        assert self._last
        self.moments.append(Moment(self._last[1], probabilities, min(seconds, _LONGEST_FRAME), helped, frame.face))
        if len(self.moments) > _MOST_MOMENTS:  # slow spelling needs fewer frames, so the older half is thinned
            pairs = zip(*[iter(self.moments[: _MOST_MOMENTS // 2])] * 2, strict=True)
            self.moments[: _MOST_MOMENTS // 2] = [replace(b, seconds=a.seconds + b.seconds) for a, b in pairs]

    def forget(self, until: float) -> None:
        self.moments = [moment for moment in self.moments if moment.hand.time > until]
        self._cuts = [cut for cut in self._cuts if cut > until]
        self._finder.forget(until)

    def slots(self, start: float = -math.inf, end: float = math.inf) -> list[Slot]:
        moments = [moment for moment in self.moments if start <= moment.hand.time <= end]
        strokes = [stroke for stroke in self._finder.strokes if start <= stroke.first.time <= stroke.last.time <= end]
        holds = find_holds(moments, self._settings, self._cuts)
        if strokes:
            held = [(self._slot(hold).sign, hold.hand) for hold in holds if hold.presence > 0]
            strokes = [stroke for stroke in strokes if not stroke.is_spelling(held)]
        if not strokes:
            return [slot for hold in holds if (slot := self._slot(hold)).sign.label]
        beside = [m for m in moments if not any(s.first.time < m.hand.time <= s.last.time for s in strokes)]
        cuts = [*self._cuts, *(stroke.last.time for stroke in strokes)]
        return self._with_strokes(find_holds(beside, self._settings, cuts), strokes)

    def read(self, slots: Sequence[Slot], *, finished: bool) -> list[Sign]:
        letters = read_word(slots, self._settings, prior=self._prior, finished=finished) if self.is_word(slots) else []
        return letters if any(sign.confidence >= self._settings.confidence for sign in letters) else []

    def is_word(self, slots: Sequence[Slot]) -> bool:
        """One shape in passing is none."""
        return sum(slot.seconds for slot in slots) >= self._settings.shortest_pace

    def knows(self, sign: Sign) -> bool:
        """Whether a word model's sign is only a letter."""
        return self._is_asl and all(len(name) == 1 and name.isalpha() for name in (sign.label, *sign.synonyms))

    def _slot(self, hold: Hold) -> Slot:
        return Slot(
            self._vocabulary.sign(hold.probabilities, hold.start, hold.end),
            hold.presence,
            hold.hand,
            hold.seconds,
            hold.formed,
        )

    def _with_strokes(self, holds: list[Hold], strokes: list[Stroke]) -> list[Slot]:
        """The shape that a stroke sets out from, and the one that it ends in, are part of it."""
        waiting, slots = [slot for hold in holds if (slot := self._slot(hold)).sign.label], list[Slot]()
        for stroke, following in zip(strokes, [*strokes[1:], None], strict=True):
            sign = stroke.sign
            before = [slot for slot in waiting if slot.sign.end <= sign.start]
            waiting = waiting[len(before) :]
            while before and stroke.sets_out_from(before[-1].sign.label, before[-1].hand):
                sign = replace(sign, start=(lead := before.pop()).sign.start)
                if lead.presence > 0 or (before and not _continues(before[-1], lead, self._settings)):
                    break
            while waiting and stroke.ends_in(waiting[0].sign.label, waiting[0].hand):
                if following and waiting[0].sign.start >= following.first.time:
                    break
                sign = replace(sign, end=(tail := waiting.pop(0)).sign.end)
                if tail.presence > 0:
                    break
            waiting = [replace(s, sign=replace(s.sign, start=max(s.sign.start, sign.end))) for s in waiting]
            slots += before
            if self._vocabulary.allows(sign.label):
                allowed = {label: own for label, own in sign.alternatives.items() if self._vocabulary.allows(label)}
                slots.append(
                    Slot(
                        replace(sign, alternatives=allowed),
                        _CERTAIN,
                        stroke.last,
                        sign.end - sign.start,
                        sign.start,
                        drawn=True,
                    )
                )
        return slots + waiting


def _continues(first: Slot, second: Slot, settings: SpellingSettings) -> bool:
    return first.sign.label == second.sign.label and second.hand.travel_from(first.hand) < 2 * settings.bounce
