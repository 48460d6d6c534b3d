"""Explains a recognizer's answer for a photo or a clip, sign by sign, with the weights that gave it."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from slr import Recognizer
from slr.errors import SlrError
from slr.explain import moments
from slr.explain.aims import aim_at, with_known_labels
from slr.explain.networks import TorchNetwork, networks_of
from slr.explain.passages import ClipReading, Held, Passage
from slr.explain.results import METHODS, PATH, PLAIN, ExplainedSign, Explanation, Question
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.recognition.classifier import Classifier
from slr.recognition.results import NO_HAND
from slr.recognition.still import read_still
from slr.recognition.taught import TaughtClassifier
from slr.tracking import CLIP_RATE, track_photo

_MOMENTS, _FEWEST_A_SIGN = 12, 3  # that are shown of a clip


class Explainer:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._loaded: dict[bool, Sequence[TorchNetwork]] = {}
        self._busy = threading.Lock()  # hooks on a module see every thread's calls

    def methods(self, clip: bool = False) -> dict[str, list[int]]:
        """Those that fit, each with the heads of every layer that it can be asked about."""
        with self._busy:
            return _methods([network for each in self._classifiers(clip) for network in self._networks(each)])

    def labels(self, clip: bool = False) -> list[str]:
        """Those that can be asked about. J and Z are drawn, so no photo shows them."""
        first, *others = self._classifiers(clip)
        # A word model may list letters too, but beside one that spells ASL it never types them.
        words = [label for each in others for label in each.labels if not (first.config.strokes and len(label) == 1)]
        return list(dict.fromkeys([*(first.config.vocabulary if clip else first.labels), *words]))

    def explain(
        self,
        source: Path | np.ndarray,
        question: Question = Question(),  # noqa: B008
        reader: Recognizer | None = None,
        on_step: Callable[[], None] = lambda: None,
    ) -> Explanation:
        """`reader` is this recognizer narrowed, or without its prior. `on_step` is called often, and may raise."""
        reader, media = reader or self._recognizer, source if isinstance(source, np.ndarray) else open_media(source)
        if any(isinstance(each, TaughtClassifier) for each in reader.classifiers):
            raise SlrError(
                "taught signs are matched to examples, which no map explains; switch them off, or use the base"
            )
        methods = self.methods(clip := isinstance(media, Clip))
        if question.method and question.method not in methods:
            raise SlrError(f"{question.method} does not fit {reader.name}; choose from {', '.join(methods)}")
        question = with_known_labels(question, self.labels(clip), reader.name)
        if isinstance(media, Clip):
            return self._of_clip(media, question, reader, on_step)
        return self._of_photo(media, question, reader)

    def _classifiers(self, clip: bool) -> list[Classifier]:
        """The parts that read such a file."""
        if not (found := [each for each in (self._recognizer.static, clip and self._recognizer.dynamic) if each]):
            raise SlrError(f"{self._recognizer.name} reads moving signs, so it needs a clip, not a photo")
        return found

    def _networks(self, classifier: Classifier) -> Sequence[TorchNetwork]:
        """A narrowed classifier has the same ones. A photo does not wait for the word model's."""
        if (kind := classifier.config.is_static) not in self._loaded:
            self._loaded[kind] = networks_of(classifier)
        return self._loaded[kind]

    def _of_photo(self, pixels: np.ndarray, question: Question, reader: Recognizer) -> Explanation:
        static, prediction = reader.static, reader.predict(pixels)
        assert static
        landmarks, pixels = track_photo(pixels) if static.uses_hands else (None, pixels)
        if not (reading := read_still(static, pixels, landmarks.readings() if landmarks else [])):
            raise SlrError(NO_HAND)
        sign = prediction.signs[0] if prediction.signs else static.vocabulary.sign(reading.probabilities)
        if not sign.label:
            raise SlrError(prediction.message)
        held = [Held(0, reading.signer, reading.probabilities)]
        passage = Passage(sign, bool(prediction.signs), static, reading.probabilities, held)
        return Explanation(prediction.message, [self._of_sign(passage, {0: pixels}, question)])

    def _of_clip(self, clip: Clip, question: Question, reader: Recognizer, on_step: Callable[[], None]) -> Explanation:
        reading = ClipReading(reader, clip, on_step)
        passages, prediction = _asked_about(reading, reader, question.label), reading.prediction
        count = max(_FEWEST_A_SIGN, _MOMENTS // len(passages))
        times = [moments.times_to_show(each, self._fitting(each, question)[1], count) for each in passages]
        # The clip is decoded again, so that no other frame is kept.
        wanted = {time for own in times for time in own}
        pixels = {frame.time: frame.pixels for frame in clip.frames(CLIP_RATE) if frame.time in wanted}
        signs = []
        for passage, own in zip(passages, times, strict=True):
            on_step()
            signs.append(self._of_sign(passage, {time: pixels[time] for time in own}, question))
        return Explanation(prediction.text or ("Not sure" if prediction.unsure else prediction.message), signs)

    def _fitting(self, passage: Passage, question: Question) -> tuple[str, list[TorchNetwork]]:
        """The method, and the networks that it fits. One that fits only the other half of a model gives way."""
        with self._busy:
            methods = list(_methods(networks := self._networks(passage.classifier)))
            method = str(question.method) if question.method in methods else methods[0]
            return method, [network for network in networks if method in network.trial[0]]

    def _of_sign(self, passage: Passage, pictures: moments.Pictures, question: Question) -> ExplainedSign:
        aim = aim_at(passage, question)
        if aim.goal is None:
            finger = moments.FINGERTIPS[aim.label][0]
            legend = f"{aim.label} is read by a rule, not by a network, from this path of the {finger} finger's tip."
            return ExplainedSign(PATH, aim.words, legend, moments.of_stroke(passage, pictures, aim.label))
        method, networks = self._fitting(passage, question)
        legend = PLAIN if question.plain and method in ("attention", "rollout") else METHODS[method]
        of_sign = moments.of_static if passage.held else moments.of_dynamic
        with self._busy:
            found = of_sign(passage, pictures, aim.label, aim.goal, networks, replace(question, method=method))
        return ExplainedSign(method, aim.words, f"{legend} Brighter matters more. {aim.remark}".strip(), found)


def _methods(networks: Sequence[TorchNetwork]) -> dict[str, list[int]]:
    """Maps of the picture come before joints, since they show more."""
    trials = [network.trial for network in reversed(networks)]
    found = {method: heads * (method == "attention") for methods, heads in trials for method in methods}
    return dict(sorted(found.items(), key=lambda each: each[0] == "joints"))


def _asked_about(reading: ClipReading, reader: Recognizer, label: str | None) -> list[Passage]:
    """The signs that were read as the label; or else those that could have been; or else all the clip as one."""
    able = [each for each in (reader.dynamic, reader.static) if each and (not label or label in each.config.vocabulary)]
    passages = [passage for passage in reading.passages() if passage.classifier in able]
    if found := [each for each in passages if label in (each.sign.label, *each.sign.synonyms)] or passages:
        return found
    for whole in map(reading.whole, able):
        if whole and whole.sign.label:
            return [whole]
    raise SlrError(reading.prediction.message or f"nothing in this clip could be {label}")
