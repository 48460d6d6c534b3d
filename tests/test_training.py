import json
import math
import shutil

import numpy as np
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import load_file

import slr
from slr.checkpoints import open_checkpoints, shipped_names
from slr.media.writing import write_clip
from slr.models import restore
from slr.recognition.inputs.static import overlaid
from slr.rendering import draw_hands
from slr.runtime import CORES, open_network
from slr.training.backdrops import with_backdrops
from slr.training.examples import gather
from slr.training.network import sampler_for
from slr.training.pictures import with_joints
from slr.training.recipe import Recipe
from slr.training.recipe_files import read_recipe
from slr.training.samplers.static import PointsSampler
from slr.ui.catalogue import Catalogue
from tests.conftest import ROOT, require, require_hub
from tests.conftest import TINY_RECIPE as RECIPE
from tests.hands import film, hand

MOVES = {"up and down": lambda t: (0, math.sin(8 * t) / 2), "sideways": lambda t: (math.sin(8 * t), 0)}


@pytest.fixture(scope="module")
def moves(tmp_path_factory):
    root = tmp_path_factory.mktemp("own") / "moves"
    for label, move in MOVES.items():
        for signer, size in enumerate((0.8, 1, 1.2)):
            (folder := root / label / f"signer-{signer}").mkdir(parents=True)
            write_clip(film(lambda t, m=move, s=size: [hand("V", *np.multiply(m(t), s))], 1.3), folder / "1.mp4")
    return root


@pytest.fixture
def train(cli, gestures, tmp_path):
    """Trains the tiny recipe with these changes, and gives the checkpoint's folder."""

    def run(*changes, data=gestures.parent):
        (tmp_path / "r.toml").write_text(RECIPE)
        out = tmp_path / f"run-{len(list(tmp_path.iterdir()))}"
        status, _, error = cli("train", tmp_path / "r.toml", "--data", data, "--out", out, "--set", *changes)
        assert status == 0, error
        return out

    return run


def weights(folder):
    return torch.cat([tensor.float().flatten() for tensor in load_file(next(folder.glob("*.safetensors"))).values()])


def curve(folder):
    return next(iter(json.loads((folder / "training.json").read_text())["curves"].values()))


def test_own_photos_to_a_model_that_predict_and_serve_accept(cli, gestures, tmp_path):
    assert cli("train", gestures, "--out", tmp_path / "model")[0] == 0
    Image.fromarray(draw_hands([hand("Y", 1)])[:, ::-1]).save(tmp_path / "new.jpg")
    assert (
        json.loads(cli("predict", tmp_path / "new.jpg", "--model", tmp_path / "model", "--json")[1])["text"] == "shaka"
    )
    catalogue = Catalogue([str(tmp_path / "model")])
    assert catalogue.recognizer(catalogue.titles[0]).labels == ["peace", "shaka"]
    assert "peace, shaka" in (tmp_path / "model" / "README.md").read_text()
    status, _, error = cli("train", gestures, "--out", tmp_path / "model")
    assert status == 1 and "already exists" in error


def test_a_sign_net_trains_and_its_encoder_starts_another_vocabulary(train, moves):
    settings = "data.path=moves", "architecture=sign-net", "size=12", "optimizer=muon", "bfloat16=true", "keep=last"
    small = 'settings={width=48, blocks="c", embedding=40}', "learning_rate=1e-2", "batch=32", "checks=1"
    first = train(*settings, *small, "steps=80", data=moves.parent)
    renamed = 'data.labels={sideways="no", "up and down"="yes"}'
    second = train(*settings, *small, "steps=20", renamed, f"start_from={first}", data=moves.parent)
    clip = moves / "sideways/signer-2/1.mp4"
    assert [slr.load(model).lookup(clip)[0].label for model in (first, second)] == ["sideways", "no"]


