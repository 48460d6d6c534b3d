"""One measure of a model on a data set, as a record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import slr
from slr.benchmark import provenance
from slr.checkpoints import file_hash, open_checkpoints, shipped_names
from slr.data.datasets import read_dataset
from slr.data.recordings import recordings, synonyms
from slr.data.samples import NO_SIGN, Sample
from slr.data.splits import Protocol
from slr.data.variants import PLAIN, SLOWER
from slr.errors import DataError
from slr.labels import squeezed
from slr.leaderboard import tasks
from slr.leaderboard.entries import stored_ids
from slr.leaderboard.records import Check, CostRun, Data, Family, Result
from slr.tracking.reference import require_mediapipe


@dataclass(frozen=True)
class Selection:
    """Which samples of a data set are measured, and how."""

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
    delay: float = 0  # of the live link, in milliseconds there and back
    bandwidth: float | None = None  # of its uplink, in Mbit/s
    beside: Path | None = None  # another checkout, whose start is timed too

    def with_recordings(self) -> list[Sample]:
        """Of every split, since it is they that list the synonyms."""
        return [sample for sample in read_dataset(self.dataset) if sample.recording]

    def read(self) -> tuple[list[Sample], Data]:
        samples, data = self.read_by_id()
        return list(samples.values()), data

    def read_by_id(self) -> tuple[dict[str, Sample], Data]:
        everyone = read_dataset(self.dataset, self.protocol, self.aspect)
        samples = [sample for sample in everyone if sample.split == self.split]
        if self.labels_of:
            known = {squeezed(label) for part in open_checkpoints(self.labels_of) for label in part.config.labels}
            samples = [sample for sample in samples if squeezed(sample.label) in known]
        if not samples:
            raise DataError(f"{self.dataset}: it has no such samples in a {self.split} split")
        if self.variant != PLAIN and (not samples[0].has_pixels or (samples[0].is_still and self.variant in SLOWER)):
            raise DataError(f"{self.dataset}: its samples have no {self.variant} variant")
        found, every = tasks.by_id(samples, self.dataset), max(1, self.every)
        task = tasks.holding(found, self.protocol, some_labels=bool(self.labels_of)) if self.split == "test" else None
        found = dict(list((task.arranged(found) if task else found).items())[::every])
        fingerprint = provenance.fingerprint(list(found.values()))
        if task:
            return found, task.data(fingerprint, self.variant, every)
        return found, Data(
            name=self.dataset.resolve().name,
            protocol=self.protocol,
            split=self.split,
            variant=self.variant,
            every=every,
            labels_of=self.labels_of,
            signers=provenance.signers(everyone, self.split),
            fingerprint=fingerprint,
        )


def result(
    measure: str, model: str, chosen: Selection, command: str, corruptions: int, about: dict[str, Any]
) -> Result:
    """`measure` is accuracy or spelling. `about` may hold the row's name, family, notes and saw_split."""
    from slr.benchmark.quality import accuracy, spelling

    by_id, data = chosen.read_by_id()
    samples, recognizer = list(by_id.values()), slr.load(model, vocabulary=chosen.vocabulary, prior=chosen.prior)
    held = measure == "spelling" or samples[0].is_still
    classifier = (recognizer.static if held else recognizer.dynamic) or recognizer.static or recognizer.dynamic
    assert classifier
    trained = provenance.training(classifier.checkpoint)
    if measure == "spelling":
        found: dict[str, Any] = {"typed": spelling.transcribe(recognizer, _clips(samples, chosen))}
    else:
        found = accuracy.measure(recognizer, samples, chosen.variant, corruptions)
    options = [f"narrowed to {len(recognizer.labels)} labels"] * bool(chosen.vocabulary)
    options += ["without the prior"] * (not chosen.prior)
    narrowed = ", ".join([recognizer.name, *options]) if options else None
    if taught := classifier.checkpoint.taught_file:
        options.append(f"taught {file_hash(taught)[:6]}")
    names = {data.name, chosen.dataset.resolve().name}
    usual: Family = "shipped" if model in shipped_names() else "exported" if classifier.checkpoint.bundle else "other"
    return Result(
        **provenance.setting(command),
        **found,
        model=provenance.identify(model, about.get("name") or narrowed),
        family=about.get("family") or usual,
        architectures=sorted({member.architecture for member in classifier.config.members}),
        notes=about.get("notes") or "",
        training=trained,
        saw_split=bool(about.get("saw_split")) or provenance.saw_split(trained, names, data.protocol, data.split),
        options=", ".join(options),
        data=data,
        sample_ids=stored_ids(list(by_id), data),
    )


