"""Signs in order, and the text that they make."""

import math
from collections.abc import Sequence

from slr.labels import letters
from slr.recognition.results import Sign


class Transcript:
    def __init__(self) -> None:
        self.signs: list[Sign] = []
        self.text = ""
        self._lengths: list[int] = []  # of the text before each sign
        self._word_ended = False

    def add(self, sign: Sign, *, whole_word: bool = False) -> None:
        """Single letters run together into a word; anything else stands alone."""
        whole_word = whole_word or len(letters(sign.label)) > 1
        self._lengths.append(len(self.text))
        self.text += (" " if self.text and (self._word_ended or whole_word) else "") + sign.label
        self.signs.append(sign)
        self._word_ended = whole_word

    def end_word(self) -> None:
        self._word_ended = True

    def revise(self, old: Sign, new: Sign) -> None:
        """Replaces the last sign with a longer look at it, unless the user has deleted it."""
        if self.signs and self.signs[-1] is old:
            self.signs[-1] = new
            self.text = self.text.removesuffix(old.label) + new.label

    def backspace(self) -> None:
        if self.signs:
            self.signs.pop()
            length = self._lengths.pop()
            self._word_ended = self.text[length] == " "
            self.text = self.text[:length]

    def clear(self) -> None:
        self.signs, self.text, self._lengths = [], "", []


class Draft:
    """The end of a transcript that a reader may still change its mind about. What the user deletes stays deleted."""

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
