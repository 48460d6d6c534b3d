"""Teaching signs from a few examples, without training."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slr
from slr.checkpoints.taught import Taught
from slr.data.datasets import read_dataset
from slr.hub.space import space_files
from tests.conftest import ROOT
from tests.hands import hand, photo_of
from tests.test_landmarks import SIZE, fractions, spelled


def still(*hands):
    return slr.Landmarks.from_mediapipe([fractions(each) for each in hands], SIZE)


def clip_of(points):
    return slr.Landmarks.from_mediapipe(points, SIZE, 30)


@pytest.fixture(scope="module")
def mine(gestures, tmp_path_factory):
    slr.teach(gestures, out := tmp_path_factory.mktemp("taught") / "mine")
    return out


def test_photos_teach_shapes_beside_the_letters_without_torch(gestures, tmp_path, clip):
    script = "import sys; from slr.cli import main; assert not main(sys.argv[1:]) and 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, "teach", gestures, "--out", tmp_path / "m"], check=True)
    model = slr.load(tmp_path / "m")
    assert [model.predict(photo_of(shape)).text for shape in "VYL"] == ["peace", "shaka", "L"]
    assert model.predict(clip).text == "CAB" and {"J", "Z"} < set(model.labels)
    stored = (tmp_path / "m/config.json").read_text()
    assert len(stored) < 10_000 and "no commercial use" in stored


def test_alone_it_types_nothing_else(gestures):
    model = slr.teach(gestures, alone=True)
    assert model.labels == ["peace", "shaka"]
    assert [model.predict(clip_of(spelled(shape))).text for shape in "VB"] == ["peace", ""]


def test_a_corrected_letter_keeps_j_and_z_and_its_case():
    model = slr.teach({"k": [still(hand("7", roll=roll)) for roll in (-0.05, 0, 0.05)]})
    assert model.labels == slr.load("letters").labels
    assert [model.predict(still(hand(shape))).text for shape in "7KV"] == ["K", "K", "V"]
    assert model.predict(clip_of(spelled("JAZ"))).text == "JAZ"


@pytest.mark.parametrize("base", ["letters", "auto"])
def test_a_shape_of_two_hands_needs_both(base):
    pair = [hand("L", -0.6), hand("B", 0.6)]
    model = slr.teach({"roof": still(*pair)}, model=base)
    mirrored = [each * (-1, 1, 1) for each in reversed(pair)]
    assert [model.predict(still(*hands)).text for hands in (pair, mirrored, pair[:1])] == ["roof", "roof", "L"]
    assert model.predict(clip_of([[fractions(each) for each in pair]] * 45)).text == "roof"


def test_one_clip_a_sign_teaches_other_people_beside_the_2000(dataset, tmp_path, cli):
    samples = [s for s in read_dataset(dataset("isl-emergency")) if s.label in ("call", "hot", "pain")]
    for sample in {s.label: s for s in samples if s.split == "train"}.values():
        shutil.copy(sample.path, tmp_path / f"my-{sample.label}_1.mp4")
    assert cli("teach", tmp_path, "--out", tmp_path / "m")[0] == 0
    model, others = slr.load(tmp_path / "m"), [s for s in samples if s.split == "val"][::2]
    assert np.mean([model.predict(s.path).text == f"my-{s.label}" for s in others]) >= 0.7
    assert model.predict(dataset("asl-course") / "signs/please.mp4").text == "please"


def test_it_is_taken_wherever_a_model_is(mine, cli, photo, tmp_path):
    shutil.copy(mine / "config.json", tmp_path / "download.json")
    assert "shaka" in cli("models", tmp_path / "download.json")[1].split()
    assert cli("export", mine, "--format", "onnx", "--out", tmp_path / "bundle")[0] == 0
    assert slr.load(tmp_path / "bundle", vocabulary="peace").predict(photo_of("V")).text == "peace"
    assert "taught signs" in cli("explain", photo, "--model", mine, "--out", tmp_path / "why.png")[2]
    files = space_files([str(mine)], only=True)
    assert json.loads(files["weights/carried/serve.json"]) == ["--only", "--model", "./weights/carried/1"]
    assert files["weights/carried/1/config.json"] == mine / "config.json"


def test_a_file_that_an_editor_saved_again_still_opens(mine, tmp_path):
    (tmp_path / "M.JSON").write_text((mine / "config.json").read_text(), encoding="utf-8-sig")
    assert "shaka" in slr.load(tmp_path / "M.JSON").labels


def test_teaching_adds_to_a_taught_model_and_carries_a_base_of_ones_own(mine, tmp_path):
    assert {"peace", "three"} < set(slr.teach({"three": still(hand("3"))}, model=mine).labels)
    base = shutil.copytree(ROOT / "weights/digits", tmp_path / "base")
    slr.teach({"love": still(hand("Y"))}, tmp_path / "m", model=base)
    shutil.rmtree(base)
    assert [slr.load(tmp_path / "m").predict(still(hand(shape))).text for shape in "Y3"] == ["love", "3"]


def test_bad_input_is_named_and_nothing_is_written(mine, gestures, tmp_path, cli):
    with pytest.raises(slr.SlrError, match="no usable example of wall"):
        slr.teach({"wall": np.zeros((99, 99, 3), np.uint8), "L": photo_of("L")}, tmp_path / "m")
    assert "already exists" in cli("teach", gestures, "--out", mine)[2]
    assert "with clips" in cli("teach", gestures, "--out", tmp_path / "m", "--model", "asl-words")[2]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"base": "someone/else"}, "not a shipped model"),
        ({"base": "asl-words"}, "no signs of its examples' kind"),
        ({"format_version": 9}, "newer slr"),
        ({"examples": [{"label": "a", "frames": [[[1, 2]]]}]}, "not a file of taught signs"),
    ],
)
def test_a_strangers_file_is_only_data(mine, tmp_path, change, cause):
    (tmp_path / "m.json").write_text(json.dumps(json.loads((mine / "config.json").read_text()) | change))
    with pytest.raises(slr.SlrError, match=cause):
        slr.load(tmp_path / "m.json")


@pytest.fixture(scope="module")
def auto():
    return slr.load()


joints = st.none() | st.integers(-30_000, 30_000).map(lambda value: [value, 0, value // 2] * 20 + [1, 2, 3])


@given(st.lists(st.lists(joints, max_size=2), min_size=1, max_size=4), st.booleans(), st.booleans())
def test_any_file_that_opens_can_be_read_with(auto, frames, has_face, alone):
    example = {"label": "x y", "frames": frames, "seconds": 0.5 * (len(frames) > 1), "has_face": has_face}
    try:
        taught = Taught.parse(json.dumps({"alone": alone, "examples": [example]}), "file")
    except slr.SlrError:
        return
    prediction = auto.taught(taught).predict(clip_of(spelled("L")[:15]))
    assert all(0 <= sign.confidence <= 1 for sign in (*prediction.signs, *prediction.unsure))
