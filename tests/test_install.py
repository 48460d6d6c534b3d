"""The package as a user gets it, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import zipfile

import pytest
from huggingface_hub import SpaceCard
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from PIL import Image
from pillow_heif import from_pillow

from slr.benchmark.serving import running
from slr.errors import SlrError
from slr.hub.space import space_files
from slr.tracking import download, files, reference
from tests.conftest import ROOT, require
from tests.space import new_environment, uv

PINS = ROOT / "constraints.txt"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, cwd):
    return subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)


def slr_in(python):
    """Runs that environment's `slr` away from any checkout, and gives all that it prints."""

    def command(*arguments):
        done = run(python.with_name("slr"), *arguments, cwd=python.parents[2])
        return done.stdout + done.stderr

    return command


def pins(file):
    return [Requirement(line) for line in file.read_text().splitlines() if not line.startswith("#")]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """By way of the source archive, so that both are tested."""
    done = uv("build", "--python", sys.executable, "--out-dir", folder := tmp_path_factory.mktemp("dist"), ROOT)
    assert done.returncode == 0, done.stderr
    return next(folder.glob("*.whl"))


@pytest.fixture
def clone(tmp_path):
    require((ROOT / ".git").exists(), "a git checkout")
    subprocess.run(["git", "clone", "--quiet", "--config", "core.autocrlf=true", ROOT, tmp_path / "clone"], check=True)
    return tmp_path / "clone"


@pytest.fixture(scope="module")
def app_without_slr(tmp_path_factory):
    wanted = ["-r", ROOT / "pyproject.toml", "--extra", "app", "-c", PINS, "pip"]
    return new_environment(tmp_path_factory.mktemp("app") / "env", *wanted)


def assert_the_core_works(python, photo, clip):
    slr, folder = slr_in(python), python.parents[2]
    with Image.open(photo) as picture:
        picture.save(folder / "l.avif")
        from_pillow(picture).save(folder / "l.heic")
    read = slr("predict", photo, "l.avif", "l.heic", clip, "--model", "letters")
    assert read.count(": L (") == 3 and "cab.mp4: CAB" in read, read
    assert "Agreement" in (said := slr("export", "auto", "--format", "openvino", "--int8", "--out", "bundle")), said
    assert ": L (" in slr("predict", photo, "--model", "bundle")


def test_the_core_works_at_its_lowest_versions(wheel, photo, clip, tmp_path):
    require(sys.version_info < (3, 15), "Python 3.14, for the oldest wheels")
    python = new_environment(tmp_path / "env", "--resolution=lowest-direct", "-r", ROOT / "pyproject.toml", wheel)
    assert "pillow==11.3.0" in uv("pip", "freeze", "--python", python).stdout
    assert_the_core_works(python, photo, clip)


def test_the_core_works_and_is_small_at_its_newest_versions_on_a_new_python(wheel, photo, clip, tmp_path):
    new = os.environ.get("SLR_NEW_PYTHON", ">=3.15")
    require(uv("python", "find", "--no-project", new).returncode == 0, "Python 3.15+ on PATH or in SLR_NEW_PYTHON")
    python = new_environment(tmp_path / "env", "--compile-bytecode", wheel, python=new)
    assert wheel.stat().st_size < 100e6
    assert sum(file.lstat().st_size for file in (tmp_path / "env").rglob("*")) < 600e6
    assert not re.search(r"jax|mediapipe|torch|opencv", uv("pip", "list", "--python", python).stdout)
    assert_the_core_works(python, photo, clip)

    slr = slr_in(python)
    for command, extra in {"serve": "app", "live": "live", "train .": "train"}.items():
        assert f"needs the {extra} extra" in slr(*command.split())
    for format, advice in {"onnx": "the export extra", "litert": "make litert"}.items():
        assert advice in slr("export", "digits", "--format", format, "--out", "other")
    listed = slr("deploy", "someone/demo", "--dry-run").splitlines()[:-1]
    assert [line.split()[1] for line in listed] == list(space_files())

    # A pin may install on a new Python and yet not load.
    assert uv("pip", "install", "--python", python, "-c", PINS, "onnx").returncode == 0
    assert "Agreement" in (said := slr("export", "digits", "--format", "onnx", "--out", "other")), said


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("source", ["git", "editable"])
def test_an_install_from_git_fetches_the_networks(app_without_slr, clone, photo, installer, source):
    python = app_without_slr
    assert not list(clone.rglob("*.tflite"))
    assert uv("pip", "uninstall", "--python", python, "slr").returncode == 0
    wanted = ["--no-deps", *(["--editable", clone] if source == "editable" else [f"git+file://localhost{clone}"])]
    if installer == "pip":
        done = run(python, "-m", "pip", "install", "--no-compile", *wanted, cwd=clone.parent)
    else:
        done = uv("pip", "install", "--python", python, *wanted)
    assert done.returncode == 0, done.stderr
    assert ": L (" in slr_in(python)("predict", photo)


