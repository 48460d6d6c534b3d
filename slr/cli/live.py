"""Read a camera: a local one, a stream's address, or a file in its place."""

import argparse
import contextlib
import json
import sys

import slr
from slr.cli.inputs import add_model_arguments, add_prior_argument, load_model
from slr.labels import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_prior_argument(parser)
    parser.add_argument("--camera", default="0", help="its number, a clip, or an address such as rtsp://… (default: 0)")
    parser.add_argument("--no-window", action="store_true", help="show the text only")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line, as each word is finished")


def run(options: argparse.Namespace) -> None:
    from slr.captions import annotate
    from slr.media import camera
    from slr.recognition.results import WORD_SIGN
    from slr.recognition.word_signs import ADVICE
    from slr.tracking import CLIP_RATE

    def report(update: slr.Update) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        for word in update.finished if options.json else ():
            print(json.dumps(word.to_dict()), flush=True)

    recognizer = load_model(options)
    recognizer.tracker()  # compiled before the camera starts
    stream, window = recognizer.stream(), camera.has_screen() and not options.no_window
    print("Q quits and Backspace deletes, in the window." if window else "Ctrl-C quits.", file=sys.stderr)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            for frame in camera.frames_from(options.camera, CLIP_RATE, in_real_time=window):
                report(update := stream.push(frame.pixels, frame.time))
                if sys.stderr.isatty():
                    cue = f"[{update.holding or update.status}]" if update.hands else "(no hand)"
                    cue = f"({ADVICE})" if update.status == WORD_SIGN else cue
                    print(printable(f"{update.text[-60:]} {cue}"), end="", file=sys.stderr, flush=True)
                key = camera.show(annotate(frame.pixels, update.hands, update.text[-24:])) if window else ""
                if key in ("q", "Q", "\x1b"):
                    break
                if key in ("\b", "\x7f"):
                    stream.backspace()
    finally:
        report(stream.flush())  # even if the camera failed, what was signed is kept
        if stream.text and not options.json:
            print(printable(stream.text))
