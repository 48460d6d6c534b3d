import re
import shutil

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/use.md"])
def test_python_examples_run(page, clip, cab_frames, tmp_path, monkeypatch, capsys):
    shutil.copy(clip, tmp_path / "clip.mp4")
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL):
        exec(example, {"frames": [(frame.pixels, frame.time) for frame in cab_frames]})
    assert capsys.readouterr().out.splitlines()[-1] == "CAB"
