import importlib
import os
import shutil
import zipfile
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

import slr
from slr.cli import main
from slr.media.writing import write_clip
from slr.rendering import draw_hands, spell
from tests.hands import POSES, hand, photo_of
from tests.space import new_environment, uv

ROOT = Path(__file__).parent.parent

TINY_RECIPE = """
name = "tiny"
[[data]]
path = "gestures"
[[networks]]
architecture = "joint-mlp"
steps = 24
batch = 16
"""

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def require(available, what):
    """Skips on a machine that lacks something. CI must have everything."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def require_hub(name):
    try:
        huggingface_hub.hf_hub_download(name, "config.json")
    except OSError:
        require(False, f"{name} from the Hugging Face Hub")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """A public data set by name, from the archives in the folder that SLR_DATA names."""
    archives, unpacked = Path(os.environ.get("SLR_DATA", ROOT / "data")), tmp_path_factory.mktemp("data")

    def find(name):
        if (archives / name).exists():
            return archives / name
        require((archives / f"{name}.zip").exists(), f"{name} in SLR_DATA")
        if not (unpacked / name).exists():
            with zipfile.ZipFile(archives / f"{name}.zip") as archive:
                archive.extractall(unpacked)
        return unpacked / name

    return find


@pytest.fixture(scope="session")
def needs_chromium():
    require(os.environ.get("SLR_CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome"), "Chromium")


@pytest.fixture(scope="session")
def needs_opencv():
    try:
        importlib.import_module("cv2")
    except ImportError:
        require(False, "OpenCV and libGL")


@pytest.fixture(scope="session")
def needs_mediapipe(needs_opencv):
    require(find_spec("mediapipe"), "MediaPipe")


@pytest.fixture(scope="session")
def old_mediapipe(needs_opencv, tmp_path_factory):
    """A Python with MediaPipe's Holistic and Pose, which other tools still use to make files that slr reads."""
    python = os.environ.get("SLR_OLD_PYTHON", "3.12")
    require(uv("python", "find", "--no-project", python).returncode == 0, "Python 3.12 on PATH or in SLR_OLD_PYTHON")
    wanted = ["mediapipe==0.10.14", f"pose-format=={version('pose-format')}", "simple-video-utils<1"]
    return new_environment(tmp_path_factory.mktemp("mediapipe") / "env", *wanted, python=python)


@pytest.fixture(scope="session")
def letters():
    return slr.load("letters")


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    """A rendered L."""
    path = tmp_path_factory.mktemp("media") / "l.png"
    Image.fromarray(photo_of("L")).save(path)
    return path


@pytest.fixture(scope="session")
def cab_frames():
    return list(spell("CAB", POSES, rate=15))


@pytest.fixture(scope="session")
def clip(tmp_path_factory, cab_frames):
    """A rendered hand spelling CAB."""
    path = tmp_path_factory.mktemp("media") / "cab.mp4"
    write_clip(cab_frames, path)
    return path


@pytest.fixture(scope="session")
def gestures(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("own") / "gestures", np.random.default_rng(0)
    for label, shape in {"peace": "V", "shaka": "Y"}.items():
        (root / label).mkdir(parents=True)
        for number in range(5):
            pixels = draw_hands([hand(shape, *rng.normal(0, 0.2, 3))], 320, 240)
            Image.fromarray(pixels).save(root / label / f"{number}.jpg")
    return root


@pytest.fixture
def cli(capsys):
    """Runs `slr ...`, and gives (status, standard output, standard error)."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
