"""The files under leaderboard/: strict, versioned, and written only by `slr benchmark` and `slr search`."""

import base64
import hashlib
import json
import re
import tomllib
import zlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from slr.checkpoints import describe_faults
from slr.errors import DataError
from slr.outputs import replacing

FORMAT_VERSION = 2  # format 2 only added keys
_PACKAGE = Path(__file__).parent.parent
# A wheel carries the records inside the package; a checkout has them beside it.
RECORDS = _PACKAGE / "records" if (_PACKAGE / "records").is_dir() else _PACKAGE.parent / "leaderboard"

GUESSES, NO_GUESS, CERTAIN = 5, 0xFFFF, 10_000
_COLUMNS = 2 + 2 * GUESSES

Family = Literal["shipped", "exported", "paper", "baseline", "ablation", "other"]
FAMILIES = get_args(Family)
Share = Annotated[float, Field(ge=0, le=1)]
Guesses = dict[str, float]  # likeliest first; empty where no hand was found


def _pack(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


def _unpack(text: str, most: int) -> bytes:
    return zlib.decompressobj().decompress(base64.b64decode(text), most)


def pack_ids(ids: Sequence[str]) -> str:
    return _pack("\0".join(ids).encode(errors="replace"))


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Predictions(Part):
    """For each sample, in the data set's order: its label, its group, five guesses, and their confidence."""

    labels: list[str]
    groups: list[tuple[str, str]]  # source and signer
    count: int = Field(gt=0, le=10**6)
    table: str  # those 12 columns one after another, as little-endian uint16; then zlib, then Base64
    depth: int = Field(default=GUESSES, ge=1, le=GUESSES)  # how many guesses the model gave for a sample

    @classmethod
    def of(
        cls, truths: Sequence[str], groups: Sequence[tuple[str, str]], guesses: Sequence[Guesses], depth: int = GUESSES
    ) -> Self:
        labels = {
            label: at for at, label in enumerate(sorted({*truths, *(label for each in guesses for label in each)}))
        }
        numbers = {group: at for at, group in enumerate(sorted(set(groups)))}
        rows = np.zeros((len(truths), _COLUMNS), "<u2")
        rows[:, 2 : 2 + GUESSES] = NO_GUESS
        for row, truth, group, own in zip(rows, truths, groups, guesses, strict=True):
            row[:2] = labels[truth], numbers[group]
            for rank, (label, confidence) in enumerate(own.items()):
                row[2 + rank], row[2 + GUESSES + rank] = labels[label], round(confidence * CERTAIN)
        return cls(
            labels=list(labels), groups=list(numbers), count=len(rows), table=_pack(rows.T.tobytes()), depth=depth
        )

    def columns(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Labels and groups as indices; (count, 5) guesses, with -1 for none; and their confidence."""
        cells = np.frombuffer(_unpack(self.table, self.count * _COLUMNS * 2), "<u2")
        rows = cells.reshape(_COLUMNS, self.count).T.astype(int)
        guesses = rows[:, 2 : 2 + GUESSES]
        return rows[:, 0], rows[:, 1], np.where(guesses == NO_GUESS, -1, guesses), rows[:, 2 + GUESSES :] / CERTAIN

    @property
    def right(self) -> np.ndarray:
        truths, _, guesses, _ = self.columns()
        return guesses[:, 0] == truths

    @property
    def signers(self) -> np.ndarray:
        return np.array([signer for _, signer in self.groups])[self.columns()[1]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            truths, groups, guesses, confidence = self.columns()
        except (zlib.error, ValueError) as error:
            raise ValueError("the table is damaged") from error
        if (
            max(truths.max(), guesses.max()) >= len(self.labels)
            or groups.max() >= len(self.groups)
            or confidence.max() > 1
        ):
            raise ValueError("the table points past its labels or groups")
        return self


class ClassScores(Part):
    samples: int
    precision: Share
    recall: Share
    f1: Share


class Scores(Part):
    accuracy: Share
    interval: tuple[Share, Share]
    resampled: Literal["signers", "samples"]
    top_5: Share | None  # None, like `auc` and `calibration_error`, for an entry that gives too little
    precision: Share
    recall: Share
    f1: Share
    mcc: float = Field(ge=-1, le=1)
    auc: Share | None
    calibration_error: Share | None
    hands_found: Share | None  # None for a model that answers without the tracker
    by_class: dict[str, ClassScores]
    by_source: dict[str, Share]


class Transcripts(Part):
    """What was typed for each clip, beside its label."""

    pairs: list[tuple[str, str]] = Field(min_length=1)
    exact: Share
    nothing: Share
    character_error_rate: float = Field(ge=0)


class Trial(Part):
    """Top-1 on some of the samples, under one condition."""

    right: str = Field(pattern="^[01]+$")
    accuracy: Share


class Data(Part):
    name: str
    task: str = ""  # NAME@VERSION, where every sample is one of that task's
    protocol: str
    split: str
    variant: str
    every: int
    labels_of: str = ""  # only the labels that this model knows
    signers: Literal["unseen", "seen", "unknown"]  # whether this split's signers are in the set's train split
    fingerprint: str


class Training(Part):
    seed: int
    sets: list[str]
    samples_seen: int
    minutes: float
    hardware: str
    recipe: dict[str, Any]
    curves: dict[str, list[dict[str, float]]]


class Model(Part):
    name: str = Field(min_length=1)
    source: str  # what `slr.load` was given
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Record(Part):
    format_version: Literal[1, 2] = 2
    command: str
    versions: dict[str, str]
    hardware: str


class Result(Record):
    """One model on one split: signs have `scores` and `predictions`, and spelling has only `typed`."""

    model: Model
    family: Family
    architectures: list[str]
    notes: str = ""
    training: Training | None  # None for another library's model
    saw_split: bool  # it was trained, tuned or chosen by looking at these samples, so it is not ranked
    options: str = ""  # how the model was narrowed or otherwise adjusted
    data: Data
    sample_ids: str = ""  # with NUL between; then zlib, then Base64. Empty where they are the task's, or every Nth.
    scores: Scores | None = None
    predictions: Predictions | None = None
    robustness: dict[str, Trial] = {}
    typed: dict[str, Transcripts] = {}  # by frames a second

    def __hash__(self) -> int:
        return hash((self.model, self.data, self.saw_split))

    @cached_property
    def truths(self) -> list[str]:
        if self.predictions:
            return np.array(self.predictions.labels, object)[self.predictions.columns()[0]].tolist()
        return [label for label, _ in next(iter(self.typed.values())).pairs]

    @property
    def listed_ids(self) -> list[str]:
        return _unpack(self.sample_ids, 1000 * len(self.truths)).decode().split("\0")

    @property
    def seed(self) -> int:
        return self.training.seed if self.training else 0

    @property
    def networks(self) -> list[dict[str, Any]]:
        return self.training.recipe.get("networks", []) if self.training else []

    @property
    def adjusted(self) -> str:
        """The first format told of a narrowed model only in its name."""
        return self.options if self.format_version > 1 else self.model.name.partition(", ")[2]

    @cached_property
    def lineage(self) -> str:
        """Names the training run, which a copy or an export shares."""
        curves = self.training and self.training.curves
        return hashlib.sha256(json.dumps(curves).encode()).hexdigest() if curves else ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.scores is None) != (self.predictions is None) or not (self.scores or self.typed):
            raise ValueError("it needs scores with their predictions, or transcripts")
        try:
            if self.sample_ids and len(set(self.listed_ids)) != len(self.truths):
                raise ValueError("it needs an id of its own for each sample")
        except zlib.error as error:
            raise ValueError("sample_ids is damaged") from error
        return self


class Latency(Part):
    p50: float = Field(gt=0)
    p95: float = Field(gt=0)


class Cost(Part):
    model: Model
    runtime: str
    parameters: int
    flops: int
    megabytes: float
    peak_memory_mb: float
    model_ms: Latency
    pipeline_ms: Latency
    eager_ms: Latency  # the same networks in PyTorch


class CostRun(Record):
    """Models that were timed together, and so can be compared."""

    dataset: str
    costs: list[Cost] = Field(min_length=1)


class Check(Record):
    """Any other measure: speed, load, streams, routing, resting hands."""

    models: list[Model] = Field(min_length=1)
    measure: str
    data: dict[str, Any]
    result: dict[str, Any]


class Curve(Part):
    mean: list[float] = Field(min_length=1)
    deviation: list[float]


class Search(Part):
    format_version: Literal[1] = 1
    name: str
    plan: dict[str, Any]
    hardware: str
    best: dict[str, Any]
    convergence: dict[str, Curve]
    studies: list[dict[str, Any]]


class Claim(Part):
    """What a paper says of one model: an accuracy, or that it beats others."""

    paper: str
    model: str = ""
    says: str = ""  # where a model and its accuracy do not say it
    dataset: str = ""  # the boards on which its figure is listed first
    accuracy: Share | None = None
    at_most: bool = False  # the claim is of a failure
    protocol: str = ""
    hardware: str = ""
    latency_ms: float | None = None
    task: str = ""  # picks the board that tests it, as `--task` does
    search: str = ""  # or else the search
    trials: int = 0  # that the paper gave that search
    row: str = ""  # our row, or sampler
    beats: list[str] = []
    other_data: bool = False  # our run is not on the paper's data, so its figure is only for reference


class Budget(Part):
    """What a paper trained these networks for, on the set that stands for its own."""

    architectures: list[str]
    dataset: str
    samples: int = Field(gt=0)
    pixels: int = 0


class Claims(Part):
    format_version: Literal[1, 2]
    claims: list[Claim]
    budgets: list[Budget] = []


def read[Kind: Part](kind: type[Kind], path: Path) -> Kind:
    try:
        text = path.read_text(encoding="utf-8-sig")
        stored = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
        if (
            isinstance(stored, dict)
            and isinstance(version := stored.get("format_version"), int)
            and version > FORMAT_VERSION
        ):
            raise DataError(f"{path.name}: written in format {version} by a newer slr; upgrade slr to open it")
        return kind.model_validate(stored)
    except ValidationError as error:
        raise DataError(f"{path.name}: {describe_faults(error)[:300]}") from error
    except (OSError, ValueError, RecursionError) as error:
        raise DataError(f"{path.name}: not readable ({error})") from error


def read_all[Kind: Part](
    kind: type[Kind], folder: Path, problems: list[str], pattern: str = "*.json"
) -> dict[Path, Kind]:
    """A malformed file adds to `problems`, and spoils no other."""
    found = {}
    for path in sorted(folder.glob(pattern)):
        try:
            found[path] = read(kind, path)
        except DataError as error:
            problems.append(str(error))
    return found


def write(record: Part, path: Path) -> None:
    """A line to each key, which keeps both the file and its diffs short."""
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in record.model_dump(mode="json").items()]
    with replacing(path) as unfinished:
        unfinished.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def file_name(*words: str) -> str:
    name = re.sub(r"[^a-z0-9]+", "-", " ".join(word for word in words if word not in ("own", "test", "plain")).lower())
    return f"{name.strip('-')[-120:]}.json"


def name_for(result: Result) -> str:
    """Measuring the same weights on the same samples replaces their record. Nothing else does."""
    data, model = result.data, result.model
    samples = [f"every {data.every}"] * (data.every > 1) + [data.fingerprint[:6]] * bool(result.sample_ids)
    board = [data.name, data.protocol, data.split, data.variant, data.labels_of]
    return file_name(*board, model.name, *samples, model.sha256[:6])
