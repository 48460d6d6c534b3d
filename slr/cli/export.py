"""Write a model as a self-contained bundle for an edge device."""

import argparse
from pathlib import Path

from slr.cli.hints import model_argument


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", help="a shipped name, a checkpoint folder or a Hub id")
    parser.add_argument("--format", choices=("onnx", "openvino", "litert"), required=True)
    parser.add_argument("--int8", action="store_true", help="about a third of the size")
    parser.add_argument("--out", type=Path, required=True, help="the folder to write; it must not exist")


def run(options: argparse.Namespace) -> None:
    from slr.checkpoints import open_checkpoints
    from slr.export.bundle import export

    check = export(options.model, options.format, options.out, int8=options.int8).check
    model = sum(file.stat().st_size for part in open_checkpoints(options.out) for file in part.files)
    whole = sum(file.stat().st_size for file in options.out.rglob("*") if file.is_file())
    print(f"Size       {whole / 1e6:.1f} MB, of which the model is {model / 1e6:.2f} MB")
    print(f"Latency    {check['export_ms']:.2f} ms on one core; the source takes {check['source_ms']:.2f} ms in float")
    print(
        f"Agreement  the same answer for {check['agreed']:.0f} of {check['inputs']:.0f} rendered hands; "
        f"scores {check['error']:.2%} apart"
    )
    print(f"Try it: slr predict FILE --model {model_argument(options.out)}")
