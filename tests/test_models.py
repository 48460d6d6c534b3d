"""Every architecture, and the papers' own figures for them."""

import numpy as np
import pytest
import torch
import xgboost
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from scipy import ndimage
from sklearn.svm import SVC

from slr.checkpoints import Design
from slr.models import ARCHITECTURES, build, filters
from slr.models.storage import pack, unpack
from slr.models.transformer import Attention
from slr.runtime import open_network
from slr.training.saving import save_network

SMALL = {"backbone": "test_resnet"}
DESIGNS = [
    ("joint-mlp", "points", {}),
    ("crop-cnn", "crop", {"backbone": "test_efficientnet"}),
    ("motion-net", "motion", {}),
    ("sign-net", "motion", {"blocks": "ca"}),
    ("ct-net", "crop", {"backbone": "test_convnext", "layers": 1, "heads": 4}),
    *(("dual-path", "crop", {"fusion": fusion}) for fusion in ("multiply", "add", "subtract", "concatenate")),
    *(("dual-path", "frame", {"parts": parts}) for parts in ("cnn", "transformer")),
    ("gwo-ctransnet", "crop", {"kernel": 5}),
    ("gwo-ctransnet", "clip", {"words": "not needed to build it"}),
    ("ect", "clip", {}),
    ("ect", "crop", {}),
    ("ect", "clip", {"grain": False, "cnn": False, "irffn": False}),
    ("lstm", "trail", {}),
    ("3d-cnn", "clip", {"dense": 8}),
    ("3d-cnn", "motion", {"dense": 8}),
    ("timm", "frame", SMALL),
    ("timm", "frame", {"backbone": "test_vit.r160_in1k"}),
    ("features-svm", "frame", SMALL),
    ("features-xgboost", "frame", SMALL),
]


def model_of(architecture, reads, settings, outputs=4, size=32, frames=8):
    torch.manual_seed(0)
    design = Design(
        architecture=architecture,
        input=reads,
        settings=settings,
        size=size,
        frames=frames * (reads in ("clip", "trail")),
    )
    return build(design, outputs, pretrained=False), design


def count(model):
    return sum(weight.numel() for weight in model.parameters())


def test_every_architecture_is_tried_here():
    assert {name for name, *_ in DESIGNS} == set(ARCHITECTURES)


@pytest.mark.parametrize(("architecture", "reads", "settings"), DESIGNS)
def test_an_exported_network_answers_as_torch_does(architecture, reads, settings, tmp_path):
    model, design = model_of(architecture, reads, settings)
    for layer in model.modules():
        if isinstance(layer, Attention):
            torch.nn.init.normal_(layer.join.weight, std=0.3)  # it starts at zero, which would hide a fault
    inputs = torch.rand(12, *design.shape) * (255 if reads in ("crop", "frame", "clip") else 1)
    if hasattr(model, "solve"):
        model.solve(model.eval().features(inputs), torch.arange(12) % 3)
    else:
        model(inputs).sum().backward()
        assert all(weight.grad is not None for weight in model.parameters())  # or several processes would stall
    save_network(model, inputs[:3].flip(1), tmp_path / "net.onnx", "float32" if hasattr(model, "solve") else "int8")
    fresh = torch.rand_like(inputs[0]) * inputs.max()
    assert open_network(tmp_path / "net.onnx")(fresh.numpy())[0] == pytest.approx(
        model(fresh[None])[0].detach().numpy(), abs=0.02
    )


def test_ct_net_has_the_papers_parameters_and_49_tokens():
    model, _ = model_of("ct-net", "frame", {}, outputs=29)
    seen = []
    for layer in model.modules():
        if isinstance(layer, Attention):
            layer.softmax.register_forward_hook(lambda _, __, out: seen.append(tuple(out.shape)))
    with torch.no_grad():
        model(torch.zeros(1, 224, 224, 3))
    assert count(model) == 38_870_397 and seen == [(1, 8, 49, 49)] * 2


def test_the_lstm_and_3d_cnn_have_the_papers_sizes():
    assert count(model_of("lstm", "trail", {}, outputs=36)[0]) == pytest.approx(155_000, rel=0.01)
    assert count(model_of("3d-cnn", "clip", {}, outputs=12, frames=16)[0]) == pytest.approx(2.1e6, rel=0.02)


@pytest.mark.parametrize("classes", [2, 4])
def test_two_stage_classifiers_agree_with_their_libraries(classes):
    rng = np.random.default_rng(0)
    targets = np.arange(160) % classes
    features = (rng.normal(size=(160, 6)) + 2.5 * np.eye(6)[targets]).astype(np.float32)
    known, new = slice(120), slice(120, None)

    def ours(architecture):
        model, _ = model_of(architecture, "frame", SMALL, outputs=classes + 1)
        model.solve(torch.tensor(features[known]), torch.tensor(targets[known]))
        return model.classify(torch.tensor(features[new])).softmax(1).numpy()[:, :classes]

    assert (
        ours("features-svm").argmax(1)
        == SVC(C=10, break_ties=True).fit(features[known], targets[known]).predict(features[new])
    ).all()
    settings = {"objective": "multi:softprob", "num_class": classes, "base_score": 0, "max_depth": 4, "max_bin": 32}
    booster = xgboost.train(settings | {"colsample_bytree": 0.3}, xgboost.DMatrix(features[known], targets[known]), 100)
    assert ours("features-xgboost") == pytest.approx(booster.predict(xgboost.DMatrix(features[new])), abs=1e-4)


@given(st.integers(0, 10**6), st.integers(3, 12), st.integers(3, 12))
def test_the_median_filter_is_scipys(seed, rows, columns):
    picture = np.random.default_rng(seed).random((rows, columns), np.float32)
    assert (
        filters.median(torch.tensor(picture)[None, None])[0, 0].numpy()
        == ndimage.median_filter(picture, 3, mode="nearest")
    ).all()


def test_equalising_is_close_to_pillows():
    shades = np.random.default_rng(0).normal(90, 25, (96, 96)).clip(0, 255).astype(np.uint8)
    ours = filters.equalise(torch.tensor(shades / 255).float()[None, None])[0, 0].numpy()
    assert np.abs(ours - np.asarray(ImageOps.equalize(Image.fromarray(shades))) / 255).mean() < 0.02


def test_edges_and_threshold_find_a_bright_squares_rim():
    picture = torch.zeros(1, 1, 40, 40)
    picture[..., 10:30, 10:30] = 1
    assert filters.canny(picture)[0, 0, 20].nonzero().flatten().tolist() == [9, 10, 29, 30]
    assert filters.adaptive_threshold(picture)[0, 0, 20].nonzero().flatten().tolist() == [
        *range(10, 15),
        *range(25, 30),
    ]


@given(st.integers(0, 10**6))
def test_int8_keeps_each_channel_to_its_own_scale(seed):
    weight = torch.randn(32, 64, generator=torch.manual_seed(seed)) * torch.logspace(-4, 2, 32)[:, None]
    error = (unpack(pack({"weight": weight}, "int8"))["weight"] - weight).abs().amax(1)
    assert (error <= weight.abs().amax(1) / 250).all()
