"""Explains a recognizer's answer for a photo or a clip, with the weights that gave it."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from slr import Recognizer
from slr.data.samples import spaced
from slr.errors import SlrError
from slr.explain import maps
from slr.explain.networks import TorchNetwork, box_of, networks_of, placed
from slr.explain.probe import Goal, margin, probe
from slr.explain.results import Explanation, Moment, Question
from slr.labels import folded
from slr.landmarks import FrameLandmarks, Hand
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.recognition.classifier import Classifier, view_dynamic
from slr.recognition.inputs import crops
from slr.recognition.inputs.motion import trim
from slr.recognition.results import NO_HAND
from slr.recognition.still import read_still
from slr.tracking import CLIP_RATE, Tracker, track_photo

MAX_SECONDS = 20
_MOMENTS = 12  # of a clip, that are shown


class Explainer:
    def __init__(self, recognizer: Recognizer) -> None:
        self._recognizer = recognizer
        self._networks = {each: networks_of(each) for each in (recognizer.static, recognizer.dynamic) if each}
        self._busy = threading.Lock()  # hooks on a module see every thread's calls

    def classifier(self, clip: bool) -> Classifier:
        """The part that reads such a file."""
        if not (found := (clip and self._recognizer.dynamic) or self._recognizer.static):
            raise SlrError(f"{self._recognizer.name} reads moving signs, so it needs a clip, not a photo")
        return found

    def methods(self, clip: bool = False) -> dict[str, list[int]]:
        """Those that fit, each with the heads of every layer that it can be asked about."""
        with self._busy:
            trials = [network.trial for network in self._networks[self.classifier(clip)]]
        # Maps of the picture come before joints, since they show more.
        found = {method: heads * (method == "attention") for methods, heads in reversed(trials) for method in methods}
        return dict(sorted(found.items(), key=lambda each: each[0] == "joints"))

    def explain(self, source: Path | np.ndarray, question: Question = Question()) -> Explanation:  # noqa: B008
        media = source if isinstance(source, np.ndarray) else open_media(source)
        classifier, methods = self.classifier(isinstance(media, Clip)), self.methods(isinstance(media, Clip))
        if (method := question.method or next(iter(methods))) not in methods:
            raise SlrError(f"{method} does not fit {self._recognizer.name}; choose from {', '.join(methods)}")
        question = replace(question, method=method)
        networks = [network for network in self._networks[classifier] if method in network.trial[0]]
        with self._busy:
            if not isinstance(media, Clip):
                landmarks, media = track_photo(media) if classifier.uses_hands else (None, media)
                hands = landmarks.readings() if landmarks else []
                moment, summary = _static(classifier, networks, question, media, hands)
                return Explanation(method, summary, [moment])
            sequence = _track(media, classifier)
            if not classifier.config.is_static:
                return _dynamic(classifier, networks, question, media, sequence)
            shown = _frames(media, sequence, _MOMENTS)
            moments = [
                replace(
                    _static(classifier, networks, question, pixels, [[hand] for hand in tracked.hands])[0],
                    time=tracked.time,
                )
                for tracked, pixels in shown
            ]
            return Explanation(
                method, f"{len(moments)} frames read as {' '.join(each.label for each in moments)}", moments
            )


def _aim(classifier: Classifier, probabilities: np.ndarray, question: Question) -> tuple[Goal, int, str]:
    """The goal, its label's index, and both in words."""
    labels = classifier.labels
    index = {folded(label): at for at, label in enumerate(labels)}
    if unknown := next(
        (each for each in (question.label, question.versus) if each and folded(each) not in index), None
    ):
        raise SlrError(f"{classifier.config.name}'s networks have no label {unknown!r}")
    label = index[folded(question.label)] if question.label else int(probabilities[:-1].argmax())
    versus = index[folded(question.versus)] if question.versus else None
    if versus == label:
        raise SlrError(f"it is {labels[label]} that is being explained; choose another label to set against it")
    words = ", not ".join(f"{labels[at]} ({probabilities[at]:.0%})" for at in (label, versus) if at is not None)
    return margin(label, versus), label, words


