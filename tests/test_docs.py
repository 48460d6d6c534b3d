import re
import shlex
import shutil
from pathlib import Path

import pytest

from slr.media.writing import write_clip
from slr.rendering import spell
from slr.tracking.reference import landmarker_task
from tests.conftest import ROOT
from tests.hands import POSES

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.fixture
def user_folder(clip, photo, tmp_path, monkeypatch):
    shutil.copy(clip, tmp_path / "clip.mp4")
    shutil.copy(photo, tmp_path / "photo.jpg")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/use.md"])
def test_python_examples_run(page, user_folder, cab_frames, capsys):
    for example in python_examples(page):
        exec(example, {"frames": [(frame.pixels, frame.time) for frame in cab_frames]})
    assert capsys.readouterr().out.splitlines()[-1] == "CAB"


def test_the_mediapipe_example_runs(needs_mediapipe, user_folder, capsys):
    (example,) = python_examples("docs/landmarks.md")
    write_clip(spell("BAC", POSES, 15), Path("clip.mp4"))  # MediaPipe follows a rendered C, but does not find one
    Path("hand_landmarker.task").write_bytes(landmarker_task())
    exec(example, {})
    assert capsys.readouterr().out == "BAC\n"


def test_the_readmes_commands_run(cli, user_folder):
    commands = re.findall(
        r"^slr (.+)", "\n".join(re.findall(r"```sh\n(.*?)```", PAGES[0].read_text(), re.DOTALL)), re.M
    )
    outcomes = [cli(*shlex.split(command, comments=True)) for command in commands]
    assert [status for status, _, _ in outcomes] == [0] * len(commands) and "clip.mp4: CAB" in outcomes[0][1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        headings = re.findall(r"^#+ (.+)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
