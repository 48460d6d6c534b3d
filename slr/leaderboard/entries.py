"""Predictions that were made outside slr, as a record. Scores are worked out here, so none is taken on trust."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from slr.data.notes import some
from slr.data.samples import Sample
from slr.errors import DataError
from slr.labels import normal, squeezed
from slr.leaderboard import scores
from slr.leaderboard.records import GUESSES, Data, Family, Guesses, Model, Predictions, Result, pack_ids
from slr.leaderboard.tasks import TASKS, Task, claimed_by

LONGEST_NAME = 80


@dataclass(frozen=True)
class Entrant:
    name: str
    source: str
    command: str
    family: Family = "other"
    notes: str = ""
    saw_split: bool = False


def listed(task: Task) -> tuple[dict[str, Sample], Data]:
    """A task's samples, for scoring without its files."""
    return task.samples, task.data(hashlib.sha256(task.id.encode()).hexdigest())


def stored_ids(ids: list[str], data: Data) -> str:
    """None are stored where the task implies them."""
    task = TASKS.get(data.task.partition("@")[0])
    return "" if task and ids == list(task.samples)[:: data.every] else pack_ids(ids)


def enter(answers: Mapping[str, Guesses], samples: Mapping[str, Sample], data: Data, entrant: Entrant) -> Result:
    """`answers` are by sample id. A confidence of 0 is one that was not stated."""
    if not 0 < len(name := normal(entrant.name)) <= LONGEST_NAME:
        raise DataError(f"give the model a name, of at most {LONGEST_NAME} characters")
    ids = [id for id in samples if id in answers]
    truths, given = [samples[id].label for id in ids], [answers[id] for id in ids]
    measured: dict[str, Any]
    if (task := claimed_by(data)) and task.spelled:
        typed = [normal(next(iter(guesses), "")).upper() for guesses in given]
        measured = {"typed": {"all": scores.transcripts(list(zip(truths, typed, strict=True)))}}
    else:
        groups, guesses = [(samples[id].source, samples[id].signer) for id in ids], _respelled(given, samples)
        predictions = Predictions.of(truths, groups, guesses, depth=min(GUESSES, max(1, *map(len, guesses))))
        measured = {"predictions": predictions, "scores": scores.score(predictions, needs_hand=False)}
    # It has no weights to know it by.
    digest = hashlib.sha256(json.dumps([ids, given]).encode()).hexdigest()
    return Result(
        command=entrant.command,
        versions={"slr": version("slr")},
        hardware="not recorded",
        model=Model(name=name, source=entrant.source, sha256=digest),
        family=entrant.family,
        architectures=[],
        notes=entrant.notes,
        training=None,
        saw_split=entrant.saw_split,
        data=data,
        sample_ids=stored_ids(ids, data),
        **measured,
    )


def _respelled(given: list[Guesses], samples: Mapping[str, Sample]) -> list[Guesses]:
    """In the set's own spelling. Any other label is wrong, but a file of nothing else is a mistake."""
    spelling = {squeezed(sample.label): sample.label for sample in samples.values()}
    firsts = dict.fromkeys(label for guesses in given for label in list(guesses)[:1])
    if not any(squeezed(label) in spelling for label in firsts):
        raise DataError(
            f"none of the predictions ({some(map(repr, firsts), 4) or 'all are empty'}) is one of the labels "
            f"({some(sorted(spelling.values()), 4)}); give each label's name"
        )
    respelled: list[Guesses] = [{} for _ in given]
    for own, guesses in zip(respelled, given, strict=True):
        for label, confidence in list(guesses.items())[:GUESSES]:
            own.setdefault(spelling.get(squeezed(label), normal(label)[:LONGEST_NAME]), confidence)
    if len({label for guesses in respelled for label in guesses}) > 20_000:
        raise DataError("the predictions have more than 20,000 different labels")
    return respelled
