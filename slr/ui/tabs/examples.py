"""Rendered photos and clips that visitors can try."""

import tempfile
import threading
from functools import cache
from pathlib import Path

from PIL import Image

from slr import rendering
from slr.checkpoints import open_checkpoints
from slr.media.writing import write_clip

EXAMPLES = {  # each with the title of the model whose poses it shows, and its text
    "HELLO": ("Letters", "HELLO"),
    "JAZZY CAB": ("Letters", "JAZZY CAB"),
    "314": ("Digits", "314"),
    "Y (photo)": ("Letters", "Y"),
    "Rendered V": ("Letters", "V"),
    "Rendered clip": ("Letters", "CAB"),
}
_RENDERING = threading.Lock()  # or a second visitor would write the file anew under the first


@cache
def _examples_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


def file_name(example: str) -> str:
    text = EXAMPLES[example][1]
    return f"rendered-{text.lower().replace(' ', '-')}.{'mp4' if text[1:] else 'png'}"


def rendered(example: str) -> Path:
    with _RENDERING:
        return _render(example)


@cache
def _render(example: str) -> Path:
    (title, text), path = EXAMPLES[example], Path(_examples_folder().name) / file_name(example)
    frames = rendering.spell(text, open_checkpoints(title.lower())[0].config.poses, rate=15)
    if text[1:]:
        write_clip(frames, path)
    else:
        Image.fromarray(next(frames).pixels).save(path)
    return path
