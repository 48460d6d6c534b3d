"""Distillation (Hinton, Vinyals and Dean, 2015). The teacher reads each example once, and may be any model."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

import slr
from slr.errors import DataError
from slr.labels import normal
from slr.recognition.inputs.motion import trim
from slr.training.examples import Example, Examples
from slr.training.recipe import Distillation
from slr.training.samplers import Batch
from slr.training.samplers.static import readings


class Teacher:
    def __init__(self, settings: Distillation, examples: Examples, kind: str) -> None:
        self._settings, recognizer = settings, slr.load(settings.teacher)
        if (classifier := recognizer.static if kind == "held" else recognizer.dynamic) is None:
            raise DataError(f"the teacher {settings.teacher} does not read {kind} signs")
        taught, known = [*map(normal, examples.labels)], [*map(normal, classifier.labels)]
        if unknown := sorted(set(taught) - set(known)):
            raise DataError(f"the teacher {settings.teacher} does not know the label {unknown[0]!r}")
        self._classifier, self._truths = classifier, torch.tensor(examples.targets(examples.train))
        self._looks = any(member.uses_pixels for member in classifier.config.members)
        shared = [*map(known.index, taught), -1]
        probabilities = [self._read(example)[shared] for example in tqdm(examples.train, "Teacher", disable=None)]
        self._answers = (
            ((torch.tensor(np.stack(probabilities)) + 1e-12).log() / settings.temperature).softmax(1).float()
        )

    def _read(self, example: Example) -> np.ndarray:
        if self._classifier.config.is_static:
            pixels = example.pixels() if self._looks else None
            return self._classifier.read_static(pixels, readings(example)[:1])
        size = self._classifier.crop_size
        return self._classifier.read_dynamic(trim(example.crops(size) if size else example.landmarks()))

    def blend(self, loss: Tensor, logits: Tensor, batch: Batch) -> Tensor:
        """Adds the distance from the teacher's answers. It has none for a posed or relabelled hand."""
        taught = (batch.examples >= 0) & (self._truths[batch.examples] == batch.targets)
        temperature, answers = self._settings.temperature, self._answers[batch.examples].to(logits.device)
        gaps = functional.kl_div((logits / temperature).log_softmax(1), answers, reduction="none").sum(1)
        return loss + self._settings.weight * temperature**2 * (gaps * taught.to(logits.device)).mean()
