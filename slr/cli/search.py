"""Search for a recipe's settings, or compare samplers."""

import argparse
import shlex
from pathlib import Path

from slr.cli.train import add_data_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="SEARCH_FILE")
    add_data_arguments(parser)
    parser.add_argument("--out", type=Path, help="the folder to write (default: runs/search-NAME)")


def run(options: argparse.Namespace) -> None:
    from slr.search.run import search

    out = options.out or Path("runs") / f"search-{options.plan.stem}"
    record = search(options.plan, options.data, out, options.ray)
    for sampler, curve in sorted(record.convergence.items(), key=lambda each: each[1].mean[-1]):
        print(f"{sampler:<20} best fitness {curve.mean[-1]:.4f} ± {curve.deviation[-1]:.4f}")
    print("Best:", " ".join(f"{key}={value}" for key, value in record.best["settings"].items()))
    print(f"Train it: slr train {shlex.quote(str(out / 'best.toml'))} --data {shlex.quote(str(options.data))}")
