"""A table of predictions, as a script writes it or a spreadsheet saves it."""

import re
from collections.abc import Collection
from pathlib import Path

from slr.data.notes import some
from slr.data.tables import header_rows, read_rows
from slr.errors import DataError
from slr.labels import folded
from slr.leaderboard.records import GUESSES, Guesses

LARGEST_MEGABYTES = 20
_IDS = ("id", "sample_id", "sample", "file_name", "file", "path")
# `label` comes last: beside a prediction, it is the truth.
_PREDICTIONS = ("prediction", "prediction_1", "predicted", "predicted_label", "pred", "y_pred", "guess", "label")
_CONFIDENCES = ("confidence", "confidence_1", "probability")
_EMPTY = ("nan", "#n/a")  # what pandas and spreadsheets write for no answer


def read_predictions(path: Path, ids: Collection[str], *, partial: bool = False) -> dict[str, Guesses]:
    """By sample id. One error names the rows that are missing, doubled and unknown."""
    try:
        if path.stat().st_size > LARGEST_MEGABYTES * 1e6:
            raise DataError(f"{path}: a file of predictions may have {LARGEST_MEGABYTES} MB")
        id_column, label_column = _columns(path)
        rows = list(read_rows(path, id_column, label_column))
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    known, found = {_plain(id): id for id in ids}, {}
    doubled, unknown = [], []
    for where, row in rows:
        if (id := _sample_named(given := row.get(id_column, ""), ids, known)) is None:
            unknown.append(given or f"(no id on {where.rpartition(', ')[2]})")
        elif id in found:
            doubled.append(id)
        else:
            found[id] = _guesses(row, label_column, where)
    missing = [] if partial and found else [id for id in ids if id not in found]
    faults = {"missing": missing, "doubled": list(dict.fromkeys(doubled)), "unknown": unknown}
    if listed := [f"{len(names):,} {kind}: {some(names, 10)}" for kind, names in faults.items() if names]:
        raise DataError("\n".join([f"{path}: it needs one row for each of the {len(ids):,} samples.", *listed]))
    stated = {confidence is not None for guesses in found.values() for confidence in guesses.values()}
    if len(stated) > 1:
        bare = [id for id, guesses in found.items() if None in guesses.values()]
        raise DataError(f"{path}: give every prediction a confidence, or none. These lack one: {some(bare)}")
    return {id: {label: confidence or 0 for label, confidence in guesses.items()} for id, guesses in found.items()}


def _columns(path: Path) -> tuple[str, str]:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise DataError(f"{path}: save the sheet as CSV UTF-8, and give that file")
    for header in header_rows(path):
        id_column, label_column = (next((n for n in names if n in header), "") for names in (_IDS, _PREDICTIONS))
        if id_column and label_column:
            if twice := [name for name in (id_column, label_column) if header.count(name) > 1]:
                raise DataError(f"{path}: it has two columns named {twice[0]}")
            return id_column, label_column
    return "id", "prediction"  # which the reader then says that it lacks


def _plain(name: str) -> str:
    """A spreadsheet takes 00623 for the number 623."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", folded(name).replace("\\", "/"))


def _sample_named(given: str, ids: Collection[str], known: dict[str, str]) -> str | None:
    """By its id, or by the path of its file."""
    if given in ids:
        return given
    parts = _plain(given).split("/")
    tails = ("/".join(parts[at:]) for at in range(max(0, len(parts) - 8), len(parts)))
    names = (name for tail in tails for name in (tail, _plain(tail.rpartition(".")[0])))
    return next((known[name] for name in names if name in known), None)


def _guesses(row: dict[str, str], label_column: str, where: str) -> dict[str, float | None]:
    first = next((row[name] for name in _CONFIDENCES if name in row), "")
    pairs = [(row.get(label_column, ""), first)]
    pairs += [(row.get(f"prediction_{at}", ""), row.get(f"confidence_{at}", "")) for at in range(2, GUESSES + 1)]
    guesses: dict[str, float | None] = {}
    for label, confidence in pairs:
        if not label or label.lower() in _EMPTY:
            break
        guesses.setdefault(re.sub(r"^(\d+)[.,]0+$", r"\1", label), _share(confidence, where) if confidence else None)
    return guesses


def _share(text: str, where: str) -> float:
    try:
        share = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1.0001:
        raise DataError(f"{where}: a confidence is from 0 to 1, or has a % sign, and this is {text}")
    return min(share, 1)