def _static(
    classifier: Classifier,
    networks: list[TorchNetwork],
    question: Question,
    pixels: np.ndarray,
    hands: Sequence[Sequence[Hand]],
) -> tuple[Moment, str]:
    reading = read_still(classifier, pixels, hands)
    networks = [network for network in networks if (reading and reading.signer) or network.member.input == "frame"]
    if reading is None or not networks:
        raise SlrError(NO_HAND)
    goal, label, words = _aim(classifier, reading.probabilities, question)
    moment = Moment(0, pixels, classifier.labels[label], float(reading.probabilities[label]))
    if question.method == "joints":
        assert reading.signer
        each = [n.member.weight * maps.joints(n.module, n.view(pixels, reading.signer)[0], goal)[0] for n in networks]
        return replace(moment, joints=((reading.signer.points[:, :2], _peaked(torch.stack(each).sum(0))),)), words
    given, box = networks[0].view(pixels, reading.signer)
    return replace(moment, heat=placed(_heat(networks[0], given, goal, question)[0], box, pixels)), words


def _heat(network: TorchNetwork, given: Tensor, goal: Goal, question: Question) -> Tensor:
    found, pointed = probe(network.module, given, goal), bool(question.label or question.versus)
    match question.method:
        case "grad-cam":
            return maps.grad_cam(found)
        case "attention":
            return maps.attention(found, question.layer, question.head, for_goal=pointed)
        case "rollout":
            return maps.rollout(found, for_goal=pointed)
    return maps.saliency(found, network.colour_axis)


def _dynamic(
    classifier: Classifier,
    networks: list[TorchNetwork],
    question: Question,
    clip: Clip,
    sequence: Sequence[FrameLandmarks],
) -> Explanation:
    """The whole clip is read as one sign."""
    goal, label, words = _aim(classifier, classifier.read_dynamic(sequence), question)
    network = max(networks, key=lambda each: each.member.weight)
    given, pictures = (
        torch.tensor(view_dynamic(network.member, sequence).astype(np.float32)),
        network.member.input == "clip",
    )
    # A hidden frame is blank; a hidden step has no hands.
    importance = _peaked(
        maps.over_time(network.module, given, goal, lambda part: torch.full_like(part, 128 * pictures))
    )
    moments = []
    if pictures:
        heats = _heat(network, given, goal, question)
        heats = heats[:: len(heats) // len(given)]  # a network may add each frame's mirror image
        shown = _frames(clip, crops.evenly(sequence, len(given)))
        for (tracked, pixels), heat, weight in zip(shown, heats, importance.tolist(), strict=True):
            heat = placed(heat, box_of(crops.hands_region(tracked)), pixels)
            moments.append(Moment(tracked.time, pixels, classifier.labels[label], weight, heat))
    else:
        weights = _peaked(maps.joints(network.module, given, goal, hands=2))
        for tracked, pixels in _frames(clip, sequence, _MOMENTS):
            step = round(np.interp(tracked.time, (sequence[0].time, sequence[-1].time), (0, len(given) - 1)))
            joints = tuple((hand.points[:, :2], weights[_slot(hand, given[step])]) for hand in tracked.hands)
            moments.append(
                Moment(tracked.time, pixels, classifier.labels[label], float(importance[step]), joints=joints)
            )
    return Explanation(str(question.method), words, moments)


def _slot(hand: Hand, step: Tensor) -> int:
    """Which of a step's two encoded hands this is: the one with its shape."""
    both = np.concatenate([step[..., :2].numpy(), hand.points[None, :, :2]])
    centred = (both - both.mean(1, keepdims=True)).reshape(3, -1)
    return int((centred[:2] @ centred[2] / (np.linalg.norm(centred[:2], axis=1) + 1e-9)).argmax())


def _track(clip: Clip, classifier: Classifier) -> Sequence[FrameLandmarks]:
    static, sequence = classifier.config.is_static, []
    for frame in Tracker(faces=not static).follow(clip.frames(CLIP_RATE)):
        if max(frame.time, clip.duration or 0) > MAX_SECONDS:
            raise SlrError(
                f"{clip.path}: a clip to explain may last {MAX_SECONDS} seconds; cut out the part that matters"
            )
        sequence.append(classifier.remember(frame))
    if not (with_hands := trim(sequence)):
        raise SlrError(NO_HAND)
    return with_hands


def _frames(
    clip: Clip, sequence: Sequence[FrameLandmarks], count: int | None = None
) -> list[tuple[FrameLandmarks, np.ndarray]]:
    """Up to `count` frames with hands, and their pixels. The clip is decoded again, so that no other is kept."""
    sequence = [tracked for tracked in sequence if tracked.hands]
    sequence = spaced(sequence, count or len(sequence))
    times = {tracked.time for tracked in sequence}
    pixels = {frame.time: frame.pixels for frame in clip.frames() if frame.time in times}
    return [(tracked, pixels[tracked.time]) for tracked in sequence]


def _peaked(weights: Tensor) -> np.ndarray:
    return (weights / weights.max().clamp(min=1e-20)).numpy()
