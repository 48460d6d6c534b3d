"""What the app takes from a visitor. docs/host.md states each limit."""

from pathlib import Path

import numpy as np

from slr import SlrError
from slr.media.clips import Clip
from slr.media.files import open_media
from slr.runtime import CORES

UPLOAD_MEGABYTES, STORED_MEGABYTES, SPARE_MEGABYTES, REQUEST_MEGABYTES = 1000, 10_000, 20, 1
CLIP_MINUTES, CLIP_FRAMES = 15, 15 * 60 * 120
WAITING_JOBS = 64
TAUGHT_EXAMPLES, TAUGHT_CHARACTERS, EXAMPLE_SECONDS = 60, 900_000, 20
TRANSCRIPT_CHARACTERS = 100_000  # as JSON, that a new connection may go on with
FRAME_SIDE, FRAME_MEGABYTES, FRAMES_A_SECOND = 1280, 1, 60
LIVE_VISITORS, WAITING_VISITORS, SILENT_SECONDS = 8 * CORES, 100, 60
UNREAD_MESSAGES, UNREAD_MEGABYTES = 64, 2  # of one connection


def open_upload(path: Path) -> np.ndarray | Clip:
    """Refuses a long clip before decoding any of it, whatever length it claims."""
    if not path.exists():
        raise SlrError("That upload has been deleted by now. Upload it again.")
    if isinstance(media := open_media(path), Clip):
        for count, time in enumerate(media.timestamps(), 1):
            if time > CLIP_MINUTES * 60 or count > CLIP_FRAMES:
                raise SlrError(
                    f"{path}: clips here may last {CLIP_MINUTES} minutes, with {CLIP_FRAMES:,} frames; "
                    "`slr predict` has no such limit"
                )
    return media
