"""The committed figures belong to the committed weights, and the measures count what they say."""

import json
import shutil

import pytest
from PIL import Image

from slr.benchmark.record import weights_hash
from tests.conftest import ROOT

RECORDS = sorted((ROOT / "leaderboard" / "results").glob("*.json"))


def test_every_record_was_measured_on_the_committed_weights(monkeypatch):
    monkeypatch.chdir(ROOT)
    records = {path.name: json.loads(path.read_text()) for path in RECORDS}
    assert records
    assert [name for name, record in records.items() if record["weights_sha256"] != weights_hash(record["model"])] == []


def test_a_missed_hand_counts_as_wrong(cli, photo, tmp_path):
    for label in "LV":
        (tmp_path / "test" / label).mkdir(parents=True)
        shutil.copy(photo, tmp_path / "test" / label / "hand.png")
        Image.new("RGB", (64, 64)).save(tmp_path / "test" / label / "wall.png")
    result = json.loads(cli("benchmark", "accuracy", tmp_path)[1])["result"]
    assert (result["accuracy"], result["hands_found"], result["by_label"]) == (0.25, 0.5, {"L": 0.5, "V": 0})
    assert result["calibration_error"] == pytest.approx(0.25, abs=0.03)


def test_character_errors_are_edits_over_letters(cli, clip, tmp_path):
    (tmp_path / "test" / "CRAB").mkdir(parents=True)
    shutil.copy(clip, tmp_path / "test" / "CRAB")
    result = json.loads(cli("benchmark", "spelling", tmp_path)[1])["result"]
    assert result["10_fps"] == result["30_fps"] == {"character_error_rate": 0.25, "read_as": ["CRAB > CAB"]}
