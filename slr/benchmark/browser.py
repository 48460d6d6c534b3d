"""Chromium, with a clip as its camera."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np
from playwright.sync_api import Page, sync_playwright

from slr.errors import SlrError
from slr.media.clips import Frame


@contextlib.contextmanager
def chromium(camera: Iterable[Frame] | None = None, *, allow_camera: bool = True) -> Iterator[Page]:
    """A page in the Chromium on PATH, or the one that SLR_CHROMIUM names. Its camera loops these frames at 30 fps."""
    program = os.environ.get("SLR_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        raise SlrError("Chromium was not found; install it, or set SLR_CHROMIUM to its path")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        flags = [
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream" + ("" if allow_camera else "=deny"),
        ]
        if camera is not None:
            _write_y4m(camera, Path(folder, "camera.y4m"))
            flags.append(f"--use-file-for-fake-video-capture={Path(folder, 'camera.y4m')}")
        with playwright.chromium.launch(executable_path=program, args=[*flags, "--disable-gpu"]) as browser:
            yield browser.new_context(viewport={"width": 1280, "height": 800}).new_page()


def _write_y4m(frames: Iterable[Frame], path: Path) -> None:
    with av.open(str(path), "w") as container:
        stream = container.add_stream("wrapped_avframe", rate=30)
        assert isinstance(stream, av.VideoStream)
        for at, frame in enumerate(frames):
            if not at:
                stream.codec_context.height, stream.codec_context.width = frame.pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.pixels, format="rgb24")))


def record_results(page: Page, seconds: float) -> np.ndarray:
    """Rows of (milliseconds on the page's clock, milliseconds from capture to drawing)."""
    script = """(seconds) => new Promise((done) => {
        const rows = [];
        addEventListener("slr-result", ({ detail }) => rows.push([detail.now, detail.latency]));
        setTimeout(() => done([...rows]), seconds * 1000);
    })"""
    return np.array(page.evaluate(script, seconds))
