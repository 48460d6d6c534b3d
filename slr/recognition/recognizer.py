"""A loaded model: photos, clips, landmarks and streams to text."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from slr.checkpoints import AUTO, AUTO_PARTS, Checkpoint, open_checkpoints
from slr.checkpoints.taught import Taught
from slr.errors import MediaError
from slr.landmarks import FrameLandmarks, Landmarks
from slr.media.clips import Clip, read_ahead
from slr.media.files import is_pose_file, open_media
from slr.media.photos import to_rgb
from slr.recognition import word_signs
from slr.recognition.classifier import Classifier, shared
from slr.recognition.inputs.motion import trim
from slr.recognition.narrowing import Wanted, choose_labels
from slr.recognition.results import NO_HAND, NOT_SURE, WORD_SIGN, Prediction, SeenHand, Sign, Update
from slr.recognition.scoring import misplaced
from slr.recognition.still import StillReading, read_still
from slr.recognition.stream import Stream
from slr.recognition.taught import TaughtClassifier, with_examples
from slr.tracking import CLIP_RATE, Tracker, track_photo

Readable = str | os.PathLike[str] | np.ndarray | Image.Image | Landmarks
OnUpdate = Callable[[Update, float], None]  # a frame's result, and the share of the clip done so far


def load(
    name: str | os.PathLike[str] = AUTO,
    revision: str | None = None,
    *,
    vocabulary: Wanted | None = None,
    prior: bool = True,
) -> Recognizer:
    """A shipped model by name, a checkpoint or bundle folder, or a Hub id at an optional revision.

    Without `prior`, English has no say in how a spelled word is read.
    """
    checkpoints = open_checkpoints(name if isinstance(name, str) else Path(name), revision)
    is_shared = isinstance(name, str) and name in (AUTO, *AUTO_PARTS)
    classifiers = [shared(each.name) if is_shared else _classifier(each) for each in checkpoints]
    recognizer = Recognizer(*classifiers, prior=prior)
    recognizer = recognizer.taught(taught) if (taught := checkpoints[0].taught) else recognizer
    return recognizer if vocabulary is None else recognizer.narrowed(vocabulary)


def _classifier(checkpoint: Checkpoint) -> Classifier:
    if checkpoint.external:
        from slr.recognition.external import ExternalClassifier

        return ExternalClassifier(checkpoint)
    return Classifier(checkpoint)


class Recognizer:
    """Reads static signs, dynamic ones, or both. It keeps no state between calls, so threads may share one."""

    def __init__(self, *classifiers: Classifier, prior: bool = True) -> None:
        self.classifiers, self.prior = classifiers, prior
        by_kind = {classifier.config.is_static: classifier for classifier in classifiers}
        self.static, self.dynamic = by_kind.get(True), by_kind.get(False)
        names = {classifier.checkpoint.name for classifier in classifiers}
        self.name = names.pop() if len(names) == 1 else AUTO
        self.labels = [label for each in classifiers for label in each.config.vocabulary if each.allows(label)]
        self._tracker_folder = classifiers[0].checkpoint.tracker

    def narrowed(self, vocabulary: Wanted) -> Recognizer:
        """One that shares these networks and types only these labels: a list, a text of them, or a file's Path."""
        known = [label for each in self.classifiers for label in each.config.vocabulary]
        subsets = {name: labels for each in self.classifiers for name, labels in each.config.subsets.items()}
        chosen = choose_labels(vocabulary, known, subsets, self.name)
        return Recognizer(*(classifier.narrowed(chosen) for classifier in self.classifiers), prior=self.prior)

    def taught(self, taught: Taught) -> Recognizer:
        """One that shares these networks, and knows these examples in place of any that it was taught before."""
        bases = [each.base if isinstance(each, TaughtClassifier) else each for each in self.classifiers]
        learned = Recognizer(*with_examples(bases, taught), prior=self.prior)
        learned.name = taught.name
        return learned

    def track(self, source: Readable) -> Landmarks:
        """Of anything that `predict` reads."""
        opened = self._open(source)[1]
        if isinstance(opened, np.ndarray):
            return track_photo(opened, self._tracker_folder)[0]
        return Landmarks.of(self._frames(opened)[0])

    def without_prior(self) -> Recognizer:
        """One that shares these networks, and gives English no say in how a spelled word is read."""
        return Recognizer(*self.classifiers, prior=False)

    def tracker(self) -> Tracker:
        """A new one, as this model needs it. The first compiles the networks."""
        return Tracker(self._tracker_folder, faces=bool(self.dynamic))

    def stream(self) -> Stream:
        return Stream(self.static, self.dynamic, self.tracker, prior=self.prior)

    def predict(self, source: Readable, on_update: OnUpdate | None = None, *, bgr: bool = False) -> Prediction:
        """Reads a photo, clip or pose file, an RGB array (OpenCV's with `bgr`), a PIL image or landmarks.

        `on_update` hears of each frame read in a clip.
        """
        name, opened = self._open(source, bgr)
        if isinstance(opened, np.ndarray) or (isinstance(opened, Landmarks) and opened.is_still):
            return self._predict_still(name, opened)
        return self._read_frames(name, *self._frames(opened), on_update)

    def lookup(self, source: Readable, count: int = 10) -> list[Sign]:
        """The likeliest entries for all of a clip as one sign, or for a photo. Without a hand there are none."""
        name, opened = self._open(source)
        if isinstance(opened, np.ndarray) or (isinstance(opened, Landmarks) and opened.is_still):
            static, _, reading = self._read_still(name, opened)
            return static.vocabulary.matches(reading.probabilities, count) if reading else []
        if self.dynamic is None:
            raise MediaError(f"{name}: {self.name} reads still shapes, so it looks up photos, not clips")
        if not (frames := trim(map(self.dynamic.remember, self._frames(opened)[0]))):
            return []
        matches = self.dynamic.vocabulary.matches(self.dynamic.read_dynamic(frames), count)
        return [replace(match, start=frames[0].time, end=frames[-1].time) for match in matches]

    def _open(self, source: Readable, bgr: bool = False) -> tuple[str, np.ndarray | Clip | Landmarks]:
        if isinstance(source, np.ndarray | Image.Image):
            return "array" if isinstance(source, np.ndarray) else "image", to_rgb(source, bgr=bgr)
        if not isinstance(source, str | os.PathLike | Landmarks):
            raise MediaError(f"expected a path, an array, a PIL image or slr.Landmarks, not {type(source).__name__}")
        name = "landmarks" if isinstance(source, Landmarks) else os.fspath(source)
        if not isinstance(source, Landmarks) and not is_pose_file(Path(source)):
            return name, open_media(Path(source))
        for classifier in self.classifiers:
            classifier.require_landmarks_suffice(name)
        return name, source if isinstance(source, Landmarks) else Landmarks.load(source)

    def _frames(self, opened: Clip | Landmarks) -> tuple[Iterable[FrameLandmarks], Callable[[float], float]]:
        """With what share of them is done by a time."""
        if isinstance(opened, Landmarks):
            return opened, lambda time: time / opened.times[-1]
        return self.tracker().follow(read_ahead(opened.frames(CLIP_RATE))), opened.share_at

    def _read_frames(
        self,
        name: str,
        frames: Iterable[FrameLandmarks],
        share_at: Callable[[float], float],
        on_update: OnUpdate | None,
    ) -> Prediction:
        stream, causes, time = self.stream(), Counter[str](), 0.0
        statuses = set[str]()
        for frame in frames:
            update, time = stream.read(frame), frame.time
            statuses.add(update.status)
            if frame.hands and not update.text:
                causes[min(misplaced(hand, frame) for hand in frame.hands)] += 1
            if on_update:
                on_update(update, share_at(time))
        statuses.add(stream.flush().status)
        found = Prediction(name, stream.text, stream.signs, duration=time, unsure=stream.unsure)
        if found.text:
            return found
        if WORD_SIGN in statuses:
            return replace(found, message=word_signs.ADVICE)
        if not causes or time < 0.4:
            return replace(found, message="the clip is too short to hold a sign" if causes else NO_HAND)
        if found.unsure:
            guesses = max(found.unsure, key=lambda sign: sign.confidence).guesses
            return replace(found, message=f"{NOT_SURE}; the best guesses are {', '.join(guesses)}")
        only_letters = self.static and self.static.config.strokes and not self.dynamic
        unread = "a hand was seen, but no sign recognised" + f"; {AUTO} also reads word signs" * bool(only_letters)
        return replace(found, message=causes.most_common(1)[0][0] or unread)

    def _read_still(
        self, name: str, still: np.ndarray | Landmarks
    ) -> tuple[Classifier, FrameLandmarks, StillReading | None]:
        if self.static is None:
            raise MediaError(f"{name}: {self.name} reads moving signs, so it needs a clip, not a photo")
        if isinstance(still, Landmarks):
            return self.static, next(iter(still)), read_still(self.static, None, still.readings())
        if not self.static.uses_hands:
            return self.static, FrameLandmarks(0), read_still(self.static, still, [])
        landmarks, pixels = track_photo(still, self._tracker_folder)
        return self.static, next(iter(landmarks)), read_still(self.static, pixels, landmarks.readings())

    def _predict_still(self, name: str, still: np.ndarray | Landmarks) -> Prediction:
        static, frame, reading = self._read_still(name, still)
        if reading is None:
            return Prediction(name, message=NO_HAND)
        vocabulary = static.vocabulary
        if vocabulary.allowed is not None and not vocabulary.name(reading.probabilities)[0]:
            return Prediction(name, message="the hand shows no sign of this vocabulary")
        sign = vocabulary.sign(reading.probabilities)
        hands = tuple(
            SeenHand.of(hand, frame, sign.label, sign.confidence)
            if hand is reading.signer
            else SeenHand.of(hand, frame, *vocabulary.name(own), signing=False)
            for hand, own in reading.hands
        )
        return Prediction(name, sign.label, (sign,), hands=hands)
