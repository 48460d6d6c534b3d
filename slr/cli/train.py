"""Train a model from a recipe, or from a folder of your own photos or clips."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="RECIPE_OR_FOLDER")
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help="where a recipe's data sets are (default: data)"
    )
    parser.add_argument("--out", type=Path, help="the checkpoint folder to write (default: runs/NAME)")


def run(options: argparse.Namespace) -> None:
    from slr.training.recipe import read_recipe, recipe_for
    from slr.training.run import train

    if options.source.suffix.lower() == ".toml":
        recipe, data = read_recipe(options.source), options.data
    else:
        recipe, data = recipe_for(options.source), options.source.resolve().parent
    out = options.out or Path("runs") / recipe.name
    accuracy = train(recipe, data, out)
    print(f"Val accuracy {accuracy:.1%}. Try it: slr serve --model {shlex.quote(str(out))}")
