"""Build the Learn tab's demonstrations from the training clips of asl-words."""

import argparse
import json
from pathlib import Path

import slr
from slr.errors import SlrError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, default=Path("data"), help="the folder of data sets (default: data)")
    parser.add_argument("--out", type=Path, required=True, help="the new file; slr ships slr/learning/signs.npz")


def run(options: argparse.Namespace) -> None:
    from slr.checkpoints import SHIPPED, TRAINING_FILE, WORDS
    from slr.training.demonstrations import build_dictionary
    from slr.training.examples import gather
    from slr.training.recipe import Recipe

    if options.out.exists() or not options.out.parent.is_dir():
        raise SlrError(f"{options.out}: give a new file in a folder that exists")
    recipe = Recipe.model_validate(json.loads((SHIPPED / WORDS / TRAINING_FILE).read_bytes())["recipe"])
    print(json.dumps(build_dictionary(slr.load(WORDS), gather(recipe, options.data), options.out)))
