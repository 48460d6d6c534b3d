"""What every tab gives to Gradio."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import gradio as gr

from slr import SlrError
from slr.landmarks.types import FINGERS
from slr.runtime import CORES

PRIVATE: dict[str, Any] = {"api_visibility": "private"}
# Long jobs take turns, so that they leave cores for live visitors.
READING: dict[str, Any] = {"concurrency_id": "read", "concurrency_limit": max(2, CORES // 2)}
EXPLAINING: dict[str, Any] = {"concurrency_id": "explain", "concurrency_limit": 1}
# Gradio would open a file first, in any format and without our limits.
UNOPENED: dict[str, Any] = {"preprocess": False}


def html(value: str = "", **settings: Any) -> gr.HTML:
    """Styled only by our own style sheets."""
    return gr.HTML(value, js_on_load=None, apply_default_css=False, **settings)


def static(*names: str) -> str:
    return "".join((Path(__file__).parent / "static" / name).read_text(encoding="utf-8") for name in names)


def camera_page(template: str, scripts: Sequence[str], **values: Any) -> gr.HTML:
    """A page around the camera's stage. Its scripts see `values` as variables."""
    settings = "".join(
        f"let {name} = {json.dumps(value)};\n" for name, value in ({"FINGERS": FINGERS} | values).items()
    )
    return gr.HTML(
        html_template=static(template).replace("<!-- stage -->", static("stage.html")),
        js_on_load=settings + static("shared.js", "signer.js", "capture.js", *scripts),
        apply_default_css=False,
    )


def path_of(file: Any) -> str | None:
    """Of an unopened input. The guard lets no path through but an upload's."""
    return file.get("path") if isinstance(file, dict) else None


def for_visitor(error: SlrError, path: str | Path | None) -> str:
    """The message, without the server's folders."""
    return str(error).replace(str(path), Path(path).name) if path else str(error)
