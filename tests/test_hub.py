import json
import pickle
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers
from huggingface_hub import constants
from PIL import Image
from safetensors.torch import save

import slr
from slr.checkpoints import SHIPPED
from slr.recognition.foreign import close_up
from slr.tracking import find_hands
from tests.conftest import require_hub
from tests.hands import photo_of
from tests.stand_in_hub import TOKEN, commit_of, stand_in_hub


def point_at(address, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", address)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with stand_in_hub() as server:
        point_at(server.address, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield server


def offer(hub, files):
    hub.repositories["someone/model"] = {"private": False, "commits": [files]}
    return "someone/model"


@pytest.mark.parametrize("name", ["digits", "lstm-3dcnn"])
def test_a_pushed_checkpoint_loads_by_its_id_with_a_card(cli, hub, photo, tmp_path, name):
    folder = shutil.copytree(SHIPPED / name, tmp_path / "run")
    (folder / "my-notes.txt").write_text("not for the Hub")
    assert cli("push", folder, "someone/signs")[:2] == (0, f"{hub.address}/someone/signs\n")
    (files,) = hub.repositories["someone/signs"]["commits"]
    assert hub.repositories["someone/signs"]["private"] and "my-notes.txt" not in files
    assert b'slr.load("someone/signs")' in files["README.md"]
    assert slr.load("someone/signs").predict(photo) == slr.load(name).predict(photo)


def test_an_existing_repository_takes_update_and_keeps_its_revisions(cli, hub, monkeypatch):
    assert cli("push", "digits", "someone/signs", "--public")[0] == 0
    assert "--update" in cli("push", "dual-path", "someone/signs")[2]
    assert cli("push", "dual-path", "someone/signs", "--update")[0] == 0
    first = commit_of(hub.repositories["someone/signs"]["commits"][0])
    monkeypatch.delenv("HF_TOKEN")
    assert slr.load("someone/signs").name == "dual-path"
    assert slr.load("someone/signs", first).name == slr.load(f"someone/signs@{first}").name == "digits"
    assert "hf auth login" in cli("push", "digits", "someone/other")[2]


def test_each_reason_that_a_download_fails_is_named(cli, hub, photo, monkeypatch):
    def reason(name):
        status, _, error = cli("predict", photo, "--model", name)
        assert status == 1
        return error

    cli("push", "digits", "someone/secret")
    assert "no such revision" in reason("someone/secret@v9")
    assert "no config.json" in reason(offer(hub, {"README.md": b""}))
    monkeypatch.delenv("HF_TOKEN")
    assert "or it is private" in reason("someone/secret") and "no such repository" in reason("someone/absent")
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        point_at(f"http://127.0.0.1:{unanswered.getsockname()[1]}", monkeypatch)
        assert "cannot be reached" in reason("someone/far")
        assert "cannot be reached" in cli("push", "digits", "someone/far")[2]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


VIT = {"architectures": ["ViTForImageClassification"], "model_type": "vit"}


@pytest.mark.parametrize(
    ("config", "has_safetensors", "cause"),
    [
        (VIT, False, "never loads pickled"),
        (VIT | {"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}, True, "own code"),
        ({"architectures": ["BertModel"]}, True, "nor an image classifier: it is 'BertModel'"),
        ({"architecture": "hf-hub:someone/model", "num_classes": 3}, True, "has no architecture"),
        ({"architecture": "resnet10t", "num_classes": 3}, True, "damaged"),
        ({"format_version": 2}, True, "newer slr"),
    ],
)
def test_an_unsuitable_repository_is_refused_without_fetching_code_or_pickles(
    hub, tmp_path, config, has_safetensors, cause
):
    files = {
        "config.json": json.dumps(config).encode(),
        "pytorch_model.bin": pickle.dumps(Trap(tmp_path / "ran")),
        "own.py": f"open({str(tmp_path / 'ran')!r}, 'w')".encode(),
    } | ({"model.safetensors": save({"x": torch.zeros(1)})} if has_safetensors else {})
    with pytest.raises(slr.SlrError, match=cause):
        slr.load(offer(hub, files))
    assert not (tmp_path / "ran").exists() and not {"pytorch_model.bin", "own.py"} & set(hub.asked)


def test_a_community_model_spells_with_its_own_labels(cli, clip, photo, tmp_path):
    config = transformers.ViTConfig(
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        image_size=32,
        id2label={0: "k", 1: "l"},
    )
    model = transformers.ViTForImageClassification(config)
    model.classifier.bias.data = torch.tensor([0.0, 9])
    model.save_pretrained(tmp_path / "model")
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(tmp_path / "model")
    assert set(slr.load(tmp_path / "model").predict(clip).text) == {"l"}
    (tmp_path / "set/test/L").mkdir(parents=True)
    shutil.copy(photo, tmp_path / "set/test/L")
    out = cli(
        "benchmark",
        "accuracy",
        tmp_path / "set",
        "--model",
        tmp_path / "model",
        "--robustness",
        0,
        "--records",
        tmp_path,
    )[1]
    assert json.loads(out)["scores"]["accuracy"] == 1


def by_timm(name, image):
    model = timm.create_model(f"hf-hub:{name}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    confidence, best = model(transform(image)[None])[0].softmax(0).max(0)
    return timm.data.ImageNetInfo().index_to_description(int(best)), confidence.item()


def by_transformers(name, image):
    best = transformers.pipeline("image-classification", name)(image)[0]
    return best["label"], best["score"]


@pytest.mark.parametrize(
    ("name", "reference"), [("timm/resnet18.a1_in1k", by_timm), ("microsoft/resnet-50", by_transformers)]
)
def test_real_hub_models_answer_as_their_own_libraries_do(name, reference):
    require_hub(name)
    pixels = photo_of("L")
    label, confidence = reference(name, Image.fromarray(pixels).crop(close_up(pixels, find_hands(pixels)[0][0])))
    recognizer = slr.load(name, "main")
    (sign,) = recognizer.predict(pixels).signs
    assert (sign.label, sign.confidence) == (label, pytest.approx(confidence, abs=1e-3))
    assert len(set(recognizer.labels)) == 1000 and recognizer.predict(np.zeros_like(pixels)).text == ""


def test_deploy_creates_a_space_and_then_updates_it(cli, hub):
    status, listing, _ = cli("deploy", "someone/demo", "--dry-run")
    assert status == 0 and not hub.repositories and not hub.asked
    assert cli("deploy", "someone/demo")[:2] == (0, f"{hub.address}/spaces/someone/demo\n")
    space = hub.repositories["someone/demo"]
    (files,) = space["commits"]
    assert space["private"] and space["asked"]["sdk"] == "gradio"
    assert list(files) == [line.split()[1] for line in listing.splitlines()[:-1]]
    assert not [name for name in files if name.startswith(("tests", "recipes", "slr/training", ".")) or ".pyc" in name]
    files |= {"slr/gone.py": b"from an older version", "notes.md": b"the owner's own"}
    assert cli("deploy", "someone/demo")[0] == 0
    assert set(files) - set(space["commits"][1]) == {"slr/gone.py"}


def test_deploy_without_logging_in(cli, hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    status, _, error = cli("deploy", "someone/demo")
    assert status == 1 and "hf auth login" in error
