"""The package as a user gets it, away from the checkout."""

import re
import subprocess
import sys
import tomllib
import urllib.request

from huggingface_hub import SpaceCard
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from slr.benchmark.serving import running
from slr.hub.space import space_files
from tests.conftest import ROOT, require
from tests.space import new_environment


def run(*command, cwd):
    return subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)


def test_a_wheel_and_a_git_url_both_work_with_their_weights(photo, tmp_path):
    require((ROOT / ".git").exists(), "a git checkout")
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    python, slr = new_environment(tmp_path / "env", next(tmp_path.glob("*.whl")), "pip"), tmp_path / "env/bin/slr"
    assert ": L (" in run(slr, "predict", photo, cwd=tmp_path).stdout
    assert "needs the app extra" in run(slr, "serve", cwd=tmp_path).stderr
    assert "needs the train extra" in run(slr, "train", tmp_path, cwd=tmp_path).stderr
    for format, advice in {"onnx": "the export extra", "litert": "make litert"}.items():
        assert advice in run(slr, "export", "digits", "--format", format, "--out", "bundle", cwd=tmp_path).stderr
    assert (
        run(slr, "export", "digits", "--format", "openvino", "--int8", "--out", "bundle", cwd=tmp_path).returncode == 0
    )
    listed = run(slr, "deploy", "someone/demo", "--dry-run", cwd=tmp_path).stdout.splitlines()[:-1]
    assert [line.split()[1] for line in listed] == list(space_files())

    run(python, "-m", "pip", "uninstall", "--yes", "slr", cwd=tmp_path)
    assert not slr.exists()
    done = run(python, "-m", "pip", "install", "--no-compile", f"slr[app] @ git+file://localhost{ROOT}", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    command = [python, "-u", "-m", "slr", "serve"]
    with running(command, cwd=tmp_path) as (address, _), urllib.request.urlopen(address) as page:
        assert b"Start camera" in page.read()


def test_the_space_pins_what_the_app_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    needed = map(Requirement, project["dependencies"] + extras["app"] + extras["explain"])
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "requirements.txt").read_text(), re.MULTILINE))
    card = SpaceCard.load(ROOT / "README.md").data
    assert (card.sdk, card.sdk_version) == ("gradio", pins["gradio"])
    assert card.python_version in SpecifierSet(project["requires-python"]) and len(card.short_description) <= 60
    assert all(pins.pop(each.name) in each.specifier for each in needed) and not pins


def test_the_install_resolves_for_a_raspberry_pi():
    command = [
        "-m",
        "uv",
        "pip",
        "compile",
        "pyproject.toml",
        "--extra",
        "litert",
        "--python-version",
        "3.11",
        "--only-binary",
        ":all:",
    ]
    done = run(sys.executable, *command, "--python-platform", "aarch64-manylinux_2_36", cwd=ROOT)
    assert "ai-edge-litert==" in done.stdout, done.stderr
