"""Read a local camera."""

import argparse
import contextlib
import sys

import slr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default="letters", help="a shipped name, a folder or a Hub id (default: letters)")
    parser.add_argument("--camera", type=int, default=0, help="the camera's number (default: 0)")
    parser.add_argument("--no-window", action="store_true", help="show the text only")


def run(options: argparse.Namespace) -> None:
    from slr.captions import annotate
    from slr.media import camera

    stream = slr.load(options.model).stream()
    window = camera.has_screen() and not options.no_window
    print("Q quits and Backspace deletes, in the window." if window else "Ctrl-C quits.", file=sys.stderr)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            for frame in camera.camera_frames(options.camera):
                pixels = frame.pixels[:, ::-1].copy()  # as in a mirror
                update = stream.push(pixels, frame.time)
                if sys.stderr.isatty():
                    cue = f"[{update.holding or update.status}]" if update.hands else "(no hand)"
                    print(f"\r\x1b[K{update.text[-60:]} {cue}", end="", file=sys.stderr, flush=True)
                key = camera.show(annotate(pixels, update.hands, update.text[-24:])) if window else ""
                if key in ("q", "Q", "\x1b"):
                    break
                if key in ("\b", "\x7f"):
                    stream.backspace()
    finally:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
        if text := stream.finish():  # even if the camera failed, what was spelled is kept
            print(text)
