"""Rendered photos and clips that visitors can try."""

import tempfile
from functools import cache
from pathlib import Path

from PIL import Image

from slr import rendering
from slr.checkpoints import open_checkpoints
from slr.media.writing import write_clip


@cache
def _examples_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory()


@cache
def rendered(model: str, text: str) -> Path:
    frames = rendering.spell(text, open_checkpoints(model)[0].config.poses, rate=15)
    path = Path(_examples_folder().name) / f"rendered-{text.lower().replace(' ', '-')}.{'mp4' if text[1:] else 'png'}"
    if text[1:]:
        write_clip(frames, path)
    else:
        Image.fromarray(next(frames).pixels).save(path)
    return path
