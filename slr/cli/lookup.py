"""Look a sign up: list the ten likeliest entries for each clip."""

import argparse
import json

from slr.cli.batch import Advance, each_file
from slr.cli.inputs import add_model_arguments, files_of, load_model, say
from slr.labels import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="CLIP")
    add_model_arguments(parser, default="asl-words")
    parser.set_defaults(prior=True)
    parser.add_argument("--json", action="store_true", help="print one JSON object a line for each input")


def run(options: argparse.Namespace) -> int:
    from slr.recognition.results import NO_HAND

    recognizer = load_model(options)

    def look_up(source: str, _: Advance) -> str:
        matches = recognizer.lookup(source)
        if options.json:
            kept = ("label", "confidence", "synonyms")
            entries = [{key: value for key, value in match.to_dict().items() if key in kept} for match in matches]
            return json.dumps({"source": source, "matches": entries} | ({} if matches else {"message": NO_HAND}))
        lines = [
            f"\n  {match.confidence:4.0%}  {printable(', '.join([match.label, *match.synonyms]))}" for match in matches
        ]
        return f"{source}:{''.join(lines) or f' {NO_HAND}'}"

    return each_file(list(files_of(options.paths)), look_up, lambda _, text: say(text), as_json=options.json)
