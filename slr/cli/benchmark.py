"""Measure a model on a data set, and write a record for the leaderboard."""

import argparse
import json
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from slr.cli.inputs import add_prior_argument, vocabulary_in
from slr.errors import DataError

if TYPE_CHECKING:
    from slr.leaderboard.records import Record

_MEASURES = {
    "accuracy": "on photos, or clips of one sign",
    "spelling": "character errors at 10, 15 and 30 frames a second",
    "pace": "the same in slow motion, and at 3 and 5 letters a second",
    "prior": "the same with and without the prior, on names and random letters joined from the clips",
    "cost": "size, FLOPs, memory and latency of several models in one run",
    "rest": "signs typed by resting hands",
    "words": "words typed right and wrong, for signs, sentences and unknown signs, and lookups",
    "streams": "sign errors when five clips are joined",
    "teaching": "signs taught from the train split's clips, or letters corrected from three of a person's photos",
    "routing": "whether a model types letters or words",
    "tracker": "CPU time a frame, beside MediaPipe's graph",
    "edge": "frames a second, memory and size on one core",
    "small-inputs": "a photo and a 3-second clip, through the library, the command and the app",
    "large-inputs": "the same for 1,000 photos and a 5-minute clip, and a plain MediaPipe loop",
    "load": "how many live visitors the app holds, beside stock Gradio streaming",
    "churn": "the app's memory and disk after 500 visitors",
    "live": "results a second and latency in Chromium",
    "tabs": "how long the start, an explanation and a leaderboard filter take in Chromium",
}
_OF_SEVERAL = ("cost", "edge", "small-inputs", "large-inputs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("measure", choices=_MEASURES, help="; ".join(f"{name}: {what}" for name, what in _MEASURES.items()))
    add("dataset", type=Path)
    add(
        "--model",
        nargs="+",
        action="extend",
        help=f"a shipped name, a folder or a Hub id; several for {', '.join(_OF_SEVERAL)} (default: letters)",
    )
    add("--split", choices=("train", "val", "test"), default="test")
    add(
        "--protocol",
        choices=("own", "by-signer", "random", "random-70", "sequential"),
        default="own",
        help="how the set is split",
    )
    add("--variant", choices=("plain", "mirrored", "wide", "15-fps", "landmarks"), default="plain", help="for accuracy")
    add("--every", type=int, default=1, metavar="N", help="use every Nth sample")
    add("--robustness", type=int, default=120, metavar="N", help="samples also tried in poor conditions (default: 120)")
    add("--labels-of", default="", metavar="MODEL", help="use only the samples whose labels this model knows")
    add("--vocabulary", metavar="A,B,C", help="narrow the model to these labels, or those in this text file")
    add("--all-unknown", action="store_true", help="for words: the set is another language's, whatever its labels")
    add(
        "--aspect",
        type=float,
        metavar="RATIO",
        help="width over height of the frames that a table's landmarks came from, such as 0.56",
    )
    add_prior_argument(parser)
    add("--name", help="of the row; runs with one name and different seeds are one row")
    add("--family", choices=("paper", "baseline", "ablation", "other"))
    add("--notes", help="shown with the row")
    add("--records", type=Path, default=Path("leaderboard"), help="the folder of records (default: leaderboard)")
    add("--out", type=Path, help="the file to write, in place of one named after the model and data")


def run(options: argparse.Namespace) -> None:
    from slr.benchmark import run as benchmark
    from slr.leaderboard.records import write

    task = benchmark.Task(
        options.dataset,
        options.protocol,
        options.split,
        options.variant,
        options.every,
        options.labels_of,
        vocabulary_in(options),
        options.all_unknown,
        options.aspect,
        options.prior,
    )
    models = options.model or ["letters"]
    if models[1:] and options.measure not in _OF_SEVERAL:
        raise DataError(f"only {', '.join(_OF_SEVERAL)} take several models")
    # Records are published, so they do not say where this machine keeps its data.
    command = shlex.join(
        ["slr", *(f"data/{task.dataset.name}" if Path(word) == task.dataset else word for word in options.arguments)]
    )
    record: Record
    if options.measure == "cost":
        record = benchmark.costs(models, task, command)
    elif options.measure in ("accuracy", "spelling"):
        record = benchmark.result(options.measure, models[0], task, command, max(0, options.robustness), vars(options))
    else:
        record = benchmark.check(options.measure, models, task, command)
    path = options.out or _place(record, options.records)
    write(record, path)
    bulky = {"predictions": True, "training": {"recipe", "curves"}, "robustness": {"__all__": {"right"}}}
    print(json.dumps(record.model_dump(mode="json", exclude=bulky)))  # type: ignore[arg-type]
    print(f"Wrote {path}", file=sys.stderr)


def _place(record: "Record", root: Path) -> Path:
    """Measuring the same weights again replaces their record. Other weights of that name never do."""
    from slr.leaderboard.records import Check, CostRun, Result

    if isinstance(record, CostRun):
        folder, words = "costs", [record.dataset, record.hardware, record.costs[0].model.name, str(len(record.costs))]
    elif isinstance(record, Check):
        folder, words = (
            "checks",
            [record.measure, *map(str, record.data.values()), *(f"{m.name} {m.sha256[:6]}" for m in record.models)],
        )
    else:
        assert isinstance(record, Result)
        data = record.data
        folder, words = (
            "results",
            [
                data.name,
                data.protocol,
                data.split,
                data.variant,
                data.labels_of,
                record.model.name,
                record.model.sha256[:6],
            ],
        )
    name = re.sub(r"[^a-z0-9]+", "-", " ".join(word for word in words if word not in ("own", "test", "plain")).lower())
    return root / folder / f"{name.strip('-')[-120:]}.json"
