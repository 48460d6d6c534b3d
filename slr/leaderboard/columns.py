"""A board's columns: what each means, and how its values read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from slr.leaderboard.rows import Row, percent


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    meaning: str
    style: str = "{}"
    best: int = 0  # 1 if higher is better, -1 if lower is, 0 for no order
    main: bool = False  # shown without asking for all
    scale: float = 1

    def text(self, value: Any) -> str:
        if value is not None and self.key == "paper_budget":
            return percent(value)
        return "" if value is None else self.style.format(value if self.scale == 1 else value / self.scale)


_SHARE, _TENTHS, _THREE = "{:.1%}", "{:,.1f}", "{:.3f}"
COLUMNS = [
    Column("rank", "#", "Place on this board. Rows whose intervals overlap may not really differ.", main=True),
    Column("model", "Model", "Runs of one recipe with different seeds are one row, with their mean scores.", main=True),
    Column("family", "Kind", "Shipped, exported, a paper's own recipe, a baseline, an ablation, or other.", main=True),
    Column("character_error_rate", "Character errors", "Edits over letters, at 30 frames a second.", _SHARE, -1, True),
    Column(
        "accuracy", "Accuracy", "Share of samples that were read right. A missed hand counts as wrong.", _SHARE, 1, True
    ),
    Column(
        "low",
        "95% from",
        "Lower end of the 95% interval: Wilson's, or that from resampling signers where it reaches further.",
        _SHARE,
        1,
        True,
    ),
    Column("high", "95% to", "Upper end of that interval.", _SHARE, 1, True),
    Column("seeds", "Seeds", "How many times the recipe was trained."),
    Column("deviation", "Seed SD", "Standard deviation of accuracy over those seeds.", _SHARE, -1, True),
    Column("top_5", "Top-5", "Share with the right label among the five likeliest.", _SHARE, 1),
    Column("typed", "Typed right", "Share of clips for which slr predict prints exactly the label.", _SHARE, 1, True),
    Column(
        "precision",
        "Precision",
        "Of the guesses of a label, the share that were right; the mean over labels.",
        _SHARE,
        1,
    ),
    Column(
        "recall", "Recall", "Of a label's samples, the share that were read right; the mean over labels.", _SHARE, 1
    ),
    Column("f1", "F1", "The harmonic mean of precision and recall; the mean over labels.", _SHARE, 1),
    Column("mcc", "MCC", "Matthews correlation of guesses and labels: 1 is perfect, 0 is chance.", _THREE, 1),
    Column(
        "auc",
        "AUC",
        "Area under the ROC curve, each label against the rest, from the five likeliest guesses.",
        _THREE,
        1,
    ),
    Column("calibration_error", "Calibration", "Mean gap between confidence and accuracy, over ten bins.", _THREE, -1),
    Column(
        "hands_found",
        "Hands found",
        "Share of samples in which the tracker found a hand. Empty if none is needed.",
        _SHARE,
        1,
    ),
    Column(
        "robustness",
        "Poor conditions",
        "Mean accuracy on some samples in low light, occluded, blurred and cluttered.",
        _SHARE,
        1,
        True,
    ),
    Column(
        "samples",
        "Samples",
        "How many were scored. A row with fewer than its task has is not ranked.",
        "{:,}",
        main=True,
    ),
    Column(
        "model_ms_p50",
        "Model ms",
        "Median time of the model's networks alone, on one core, after warm-up.",
        _TENTHS,
        -1,
        True,
    ),
    Column("eager_ms_p50", "PyTorch ms", "The same networks in eager PyTorch, in the same run.", _TENTHS, -1),
    Column("model_ms_p95", "Model p95", "The 95th percentile of that time.", _TENTHS, -1),
    Column(
        "pipeline_ms_p50", "Pipeline ms", "Median time from a file to text, with decoding and tracking.", _TENTHS, -1
    ),
    Column("pipeline_ms_p95", "Pipeline p95", "The 95th percentile of that time.", _TENTHS, -1),
    Column("parameters", "Parameters", "Weights in the model's networks.", "{:,.2f} M", -1, True, 1e6),
    Column(
        "flops",
        "FLOPs",
        "Of convolutions and matrix products for one input; a multiply-add counts as two.",
        "{:,.3f} G",
        -1,
        scale=1e9,
    ),
    Column("megabytes", "Size MB", "The files that recognition reads.", _TENTHS, -1),
    Column("peak_memory_mb", "Memory MB", "Peak memory of a whole slr predict process on one sample.", "{:,.0f}", -1),
    Column("runtime", "Runtime", "What ran the networks when they were timed."),
    Column("samples_seen", "Training samples", "Steps times batch size, over all of the model's networks.", "{:,}", -1),
    Column("minutes", "Training min", "Wall time of the training steps, on the hardware in the record.", _TENTHS, -1),
    Column("notes", "Notes", "Why a row is not ranked, and what the record's author added.", main=True),
    Column(
        "paper_budget", "Paper's budget", "Its training samples as a share of its paper's. Below 100%, it is shortened."
    ),
    Column("tracker", "Tracker", "The version of slr's hand tracker that it was measured with, if any.", main=True),
    Column("timed_apart", "Timed apart", "Where it was timed, if not in one run with the other rows.", main=True),
    Column("under", "Folds under", "The model of which this is an export, an ablation or a second record."),
    Column("task_id", "Task", "The name and version of the fixed list of samples."),
]


def filled(rows: Sequence[Row], *, main_only: bool) -> list[Column]:
    """The columns in which any of these rows has something."""
    offered = [column for column in COLUMNS if column.main or not main_only]
    offered.sort(key=lambda column: column.key == "notes")  # the widest comes last
    return [column for column in offered if any(row.values.get(column.key) not in (None, "") for row in rows)]


def select(rows: Sequence[Row], search: str, families: Sequence[str], order: str) -> list[Row]:
    """The rows that have every word of `search`, best first by the column `order`. No families means all.

    Rows that stand apart stay below the others.
    """

    def matches(row: Row) -> bool:
        text = " ".join([row.label, row.first.family, row.values["notes"], *row.first.architectures]).casefold()
        return all(word in text for word in search.casefold().split()) and (
            not families or row.first.family in families
        )

    chosen = list(filter(matches, rows))
    if column := next((column for column in COLUMNS if column.key == order and column.best), None):
        chosen.sort(key=lambda row: (row.values.get(order) is None, -column.best * (row.values.get(order) or 0)))
    chosen.sort(key=lambda row: bool(row.apart))
    return chosen
