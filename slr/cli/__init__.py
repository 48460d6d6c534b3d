"""The `slr` command. Each subcommand imports what it needs when it runs, so start-up stays quick."""

import argparse
import os
import sys
from collections.abc import Sequence

from slr.cli import benchmark, explain, leaderboard, live, models, predict, prepare, push, search, serve, train
from slr.errors import SlrError

_COMMANDS = {
    "serve": serve,
    "predict": predict,
    "live": live,
    "models": models,
    "prepare": prepare,
    "train": train,
    "search": search,
    "push": push,
    "benchmark": benchmark,
    "leaderboard": leaderboard,
    "explain": explain,
}
_EXTRAS = {
    "app": {"gradio", "websockets", "starlette", "plotly"},
    "explain": {"torch", "timm", "safetensors"},
    "hub": {"transformers"},
    "benchmark": {"playwright", "pyarrow", "rapidfuzz", "sklearn", "scipy"},
    "train": {"onnx", "accelerate", "xgboost", "optuna", "tomlkit"},
    "ray": {"ray"},
}
_NEEDS = {"train": "train", "search": "train", "benchmark": "benchmark"}  # these include the smaller extras


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("slr", description="Recognise fingerspelling and isolated signs.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = sys.argv[1:] if arguments is None else arguments
    options = parser.parse_args(arguments, argparse.Namespace(arguments=list(arguments)))
    try:
        return _COMMANDS[options.command].run(options) or 0
    except SlrError as error:
        print(f"slr: {error}", file=sys.stderr)
    except ModuleNotFoundError as error:
        extra = next((extra for extra, modules in _EXTRAS.items() if (error.name or "").split(".")[0] in modules), None)
        if extra is None:
            raise
        extra = extra if extra in ("ray", "hub") else _NEEDS.get(options.command, extra)
        print(f"slr: this needs the {extra} extra. In the project's folder: pip install '.[{extra}]'", file=sys.stderr)
    except BrokenPipeError:  # as in `slr predict photos | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    return 1
