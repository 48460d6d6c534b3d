"""Show what a model went by in a photo or a clip."""

import argparse
from pathlib import Path

import slr
from slr.errors import SlrError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path)
    add("--model", default="letters", help="a shipped name, a folder or a Hub id (default: letters)")
    add("--method", help="attention, rollout, grad-cam, saliency or joints (default: the first that fits the model)")
    add("--label", help="explain this label, in place of the model's answer")
    add("--versus", metavar="LABEL", help="why that label and not this one")
    add("--layer", type=int, default=0, help="for attention, counted from 1 (default: the last)")
    add("--head", type=int, default=0, help="for attention, counted from 1 (default: their mean)")
    add("--plain", action="store_true", help="for attention and rollout: all attention, whatever the label")
    add("--out", type=Path, help="the picture to write (default: NAME-METHOD.png)")


def run(options: argparse.Namespace) -> None:
    from slr.explain.drawing import sheet
    from slr.explain.explainer import Explainer
    from slr.explain.results import Question

    question = Question(options.method, options.label, options.versus, options.layer, options.head, options.plain)
    explanation = Explainer(slr.load(options.model)).explain(options.path, question)
    out = options.out or Path(f"{options.path.stem}-{explanation.method}.png")
    if out.exists():
        raise SlrError(f"{out}: already exists; choose another file with --out")
    try:
        sheet(explanation).save(out)
    except (OSError, ValueError) as error:
        raise SlrError(f"{out}: could not be written ({error})") from error
    print(f"{options.path}: {explanation.summary}. Wrote {out}")
