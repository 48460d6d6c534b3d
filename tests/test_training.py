import json
import math
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

import slr
from slr.checkpoints import open_checkpoints, shipped_names
from slr.media.writing import write_clip
from slr.models import ARCHITECTURES
from slr.rendering import draw_scene
from slr.runtime import Network
from slr.training.feeds import PointsFeed
from slr.training.recipe import Recipe, read_recipe
from slr.ui.catalogue import Catalogue
from tests.conftest import ROOT
from tests.hands import film, hand

RECIPE = """
name = "tiny"
[[data]]
path = "gestures"
[[networks]]
architecture = "joint-mlp"
steps = 24
batch = 16
"""
MOVES = {"up and down": lambda t: (0, math.sin(8 * t) / 2), "sideways": lambda t: (math.sin(8 * t), 0)}


@pytest.fixture(scope="module")
def gestures(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("own") / "gestures", np.random.default_rng(0)
    for label, shape in {"peace": "V", "shaka": "Y"}.items():
        (root / label).mkdir(parents=True)
        for number in range(5):
            pixels = draw_scene([hand(shape, *rng.normal(0, 0.2, 3))], 320, 240)
            Image.fromarray(pixels).save(root / label / f"{number}.jpg")
    return root


def test_own_photos_to_a_model_that_predict_and_serve_accept(cli, gestures, tmp_path):
    assert cli("train", gestures, "--out", tmp_path / "model")[0] == 0
    Image.fromarray(draw_scene([hand("Y", 1)])[:, ::-1]).save(tmp_path / "new.jpg")
    assert (
        json.loads(cli("predict", tmp_path / "new.jpg", "--model", tmp_path / "model", "--json")[1])["text"] == "shaka"
    )
    catalogue = Catalogue([str(tmp_path / "model")])
    assert catalogue.recognizer(catalogue.titles[0]).labels == ["peace", "shaka"]
    assert "peace, shaka" in (tmp_path / "model" / "README.md").read_text()
    status, _, error = cli("train", gestures, "--out", tmp_path / "model")
    assert status == 1 and "already exists" in error


def test_own_clips_to_a_model_that_finds_each_sign_in_a_stream(cli, tmp_path):
    for label, move in MOVES.items():
        for signer, size in enumerate((0.8, 1, 1.2)):
            (folder := tmp_path / "moves" / label / f"signer-{signer}").mkdir(parents=True)
            write_clip(film(lambda t, m=move, s=size: [hand("V", *np.multiply(m(t), s))], 1.3), folder / "1.mp4")
    assert cli("train", tmp_path / "moves", "--out", tmp_path / "model")[0] == 0
    order = ["sideways", "up and down", "sideways"]
    frames = film(lambda t: [hand("V", *MOVES[order[int(t // 2)]](t % 2))] if t % 2 < 1.3 else [], 5.3)
    write_clip(frames, tmp_path / "three.mp4")
    signs = slr.load(tmp_path / "model").predict(tmp_path / "three.mp4").signs
    assert [sign.label for sign in signs] == order
    assert [sign.start for sign in signs] == pytest.approx([0, 2, 4], abs=0.35)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda root: (root / "wave").mkdir(), "'wave' has no photos or clips"),
        (lambda root: (root / "peace" / "broken.jpg").write_text("no"), "broken.jpg"),
        (lambda root: shutil.rmtree(root / "shaka"), "only 'peace'"),
        (lambda root: [Image.new("RGB", (64, 64)).save(file) for file in (root / "shaka").iterdir()], "file of: shaka"),
    ],
)
def test_a_bad_folder_is_named_before_training(cli, gestures, tmp_path, spoil, cause):
    spoil(shutil.copytree(gestures, tmp_path / "set"))
    status, _, error = cli("train", tmp_path / "set", "--out", tmp_path / "runs" / "model")
    assert status == 1 and cause in error
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RECIPE.replace("batch", "bacth"), "networks.0.bacth: unknown key"),
        (RECIPE + "settings = { widht = 3 }", "unknown setting 'widht'"),
        (RECIPE.replace("joint-mlp", "mlp"), "'mlp' is not one of"),
        (RECIPE.replace('"tiny"', "tiny"), "line 2"),
        (RECIPE.replace("gestures", "absent"), "absent"),
    ],
)
def test_a_bad_recipe_names_the_cause(cli, gestures, tmp_path, text, cause):
    (tmp_path / "r.toml").write_text(text)
    status, _, error = cli("train", tmp_path / "r.toml", "--data", gestures.parent, "--out", tmp_path / "out")
    assert status == 1 and cause in error


def test_an_interrupted_run_resumes_to_the_same_weights(cli, gestures, tmp_path, monkeypatch):
    (tmp_path / "r.toml").write_text(RECIPE)
    command = "train", tmp_path / "r.toml", "--data", gestures.parent, "--out"
    cli(*command, tmp_path / "whole")
    draw, draws = PointsFeed.draw, []

    def interrupted(self, count):
        draws.append(count)
        if len(draws) == 12:
            raise KeyboardInterrupt
        return draw(self, count)

    monkeypatch.setattr(PointsFeed, "draw", interrupted)
    assert cli(*command, tmp_path / "resumed")[0] == 130 and not (tmp_path / "resumed").exists()
    assert cli(*command, tmp_path / "resumed")[0] == 0
    assert len(draws) == 12 + 14
    whole, resumed = (load_file(tmp_path / run / "1-joint-mlp.safetensors") for run in ("whole", "resumed"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_a_crop_network_trains_and_joins_in(cli, gestures, tmp_path, photo):
    crops = (
        '[[networks]]\narchitecture = "crop-cnn"\nsettings = { pretrained = false }\nsize = 32\nsteps = 2\nbatch = 8'
    )
    (tmp_path / "r.toml").write_text("tight_crops = 1\n" + RECIPE + crops)
    assert cli("train", tmp_path / "r.toml", "--data", gestures.parent, "--out", tmp_path / "out")[0] == 0
    recognizer = slr.load(tmp_path / "out")
    assert [member.input for member in recognizer.shapes.config.members] == ["points", "crop"]
    assert recognizer.predict(photo).text in ("peace", "shaka")


@pytest.mark.parametrize("name", shipped_names())
def test_shipped_weights_match_their_recipe_and_their_torch_twins(name):
    (checkpoint,) = open_checkpoints(name)
    trained_from = json.loads((checkpoint.folder / "training.json").read_text())["recipe"]
    assert read_recipe(ROOT / "recipes" / f"{name}.toml") == Recipe.model_validate(trained_from)
    for member in checkpoint.config.members:
        offline = {"pretrained": False} if member.input == "crop" else {}
        model = ARCHITECTURES[member.architecture].build(len(checkpoint.config.labels) + 1, **member.settings | offline)
        model.load_state_dict(load_file((checkpoint.folder / member.file).with_suffix(".safetensors")))
        shape = {"points": (21, 3), "crop": (member.size, member.size, 3), "motion": (member.size, 2, 21, 5)}
        example = torch.rand(shape[member.input], generator=torch.manual_seed(0))
        example *= 255 if member.input == "crop" else 1
        expected = model.eval()(example[None])[0].detach().numpy()
        assert Network(checkpoint.folder / member.file)(example.numpy())[0] == pytest.approx(expected, abs=0.1)
