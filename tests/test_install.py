"""The package as a user gets it, away from the checkout."""

import re
import subprocess
import sys
import tomllib
import urllib.request

from slr.benchmark.browser import served
from tests.conftest import ROOT, require


def run(*command, cwd):
    return subprocess.run([str(part) for part in command], cwd=cwd, capture_output=True, text=True)


def test_a_wheel_and_a_git_url_both_work_with_their_weights(photo, tmp_path):
    require((ROOT / ".git").exists(), "a git checkout")
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    python, slr = tmp_path / "env/bin/python", tmp_path / "env/bin/slr"

    def install(what):
        done = run(python, "-m", "pip", "install", "--no-compile", what, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        assert ": L (" in run(slr, "predict", photo, cwd=tmp_path).stdout

    install(next(tmp_path.glob("*.whl")))
    assert "needs the app extra" in run(slr, "serve", cwd=tmp_path).stderr
    assert "needs the train extra" in run(slr, "train", tmp_path, cwd=tmp_path).stderr

    run(python, "-m", "pip", "uninstall", "--yes", "slr", cwd=tmp_path)
    assert not slr.exists()
    install(f"slr[app] @ git+file://localhost{ROOT}")  # older pips need the host
    with served(python=str(python), cwd=tmp_path) as address, urllib.request.urlopen(address) as page:
        assert b"Start camera" in page.read()


def test_requirements_list_what_the_app_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = (
        project["dependencies"] + project["optional-dependencies"]["app"] + project["optional-dependencies"]["explain"]
    )
    listed = (ROOT / "requirements.txt").read_text().split()
    assert {re.match(r"[\w-]+", line)[0] for line in listed} == {re.match(r"[\w-]+", line)[0] for line in needed}
