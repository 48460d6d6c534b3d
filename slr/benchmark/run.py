"""One measure of a model on a data set, as a record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import slr
from slr.benchmark import provenance
from slr.checkpoints import open_checkpoints, shipped_names
from slr.data.datasets import read_dataset
from slr.data.recordings import recordings, synonyms
from slr.data.samples import NO_SIGN, Sample
from slr.data.splits import Protocol
from slr.data.variants import PLAIN
from slr.errors import DataError
from slr.labels import squeezed
from slr.leaderboard.records import Check, CostRun, Data, Family, Result
from slr.tracking.reference import require_mediapipe


@dataclass(frozen=True)
class Task:
    dataset: Path
    protocol: Protocol = "own"
    split: str = "test"
    variant: str = PLAIN
    every: int = 1
    labels_of: str = ""
    vocabulary: str | Path | None = None  # what the model is narrowed to
    all_unknown: bool = False
    aspect: float | None = None
    prior: bool = True

    def with_recordings(self) -> list[Sample]:
        """Of every split, since it is they that list the synonyms."""
        return [sample for sample in read_dataset(self.dataset) if sample.recording]

    def read(self) -> tuple[list[Sample], Data]:
        everyone = read_dataset(self.dataset, self.protocol, self.aspect)
        samples = [sample for sample in everyone if sample.split == self.split]
        if self.labels_of:
            known = {squeezed(label) for part in open_checkpoints(self.labels_of) for label in part.config.labels}
            samples = [sample for sample in samples if squeezed(sample.label) in known]
        samples = samples[:: max(1, self.every)]
        if not samples:
            raise DataError(f"{self.dataset}: it has no such samples in a {self.split} split")
        if self.variant != PLAIN and (not samples[0].has_pixels or (samples[0].is_still and self.variant == "15-fps")):
            raise DataError(f"{self.dataset}: its samples have no {self.variant} variant")
        return samples, Data(
            name=self.dataset.resolve().name,
            protocol=self.protocol,
            split=self.split,
            variant=self.variant,
            every=self.every,
            labels_of=self.labels_of,
            signers=provenance.signers(everyone, self.split),
            fingerprint=provenance.fingerprint(samples),
        )


def result(measure: str, model: str, task: Task, command: str, corruptions: int, about: dict[str, Any]) -> Result:
    """`measure` is accuracy or spelling. `about` may hold the row's name, family and notes."""
    from slr.benchmark.quality import accuracy, spelling

    (samples, data), recognizer = task.read(), slr.load(model, vocabulary=task.vocabulary, prior=task.prior)
    held = measure == "spelling" or samples[0].is_still
    classifier = (recognizer.static if held else recognizer.dynamic) or recognizer.static or recognizer.dynamic
    assert classifier
    trained = provenance.training(classifier.checkpoint)
    if measure == "spelling":
        found: dict[str, Any] = {"typed": spelling.transcribe(recognizer, _clips(samples, task))}
    else:
        found = accuracy.measure(recognizer, samples, task.variant, corruptions)
    narrowed = f"{recognizer.name}, narrowed to {len(recognizer.labels)} labels" if task.vocabulary else None
    narrowed = narrowed if task.prior else f"{narrowed or recognizer.name}, without the prior"
    usual: Family = "shipped" if model in shipped_names() else "exported" if classifier.checkpoint.bundle else "other"
    return Result(
        **provenance.setting(command),
        **found,
        model=provenance.identify(model, about.get("name") or narrowed),
        family=about.get("family") or usual,
        architectures=sorted({member.architecture for member in classifier.config.members}),
        notes=about.get("notes") or "",
        training=trained,
        saw_split=provenance.saw_split(trained, data.name, data.protocol, data.split),
        data=data,
    )


def costs(models: Sequence[str], task: Task, command: str) -> CostRun:
    from slr.benchmark.speed import cost

    samples, data = task.read()
    return CostRun(**provenance.setting(command), dataset=data.name, costs=cost.measure(models, samples))


def check(measure: str, models: Sequence[str], task: Task, command: str) -> Check:
    from slr.benchmark import browser
    from slr.benchmark.quality import prior, spelling, streams, teaching, words
    from slr.benchmark.speed import churn, edge, interfaces, load, tabs, tracker

    samples, data = task.read()
    samples, recognizer = (
        samples if measure in ("tabs", "teaching") else _clips(samples, task),
        slr.load(model := models[0], vocabulary=task.vocabulary, prior=task.prior),
    )
    samples = [replace(sample, label=NO_SIGN) for sample in samples] if task.all_unknown else samples
    if measure in ("streams", "words") and (recognizer.dynamic is None or recognizer.dynamic.crop_size):
        raise DataError(f"{model}: this measure needs a model that reads moving signs from joints")
    if measure in ("load", "large-inputs"):  # their baselines run in other processes
        require_mediapipe()
    measures: dict[str, Callable[[], Any]] = {
        "pace": lambda: spelling.at_other_paces(recognizer, samples),
        "prior": lambda: prior.measure(recognizer, samples),
        "rest": lambda: spelling.strays(recognizer, samples),
        "streams": lambda: recognizer.dynamic and streams.sign_errors(recognizer.dynamic, samples),
        "words": lambda: words.measure(recognizer, samples, synonyms(recordings(task.with_recordings()))),
        "teaching": lambda: (
            teaching.corrections(recognizer, samples)
            if samples[0].is_still
            else teaching.new_signs(recognizer, replace(task, split="train").read()[0], samples)
        ),
        "routing": lambda: streams.routing(recognizer, samples),
        "tracker": lambda: tracker.compare(recognizer, samples),
        "edge": lambda: edge.measure(models, samples),
        "small-inputs": lambda: interfaces.small(models, samples),
        "large-inputs": lambda: interfaces.large(models, samples),
        "tabs": lambda: tabs.response_times(model, samples),
        "live": lambda: browser.live(model, samples),
        "load": lambda: load.measure(model, samples),
        "churn": lambda: churn.measure(model, samples),
    }
    return Check(
        **provenance.setting(command),
        models=list(map(provenance.identify, models)),
        measure=measure,
        data=data.model_dump(include={"name", "protocol", "split", "every"}),
        result=measures[measure](),
    )


def _clips(samples: list[Sample], task: Task) -> list[Sample]:
    if task.variant != PLAIN:
        raise DataError("--variant applies only to accuracy")
    if any(sample.is_still for sample in samples):
        raise DataError(f"{task.dataset}: it holds photos, and this measure needs clips")
    return samples
