"""What a learner does at the camera. Each exercise watches tracked frames until it has an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from slr.checkpoints.decoding import WordSettings
from slr.checkpoints.taught import Example
from slr.errors import MediaError, SlrError
from slr.landmarks import FrameLandmarks, Landmarks
from slr.learning import dictionary, hints
from slr.learning.dictionary import Entry
from slr.recognition.decoding.segmenter import Boundary, Segmenter
from slr.recognition.decoding.trajectory import HandState
from slr.recognition.examples import example_of
from slr.recognition.inputs.motion import raised_hands, trim
from slr.recognition.recognizer import Recognizer
from slr.recognition.results import Sign

_TAKES = WordSettings(down_for=0.35, still_for=1.0)
_SHORTEST, _LONGEST, _HELD = 0.4, 6.0, 1.0  # seconds
_STEADY = 0.35  # palms
_PATIENCE = 2.5  # seconds for which a wrong letter is held before it is judged
_NEAR_ENOUGH = 0.15  # the confidence that a prompted sign needs, if it is second or third


@dataclass(frozen=True)
class Outcome:
    right: bool | None = None
    seen: str = ""
    hint: str = ""
    matches: Sequence[Sign] = ()
    example: Example | None = None


class Exercise(Protocol):
    def update(self, frame: FrameLandmarks) -> Outcome | None: ...


class _Take:
    """One sign: from when the hands come up or move, until they go down or stay still."""

    def __init__(self) -> None:
        self._segmenter, self._frames = Segmenter(_TAKES), list[FrameLandmarks]()

    def update(self, frame: FrameLandmarks) -> Sequence[FrameLandmarks]:
        boundary = self._segmenter.update(frame)
        self._frames += [replace(frame, pixels=None)] * self._segmenter.active
        if not self._frames or (boundary in (None, Boundary.LULL) and frame.time - self._frames[0].time < _LONGEST):
            return ()
        end = frame.time - (_TAKES.still_for - 0.2) * (boundary is Boundary.PAUSE)
        frames, self._frames = trim(each for each in self._frames if each.time <= end), []
        self._segmenter = Segmenter(_TAKES)
        return frames if frames and frames[-1].time - frames[0].time >= _SHORTEST else ()


class Lookup:
    def __init__(self, words: Recognizer) -> None:
        self._words, self._take = words, _Take()

    def update(self, frame: FrameLandmarks) -> Outcome | None:
        frames = self._take.update(frame)
        return Outcome(matches=self._words.lookup(Landmarks.of(frames))) if frames else None


class SignPractice:
    def __init__(self, words: Recognizer, wanted: Entry) -> None:
        self._words, self._wanted, self._take = words, wanted, _Take()

    def update(self, frame: FrameLandmarks) -> Outcome | None:
        if not (frames := self._take.update(frame)):
            return None
        matches = self._words.lookup(Landmarks.of(frames), 3)
        names = {self._wanted.label, dictionary.shown_as(self._wanted.label)}
        likely = [match for match in matches if match is matches[0] or match.confidence >= _NEAR_ENOUGH]
        if any(names & {match.label, *match.synonyms} for match in likely):
            return Outcome(True, self._wanted.label)
        seen = matches[0].label * (matches[0].confidence >= _TAKES.confidence)
        return Outcome(False, seen, hints.hint_for_sign(frames, self._wanted))


class SpellingPractice:
    """English is left out of it: a drill is about the hand."""

    def __init__(self, static: Recognizer, wanted: Entry) -> None:
        self._stream, self._wanted = static.without_prior().stream(), wanted.label.replace(" ", "")
        self._frames: list[FrameLandmarks] = []

    def update(self, frame: FrameLandmarks) -> Outcome | None:
        update = self._stream.read(frame)
        self._frames = [*self._frames[-1800:], replace(frame, pixels=None)]
        if not (signs := self._stream.signs):
            return None
        # The shape that was left over from the prompt before does not count.
        text, held = "".join(sign.label for sign in signs), frame.time - signs[-1].start
        if text.endswith(self._wanted) and len(text) <= len(self._wanted) + 1 and held >= _SHORTEST:
            return Outcome(True, self._wanted)
        is_over = update.finished or (
            held >= _PATIENCE * (1 + self._wanted.startswith(text)) and len(text) >= len(self._wanted)
        )
        return Outcome(False, text, self._hint(signs)) if is_over else None

    def _hint(self, signs: Sequence[Sign]) -> str:
        signs = signs[-1:] if len(self._wanted) == 1 else signs
        at = [*(sign.label == letter for sign, letter in zip(signs, self._wanted, strict=False)), False].index(False)
        if at == len(self._wanted):
            return f"Lower your hand after the {self._wanted[-1]}."
        letter = dictionary.entry(self._wanted[at])
        assert letter
        if at and self._wanted[at] == self._wanted[at - 1]:
            return f"For the double {letter.label}, slide your hand sideways."
        frames = [each for each in self._frames if at < len(signs) and signs[at].start <= each.time <= signs[at].end]
        hands = [min(each.hands, key=lambda hand: hand.centre[1]) for each in frames if each.hands]
        words = hints.hint_for_shape(hands, letter) if hands and letter.label not in "JZ" else letter.description
        return f"{letter.label}: {words}"


class Recording:
    """Of an example to teach: a shape that is held for a second, or one sign."""

    def __init__(self, label: str, *, static: bool) -> None:
        self._label, self._static, self._take = label, static, _Take()
        self._held: list[FrameLandmarks] = []

    def update(self, frame: FrameLandmarks) -> Outcome | None:
        frames = self._hold(frame) if self._static else self._take.update(frame)
        try:
            return Outcome(example=example_of(self._label, frames, static=self._static)) if frames else None
        except MediaError:
            return None

    def _hold(self, frame: FrameLandmarks) -> Sequence[FrameLandmarks]:
        frame = replace(frame, hands=tuple(sorted(raised_hands(frame), key=lambda hand: hand.centre[1])), pixels=None)
        if not frame.hands:
            self._held = []
            return ()
        now, *first = (HandState.of(each.time, each.hands[0]) for each in (frame, *self._held[:1]))
        moved = first and max(now.travel_from(first[0]), now.change_from(first[0])) > _STEADY
        self._held = [frame] if moved else [*self._held, frame]
        return self._held if frame.time - self._held[0].time >= _HELD else ()


def practice(text: str, words: Recognizer, letters: Recognizer, digits: Recognizer) -> Exercise:
    if (wanted := dictionary.entry(text)) is None:
        raise SlrError("There is nothing to practise in that.")
    if wanted.kind == "sign":
        return SignPractice(words, wanted)
    return SpellingPractice(digits if wanted.label.replace(" ", "").isdigit() else letters, wanted)
