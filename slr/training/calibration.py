"""int8 ranges for networks that are already trained: a checkpoint's, and the tracker's."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from slr.checkpoints import TRAINING_FILE, open_checkpoints
from slr.data.datasets import read_dataset
from slr.data.samples import spaced
from slr.errors import CheckpointError
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.runtime.calibration import SAMPLES, write_ranges
from slr.runtime.network import read_graph
from slr.tracking.calibration import calibrate_on
from slr.training.examples import gather
from slr.training.network import sampler_for, seen_by
from slr.training.recipe import NetworkRecipe, Recipe
from slr.training.recipe_files import typed
from slr.training.samplers import BatchSampler


def calibrate_network(path: Path, network: NetworkRecipe, sampler: BatchSampler) -> Path:
    """On training examples as the network met them, augmentation and all."""
    torch.manual_seed(0)
    inputs = sampler.draw(SAMPLES).inputs.float().cpu()
    if network.input == "clip":  # a set filmed before one dark wall has no hand that is darker than its room
        inputs[::4] = 255 - inputs[::4]
    inputs = inputs.expand(-1, *network.shape)  # a clip may be drawn as one frame
    write_ranges(read_graph(path), inputs.numpy(), ranges := path.with_suffix(".npz"))
    return ranges


def calibrate_checkpoint(model: str, data: Path) -> list[Path]:
    written = []
    for part in open_checkpoints(model):
        if part.bundle or not (record := part.folder / TRAINING_FILE).exists():
            raise CheckpointError(f"{model}: only a checkpoint from slr train can be calibrated")
        recipe = typed(Recipe, json.loads(record.read_bytes())["recipe"], record)
        everything = gather(recipe, data)
        examples = replace(everything, train=spaced(everything.train, 2 * SAMPLES), val=everything.val[:1])
        for member, network in zip(part.config.members, recipe.networks, strict=True):
            sampler = sampler_for(network, recipe, seen_by(network, examples))
            written.append(calibrate_network(part.folder / member.file, network, sampler))
    return written


def calibrate_tracker(datasets: Sequence[Path]) -> list[Path]:
    """On photos of each set's train split, and the middle frames of its clips."""
    pictures: list[np.ndarray] = []
    for dataset in datasets:
        for sample in spaced([sample for sample in read_dataset(dataset) if sample.split == "train"], SAMPLES // 2):
            media = open_media(sample.path)
            frames = [frame.pixels for frame in media.frames(5)] if isinstance(media, Clip) else [media]
            pictures.append(frames[len(frames) // 2])
    return calibrate_on(pictures)