def costs(models: Sequence[str], chosen: Selection, command: str) -> CostRun:
    from slr.benchmark.speed import cost

    samples, data = chosen.read()
    return CostRun(**provenance.setting(command), dataset=data.name, costs=cost.measure(models, samples))


def check(measure: str, models: Sequence[str], chosen: Selection, command: str) -> Check:
    from slr.benchmark.quality import prior, spelling, streams, teaching, words
    from slr.benchmark.speed import baselines, churn, edge, interfaces, live, load, start, tabs, tracker

    samples, data = chosen.read()
    samples, recognizer = (
        samples if measure in ("tabs", "teaching", "start") else _clips(samples, chosen),
        slr.load(model := models[0], vocabulary=chosen.vocabulary, prior=chosen.prior),
    )
    samples = [replace(sample, label=NO_SIGN) for sample in samples] if chosen.all_unknown else samples
    if measure in ("streams", "words") and (recognizer.dynamic is None or recognizer.dynamic.crop_size):
        raise DataError(f"{model}: this measure needs a model that reads moving signs from joints")
    if measure in ("load", "baselines"):  # their baselines run in other processes
        require_mediapipe()
    measures: dict[str, Callable[[], Any]] = {
        "pace": lambda: spelling.at_other_paces(recognizer, samples),
        "prior": lambda: prior.measure(recognizer, samples),
        "rest": lambda: spelling.strays(recognizer, samples),
        "streams": lambda: recognizer.dynamic and streams.sign_errors(recognizer.dynamic, samples),
        "words": lambda: words.measure(recognizer, samples, synonyms(recordings(chosen.with_recordings()))),
        "teaching": lambda: (
            teaching.corrections(recognizer, samples)
            if samples[0].is_still
            else teaching.new_signs(recognizer, replace(chosen, split="train").read()[0], samples)
        ),
        "routing": lambda: streams.routing(recognizer, samples),
        "tracker": lambda: tracker.compare(recognizer, samples),
        "edge": lambda: edge.measure(models, samples),
        "small-inputs": lambda: interfaces.small(models, samples),
        "large-inputs": lambda: interfaces.large(models, samples),
        "baselines": lambda: baselines.measure(models, samples),
        "start": lambda: start.measure(samples[0].path, chosen.beside),
        "tabs": lambda: tabs.response_times(model, samples),
        "live": lambda: live.measure(model, samples, chosen.delay, chosen.bandwidth),
        "load": lambda: load.measure(model, samples),
        "churn": lambda: churn.measure(model, samples),
    }
    return Check(
        **provenance.setting(command),
        models=list(map(provenance.identify, models)),
        measure=measure,
        data=data.model_dump(include={"name", "protocol", "split", "every"})
        | {key: value for key in ("delay", "bandwidth") if (value := getattr(chosen, key))},
        result=measures[measure](),
    )


def _clips(samples: list[Sample], chosen: Selection) -> list[Sample]:
    if chosen.variant != PLAIN:
        raise DataError("--variant applies only to accuracy")
    if any(sample.is_still for sample in samples):
        raise DataError(f"{chosen.dataset}: it holds photos, and this measure needs clips")
    return samples
