"""A loaded model: photos, clips and streams to text."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from slr.checkpoints import open_checkpoint
from slr.errors import MediaError
from slr.media.clips import Clip, Frame, read_ahead
from slr.media.files import open_media
from slr.media.photos import to_rgb
from slr.recognition.classifier import Classifier
from slr.recognition.results import NO_HAND, Prediction, SeenHand, Sign, Update, top_guesses
from slr.recognition.spelling import SpellingReader, prominence
from slr.recognition.stream import Stream
from slr.recognition.transcript import Transcript
from slr.tracking import Tracker, find_hands, warm_up

Source = str | os.PathLike[str] | np.ndarray | Image.Image
OnUpdate = Callable[[Update], None]

_SPELLING_RATE = 15  # frames a second of a clip: a letter lasts several of them


def load(name: str | os.PathLike[str] = "letters", revision: str | None = None) -> "Recognizer":
    """A shipped model by name, a checkpoint folder, or a Hub id at an optional revision."""
    checkpoint = open_checkpoint(name if isinstance(name, str) else Path(name), revision)
    with ThreadPoolExecutor(1) as pool:
        tracking = pool.submit(warm_up)
        classifier = Classifier(checkpoint)
        tracking.result()
    return Recognizer(classifier)


class Recognizer:
    """Holds no state between calls, so threads may share one."""

    def __init__(self, shapes: Classifier) -> None:
        self.shapes = shapes
        self.name = shapes.config.name
        self.labels = sorted({*shapes.labels, *("JZ" if shapes.config.strokes else "")})
        self.clip_rate = _SPELLING_RATE

    def stream(self) -> Stream:
        transcript = Transcript()
        return Stream(Tracker(), SpellingReader(self.shapes, transcript), transcript)

    def predict(self, source: Source, on_update: OnUpdate | None = None) -> Prediction:
        """Reads a photo or clip file, an RGB array or a PIL image. `on_update` hears of each frame read in a clip."""
        if isinstance(source, np.ndarray | Image.Image):
            return self._read_photo(to_rgb(source), "array" if isinstance(source, np.ndarray) else "image")
        if not isinstance(source, str | os.PathLike):
            raise MediaError(f"expected a path, an array or a PIL image, not {type(source).__name__}")
        media = open_media(Path(source))
        if isinstance(media, Clip):
            return self.read_frames(read_ahead(media.frames(self.clip_rate)), os.fspath(source), on_update)
        return self._read_photo(media, os.fspath(source))

    def read_frames(self, frames: Iterable[Frame], source: str, on_update: OnUpdate | None = None) -> Prediction:
        """Plays frames through a new stream."""
        stream, saw_hand, duration = self.stream(), False, 0.0
        for frame in frames:
            update = stream.push(frame.pixels, frame.time)
            saw_hand, duration = saw_hand or bool(update.hands), frame.time
            if on_update:
                on_update(update)
        if stream.finish():
            return Prediction(source, stream.text, stream.signs)
        cause = "the clip is too short to hold a sign" if duration < 0.4 else "a hand was seen, but no sign recognised"
        return Prediction(source, message=cause if saw_hand else NO_HAND)

    def _read_photo(self, pixels: np.ndarray, source: str) -> Prediction:
        found = [(pair[0], self.shapes.read_shape(pixels, pair)) for pair in find_hands(pixels)]
        if not found:
            return Prediction(source, message=NO_HAND)
        signer, chances = max(found, key=lambda each: prominence(*each, [hand for hand, _ in found]))
        sign = Sign.best_of(top_guesses(self.shapes.labels, chances))
        hands = tuple(
            SeenHand.of(hand, pixels, *((sign.label, sign.confidence) if hand is signer else self.shapes.name(own)), hand is signer)
            for hand, own in found
        )
        return Prediction(source, sign.label, (sign,), hands=hands)
