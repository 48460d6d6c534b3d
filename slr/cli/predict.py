"""Read photos, clips, pose files, or folders of them."""

import argparse
import json
from functools import lru_cache, partial
from pathlib import Path

import slr
from slr.cli.batch import Advance, each_file
from slr.cli.inputs import (
    add_cluster_argument,
    add_model_arguments,
    add_prior_argument,
    files_of,
    outputs_for,
    say,
    vocabulary_in,
    write_output,
)
from slr.errors import SlrError
from slr.labels import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH")
    add_model_arguments(parser)
    add_prior_argument(parser)
    add_cluster_argument(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON object a line for each input")
    form.add_argument("--format", choices=("srt", "vtt", "eaf", "csv"), help="print subtitles, an ELAN file or a table")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="with --format, write a file for each input here")


def run(options: argparse.Namespace) -> int:
    from slr.annotations import annotations, to_csv

    files, form = files_of(options.paths), options.format
    if options.out and not form:
        raise SlrError("--out needs --format")
    if form not in (None, "csv") and len(files) > 1 and not options.out:
        raise SlrError(f"one {form} file holds one clip; for several, name a folder with --out")
    outputs = outputs_for(files, options.out, f".{form}") if options.out else {}
    choice = options.model, vocabulary_in(options), options.prior
    _loaded.cache_clear()
    _loaded(*choice)  # so that a bad model is named once, and now

    def report(source: str, prediction: slr.Prediction) -> None:
        if outputs:
            write_output(outputs[source], lambda out: out.write_text(annotations(prediction, form), encoding="utf-8"))
        if form and not outputs:
            say(annotations(prediction, form).removeprefix(to_csv()), end="")
        else:
            say(json.dumps(prediction.to_dict()) if options.json else printable(_describe(prediction)))

    if form == "csv" and not outputs:
        say(to_csv(), end="")
    return each_file(list(files), partial(_predict, choice), report, as_json=options.json, cluster=options.ray)


@lru_cache(1)  # each of a cluster's processes loads it once
def _loaded(model: str, vocabulary: str | Path | None, prior: bool) -> slr.Recognizer:
    return slr.load(model, vocabulary=vocabulary, prior=prior)


def _predict(choice: tuple[str, str | Path | None, bool], source: str, advance: Advance) -> slr.Prediction:
    return _loaded(*choice).predict(source, lambda _, share: advance(share))


def _describe(prediction: slr.Prediction) -> str:
    if not prediction.signs:
        return f"{prediction.source}: {prediction.message}"
    sure = f" ({prediction.signs[0].confidence:.0%})" if len(prediction.signs) == 1 else ""
    also = f", also {', '.join(prediction.signs[0].synonyms)}" if sure and prediction.signs[0].synonyms else ""
    return f"{prediction.source}: {prediction.text}{sure}{also}"
