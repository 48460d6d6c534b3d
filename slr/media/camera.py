"""A camera, and a window to watch it in. Only this module uses OpenCV, which needs a desktop's libraries."""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np

from slr.errors import MediaError
from slr.media.clips import Clip, Frame
from slr.media.files import open_media
from slr.media.network import network_frames


def _opencv() -> ModuleType:
    try:
        import cv2
    except ModuleNotFoundError as error:
        raise MediaError("this needs the live extra. In the project's folder: pip install '.[live]'") from error
    except ImportError as error:
        raise MediaError(f"OpenCV did not load ({error}). On Debian: apt-get install libgl1 libglib2.0-0") from error
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2


def frames_from(camera: str, rate: float, *, in_real_time: bool) -> Iterator[Frame]:
    """A camera by its number, device or address, or a clip in its place. A local one is shown as a mirror."""
    if "://" in camera:
        yield from network_frames(camera, rate)
    elif camera.isdecimal() or Path(camera).is_char_device():
        for frame in camera_frames(int(camera) if camera.isdecimal() else camera):
            yield Frame(frame.pixels[:, ::-1].copy(), frame.time)
    elif isinstance(clip := open_media(Path(camera)), Clip):
        began = time.monotonic()
        for frame in clip.frames(rate):
            time.sleep(max(0, began + frame.time - time.monotonic()) * in_real_time)
            yield frame
    else:
        raise MediaError(f"{camera}: a photo cannot stand in for a camera; use slr predict")


def camera_frames(number: int | str) -> Iterator[Frame]:
    cv2 = _opencv()
    camera = cv2.VideoCapture(number)
    try:
        if not camera.isOpened():
            raise MediaError(f"camera {number} did not open: check that it is connected, allowed, and not in use")
        camera.set(cv2.CAP_PROP_BUFFERSIZE, 1)  # a slow machine should drop frames, not queue them
        began = time.monotonic()
        while True:
            grabbed, pixels = camera.read()
            if not grabbed:
                raise MediaError(f"camera {number} stopped sending pictures")
            yield Frame(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), time.monotonic() - began)
    finally:
        camera.release()


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def show(pixels: np.ndarray) -> str:
    """Shows a picture in the window, and returns the key pressed there, if any."""
    cv2 = _opencv()
    cv2.imshow("slr", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    key = cv2.waitKey(1)
    return chr(key & 0xFF) if key >= 0 else ""
