"""The `slr` command. Each subcommand imports what it needs when it runs, so start-up stays quick."""

import argparse
import contextlib
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from slr.cli import (
    benchmark,
    calibrate,
    deploy,
    dictionary,
    explain,
    export,
    leaderboard,
    live,
    lookup,
    models,
    predict,
    prepare,
    push,
    search,
    serve,
    teach,
    track,
    train,
)
from slr.errors import SlrError
from slr.labels import printable_lines

_COMMANDS = {
    "serve": serve,
    "predict": predict,
    "live": live,
    "lookup": lookup,
    "track": track,
    "teach": teach,
    "models": models,
    "prepare": prepare,
    "train": train,
    "search": search,
    "calibrate": calibrate,
    "dictionary": dictionary,
    "export": export,
    "push": push,
    "deploy": deploy,
    "benchmark": benchmark,
    "leaderboard": leaderboard,
    "explain": explain,
}
_EXTRAS = {
    "app": {"gradio", "websockets", "starlette", "plotly", "rapidfuzz", "sklearn", "scipy"},
    "explain": {"torch", "timm", "safetensors"},
    "hub": {"transformers"},
    "benchmark": {"httpx", "playwright", "pyarrow", "psutil"},
    "train": {"accelerate", "xgboost", "optuna", "tomlkit"},
    "ray": {"ray"},
    "export": {"onnx"},
    "litert": {"ai_edge_litert"},
}
_NEEDS = {
    "train": "train",
    "calibrate": "train",
    "dictionary": "train",
    "search": "train",
    "benchmark": "benchmark",
}  # these include the smaller extras


def main(arguments: Sequence[str] | None = None) -> int:
    _print_any_script()
    parser = argparse.ArgumentParser("slr", description="Recognise fingerspelling and isolated signs.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = sys.argv[1:] if arguments is None else arguments
    options = parser.parse_args(arguments, argparse.Namespace(arguments=list(arguments)))
    try:
        with _tidy_when_terminated():
            return _COMMANDS[options.command].run(options) or 0
    except SlrError as error:
        print(printable_lines(f"slr: {error}"), file=sys.stderr)
    except ModuleNotFoundError as error:
        if not (advice := _how_to_install((error.name or "").split(".")[0], options.command)):
            raise
        print(f"slr: this needs {advice}", file=sys.stderr)
    except BrokenPipeError:  # as in `slr predict photos | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        if not error.strerror:
            raise
        print(
            printable_lines(f"slr: {f'{error.filename}: ' if error.filename else ''}{error.strerror}"), file=sys.stderr
        )
    except KeyboardInterrupt:
        return 130
    return 1


@contextlib.contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """As after Ctrl-C, so that unfinished files are deleted and other processes stopped."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _print_any_script() -> None:
    """Windows gives a file or a pipe its legacy code page, which has no room for most labels and file names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _how_to_install(module: str, command: str) -> str | None:
    if module in ("litert_torch", "ai_edge_quantizer"):  # it has a pin that pip cannot resolve
        return "LiteRT's converter. In the project's folder: make litert"
    if (extra := next((extra for extra, modules in _EXTRAS.items() if module in modules), None)) is None:
        return None
    extra = extra if extra in ("ray", "hub", "litert") else _NEEDS.get(command, extra)
    return f"the {extra} extra. In the project's folder: pip install -c constraints.txt '.[{extra}]'"