def test_own_clips_to_a_model_that_finds_each_sign_in_a_stream(cli, moves, tmp_path):
    assert cli("train", moves, "--out", tmp_path / "model")[0] == 0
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
        (RECIPE + 'settings = { width = "wide" }', "width"),
        (RECIPE.replace("[[networks]]", 'skip_labels = ["Peace"]\n[[networks]]'), "names the label 'Peace'"),
        (RECIPE + "overlay = true", "only to a crop or a frame"),
        ('extends = "r.toml"' + RECIPE, "extends itself"),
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
    draw, draws = PointsSampler.draw, []

    def interrupted(self, count):
        draws.append(count)
        if len(draws) == 12:
            raise KeyboardInterrupt
        return draw(self, count)

    monkeypatch.setattr(PointsSampler, "draw", interrupted)
    assert cli(*command, tmp_path / "resumed")[0] == 130 and not (tmp_path / "resumed").exists()
    assert cli(*command, tmp_path / "resumed")[0] == 0
    assert len(draws) == 12 + 14 + 1  # the last is for int8
    whole, resumed = (load_file(tmp_path / run / "1-joint-mlp.safetensors") for run in ("whole", "resumed"))
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_a_crop_network_trains_and_joins_in(cli, gestures, tmp_path):
    crops = (
        '[[networks]]\narchitecture = "crop-cnn"\nsettings = { pretrained = false }\nsize = 32\nsteps = 2\nbatch = 8'
    )
    (tmp_path / "r.toml").write_text("tight_crops = 1\n" + RECIPE + crops)
    assert cli("train", tmp_path / "r.toml", "--data", gestures.parent, "--out", tmp_path / "out")[0] == 0
    recognizer = slr.load(tmp_path / "out")
    assert [member.input for member in recognizer.static.config.members] == ["points", "crop"]
    assert [recognizer.predict(draw_hands([hand(shape)])).text for shape in "VY"] == ["peace", "shaka"]


def test_two_processes_share_the_batches_and_write_one_checkpoint(cli, gestures, train, tmp_path):
    require((torch.cuda.device_count() or CORES) > 1, "two GPUs, or two cores without one")
    alone = train("batch=8")
    command = "train", tmp_path / "r.toml", "--data", gestures.parent, "--out", tmp_path / "pair", "--processes", 2
    assert cli(*command)[0] == 0
    assert "processes: 2" in json.loads((tmp_path / "pair/training.json").read_text())["hardware"]
    # The first process draws the very batches of the run alone, so any difference is the second one's gradients.
    assert not torch.allclose(weights(alone), weights(tmp_path / "pair"), atol=1e-3)
    assert slr.load(tmp_path / "pair").predict(draw_hands([hand("Y")])).text == "shaka"


def test_a_seed_fixes_the_weights(train):
    first, again, other = (weights(train(f"seed={seed}")) for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)


def test_training_can_go_on_from_a_checkpoint(train):
    first = train("steps=60")
    fresh, further = (curve(train("steps=1", *changes))[0] for changes in ([], [f"start_from={first}"]))
    assert further["train_loss"] < 0.7 * fresh["train_loss"]


def test_training_stops_early_once_val_stops_improving(train):
    stuck = "architecture=dual-path", "size=32", "learning_rate=1e-12", "keep=accuracy"
    monotonous = [point["step"] for point in curve(train(*stuck, "steps=40", "checks=40", "patience=3"))]
    assert monotonous == list(range(1, len(monotonous) + 1)) and len(monotonous) < 40


def test_each_addition_to_the_loss_changes_what_is_learned(train):
    base = (
        "architecture=dual-path",
        "size=32",
        "steps=12",
        "checks=1",
        "batch=8",
        "schedule=constant",
        'data.unlabelled=["val"]',
    )
    plain = weights(train(*base))
    assert torch.equal(plain, weights(train(*base)))
    for addition in ("mixup", "cutmix", "adversarial", "contrastive", "adaptation"):
        assert not torch.equal(plain, weights(train(*base, f"objective.{addition}=1"))), addition


