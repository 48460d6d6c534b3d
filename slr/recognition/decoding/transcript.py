"""Signs in order, and the text that they make."""

import math
from collections.abc import Sequence
from dataclasses import replace

from slr.errors import SlrError
from slr.labels import letters
from slr.recognition.results import Sign, Word, words_in


class Transcript:
    def __init__(self) -> None:
        self.signs: list[Sign] = []
        self.unsure: list[Sign] = []  # best guesses that were not typed
        self.text = ""
        self._before: list[tuple[int, bool]] = []  # each sign: the text's length, and whether a word had ended
        self._word_ended = False
        self._reopened: int | None = None  # how many signs the user's Backspace left
        self._settled = 0  # how many signs no decoder will revise
        self._reported = 0  # how many were in words that have been taken

    @property
    def pieces(self) -> list[str]:
        """What each sign added to the text."""
        starts = [length for length, _ in self._before]
        return [self.text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]

    @property
    def open_word(self) -> str:
        """The letters that the next one would follow."""
        return "" if self._word_ended else self.text.rpartition(" ")[2]

    def add(self, sign: Sign, *, whole_word: bool = False) -> None:
        """Single letters run together into a word; anything else stands alone."""
        whole_word = whole_word or len(letters(sign.label)) > 1
        self._before.append((len(self.text), self._word_ended))
        self.text += (" " if self.text and (self._word_ended or whole_word) else "") + sign.label
        self.signs.append(sign)
        self._word_ended = whole_word

    def end_word(self, *, insist: bool = False) -> None:
        """A hand that goes down for Backspace does not end the word that is being corrected."""
        self._word_ended |= insist or self._reopened != len(self.signs)
        self._reopened = None

    def settle(self, but: int = 0) -> None:
        """Promises not to revise the signs so far, `but` so many of the last."""
        self._settled = max(self._settled, len(self.signs) - but)

    def take_finished(self) -> tuple[Word, ...]:
        """The words that have become whole and settled since the last call."""
        first, end = self._reported, self._settled
        while end > first and not self._starts_word(end):
            end -= 1
        if end <= first:
            return ()
        self._reported = end
        return words_in(self.text[self._before[first][0] :], self.signs[first:end])

    def _starts_word(self, at: int) -> bool:
        return self._word_ended if at == len(self.signs) else not at or self.text[self._before[at][0]] == " "

    @property
    def offered(self) -> tuple[str, ...]:
        """Other readings of the last word, or the guesses at a later sign that typed nothing."""
        if sign := self._later_unsure():
            return sign.label, *sign.synonyms, *sign.alternatives
        if not self.signs:
            return ()
        last = self.signs[-1]
        return tuple(last.readings) if Word((last,)).is_spelled else (*last.synonyms, *last.alternatives)

    def _later_unsure(self) -> Sign | None:
        is_later = self.unsure and not (self.signs and self.signs[-1].end > self.unsure[-1].end)
        return self.unsure[-1] if is_later else None

    def choose(self, label: str) -> None:
        if sign := self._later_unsure():
            self.add(sign.as_other(label), whole_word=True)
            self.unsure.pop()
        elif not self.signs:
            raise SlrError("there is no word to replace")
        else:
            first, ended = len(self.signs) - 1, self._word_ended
            while not self._starts_word(first):
                first -= 1
            chosen = Word(tuple(self.signs[first:])).as_other(label)
            while len(self.signs) > first:
                self.retract()
            for sign in chosen.signs:
                self.add(sign, whole_word=not chosen.is_spelled)
            self._word_ended |= ended
        self.settle()

    def backspace(self) -> None:
        """The user's. What is signed next takes the deleted sign's place."""
        if self.signs:
            started_word = self._starts_word(len(self.signs) - 1)
            self.retract()
            self._word_ended, self._reopened = started_word, len(self.signs)
            self.unsure = [sign for sign in self.unsure if self.signs and sign.end < self.signs[-1].end]

    def retract(self) -> None:
        """Undoes `add`."""
        self.signs.pop()
        length, self._word_ended = self._before.pop()
        self.text = self.text[:length]
        self._settled = min(self._settled, len(self.signs))
        if self._reported > len(self.signs):  # a word that the user corrects is finished anew
            self._reported = len(self.signs)
            while self._reported and not self._starts_word(self._reported):
                self._reported -= 1

    def clear(self) -> None:
        self.signs, self.text, self._before, self.unsure = [], "", [], []
        self._settled = self._reported = 0

    def resume(self, pieces: Sequence[str]) -> None:
        """Starts again from another transcript's pieces, as finished words."""
        self.clear()
        for piece in pieces:
            self._word_ended = piece.startswith(" ")
            self.add(Sign(piece.strip(), -math.inf, -math.inf, 1))
        self._word_ended, self._settled, self._reported = True, len(self.signs), len(self.signs)


class Draft:
    """The end of a transcript that a decoder may still change its mind about. What the user deletes stays deleted."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._written: list[Sign] = []
        self._open_from = -math.inf
        self.follows_sign = False  # and not a letter

    @property
    def open_from(self) -> float:
        """Only a sign that starts from then on can be shown."""
        self._notice_edits()
        return self._open_from

    @property
    def is_empty(self) -> bool:
        return not self._written

    def show(self, words: Sequence[tuple[Sequence[Sign], bool]], gap: float = math.inf) -> None:
        """Replaces the draft. Each item is a whole word's sign, or letters, which join those within `gap` seconds."""
        open_from, transcript = self.open_from, self._transcript
        for _ in self._written:
            transcript.retract()
        self._written = []
        for signs, whole_word in words:
            if signs and self._written and signs[0].start - self._written[-1].end >= gap:
                transcript.end_word()
            earlier = transcript.open_word
            for sign in (sign for sign in signs if sign.start >= open_from):
                readings = {earlier + reading: share for reading, share in sign.readings.items()}
                self._written.append(replace(sign, readings=readings))
                transcript.add(self._written[-1], whole_word=whole_word)

    def commit(self) -> None:
        self.commit_until(math.inf)

    def commit_until(self, time: float) -> None:
        """Commits the signs that have ended by then."""
        self._notice_edits()
        if done := sum(sign.end <= time for sign in self._written):
            self._close(done)

    def _notice_edits(self) -> None:
        kept = self._transcript.signs
        if self._written and not (kept and kept[-1] is self._written[-1]):
            self._close(len(self._written))

    def _close(self, count: int) -> None:
        last, self._written = self._written[count - 1], self._written[count:]
        # The edge between two letters moves as the pace becomes known.
        self.follows_sign = not Word((last,)).is_spelled
        self._open_from = last.end if self.follows_sign else (last.start + last.end) / 2
        self._transcript.settle(but=len(self._written))
