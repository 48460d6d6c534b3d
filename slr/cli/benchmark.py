"""Measure a model on a data set, and write a record for the leaderboard."""

import argparse
import csv
import json
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from slr.cli.inputs import add_prior_argument, vocabulary_in
from slr.errors import DataError
from slr.labels import printable

if TYPE_CHECKING:
    from slr.benchmark.run import Selection
    from slr.leaderboard.records import Check, CostRun, Result, Search

_MEASURES = {
    "tasks": "lists the leaderboard's tasks",
    "samples": "lists a task's samples, as CSV",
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
    "samplers": "the search samplers side by side, on a quick classifier of the set's hands",
    "tracker": "CPU time a frame, beside MediaPipe's graph",
    "edge": "frames a second, memory and size on one core",
    "small-inputs": "a photo and a 3-second clip, through the library, the command and the app",
    "large-inputs": "the same for 1,000 photos and a 5-minute clip",
    "baselines": "the command on a 720p clip and on 1,000 photos, beside plain MediaPipe loops",
    "start": "a cold predict and the app's start, beside another checkout",
    "load": "how many live visitors the app holds, beside stock Gradio streaming",
    "churn": "the app's memory and disk after 500 visitors",
    "live": "results a second, latency and words right in Chromium, over any link",
    "tabs": "how long an explanation and a leaderboard filter take in Chromium",
}
_OF_SEVERAL = ("cost", "edge", "small-inputs", "large-inputs", "baselines")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("measure", choices=_MEASURES, help="; ".join(f"{name}: {what}" for name, what in _MEASURES.items()))
    add(
        "dataset", type=Path, nargs="?", help="its folder or file; for samples and --predictions, a task's name will do"
    )
    entrant = parser.add_mutually_exclusive_group().add_argument
    entrant("--predictions", type=Path, metavar="FILE", help="score this CSV file, with the columns id and prediction")
    entrant("--callable", metavar="FILE.py:NAME", help="score this function, which gets each sample's path")
    entrant(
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
    add(
        "--variant",
        choices=("plain", "mirrored", "wide", "15-fps", "5-fps", "landmarks", "grey-clutter"),
        default="plain",
        help="for accuracy",
    )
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
    add("--saw-split", action="store_true", help="it was trained, tuned or chosen by looking at these samples")
    add("--partial", action="store_true", help="take predictions that miss samples; the row is not ranked")
    add("--delay", type=float, default=0, metavar="MS", help="for live: the link's round trip")
    add("--bandwidth", type=float, metavar="MBIT", help="for live: the uplink's megabits a second")
    add("--beside", type=Path, metavar="FOLDER", help="for start: another checkout of slr")
    add("--population", type=int, default=10, help="for samplers (default: 10)")
    add("--generations", type=int, default=30, help="for samplers (default: 30)")
    add("--seeds", type=int, default=10, help="for samplers (default: 10)")
    add("--notes", help="shown with the row")
    add("--records", type=Path, default=Path("leaderboard"), help="the folder of records (default: leaderboard)")
    add("--out", type=Path, help="the file to write, in place of one named after the model and data")


def run(options: argparse.Namespace) -> None:
    if options.measure == "tasks":
        return _print_tasks()
    if options.dataset is None:
        raise DataError(f"{options.measure} needs a data set")

    from slr.benchmark.filing import check_place, file_record
    from slr.benchmark.run import Selection
    from slr.leaderboard import records

    chosen = Selection(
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
        options.delay,
        options.bandwidth,
        options.beside,
    )
    if options.measure == "samples":
        return _print_samples(chosen)
    kinds: dict[str, type[records.Part]] = {
        "accuracy": records.Result,
        "spelling": records.Result,
        "cost": records.CostRun,
        "samplers": records.Search,
    }
    check_place(
        options.out or options.records / "results" / "new", kinds.get(options.measure, records.Check), chosen.every
    )
    path = file_record(record := _measure(chosen, options), options.records, options.out)
    bulky = {"predictions": True, "sample_ids": True, "studies": True, "training": {"recipe", "curves"}}
    print(json.dumps(record.model_dump(mode="json", exclude=bulky | {"robustness": {"__all__": {"right"}}})))  # type: ignore[arg-type, operator]
    print(f"Wrote {path}", file=sys.stderr)


def _measure(chosen: Selection, options: argparse.Namespace) -> Result | CostRun | Check | Search:
    from slr.benchmark import run as benchmark

    models, outside = options.model or ["letters"], options.predictions or options.callable
    if models[1:] and options.measure not in _OF_SEVERAL:
        raise DataError(f"only {', '.join(_OF_SEVERAL)} take several models")
    if outside and options.measure not in ("accuracy", "spelling"):
        raise DataError("--predictions and --callable are for accuracy and spelling")
    # Records are published, so they do not say where this machine keeps its files.
    shown = {Path(path): Path(path).name for path in (outside, options.records, options.out, options.beside) if path}
    shown = {path: name for path, name in shown.items() if path.is_absolute()}
    shown[chosen.dataset] = f"data/{chosen.dataset.name}" if chosen.dataset.exists() else str(chosen.dataset)
    command = shlex.join(["slr", *(shown.get(Path(word), word) for word in options.arguments)])
    if outside:
        from slr.benchmark import outsiders

        about = {key: value for key in ("name", "family", "notes", "saw_split") if (value := getattr(options, key))}
        if options.predictions:
            return outsiders.of_file(options.predictions, chosen, command, partial=options.partial, **about)
        about = {"name": options.callable.rpartition(":")[2]} | about
        return outsiders.of_callable(outsiders.import_callable(options.callable), chosen, command, **about)
    if options.measure == "samplers":
        from slr.benchmark.quality import samplers

        return samplers.measure(chosen.dataset, options.population, options.generations, options.seeds)
    if options.measure == "cost":
        return benchmark.costs(models, chosen, command)
    if options.measure in ("accuracy", "spelling"):
        return benchmark.result(options.measure, models[0], chosen, command, max(0, options.robustness), vars(options))
    return benchmark.check(options.measure, models, chosen, command)


def _print_tasks() -> None:
    from slr.leaderboard import boards, formats, tasks

    lines = [[task.id, f"{task.count:,}", boards.title_of(task.data(""))] for task in tasks.TASKS.values()]
    print(formats.text_table("Tasks", [["Name", "Samples", "Board"], *lines]))


def _print_samples(chosen: Selection) -> None:
    """Without their labels, so that none is mistaken for a prediction."""
    from slr.benchmark.outsiders import samples_of
    from slr.leaderboard.tasks import claimed_by

    samples, data = samples_of(chosen)
    task, table = claimed_by(data) if data.task else None, csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["id", "file", "origin"])
    for id, sample in samples.items():
        file = sample.path if chosen.dataset.exists() and not sample.stored else ""
        table.writerow([printable(str(cell)) for cell in (id, file, task.manifest[id]["origin"] if task else "")])
