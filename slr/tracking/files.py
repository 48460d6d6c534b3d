"""Where the files of MediaPipe's networks are."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

_FILES = {
    "palm": "palm_detection/palm_detection_full.tflite",
    "landmarks": "hand_landmark/hand_landmark_full.tflite",
    "face": "face_detection/face_detection_full_range_sparse.tflite",
}
_NOTICE = """The .tflite files in this folder are MediaPipe's networks, unchanged from version {}.
Copyright The MediaPipe Authors. They are under the Apache License, Version 2.0: see LICENSE.
https://github.com/google-ai-edge/mediapipe
"""


def network_names(faces: bool) -> list[str]:
    return [name for name in _FILES if faces or name != "face"]


def network_file(name: str, folder: Path | None = None) -> Path:
    """In a bundle's folder, or else as installed."""
    if folder:
        return folder / Path(_FILES[name]).name
    # Found through the package's metadata: importing MediaPipe takes seconds, and needs libGL.
    return Path(str(distribution("mediapipe").locate_file(f"mediapipe/modules/{_FILES[name]}")))


def copy_networks(folder: Path, *, faces: bool) -> None:
    folder.mkdir()
    for name in network_names(faces):
        shutil.copyfile(network_file(name), network_file(name, folder))
    wheel = distribution("mediapipe")
    (folder / "NOTICE").write_text(_NOTICE.format(wheel.version), encoding="utf-8")
    (folder / "LICENSE").write_text(wheel.read_text("LICENSE") or "", encoding="utf-8")
