"""Signs, and with a spelling hand letters too, in one pass: both compete for each stretch of a phrase."""

import math
from collections.abc import Sequence
from dataclasses import replace

from slr.checkpoints.decoding import Decoding
from slr.landmarks import FrameLandmarks
from slr.recognition.decoding.lattice import Lattice, Span, SpanScorer, best_path
from slr.recognition.decoding.segmenter import Boundary, Segmenter
from slr.recognition.decoding.spelling import MOST_OPEN, SpellingHand
from slr.recognition.decoding.stretches import stretches
from slr.recognition.decoding.transcript import Draft, Transcript
from slr.recognition.inputs.motion import raised_hands
from slr.recognition.results import NOT_SURE, HandScores, SeenHand, Sign, Update
from slr.recognition.vocabulary import Vocabulary

_GUESS = 0.002  # the least confidence that is worth offering
_ANOTHER_PERSON = 2.2  # face widths that the face jumps


class SentenceDecoder:
    def __init__(
        self,
        vocabulary: Vocabulary,
        settings: Decoding,
        transcript: Transcript,
        score: SpanScorer,
        spelling: SpellingHand | None = None,
    ) -> None:
        self._vocabulary, self._score, self._spelling = vocabulary, score, spelling
        self._settings, self._routing = settings.words, settings.routing
        self._transcript, self._draft, self._segmenter = transcript, Draft(transcript), Segmenter(settings.words)
        self._phrase: Lattice | None = None
        self._spelled: list[Span] = []
        self._path: list[Span] = []
        self._paused = False
        self._raised = -math.inf
        self._last_letter: float | None = None  # when it ended, while its word is open
        self._status = ""

    def update(self, frame: FrameLandmarks, scores: HandScores) -> Update:
        before = self._phrase.frames[-1].face if self._phrase else None
        if frame.face and before and math.dist(frame.face.centre, before.centre) > _ANOTHER_PERSON * before.width:
            self.finish()
        boundary, raised = self._segmenter.update(frame), raised_hands(frame)
        self._raised = frame.time if raised else self._raised
        if self._spelling:
            self._spelling.follow(replace(frame, hands=tuple(raised)), scores)
        if self._segmenter.active:
            if self._phrase is None:
                self._phrase, self._path = Lattice(self._vocabulary, self._settings, self._score, frame.time), []
            self._phrase.add(frame)
            self._status = "signing"
        if self._phrase:
            self._advance(self._phrase, frame.time, boundary)
        if self._last_letter is not None and self._draft.is_empty:
            is_down = not self._phrase and frame.time - self._raised >= self._gap
            if is_down or frame.time - self._last_letter >= 2 * self._gap:
                self._end_word()
        return self._shown(frame)

    def finish(self) -> str:
        if self._phrase:
            if self._segmenter.active:
                self._mark(self._phrase, Boundary.REST)
            self._close(self._phrase)
        self._end_word()
        return self._status

    @property
    def _gap(self) -> float:
        return self._spelling.settings.word_gap if self._spelling else math.inf

    @property
    def _is_spelling(self) -> bool:
        return bool(self._path) and self._path[-1].sign is None

    def _advance(self, phrase: Lattice, time: float, boundary: Boundary | None) -> None:
        if boundary:
            self._mark(phrase, boundary)
            self._paused = boundary is Boundary.PAUSE
        if boundary or (self._spelling and self._spelling.is_due()):
            self._choose(phrase)
            # A spelled word outlasts a short drop of the hand.
            if boundary is not Boundary.REST or self._is_spelling:
                self._show(phrase, finished=False)
                self._settle(phrase, time)
        if not self._segmenter.active and (not self._is_spelling or time - self._raised >= self._gap):
            self._close(phrase)

    def _mark(self, phrase: Lattice, boundary: Boundary) -> None:
        beyond_doubt = 1 / (1 + math.exp(-self._routing.beyond_doubt))
        latest = [span for span in self._spelled if span.end >= self._raised - self._settings.shortest]
        phrase.mark(boundary, scoring=all(span.confidence < beyond_doubt for span in latest))

    def _choose(self, phrase: Lattice) -> None:
        spans = phrase.spans
        if self._spelling:
            self._spelled = stretches(self._spelling.speller, self._spelling.slots(), self._routing, 2 * self._gap)
            # A vocabulary may list letters among its signs. They are the speller's, and only lend it support.
            letters = [span for span in spans if span.sign and self._spelling.speller.knows(span.sign)]
            spans = [span for span in spans if span.sign and not self._spelling.speller.knows(span.sign)]
            self._spelled = [_supported(span, letters) for span in self._spelled]
        spelled = [span for span in self._spelled if span.confidence >= self._routing.confidence]
        spans = [
            span
            for span in spans
            if not any(_outweighs(each, span, self._settings.confidence_in_sentence) for each in spelled)
        ]
        self._path = _merged(best_path([*spans, *spelled], self._settings))

    def _show(self, phrase: Lattice, *, finished: bool) -> bool:
        settings, words = self._settings, list[tuple[Sequence[Sign], bool]]()
        is_alone = len(self._path) == 1 and self._draft.open_from <= phrase.start
        for span in self._path:
            under_way = span is self._path[-1] and not finished
            if span.sign is None:
                words.append((self._letters(span, words[-1][0] if words else (), finished=not under_way), False))
                self._last_letter = span.end
                continue
            needed = settings.confidence if is_alone else settings.confidence_in_sentence
            if under_way:
                needed = settings.confidence_midway if self._paused else settings.confidence_moving
            words += [([span.sign], True)] * (span.confidence >= needed)
        self._draft.show(words, 2 * self._gap)
        return any(signs for signs, _ in words)

    def _letters(self, span: Span, before: Sequence[Sign], *, finished: bool) -> list[Sign]:
        """The way to a first letter may be the end of the sign before, which keeps that time."""
        assert self._spelling
        open_from, after_sign = self._draft.open_from, self._draft.follows_sign
        since = max([open_from, *(sign.end for sign in before[-1:])])
        slots = [
            replace(slot, sign=replace(slot.sign, start=max(slot.sign.start, since)))
            for slot in span.slots
            if (slot.formed if after_sign else slot.sign.start) >= open_from and slot.sign.end > since
        ]
        return self._spelling.speller.read(slots, finished=finished)

    def _settle(self, phrase: Lattice, time: float) -> None:
        """In a long phrase, what is older than any sign can be is final."""
        old = time - self._settings.longest
        ends = [span.end for span in self._path if span.end < old]
        if self._is_spelling and len(slots := self._path[-1].slots) > 2 * MOST_OPEN:
            ends.append(slots[-MOST_OPEN - 1].sign.end)
        elif not any(span.start < old <= span.end for span in self._path):
            ends.append(old - self._settings.longest)
        if (until := max(ends, default=-math.inf)) > phrase.start:
            self._draft.commit_until(until)
            phrase.forget(until)
            if self._spelling:
                self._spelling.forget(until)

    def _close(self, phrase: Lattice) -> None:
        self._choose(phrase)
        if not self._path and phrase.spans:
            longest = max(phrase.spans, key=lambda span: span.end - span.start)
            self._path = [longest] * (longest.confidence < self._settings.confidence)
        typed = self._show(phrase, finished=True) or self._draft.open_from > phrase.start
        long_enough = self._raised - phrase.start > 2 * self._settings.shortest
        if long_enough and not any(span.slots for span in self._path):
            shown = [sign.start for sign in self._transcript.signs[-len(self._path) :]]
            self._transcript.unsure += [
                span.sign
                for span in self._path
                if span.sign and span.confidence >= _GUESS and span.start >= self._draft.open_from
                if span.start not in shown
            ]
        self._status = NOT_SURE if long_enough and not typed else ""
        self._draft.commit()
        self._phrase, self._spelled, self._segmenter = None, [], Segmenter(self._settings)
        if self._spelling:
            self._spelling.forget()

    def _end_word(self) -> None:
        if self._last_letter is not None:
            self._transcript.end_word()
        self._last_letter = None

    def _shown(self, frame: FrameLandmarks) -> Update:
        hands = tuple(SeenHand.of(hand, frame, signing=hand.is_raised(frame.face)) for hand in frame.hands)
        # What a hand does on its way down from spelling is no sign.
        is_idle = not self._phrase and any(span.slots for span in self._path)
        last = self._path[-1].sign if self._path and not is_idle else None
        signed = Update(frame.time, self._transcript.text, hands, last.guesses if last else {}, status=self._status)
        if not self._spelling:
            return signed
        spelled = self._spelling.update(frame.time, signed.text)
        if self._is_spelling:
            return spelled
        return replace(signed, holding=spelled.holding, progress=min(spelled.progress, 0.5))


def _outweighs(spelled: Span, signed: Span, needed: float) -> bool:
    """Only a sign that would be typed may cut into spelling, and only a surer one may take in most of it."""
    shared = min(spelled.end, signed.end) - max(spelled.start, signed.start)
    return shared > 0 and signed.confidence < (
        spelled.confidence if shared > 0.8 * (spelled.end - spelled.start) else needed
    )


def _supported(spelled: Span, letters: Sequence[Span]) -> Span:
    text = "".join(slot.sign.label for slot in spelled.slots if slot.presence > 0).lower()
    same = [s.confidence for s in letters if s.sign and s.sign.label == text and s.overlaps(spelled)]
    return replace(spelled, confidence=1 - (1 - spelled.confidence) * (1 - max(same, default=0)))


def _merged(path: Sequence[Span]) -> list[Span]:
    """Many signs repeat their movement, so the same label twice with the hands still up is one sign."""
    merged: list[Span] = []
    for span in path:
        if merged and span.sign and (last := merged[-1].sign) and last.label == span.sign.label:
            sign = replace(max(last, span.sign, key=lambda each: each.confidence), start=last.start, end=span.end)
            merged[-1] = Span(sign.start, sign.end, sign.confidence, sign)
        else:
            merged.append(span)
    return merged