def test_pip_installs_the_wheel_offline_and_it_serves_the_app(app_without_slr, wheel, tmp_path):
    python = app_without_slr
    assert uv("pip", "uninstall", "--python", python, "slr").returncode == 0
    done = run(python, "-m", "pip", "install", "--no-index", "--no-compile", f"{wheel}[app]", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    command = [python, "-u", "-m", "slr", "serve"]
    with running(command, cwd=tmp_path) as (address, _), urllib.request.urlopen(address) as page:
        assert b"Start camera" in page.read()


def test_a_windows_clone_has_the_same_bytes(clone):
    endings = run("git", "ls-files", "--eol", cwd=clone).stdout
    assert "w/lf" in endings and "w/crlf" not in endings


@pytest.fixture
def own_index(tmp_path, monkeypatch):
    """The only place where pip looks."""
    (folder := tmp_path / "index").mkdir()
    monkeypatch.delenv("UV", raising=False)
    for name, value in {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}.items():
        monkeypatch.setenv(name, value)
    return folder


def test_a_build_refuses_other_networks(own_index, tmp_path):
    with zipfile.ZipFile(own_index / "mediapipe-0.10.14-py3-none-any.whl", "w") as fake:
        fake.writestr("mediapipe/modules/palm_detection/palm_detection_full.tflite", "another network")
        about = "mediapipe-0.10.14.dist-info"
        fake.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.14\n")
        fake.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        fake.writestr(f"{about}/RECORD", "")
    with pytest.raises(RuntimeError, match="not MediaPipe's own file"):
        download.download_networks(tmp_path / "networks")
    assert not list(tmp_path.glob("networks/*"))


def test_a_build_needs_an_index_only_while_a_network_is_missing_or_damaged(own_index, tmp_path):
    download.download_networks(folder := shutil.copytree(download.FOLDER, tmp_path / "networks"))
    (folder / "hand_landmark_full.tflite").write_bytes(b"cut")
    with pytest.raises(RuntimeError, match="could not be fetched"):
        download.download_networks(folder)


def test_what_is_not_installed_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setattr(files, "FOLDER", tmp_path)
    with pytest.raises(SlrError, match="pip install -e"):
        files.network_file("palm")
    monkeypatch.setattr(reference, "distributions", lambda name: [])
    with pytest.raises(SlrError, match="baseline"):
        reference.ReferenceTracker()


def test_every_dependency_is_pinned_within_its_bounds_and_the_space_has_the_same_pins():
    extras = PROJECT["optional-dependencies"]
    for file, wanted in {PINS: extras, ROOT / "requirements.txt": ["app", "explain", "fonts"]}.items():
        here = {pin.name: pin.specifier for pin in pins(file) if not pin.marker or pin.marker.evaluate()}
        for needed in map(Requirement, PROJECT["dependencies"] + [each for name in wanted for each in extras[name]]):
            if needed.name != "slr" and (not needed.marker or needed.marker.evaluate()):
                (pin,) = here[canonicalize_name(needed.name)]
                assert pin.version in needed.specifier, "run make pins"
    space, tested = ({f"{pin.name}{pin.specifier}" for pin in pins(file)} for file in (ROOT / "requirements.txt", PINS))
    card = SpaceCard.load(ROOT / "README.md").data
    assert space <= tested and f"{card.sdk}=={card.sdk_version}" in space
    assert card.python_version in SpecifierSet(PROJECT["requires-python"]) and len(card.short_description) <= 60


@pytest.mark.parametrize(
    ("platform", "python", "extras"),
    [
        ("x86_64-manylinux_2_28", "3.14", "dev litert"),
        ("x86_64-manylinux_2_28", "3.15", "app export live"),
        ("aarch64-manylinux_2_36", "3.14", "train benchmark live litert"),
        ("x86_64-pc-windows-msvc", "3.14", "dev litert"),
        ("aarch64-apple-darwin", "3.14", "dev litert"),
        ("x86_64-apple-darwin", "3.14", "app export live"),
    ],
)
def test_the_pins_have_wheels(platform, python, extras, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    target = ["--python-platform", platform, "--python-version", python, *(f"--extra={x}" for x in extras.split())]
    done = uv("pip", "compile", "pyproject.toml", "-c", PINS, "--only-binary=:all:", *target, cwd=ROOT)
    assert done.returncode == 0, done.stderr
