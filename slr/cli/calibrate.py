"""Measure again the ranges that int8 needs. Training does this by itself."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("model", nargs="?", help="a checkpoint folder, or a shipped name")
    what.add_argument("--tracker", nargs="+", metavar="SET", help="calibrate the hand tracker, on these data sets")
    parser.add_argument("--data", type=Path, default=Path("data"), help="where the data sets are (default: data)")


def run(options: argparse.Namespace) -> None:
    from slr.training.calibration import calibrate_checkpoint, calibrate_tracker

    if options.tracker:
        written = calibrate_tracker([options.data / name for name in options.tracker])
    else:
        written = calibrate_checkpoint(options.model, options.data)
    print("Wrote", *written)
