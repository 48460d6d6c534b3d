"""What users stored with a release still opens. Commit 50bc12c wrote format_1/, and gave the answers below."""

import json
import math
import shutil

import pytest

import slr
from slr.checkpoints import open_checkpoints
from slr.leaderboard.records import Check, CostRun, Result, Search, read_all
from slr.tracking.files import copy_networks
from slr.training.recipe import Recipe
from slr.training.recipe_files import read_recipe
from tests.conftest import ROOT
from tests.hands import film, hand, photo_of, read

FORMAT_1 = ROOT / "tests/format_1"


def holds(whole, stored):
    if isinstance(stored, dict):
        return all(holds(whole[key], value) for key, value in stored.items() if key != "format_version")
    if isinstance(stored, list):
        return len(whole) == len(stored) and all(map(holds, whole, stored, strict=True))
    return whole == stored


@pytest.mark.parametrize("name", ["checkpoint", "bundle"])
def test_a_model_opens_whole_and_answers_as_it_did(tmp_path, name):
    folder = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    if name == "bundle":
        copy_networks(folder / "tracker", faces=True)  # MediaPipe's files are not kept in git
    for part in open_checkpoints(folder):
        assert holds(part.config.model_dump(mode="json"), json.loads((part.folder / "config.json").read_text()))
    model = slr.load(folder)
    (sign,) = model.predict(photo_of("Y")).signs
    assert (sign.label, sign.confidence) == ("shaka", pytest.approx(0.52, abs=0.01))
    assert read(model, film(lambda t: [hand("V", math.sin(8 * t))], 1.3)) == "sideways"


def test_a_checkpoint_still_exports_and_loads_into_torch(cli, clip, tmp_path):
    assert cli("export", FORMAT_1 / "checkpoint", "--format", "openvino", "--out", tmp_path / "new")[0] == 0
    assert json.loads((tmp_path / "new/held/config.json").read_text())["format_version"] == 2
    assert cli("explain", clip, "--model", FORMAT_1 / "checkpoint", "--out", tmp_path / "why.png")[0] == 0


def test_recipes_mean_what_they_did():
    routed = read_recipe(FORMAT_1 / "recipes/both.toml")
    for kind in ("held", "moving"):
        stored = json.loads((FORMAT_1 / "checkpoint" / kind / "training.json").read_text())["recipe"]
        assert getattr(routed, kind) == Recipe.model_validate(stored)
        assert holds(getattr(routed, kind).model_dump(mode="json"), stored)


@pytest.mark.parametrize(
    ("kind", "folder"), [(Result, "results"), (Check, "checks"), (CostRun, "costs"), (Search, "searches")]
)
def test_records_open_whole(kind, folder):
    ((path, record),) = read_all(kind, FORMAT_1 / "records" / folder, []).items()
    assert holds(record.model_dump(mode="json"), json.loads(path.read_text()))


def test_a_decoders_settings_travel_in_the_checkpoint(tmp_path, clip):
    folder = shutil.copytree(ROOT / "weights/letters", tmp_path / "slow")
    config = json.loads((folder / "config.json").read_text())
    slower = {"format_version": 2, "decoding": {"spelling": {"shortest_pace": 20}}}
    (folder / "config.json").write_text(json.dumps(config | slower))
    assert (slr.load("letters").predict(clip).text, slr.load(folder).predict(clip).text) == ("CAB", "")
