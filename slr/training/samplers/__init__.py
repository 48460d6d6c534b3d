"""Draw augmented batches for training, one kind of input to a sampler."""

from typing import NamedTuple

import torch
from torch import Tensor

from slr.training.examples import Examples


class Batch(NamedTuple):
    inputs: Tensor
    targets: Tensor
    examples: Tensor  # which training example each was made from, or -1
    joints: Tensor | None = None  # of each hand as it is shown, for a teacher


class BatchSampler:
    val: tuple[Tensor, Tensor]
    unlabelled = torch.empty(0)
    device = torch.device("cpu")  # where pictures are augmented, and so where a batch's inputs are

    def __init__(self, examples: Examples) -> None:
        self.classes = len(examples.labels) + 1  # the last is "no sign"

    def draw(self, count: int) -> Batch:
        """All randomness comes from torch, which the trainer seeds."""
        raise NotImplementedError
