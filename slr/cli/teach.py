"""Teach a model new signs, or your own way with a letter, from one to five examples of each."""

import argparse
import shlex
from pathlib import Path

import slr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, help="a folder for each label, or files named for theirs")
    add("--out", type=Path, required=True, metavar="MODEL", help="the new folder to write")
    add("--model", metavar="BASE", help="the model to add to (default: letters for photos, asl-words for clips)")
    add("--alone", action="store_true", help="read only these signs, and none of the base's")


def run(options: argparse.Namespace) -> None:
    taught = slr.teach(options.folder, options.out, model=options.model, alone=options.alone)
    place = str(options.out) if len(options.out.parts) > 1 else f"./{options.out}"
    print(f"It knows {len(taught.labels):,} signs. Try it: slr serve --model {shlex.quote(place)}")
