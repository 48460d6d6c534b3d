"""Show what a model went by in a photo or a clip."""

import argparse
from pathlib import Path

import slr
from slr.errors import SlrError
from slr.labels import printable
from slr.outputs import check_new, replacing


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
    from PIL import Image

    from slr.explain.drawing import sheet
    from slr.explain.explainer import Explainer
    from slr.explain.results import Question

    if options.out:
        check_new(options.out, "file")
        if options.out.suffix.lower() not in Image.registered_extensions():
            raise SlrError(f"{options.out}: could not be written (give it a picture's ending, such as .png)")
    question = Question(options.method, options.label, options.versus, options.layer, options.head, options.plain)
    explanation = Explainer(slr.load(options.model)).explain(options.path, question)
    out = options.out or Path(f"{options.path.stem}-{explanation.method}.png")
    check_new(out, "file")
    with replacing(out) as unfinished:
        sheet(explanation).save(unfinished)
    print(printable(f"{options.path}: {explanation.summary}. Wrote {out}"))