@pytest.mark.parametrize("reads", ["crop", "frame"])
def test_joints_drawn_in_training_stay_on_the_hand(gestures, reads):
    jitter = {"smallest_area": 0.8, "degrees": 40, "flip": True, "aspect": 1.3}
    network = {"architecture": "dual-path", "input": reads, "size": 96, "steps": 1, "jitter": jitter}
    recipes = [
        Recipe(name="", data=[{"path": "gestures"}], networks=[network | {"overlay": on}]) for on in (False, True)
    ]
    batches = []
    for recipe in recipes:
        sampler = sampler_for(recipe.networks[0], recipe, gather(recipe, gestures.parent))
        torch.manual_seed(0)
        batches.append(sampler.draw(8)[0])
    plain, drawn = batches
    under = plain[(drawn - plain).abs().amax(-1) > 2]
    is_skin = under[:, 0] > under[:, 2] + 20
    assert len(under) > 300 and is_skin.float().mean() > 0.9 > 0.5 > (plain[..., 0] > plain[..., 2] + 20).float().mean()


@pytest.mark.parametrize(
    "changes",
    [
        ("architecture=ect", "size=32", "frames=2"),
        ("architecture=3d-cnn", "size=16", "frames=8"),
        (
            "architecture=gwo-ctransnet",
            "input=clip",
            "size=16",
            "frames=4",
            "settings.words=sentence-transformers/all-MiniLM-L6-v2",
        ),
    ],
)
def test_networks_on_a_clips_pixels_train_and_read_a_stream(train, moves, changes):
    if "words" in changes[-1]:
        require_hub(changes[-1].partition("=")[2])
    out = train("data.path=moves", "steps=3", "batch=4", "checks=1", *changes, data=moves.parent)
    stream = slr.load(out).stream()
    updates = [
        stream.push(frame.pixels, frame.time) for frame in film(lambda t: [hand("V", math.sin(8 * t))] * (t < 1), 1.5)
    ]
    assert updates[-1].status != "signing" and (updates[-1].guesses.keys() == MOVES.keys() or updates[-1].status)
    if "words" in changes[-1]:
        assert load_file(next(out.glob("*.safetensors")))["meanings"].norm(dim=1) == pytest.approx([1] * 3, abs=1e-3)


def test_a_baseline_that_the_hub_lacks_or_a_diverging_run_is_named(cli, gestures, tmp_path):
    (tmp_path / "r.toml").write_text(RECIPE)
    command = "train", tmp_path / "r.toml", "--data", gestures.parent, "--out", tmp_path / "out", "--set"
    assert "Unknown model" in cli(*command, "architecture=timm", "size=32", "settings.backbone=resnot18")[2]
    assert (
        "3 heads do not divide"
        in cli(*command, "architecture=dual-path", "size=32", "settings.heads=3", "settings.width=32")[2]
    )
    assert "lower its learning_rate" in cli(*command, "learning_rate=1e30")[2]


def test_every_recipe_is_valid_and_the_papers_eleven_baselines_have_one():
    recipes = [*ROOT.glob("recipes/*.toml"), *ROOT.glob("recipes/papers/*"), *ROOT.glob("recipes/baselines/*")]
    assert len({read_recipe(path).name for path in recipes}) == len(recipes)
    baselines = [read_recipe(path).networks[0] for path in ROOT.glob("recipes/baselines/*")]
    assert len(baselines) == 11 and all(timm.get_pretrained_cfg(each.settings["backbone"]) for each in baselines)


@pytest.mark.parametrize("name", shipped_names())
def test_shipped_weights_match_their_recipe_and_load_into_torch(name):
    recipe = read_recipe(ROOT / "recipes" / f"{name}.toml")
    parts = [recipe] if isinstance(recipe, Recipe) else [recipe.held, recipe.moving]
    for checkpoint, part in zip(open_checkpoints(name), parts, strict=True):
        assert part == Recipe.model_validate(json.loads((checkpoint.folder / "training.json").read_text())["recipe"])
        for member in checkpoint.config.members:
            example = torch.rand(member.shape, generator=torch.manual_seed(0)) * (255 if member.shape[-2] > 21 else 1)
            expected = restore(checkpoint, member)(example[None])[0].detach().numpy()
            assert open_network(checkpoint.folder / member.file)(example.numpy())[0] == pytest.approx(expected, abs=0.1)


def test_pruning_zeroes_its_share_of_the_weights_that_are_kept(train):
    stored = load_file(next(train("prune=0.7").glob("*.safetensors")))
    zeros = [
        (tensor == 0).float().mean().item() for tensor in stored.values() if tensor.dim() > 1 and tensor.numel() > 1024
    ]
    assert len(zeros) > 2 and zeros == pytest.approx([0.7] * len(zeros), abs=0.01)


