"""Models that slr cannot load: a file of their predictions, or any Python function."""

import importlib
import sys
from collections.abc import Callable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from tqdm import tqdm

from slr.benchmark.run import Selection
from slr.data.samples import Sample
from slr.errors import DataError
from slr.leaderboard import tasks
from slr.leaderboard.entries import Entrant, enter, listed
from slr.leaderboard.prediction_files import read_predictions
from slr.leaderboard.records import Data, Guesses, Result

Predictor = Callable[[Any], Any]


def samples_of(chosen: Selection) -> tuple[dict[str, Sample], Data]:
    """A task's name stands for its samples, where their files are not needed."""
    if chosen.dataset.exists() or len(chosen.dataset.parts) > 1:
        return chosen.read_by_id()
    if chosen != Selection(chosen.dataset):
        raise DataError(f"{chosen.dataset}: a task's samples are fixed; to choose among them, give the set's folder")
    return listed(tasks.named(str(chosen.dataset)))


def of_file(path: Path, chosen: Selection, command: str, *, partial: bool = False, **about: Any) -> Result:
    samples, data = _plain(*samples_of(chosen))
    about.setdefault("name", path.stem)
    entrant = Entrant(**about, source=path.name, command=command)
    return enter(read_predictions(path, samples, partial=partial), samples, data, entrant)


def of_callable(predict: Predictor, chosen: Selection, command: str, **about: Any) -> Result:
    samples, data = _plain(*chosen.read_by_id())
    source = f"{getattr(predict, '__name__', type(predict).__name__)}()"
    return enter(_answers(predict, samples), samples, data, Entrant(**about, source=source, command=command))


def _plain(samples: dict[str, Sample], data: Data) -> tuple[dict[str, Sample], Data]:
    if data.variant != "plain":
        raise DataError("--variant applies only to a --model")
    return samples, data


def import_callable(name: str) -> Predictor:
    """FILE.py:NAME or MODULE:NAME."""
    where, _, attribute = name.rpartition(":")
    if not (where and attribute.isidentifier()):
        raise DataError(f"--callable takes FILE.py:NAME or MODULE:NAME, not {name!r}")
    is_file = where.endswith(".py")
    if is_file and not Path(where).is_file():
        raise DataError(f"{where}: no such file")
    sys.path.insert(0, str(Path(where).resolve().parent if is_file else Path.cwd()))
    try:
        names = vars(importlib.import_module(Path(where).stem if is_file else where))
    except ModuleNotFoundError as error:
        raise DataError(f"{where}: {error}") from error
    if not callable(found := names.get(attribute)):
        raise DataError(f"{where}: it has no function named {attribute}")
    return found


def _answers(predict: Predictor, samples: Mapping[str, Sample]) -> dict[str, Guesses]:
    """It gets a file's path, or the landmarks of a sample that has no pixels."""
    answers = {}
    for id, sample in tqdm(samples.items(), "Predicting", leave=False, disable=None):
        try:
            answer = predict(sample.path if sample.has_pixels else sample.landmarks())
        except Exception as error:
            error.add_note(f"It was reading the sample {id}.")
            raise
        answers[id] = _guesses(answer, id)
    return answers


def _guesses(answer: Any, id: str) -> Guesses:
    if answer is None or isinstance(answer, str | Integral):
        return {} if answer in (None, "") else {str(answer): 0}
    try:
        shares = {str(label): float(share) for label, share in answer.items()}
    except AttributeError, TypeError, ValueError:
        shares = {"": -1}
    if not all(0 <= share <= 1.0001 for share in shares.values()):
        raise DataError(f"{id}: expected a label, None, or labels with probabilities from 0 to 1, not {answer!r:.80}")
    return {label: min(shares[label], 1) for label in sorted(shares, key=lambda label: -shares[label])}
