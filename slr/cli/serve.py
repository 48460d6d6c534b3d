"""Run the app."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", action="append", default=[], help="also offer this folder or Hub id; may be repeated"
    )
    parser.add_argument("--host", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", type=int, help="(default: the first free port from 7860)")
    parser.add_argument("--records", type=Path, help="the leaderboard's folder of records (default: slr's own)")


def run(options: argparse.Namespace) -> None:
    from slr.ui.app import serve

    serve(options.model, options.host, options.port, options.records)
