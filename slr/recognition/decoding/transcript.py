"""Signs in order, and the text that they make."""

import math
from collections.abc import Sequence

from slr.errors import SlrError
from slr.labels import letters
from slr.recognition.results import Sign, Word, words_in


class Transcript:
    def __init__(self) -> None:
        self.signs: list[Sign] = []
        self.unsure: list[Sign] = []  # best guesses that were not typed
        self.text = ""
        self._lengths: list[int] = []  # of the text before each sign
        self._word_ended = False
        self._settled = 0  # how many signs no decoder will revise
        self._reported = 0  # how many were in words that have been taken

    @property
    def open_signs(self) -> list[Sign]:
        """Those that a decoder may still revise."""
        return self.signs[self._settled :]

    def add(self, sign: Sign, *, whole_word: bool = False) -> None:
        """Single letters run together into a word; anything else stands alone."""
        whole_word = whole_word or len(letters(sign.label)) > 1
        self._lengths.append(len(self.text))
        self.text += (" " if self.text and (self._word_ended or whole_word) else "") + sign.label
        self.signs.append(sign)
        self._word_ended = whole_word

    def end_word(self) -> None:
        self._word_ended = True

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
        return words_in(self.text[self._lengths[first] :], self.signs[first:end])

    def _starts_word(self, at: int) -> bool:
        return self._word_ended if at == len(self.signs) else not at or self.text[self._lengths[at]] == " "

    def revise(self, old: Sign, new: Sign) -> None:
        """Replaces the last sign with a longer look at it, unless the user has deleted it."""
        if self.signs and self.signs[-1] is old:
            self.signs[-1] = new
            self.text = self.text.removesuffix(old.label) + new.label

    @property
    def correctable(self) -> Sign | None:
        """The latest whole-word sign, typed or not."""
        if self.unsure and not (self.signs and self.signs[-1].end > self.unsure[-1].end):
            return self.unsure[-1]
        return self.signs[-1] if self.signs and len(letters(self.signs[-1].label)) > 1 else None

    def choose(self, label: str) -> None:
        if (sign := self.correctable) is None:
            raise SlrError("there is no word to replace")
        chosen = sign.as_other(label)
        if self.unsure and sign is self.unsure[-1]:
            self.unsure.pop()
        else:
            self.backspace()
        self.add(chosen, whole_word=True)
        self.settle()

    def backspace(self) -> None:
        if self.signs:
            self.signs.pop()
            length = self._lengths.pop()
            self._word_ended = self.text[length] == " "
            self.text = self.text[:length]
            self._settled = min(self._settled, len(self.signs))
            if self._reported > len(self.signs):  # a word that the user corrects is finished anew
                self._reported = len(self.signs)
                while self._reported and not self._starts_word(self._reported):
                    self._reported -= 1

    def clear(self) -> None:
        self.signs, self.text, self._lengths = [], "", []
        self._settled = self._reported = 0
        self.unsure = []


class Draft:
    """The end of a transcript that a decoder may still change its mind about. What the user deletes stays deleted."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._written: list[Sign] = []
        self._settled_until = -math.inf

    def show(self, signs: Sequence[tuple[Sign, bool]]) -> None:
        """Replaces the draft with these signs, each with whether it is a whole word."""
        kept = self._transcript.signs
        if self._written and not (kept and kept[-1] is self._written[-1]):
            self._settled_until = self._written[-1].end
            self.commit()
        for _ in self._written:
            self._transcript.backspace()
        self._written = []
        for sign, whole_word in signs:
            if sign.start >= self._settled_until:
                self._transcript.add(sign, whole_word=whole_word)
                self._written.append(sign)

    def commit(self) -> None:
        self._written = []
        self._transcript.settle()

    def commit_until(self, time: float) -> None:
        """Commits the signs that have ended by then, unless the user has edited the draft."""
        kept, done = self._transcript.signs, [sign for sign in self._written if sign.end <= time]
        if done and kept and kept[-1] is self._written[-1]:
            self._written, self._settled_until = self._written[len(done) :], done[-1].end
            self._transcript.settle(but=len(self._written))
