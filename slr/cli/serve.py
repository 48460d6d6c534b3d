"""Run the app."""

import argparse
import gc
import os
from pathlib import Path

from slr.errors import SlrError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    models = os.environ.get("SLR_MODELS", "").split()
    add("--model", action="append", default=models, help="also offer this folder or Hub id; may be repeated")
    add(
        "--only", action="store_true", default=bool(os.environ.get("SLR_ONLY")), help="offer those models and no others"
    )
    add("--host", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=int, help="(default: the first free port from 7860)")
    add("--share", action="store_true", help="also serve a public link, through Gradio's relay")
    add(
        "--password",
        default=os.environ.get("SLR_PASSWORD"),
        help="ask visitors for it; the variable SLR_PASSWORD keeps it out of the process list",
    )
    add("--keep-minutes", type=float, default=30, help="until uploads and outputs are deleted (default: 30)")
    add("--records", type=Path, help="your folder of records, shown with slr's own (default: ./leaderboard)")


def run(options: argparse.Namespace) -> None:
    if options.password == "":
        raise SlrError("the password is empty; give one, or leave out --password and SLR_PASSWORD")
    if options.only and not options.model:
        raise SlrError("--only needs a --model")
    if not 0 < options.keep_minutes <= 7 * 24 * 60:
        raise SlrError("--keep-minutes must be above 0, and at most a week")
    gc.disable()  # imports leave no garbage, and looking for it is a fifth of the start
    try:
        from slr.ui.server.run import serve
    finally:
        gc.freeze()
        gc.enable()

    serve(
        options.model,
        options.records,
        options.keep_minutes,
        only=options.only,
        host=options.host,
        port=options.port,
        share=options.share,
        password=options.password,
    )
