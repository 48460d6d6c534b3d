"""Train a model from a recipe, or from a folder of your own photos or clips."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

from slr.cli.hints import model_argument
from slr.cli.inputs import add_cluster_argument
from slr.errors import DataError


def add_data_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", type=Path, default=Path("data"), help="where a recipe's data sets are (default: data)"
    )
    add_cluster_argument(parser)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="RECIPE_OR_FOLDER")
    add_data_arguments(parser)
    parser.add_argument("--out", type=Path, help="the checkpoint folder to write (default: runs/NAME)")
    parser.add_argument(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="change the recipe, as in settings.layers=1",
    )
    parser.add_argument("--processes", type=int, default=1, help="share each batch among this many processes or GPUs")


def run(options: argparse.Namespace) -> int:
    if options.processes != 1 and "LOCAL_RANK" not in os.environ:
        from slr.training.trainer import check_processes

        check_processes(options.processes)
        launch = [
            "torch.distributed.run",
            "--standalone",
            "--local-addr=127.0.0.1",
            f"--nproc-per-node={options.processes}",
        ]
        return subprocess.run([sys.executable, "-m", *launch, "-m", "--", "slr", *options.arguments]).returncode

    from slr.training.recipe import Recipe, recipe_for
    from slr.training.recipe_files import changed, parse_change, read_recipe, typed
    from slr.training.run import train

    changes = dict(map(parse_change, options.set))
    if options.source.suffix.lower() == ".toml":
        recipe, data = read_recipe(options.source, changes), options.data
    else:
        recipe = typed(Recipe, changed(recipe_for(options.source).model_dump(), changes), "--set")
        data = options.source.resolve().parent
    if not (options.out or re.fullmatch(r"[^./\\:\0-\x1f][^/\\:\0-\x1f]*", recipe.name)):
        raise DataError(f"the name {recipe.name!r} cannot be a folder's; change it, or give a folder with --out")
    out = options.out or Path("runs") / recipe.name
    if accuracies := train(recipe, data, out, options.ray):
        scores = " and ".join(f"{accuracy:.1%}" for accuracy in accuracies)
        print(f"Val accuracy {scores}. Try it: slr serve --model {model_argument(out)}")
    return 0
