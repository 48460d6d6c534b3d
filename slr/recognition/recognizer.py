"""A loaded model: photos, clips and streams to text."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from slr.checkpoints import AUTO, Checkpoint, open_checkpoints
from slr.errors import MediaError
from slr.media.clips import Clip, read_ahead
from slr.media.files import open_media
from slr.media.photos import to_rgb
from slr.recognition.classifier import Classifier
from slr.recognition.decoding.router import Router
from slr.recognition.decoding.spelling import SpellingReader, misplaced
from slr.recognition.decoding.transcript import Transcript
from slr.recognition.decoding.words import WordReader
from slr.recognition.photo import read_still
from slr.recognition.results import NO_HAND, Prediction, SeenHand, Sign, Update, top_guesses
from slr.recognition.stream import Reader, Stream
from slr.tracking import Tracker, colours, find_hands

Readable = str | os.PathLike[str] | np.ndarray | Image.Image
OnUpdate = Callable[[Update, float], None]  # a frame's result, and the share of the clip done so far

CLIP_RATES = {"held": 15, "moving": 30}  # frames a second that are read: a letter lasts several of them


def load(name: str | os.PathLike[str] = "letters", revision: str | None = None) -> "Recognizer":
    """A shipped model by name, a checkpoint or bundle folder, or a Hub id at an optional revision."""
    checkpoints = open_checkpoints(name if isinstance(name, str) else Path(name), revision)
    return Recognizer(*map(_classifier, checkpoints))


def _classifier(checkpoint: Checkpoint) -> Classifier:
    if checkpoint.external:
        from slr.recognition.external import ExternalClassifier

        return ExternalClassifier(checkpoint)
    return Classifier(checkpoint)


class Recognizer:
    """Reads held shapes, moving signs, or both. It keeps no state between calls, so threads may share one."""

    def __init__(self, *classifiers: Classifier) -> None:
        by_kind = {classifier.config.kind: classifier for classifier in classifiers}
        self.static, self.dynamic = by_kind.get("held"), by_kind.get("moving")
        names = {classifier.checkpoint.name for classifier in classifiers}
        self.name = names.pop() if len(names) == 1 else AUTO
        self.labels = [label for classifier in classifiers for label in classifier.config.vocabulary]
        self.clip_rate = max(CLIP_RATES[kind] for kind in by_kind)
        self._tracker_folder = classifiers[0].checkpoint.tracker

    def stream(self) -> Stream:
        transcript = Transcript()
        reader: Reader
        if self.static and self.dynamic:
            reader = Router(self.static, self.dynamic, transcript)
        elif self.static:
            reader = SpellingReader(self.static, transcript)
        else:
            assert self.dynamic
            reader = WordReader(self.dynamic, transcript)
        return Stream(Tracker(self._tracker_folder, faces=bool(self.dynamic)), reader, transcript)

    def predict(self, source: Readable, on_update: OnUpdate | None = None, *, bgr: bool = False) -> Prediction:
        """Reads a photo or clip file, an RGB array or a PIL image. `on_update` hears of each frame read in a clip."""
        if isinstance(source, np.ndarray | Image.Image):
            return self._read_photo(to_rgb(source, bgr=bgr), "array" if isinstance(source, np.ndarray) else "image")
        if not isinstance(source, str | os.PathLike):
            raise MediaError(f"expected a path, an array or a PIL image, not {type(source).__name__}")
        media = open_media(Path(source))
        if isinstance(media, Clip):
            return self._read_clip(media, os.fspath(source), on_update)
        return self._read_photo(media, os.fspath(source))

    def _read_clip(self, clip: Clip, source: str, on_update: OnUpdate | None) -> Prediction:
        stream, causes, duration = self.stream(), Counter[str](), 0.0
        for frame in read_ahead(clip.frames(self.clip_rate)):
            update = stream.push(frame.pixels, frame.time)
            duration = frame.time
            if update.hands:
                causes[min(misplaced(hand.points) for hand in update.hands)] += 1
            if on_update:
                on_update(update, min(1.0, frame.time / (clip.duration or frame.time + 60)))
        if stream.finish():
            return Prediction(source, stream.text, stream.signs)
        if not causes:
            return Prediction(source, message=NO_HAND)
        cause = causes.most_common(1)[0][0] or "a hand was seen, but no sign recognised"
        return Prediction(source, message="the clip is too short to hold a sign" if duration < 0.4 else cause)

    def _read_photo(self, pixels: np.ndarray, source: str) -> Prediction:
        if self.static is None:
            raise MediaError(f"{source}: {self.name} reads moving signs, so it needs a clip, not a photo")
        found = find_hands(pixels, self._tracker_folder) if self.static.uses_hands else []
        if found and all(colours.is_blue(pixels, hand) for hand, _ in found):
            pixels = colours.swap(pixels)
            found = find_hands(pixels, self._tracker_folder) or found
        reading = read_still(self.static, pixels, found)
        if reading is None:
            return Prediction(source, message=NO_HAND)
        signer, sign = reading.signer, Sign.best_of(top_guesses(self.static.labels, reading.probabilities))
        hands = tuple(
            SeenHand.of(
                hand,
                pixels,
                *((sign.label, sign.confidence) if hand is signer else self.static.name(own)),
                hand is signer,
            )
            for hand, own in reading.hands
        )
        return Prediction(source, sign.label, (sign,), hands=hands)