def test_a_student_follows_its_teacher_even_against_the_labels(cli, train, gestures, tmp_path):
    contrary = train('data.labels={peace="shaka", shaka="peace"}', "steps=60")
    student = train(f"distil.teacher={contrary}", "distil.weight=20", "steps=60", "keep=last")
    assert slr.load(student).predict(draw_hands([hand("Y")])).text == "peace"
    assert cli("export", student, "--format", "onnx", "--int8", "--out", tmp_path / "bundle")[0] == 0
    (student / "1-joint-mlp.npz").unlink()
    assert cli("calibrate", student, "--data", gestures.parent)[0] == 0 and (student / "1-joint-mlp.npz").exists()
    arguments = "--data", gestures.parent, "--out", tmp_path / "none", "--set", "distil.teacher=digits"
    assert "does not know the label 'peace'" in cli("train", tmp_path / "r.toml", *arguments)[2]


def test_a_fresh_teacher_answers_for_each_augmented_crop(train):
    contrary = train('data.labels={peace="shaka", shaka="peace"}', "steps=60")
    pictures = "architecture=gwo-ctransnet", "size=32", "overlay=true", "drawn=0.5", "settings.width=16"
    taught = f"distil.teacher={contrary}", "distil.weight=20", "distil.fresh=true"
    student = train(*pictures, *taught, "steps=120", "keep=last", "checks=1")
    assert [slr.load(student).predict(draw_hands([hand(shape)])).text for shape in "YV"] == ["peace", "shaka"]


def test_frozen_weights_stay_as_they_began_and_a_misspelt_pattern_is_refused(cli, train, gestures, tmp_path):
    short, long = (load_file(next(train('freeze=["stem.*"]', f"steps={n}").glob("*.safetensors"))) for n in (2, 20))
    assert [torch.equal(short[name], long[name]) for name in ("stem.1.weight", "block.2.weight")] == [True, False]
    arguments = "--data", gestures.parent, "--out", tmp_path / "none", "--set", 'freeze=["stern.*"]'
    assert "no weight of joint-mlp has a name like 'stern.*'" in cli("train", tmp_path / "r.toml", *arguments)[2]


def test_a_made_up_backdrop_leaves_the_hands_as_they_were():
    torch.manual_seed(0)
    frames, near = torch.full((40, 3, 32, 32), 0.2), torch.zeros(40, 1, 32, 32)
    near[..., 8:24, 8:24] = 1
    changed = (with_backdrops(frames, near, 0.5) != frames).any(1)
    assert not changed[:, 8:24, 8:24].any() and 12 < changed.flatten(1).any(1).sum() < 28


def test_a_crop_gets_its_backdrop_behind_the_hand(gestures):
    network = {"architecture": "dual-path", "size": 64, "steps": 1, "jitter": {"degrees": 30, "flip": True}}
    batches = []
    for share in (0, 1):
        recipe = Recipe(name="", data=[{"path": "gestures"}], networks=[network | {"backdrops": share}])
        sampler = sampler_for(recipe.networks[0], recipe, gather(recipe, gestures.parent))
        torch.manual_seed(0)
        batches.append(sampler.draw(16))
    changed = (batches[0].inputs - batches[1].inputs).abs().amax(-1) > 2
    across, down = (batches[0].joints[..., :2] * 64).long().clamp(0, 63).unbind(-1)
    assert changed.float().mean() > 0.2 and changed[torch.arange(16)[:, None], down, across].float().mean() < 0.05


def test_training_draws_the_overlay_that_recognition_draws():
    torch.manual_seed(0)
    photos, places = torch.randint(256, (2, 48, 48, 3), dtype=torch.uint8), torch.rand(2, 21, 2) * 1.2 - 0.1
    places[1] = torch.nan
    drawn = with_joints(photos.float(), places)
    assert np.array_equal(drawn[0], overlaid(photos[0].numpy(), places[0].numpy())) and drawn[1].equal(photos[1])
