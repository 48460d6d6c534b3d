"""Measure a model on a data set."""

import argparse
import json
from pathlib import Path
from typing import Any

import slr
from slr.errors import DataError

_MEASURES = {
    "accuracy": "on photos, or clips of one sign",
    "spelling": "character errors at 10, 15 and 30 frames a second",
    "rest": "signs typed by resting hands",
    "streams": "sign errors when five clips are joined",
    "routing": "whether auto mode types letters or words",
    "tracker": "CPU time a frame, beside MediaPipe's graph",
    "commands": "time and memory of slr predict, beside a plain MediaPipe loop",
    "live": "results a second and latency in Chromium",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "measure", choices=_MEASURES, help="; ".join(f"{name}: {what}" for name, what in _MEASURES.items())
    )
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--model", default="letters")
    parser.add_argument("--split", choices=("train", "val", "test"), default="test")
    parser.add_argument(
        "--variant", choices=("plain", "mirrored", "wide", "15-fps"), default="plain", help="of clips, for accuracy"
    )
    parser.add_argument("--by-signer", action="store_true", help="use splits that share no signer")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth sample")
    parser.add_argument("--out", type=Path, help="also write the result to this JSON file")


def run(options: argparse.Namespace) -> None:
    from slr.benchmark.record import record

    settings = {name: getattr(options, name) for name in ("measure", "split", "by_signer", "variant", "every")}
    text = json.dumps(record(options.model, {"dataset": options.dataset.name, **settings}, _measure(options)), indent=1)
    print(text)
    if options.out:
        options.out.parent.mkdir(parents=True, exist_ok=True)
        options.out.write_text(text + "\n", encoding="utf-8")


def _measure(options: argparse.Namespace) -> dict[str, Any]:
    from slr.benchmark import accuracy, browser, speed, spelling, streams
    from slr.data.datasets import read_dataset

    samples = [
        sample for sample in read_dataset(options.dataset, by_signer=options.by_signer) if sample.split == options.split
    ][:: max(1, options.every)]
    if not samples:
        raise DataError(f"{options.dataset}: it has no {options.split} split")
    recognizer = slr.load(options.model)
    if options.variant != "plain" and (
        options.measure != "accuracy" or not recognizer.words or samples[0].landmarks is not None
    ):
        raise DataError("--variant applies only to the accuracy of a word model on clips")
    if any(sample.is_photo for sample in samples) and (options.measure != "accuracy" or recognizer.words):
        raise DataError(f"{options.dataset}: it holds photos, and this measure and model need clips")
    match options.measure:
        case "accuracy":
            return accuracy.measure(recognizer, samples, options.variant)
        case "spelling":
            return spelling.character_errors(recognizer, samples)
        case "rest":
            return spelling.strays(recognizer, samples)
        case "streams":
            if recognizer.words is None:
                raise DataError(f"{options.model} reads held shapes; this measure needs a word model")
            return streams.sign_errors(recognizer.words, samples)
        case "routing":
            return streams.routing(recognizer, samples)
        case "tracker":
            return speed.per_frame(recognizer, samples)
        case "commands":
            return speed.commands(options.model, samples)
    return browser.live(options.model, samples)
