"""Still hands from clips of ASL signs, model-labelled as letters.

ASL-LEX says which handshape a sign has, but not which variant a clip shows, nor which way the hand faces. So a model
confirms each hand, and chooses between letters that share a shape. It need only find the letter possible: the hands
that it reads badly are those that teach most.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from tqdm import tqdm

import slr
from slr.data.asl_lex import steady_handshapes
from slr.data.samples import NO_SIGN, Sample, Stored
from slr.data.tracks import track
from slr.errors import DataError
from slr.landmarks import FrameLandmarks, Hand, Landmarks
from slr.recognition.classifier import Classifier
from slr.recognition.inputs.motion import PRESENT, encode, trim
from slr.tracking.region import angle_from_up, axes_at
from slr.training.joining import cores

_LETTERS = {shape: shape.upper() for shape in "acdefilorstvwy"} | {
    "closed_b": "B",
    "g": "GQ",
    "h": "HU",
    "k": "KP",
    "p": "KP",
    "flat_m": "M",
    "flat_n": "N",
    "baby_o": "T",
    "bent_1": "X",
    "flat_o": "O",
}
_NO_LETTER = {"3", "5", "8", "open_8", "horns", "ily"}
_STEPS, _MOMENTS = 32, 5  # of a clip, and those of its core that are looked at
_POSSIBLE = 0.04
_LIKELY = {"T": 0.3}  # baby_o is T only in some signs


def label_hands(clips: Sequence[Sample], teacher: str) -> list[Sample]:
    """Each keeps its clip's signer and split."""
    classifier = slr.load(teacher).static
    if classifier is None or classifier.needs_pixels or not set("".join(_LETTERS.values())) <= set(classifier.labels):
        raise DataError(f"handshapes_by: {teacher} does not read the ASL alphabet from landmarks")
    shapes = steady_handshapes()
    letters = {gloss: "".join(_LETTERS.get(shape, "") for shape in own) for gloss, own in shapes.items()}
    letters |= {letter.lower(): letter for letter in classifier.labels}  # WLASL has the alphabet too
    others = {gloss for gloss, own in shapes.items() if own and set(own) <= _NO_LETTER}
    clips = [clip for clip in clips if letters.get(clip.label) or clip.label in others]
    stills = []
    for clip, load in zip(tqdm(clips, "Labelling hands", disable=None), track(clips), strict=True):
        found = _confirmed(classifier, _core_hands(load()), letters[clip.label])
        stills += [
            replace(clip, path=clip.path / str(at), label=label, stored=Stored(partial(np.copy, points), _as_still))
            for at, (label, points) in enumerate(found)
        ]
    return stills


def _core_hands(landmarks: Landmarks) -> list[np.ndarray]:
    """The leading hand, through the middle of a sign."""
    if not (frames := trim(landmarks)):
        return []
    motion = encode(frames, _STEPS)
    first, last = cores(torch.from_numpy(motion)[None])[0].tolist()
    steps = np.unique((first + np.linspace(0.15, 0.85, _MOMENTS) * (last - first)).round().astype(int))
    return [100 * hand[:, :3] for hand in motion[steps, 0] if hand[0, PRESENT]]


def _confirmed(classifier: Classifier, hands: list[np.ndarray], letters: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each hand as it is, if it may be one of these letters so, and otherwise turned upright."""
    wanted = [classifier.labels.index(letter) for letter in letters] or [-1]
    for points in hands:
        upright = points.copy()
        upright[:, :2] = points[:, :2] @ axes_at(angle_from_up(points[9] - points[0])).T
        views = [points, upright] if letters else [upright]
        scores = np.array([classifier.read_static(None, [Hand(view, 1)])[wanted] for view in views])
        view = int(scores[0].max() < 0.5 * scores.max())
        label = letters[scores[view].argmax()] if letters else NO_SIGN
        if scores[view].max() >= _LIKELY.get(label, _POSSIBLE):
            yield label, views[view]


def _as_still(points: np.ndarray) -> Landmarks:
    return Landmarks.of([FrameLandmarks(0, (Hand(points, 1),))])
