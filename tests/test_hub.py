import json
import pickle
import shutil
import socket
import time
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers
from huggingface_hub import close_session, constants
from PIL import Image
from safetensors.torch import save

import slr
from slr.checkpoints import SHIPPED
from slr.recognition.external import close_up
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
        monkeypatch.setattr(time, "sleep", lambda _: None)  # between the client's own tries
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


def test_only_public_changes_an_existing_repository_and_only_once_the_commit_is_in(cli, hub):
    def private_after(*options):
        cli("push", "digits", "someone/signs", "--update", *options)
        return hub.repositories["someone/signs"]["private"]

    assert private_after() and private_after()
    hub.refusals["main"] = {"error": "Storage is full"}, 403
    assert private_after("--public")
    hub.refusals.clear()
    assert not private_after("--public") and not private_after()


@pytest.mark.parametrize(
    ("command", "action", "status", "content"),
    [
        ("deploy", "create", 402, {"error": "The server's own reason"}),
        ("push digits", "main", 403, {"error": "The server's own reason"}),
        ("push digits", "validate-yaml", 400, {"errors": [{"message": "The server's own reason"}]}),
        ("models", "resolve", 403, {"error": "The server's own reason"}),
    ],
)
def test_a_refusal_keeps_the_servers_reason(cli, hub, command, action, status, content):
    hub.refusals[action] = content, status
    status, _, error = cli(*command.split(), "someone/signs")
    assert status == 1 and "The server's own reason" in error


def test_a_cut_download_says_so_and_can_be_tried_again(cli, hub):
    cli("push", "digits", "someone/signs")
    hub.cut_after = 50_000
    with pytest.raises(slr.SlrError, match="was cut"):
        slr.load("someone/signs")
    hub.cut_after = None
    assert slr.load("someone/signs").name == "digits"


def test_behind_a_proxy_that_refuses_only_a_downloaded_model_loads(cli, hub, monkeypatch, request):
    cli("push", "digits", "someone/signs")
    slr.load("someone/signs")
    point_at(hub.address.replace("http:", "https:"), monkeypatch)
    for name, value in {"https_proxy": hub.address, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    close_session()  # a client reads these as it is made
    request.addfinalizer(close_session)
    assert slr.load("someone/signs").name == "digits"
    for command in ("models", "push digits"):
        status, _, error = cli(*command.split(), "someone/other")
        assert status == 1 and "proxy refused (407" in error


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
        ({"model_type": "timm_wrapper", "architecture": "hf-hub:someone/model"}, True, "has no architecture"),
        ({"architecture": "resnet10t", "num_classes": "many"}, True, "mistyped .num_classes"),
        ({"architecture": "resnet10t", "num_classes": 3, "model_args": [1]}, True, "mistyped .model_args"),
        (VIT | {"id2label": {"0": "a", "2": "b"}}, True, "no label number 1"),
        (VIT | {"hidden_size": "wide"}, True, "hidden_size"),
        ({"format_version": 99}, True, "newer slr"),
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


def assert_answers_as(folder, model, prepare):
    pixels = photo_of("L")
    image = Image.fromarray(pixels).crop(close_up(pixels, (hand := find_hands(pixels)[0])[0]))
    recognizer = slr.load(folder)
    assert recognizer.labels == ["k", "l", "m"]
    expected = model.eval()(prepare(image))
    expected = getattr(expected, "logits", expected)[0].softmax(0).tolist()
    assert recognizer.static.read_static(pixels, hand)[:3] == pytest.approx(expected, abs=1e-5)


def test_a_timm_model_that_transformers_saved(tmp_path):
    stored = timm.get_pretrained_cfg("test_resnet").to_dict()
    config = transformers.TimmWrapperConfig(
        architecture="test_resnet", pretrained_cfg=stored, id2label=dict(enumerate("klm"))
    )
    (model := transformers.TimmWrapperForImageClassification(config)).save_pretrained(tmp_path)
    processor = transformers.AutoImageProcessor.from_pretrained(tmp_path)
    assert_answers_as(tmp_path, model, lambda image: processor(image)["pixel_values"])


@pytest.mark.filterwarnings("ignore:Mapping deprecated")
@pytest.mark.parametrize(
    ("name", "settings", "stated"),
    [
        ("ssl_resnet18", {}, False),
        ("test_resnet.r160_in1k", {"in_chans": 1}, True),
        ("test_resnet", {"in_chans": 1}, False),
        ("test_vit", {"img_size": 64}, True),
    ],
)
def test_timm_models_with_an_old_name_one_channel_or_another_size(tmp_path, name, settings, stated):
    model = timm.create_model(name, num_classes=3, **settings)
    usual = timm.create_model(name).pretrained_cfg
    config = {"architecture": name, "num_classes": 3, "label_names": list("klm"), "pretrained_cfg": usual}
    (tmp_path / "config.json").write_text(json.dumps(config | {"model_args": settings if stated else None}))
    (tmp_path / "model.safetensors").write_bytes(save(model.state_dict()))
    own = {"input_size": (1, 160, 160), "mean": [0.5], "std": [0.5]} if "in_chans" in settings else {}
    own |= {"input_size": (3, 64, 64)} if "img_size" in settings else {}
    transform = timm.data.create_transform(**timm.data.resolve_data_config(pretrained_cfg=usual) | own)
    assert_answers_as(tmp_path, model, lambda image: transform(image.convert("L" if "mean" in own else "RGB"))[None])


def test_a_transformers_model_with_one_channel(tmp_path):
    config = transformers.ResNetConfig(
        num_channels=1, embedding_size=8, hidden_sizes=[8], depths=[1], id2label=dict(enumerate("klm"))
    )
    (model := transformers.ResNetForImageClassification(config)).save_pretrained(tmp_path)
    processor = transformers.ViTImageProcessor(image_mean=[0.4], image_std=[0.2], do_convert_rgb=False)
    processor.save_pretrained(tmp_path)
    assert_answers_as(tmp_path, model, lambda image: processor(image.convert("L"), return_tensors="pt")["pixel_values"])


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


def test_deploy_with_public_opens_an_existing_space(cli, hub):
    hub.repositories["someone/demo"] = space = {"private": True, "commits": [], "asked": {"type": "space"}}
    assert cli("deploy", "someone/demo", "--public")[0] == 0 and not space["private"]


def test_deploy_without_logging_in(cli, hub, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    status, _, error = cli("deploy", "someone/demo")
    assert status == 1 and "hf auth login" in error
