"""Takes the tracker's networks from MediaPipe's wheel, when slr is built. The build has only the standard library."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VERSION = "0.10.14"  # docs/install.md says why
FOLDER = Path(__file__).parent / "tflite"
# Each one's place in mediapipe/modules, and its SHA-256.
NETWORKS = {
    "palm": (
        Path("palm_detection/palm_detection_full.tflite"),
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    "landmarks": (
        Path("hand_landmark/hand_landmark_full.tflite"),
        "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    ),
    "face": (
        Path("face_detection/face_detection_full_range_sparse.tflite"),
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    ),
}
TERMS = ("NOTICE", "LICENSE")
_NOTICE = f"""The .tflite files in this folder are MediaPipe's networks, unchanged from version {VERSION}.
Copyright The MediaPipe Authors. They are under the Apache License, Version 2.0: see LICENSE.
https://github.com/google-ai-edge/mediapipe
"""


def is_complete(folder: Path) -> bool:
    networks = all(_has_hash(folder / path.name, sha256) for path, sha256 in NETWORKS.values())
    return networks and all((folder / name).is_file() for name in TERMS)


def download_networks(folder: Path = FOLDER) -> None:
    """Does nothing if they are there already."""
    if is_complete(folder):
        return
    with tempfile.TemporaryDirectory() as work:
        _unpack_wheel(work)
        folder.mkdir(exist_ok=True)
        for path, sha256 in NETWORKS.values():
            if not _has_hash(source := Path(work, "mediapipe/modules", path), sha256):
                raise RuntimeError(f"{path.name} in your index's mediapipe {VERSION} is not MediaPipe's own file")
            shutil.copyfile(source, folder / path.name)
        shutil.copyfile(Path(work, f"mediapipe-{VERSION}.dist-info/LICENSE"), folder / "LICENSE")
        (folder / "NOTICE").write_text(_NOTICE, encoding="utf-8")


def _has_hash(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


def _unpack_wheel(target: str) -> None:
    """By the installer in use, which knows the user's index. No code of it is run, so one wheel serves everywhere."""
    if uv := os.environ.get("UV"):  # uv sets this for the builds that it starts
        installer = [uv, "pip", "install", "--python", sys.executable, "--python-platform=x86_64-manylinux2014"]
    else:
        installer = [sys.executable, "-m", "pip", "install", "--no-user", "--no-compile"]
        installer += ["--platform=manylinux2014_x86_64"]
    wheel = ["--python-version=3.11", "--only-binary=:all:", "--no-deps", f"mediapipe=={VERSION}"]
    done = subprocess.run([*installer, "--target", target, *wheel], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RuntimeError(
            f"slr takes its tracker's networks from the wheel of mediapipe {VERSION}, which could not be fetched. "
            f"See docs/install.md for mirrors and offline machines.\n{done.stderr}"
        )
