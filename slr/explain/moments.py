"""One sign's frames, each with what mattered in it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from slr.errors import SlrError
from slr.explain import maps
from slr.explain.networks import TorchNetwork, box_of, placed
from slr.explain.passages import Passage
from slr.explain.probe import Goal, probe
from slr.explain.results import Moment, Question
from slr.landmarks import Hand
from slr.landmarks.types import INDEX_TIP, PINKY_TIP
from slr.recognition.classifier import view_dynamic
from slr.recognition.inputs import crops
from slr.recognition.results import NO_HAND

FINGERTIPS = {"J": ("little", PINKY_TIP), "Z": ("index", INDEX_TIP)}

Pictures = Mapping[float, np.ndarray]  # the frames to draw, by time


def times_to_show(passage: Passage, networks: Sequence[TorchNetwork], count: int) -> list[float]:
    """Of the very frames that a network on clips sees, or else of the middles of `count` equal parts."""
    if passage.frames and (member := _strongest(networks).member).input == "clip":
        return [frame.time for frame in crops.evenly(passage.frames, member.frames)]
    times = [held.time for held in passage.held] or [frame.time for frame in passage.frames if frame.hands]
    count = min(count, len(times))
    return [times[int((part + 0.5) * len(times) / count)] for part in range(count)]


def of_static(
    passage: Passage, pictures: Pictures, label: str, goal: Goal, networks: Sequence[TorchNetwork], question: Question
) -> list[Moment]:
    """A moment's importance is the label's probability in it."""
    moments, index = [], passage.classifier.labels.index(label)
    for held in (held for held in passage.held if held.time in pictures):
        pixels, hand = pictures[held.time], held.hand
        if not (seeing := [network for network in networks if hand or network.member.input == "frame"]):
            raise SlrError(NO_HAND)
        moment = Moment(held.time, pixels, label, float(held.probabilities[index]))
        if question.method == "joints":
            assert hand
            each = [n.member.weight * maps.joints(n.module, n.view(pixels, hand)[0], goal)[0] for n in seeing]
            moments.append(replace(moment, joints=((hand.points[:, :2], _peaked(torch.stack(each).sum(0))),)))
        else:
            given, box = seeing[0].view(pixels, hand)
            moments.append(replace(moment, heat=placed(_heat(seeing[0], given, goal, question)[0], box, pixels)))
    return moments


def of_stroke(passage: Passage, pictures: Pictures, label: str) -> list[Moment]:
    """A moment's importance is how much of the fingertip's path is drawn around it."""
    tips = {held.time: held.hand.points[FINGERTIPS[label][1], :2] for held in passage.held if held.hand}
    line, times = np.stack(list(tips.values())), np.array(list(pictures))
    nearest = np.abs(np.array(list(tips))[:, None] - times).argmin(1)
    drawn = np.bincount(nearest, np.linalg.norm(np.diff(line, axis=0, prepend=line[:1]), axis=1), len(times))
    return [
        Moment(time, pixels, label, weight, path=(line, tips[time]))
        for (time, pixels), weight in zip(pictures.items(), _peaked(torch.tensor(drawn)).tolist(), strict=True)
    ]


def of_dynamic(
    passage: Passage, pictures: Pictures, label: str, goal: Goal, networks: Sequence[TorchNetwork], question: Question
) -> list[Moment]:
    """A moment's importance is how far the goal falls when it is hidden."""
    network, frames, moments = _strongest(networks), passage.frames, []
    given = torch.tensor(view_dynamic(network.member, frames).astype(np.float32))
    on_pixels = network.member.input == "clip"
    # A hidden frame is blank; a hidden step has no hands.
    importance = _peaked(
        maps.over_time(network.module, given, goal, lambda part: torch.full_like(part, 128 * on_pixels))
    ).tolist()
    if on_pixels:
        heats = _heat(network, given, goal, question)
        heats = heats[:: len(heats) // len(given)]  # a network may add each frame's mirror image
        for frame, heat, weight in zip(crops.evenly(frames, len(given)), heats, importance, strict=True):
            pixels, box = pictures[frame.time], box_of(crops.hands_region(frame))
            moments.append(Moment(frame.time, pixels, label, weight, placed(heat, box, pixels)))
        return moments
    weights = _peaked(maps.joints(network.module, given, goal, hands=2))
    for frame in (frame for frame in frames if frame.time in pictures):
        step = round(np.interp(frame.time, (frames[0].time, frames[-1].time), (0, len(given) - 1)))
        joints = tuple((hand.points[:, :2], weights[_slot(hand, given[step])]) for hand in frame.hands)
        moments.append(Moment(frame.time, pictures[frame.time], label, importance[step], joints=joints))
    return moments


def _strongest(networks: Sequence[TorchNetwork]) -> TorchNetwork:
    return max(networks, key=lambda each: each.member.weight)


def _heat(network: TorchNetwork, given: Tensor, goal: Goal, question: Question) -> Tensor:
    found = probe(network.module, given, goal)
    match question.method:
        case "grad-cam":
            return maps.grad_cam(found)
        case "attention":
            return maps.attention(found, question.layer, question.head, for_goal=not question.plain)
        case "rollout":
            return maps.rollout(found, for_goal=not question.plain)
    return maps.saliency(found, network.colour_axis)


def _slot(hand: Hand, step: Tensor) -> int:
    """Which of a step's two encoded hands this is: the one with its shape."""
    both = np.concatenate([step[..., :2].numpy(), hand.points[None, :, :2]])
    centred = (both - both.mean(1, keepdims=True)).reshape(3, -1)
    return int((centred[:2] @ centred[2] / (np.linalg.norm(centred[:2], axis=1) + 1e-9)).argmax())


def _peaked(weights: Tensor) -> np.ndarray:
    return (weights / weights.max().clamp(min=1e-20)).numpy()
