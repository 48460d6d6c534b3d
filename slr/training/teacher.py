"""Distillation (Hinton, Vinyals and Dean, 2015)."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

import slr
from slr.errors import DataError
from slr.labels import normal
from slr.models import restore
from slr.recognition.inputs.motion import trim
from slr.training.examples import Example, Examples
from slr.training.pictures import beside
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
        self._classifier, self._shared = classifier, [*map(known.index, taught), -1]

    def _answer(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Logits, and which of the samples they are good for."""
        raise NotImplementedError

    def blend(self, loss: Tensor, logits: Tensor, batch: Batch) -> Tensor:
        """Adds the distance from the teacher's answers."""
        temperature, (answers, taught) = self._settings.temperature, self._answer(batch)
        softened = (beside(logits, answers) / temperature).softmax(1)
        gaps = functional.kl_div((logits.float() / temperature).log_softmax(1), softened, reduction="none").sum(1)
        return loss + self._settings.weight * temperature**2 * (gaps * beside(logits, taught)).mean()


class RoteTeacher(Teacher):
    """Any model. It reads each example once, so it has no answer for a posed or relabelled hand."""

    def __init__(self, settings: Distillation, examples: Examples, kind: str) -> None:
        super().__init__(settings, examples, kind)
        self._truths = torch.tensor(examples.targets(examples.train))
        self._looks = any(member.uses_pixels for member in self._classifier.config.members)
        answers = [self._read(example)[self._shared] for example in tqdm(examples.train, "Teacher", disable=None)]
        self._logits = (torch.tensor(np.stack(answers)) + 1e-12).log().float()

    def _read(self, example: Example) -> np.ndarray:
        if self._classifier.config.is_static:
            pixels = example.pixels() if self._looks and example.sample.has_pixels else None
            return self._classifier.read_static(pixels, readings(example)[:1])
        size = self._classifier.crop_size
        return self._classifier.read_dynamic(trim(example.crops(size) if size else example.landmarks()))

    def _answer(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self._logits[batch.examples], (batch.examples >= 0) & (self._truths[batch.examples] == batch.targets)


class FreshTeacher(Teacher):
    """A model's networks on joints. They read every sample as it was augmented, so no answer is given twice."""

    def __init__(self, settings: Distillation, examples: Examples, kind: str) -> None:
        super().__init__(settings, examples, kind)
        checkpoint = self._classifier.checkpoint
        members = [member for member in checkpoint.config.members if member.input == "points"]
        if not members:
            raise DataError(f"the teacher {settings.teacher} has no network on one hand's joints, which fresh needs")
        self._networks = [(member.weight, restore(checkpoint, member)) for member in members]

    @torch.no_grad()
    def _answer(self, batch: Batch) -> tuple[Tensor, Tensor]:
        with torch.autocast("cpu", enabled=False):
            logits = torch.stack([weight * network(batch.joints) for weight, network in self._networks]).sum(0)
        return logits[:, self._shared], torch.ones(len(logits))
