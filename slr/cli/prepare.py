"""Download the data sets behind the project's results from their public sources."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help="without one, the data sets are listed")
    parser.add_argument("--data", type=Path, default=Path("data"), help="where to put them (default: data)")
    parser.add_argument(
        "--mirror", default="https://github.com", help="a git host with the same OWNER/REPOSITORY paths"
    )


def run(options: argparse.Namespace) -> None:
    from slr.data.prepare import names, prepare, read_manifest

    for name in options.names or names():
        rows = read_manifest(name)  # all names are checked before the first download
        sources = sorted({"/".join(row["origin"].split("/")[:2]) for row in rows})
        print(f"{name}: {len(rows):,} samples from {', '.join(sources)}")
    for name in options.names:
        print(f"Wrote {prepare(name, options.data, options.mirror)}. Its sources' own terms apply.")
