"""A recognizer's answer, cut into its signs, each with the frames that it was read from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from slr import Prediction, Recognizer, Sign, Update
from slr.errors import SlrError
from slr.explain.results import MAX_SECONDS
from slr.landmarks import FrameLandmarks, Hand
from slr.media.clips import Clip
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.signing_hand import SigningHand
from slr.recognition.inputs.motion import raised_hands, trim
from slr.recognition.scoring import HandScorer
from slr.tracking import CLIP_RATE

_SLACK = 1e-6  # seconds


@dataclass(frozen=True)
class Held:
    """The spelling hand in one frame."""

    time: float
    hand: Hand | None  # a model of whole frames needs none
    probabilities: np.ndarray


@dataclass(frozen=True)
class Passage:
    sign: Sign
    typed: bool
    classifier: Classifier
    probabilities: np.ndarray  # over all of it
    held: Sequence[Held] = ()  # of a static sign
    frames: Sequence[FrameLandmarks] = ()  # of a dynamic one


class ClipReading:
    """What `Recognizer.predict` gives, and what it went by. `on_step` is called for every frame."""

    def __init__(self, recognizer: Recognizer, clip: Clip, on_step: Callable[[], None]) -> None:
        def check(update: Update, _: float) -> None:
            if max(update.time, clip.duration or 0) > MAX_SECONDS:
                raise SlrError(
                    f"{clip.path}: a clip to explain may last {MAX_SECONDS} seconds; cut out the part that matters"
                )
            on_step()

        self.prediction: Prediction = recognizer.predict(clip.path, check)
        self._static, self._dynamic = static, dynamic = recognizer.static, recognizer.dynamic
        self._held, self._frames = list[Held](), list[FrameLandmarks]()
        # A prediction keeps no frames, so the clip is followed again, as a stream follows it.
        scorer, signer = static and HandScorer(static), SigningHand()
        for frame in recognizer.tracker().follow(clip.frames(CLIP_RATE)):
            on_step()
            if dynamic:
                self._frames.append(dynamic.remember(frame))
            if scorer:
                scores = scorer.score(frame)
                spelling = replace(frame, hands=tuple(raised_hands(frame))) if dynamic else frame
                if hand := signer.choose(spelling, scores):
                    self._held.append(Held(frame.time, hand, scores[hand.id]))

    def passages(self) -> list[Passage]:
        """In order, with the guesses that were too unsure to type."""
        signs = [(sign, True) for sign in self.prediction.signs] + [(sign, False) for sign in self.prediction.unsure]
        found = []
        for sign, typed in sorted(signs, key=lambda each: each[0].start):
            spelled = self._static and {sign.label, *sign.synonyms} <= set(self._static.config.vocabulary)
            classifier = self._static if spelled else self._dynamic
            assert classifier
            if passage := self._between(classifier, sign.start, sign.end):
                found.append(replace(passage, sign=sign, typed=typed))
        return found

    def whole(self, classifier: Classifier) -> Passage | None:
        """All of the clip as one sign, where the answer has none that this classifier read."""
        return self._between(classifier, 0, np.inf)

    def _between(self, classifier: Classifier, start: float, end: float) -> Passage | None:
        start, end = start - _SLACK, end + _SLACK
        if classifier.config.is_static:
            if not (held := [each for each in self._held if start <= each.time <= end]):
                return None
            probabilities = np.mean([each.probabilities for each in held], axis=0)
            return Passage(classifier.vocabulary.sign(probabilities), False, classifier, probabilities, held=held)
        if not (frames := trim(frame for frame in self._frames if start <= frame.time <= end)):
            return None
        probabilities = classifier.read_dynamic(frames)
        return Passage(classifier.vocabulary.sign(probabilities), False, classifier, probabilities, frames=frames)
