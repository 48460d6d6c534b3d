import json
import re
import shutil
import subprocess
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import slr
from slr.checkpoints import SHIPPED, open_checkpoints, shipped_names
from slr.export import to_openvino
from slr.runtime.int8 import round_layer
from tests.conftest import ROOT, require
from tests.space import new_environment, uv


def size(folder):
    return sum(file.stat().st_size for part in open_checkpoints(folder) for file in part.files)


@pytest.fixture
def export(cli, tmp_path):
    def run(model, format, *flags):
        out = tmp_path / f"{format}{''.join(flags)}"
        status, printed, error = cli("export", model, "--format", format, *flags, "--out", out)
        assert status == 0, error
        assert [line.split()[0] for line in printed.splitlines()[-4:-1]] == ["Size", "Latency", "Agreement"]
        return out

    return run


@pytest.mark.parametrize(
    ("model", "format"), [(name, ("onnx", "openvino")[at % 2]) for at, name in enumerate(["auto", *shipped_names()])]
)
def test_every_shipped_model_quantises_without_its_data(export, photo, model, format):
    source, bundle = slr.load(model), slr.load(export(model, format, "--int8"))
    assert bundle.labels == source.labels and bundle.name == f"{model}-{format}-int8"
    if source.static:
        assert bundle.predict(photo).text == source.predict(photo).text


@pytest.mark.parametrize(("format", "shrinks"), [("onnx", 3), ("openvino", 2.5)])
def test_float_is_exact_and_int8_is_smaller(export, photo, format, shrinks):
    exact, small = export("dual-path", format), export("dual-path", format, "--int8")
    expected, actual = (slr.load(model).predict(photo).signs[0] for model in ("dual-path", exact))
    assert actual.confidence == pytest.approx(expected.confidence, abs=1e-4)
    assert size(exact) > shrinks * size(small)


def test_litert(export, photo):
    require(find_spec("litert_torch"), "LiteRT's converter: make litert")
    bundle = export("gwo-ctransnet", "litert", "--int8")
    assert (bundle / "1-gwo-ctransnet.tflite").read_bytes()[4:8] == b"TFL3"
    assert slr.load(bundle).predict(photo).text == slr.load("gwo-ctransnet").predict(photo).text


def test_a_bundle_runs_on_one_core_with_only_its_own_requirements(export, clip, tmp_path):
    """Without MediaPipe, torch, Gradio or slr's own copy of the tracker."""
    bundle = export("letters", "openvino", "--int8").rename(tmp_path / "moved")
    listed = re.findall(r"^- `(.+)`$", (bundle / "README.md").read_text(), re.MULTILINE)
    assert listed == sorted(file.relative_to(bundle).as_posix() for file in bundle.rglob("*") if file.is_file())
    assert "Apache License" in (bundle / "tracker/LICENSE").read_text() and (bundle / "tracker/NOTICE").exists()
    assert sum(file.stat().st_size for file in bundle.rglob("*")) < 15e6
    python = new_environment(tmp_path / "env", "-r", bundle / "requirements.txt")
    installed = uv("pip", "freeze", "--python", python).stdout.split()
    pins = {line.split()[0] for line in (ROOT / "constraints.txt").read_text().splitlines()}
    assert any(line.startswith("av==") for line in installed) and set(installed) <= pins
    shutil.copytree(ROOT / "slr", tmp_path / "slr", ignore=shutil.ignore_patterns("tflite"))
    command = ["taskset", "-c", "0", python, "-m", "slr", "predict", clip, "--model", "moved", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["text"] == "CAB"


def test_a_mismatch_leaves_nothing_behind(cli, monkeypatch, tmp_path):
    write = to_openvino.write
    monkeypatch.setattr(
        to_openvino, "write", lambda source, *rest: write(source.with_name(source.name.replace("1-", "3-")), *rest)
    )
    status, _, error = cli("export", "letters", "--format", "openvino", "--out", tmp_path / "out")
    assert status == 1 and "off its source's" in error and not list(tmp_path.iterdir())


def test_what_cannot_be_done_says_what_to_do(cli, export, photo, tmp_path):
    def refusal(*arguments):
        status, _, error = cli(*arguments)
        assert status == 1
        return error

    bundle, again = export("digits", "onnx"), ("--format", "onnx", "--int8", "--out")
    before = {file: file.stat().st_mtime_ns for file in bundle.rglob("*")}
    assert "already exists" in refusal("export", "letters", *again, bundle)
    assert before == {file: file.stat().st_mtime_ns for file in bundle.rglob("*")}
    assert "export its source, digits" in refusal("export", bundle, *again, tmp_path / "new")
    assert "use its source, digits" in refusal("explain", photo, "--model", bundle)
    bare = shutil.copytree(SHIPPED / "digits", tmp_path / "bare", ignore=shutil.ignore_patterns("*.npz"))
    assert "slr calibrate" in refusal("export", bare, *again, tmp_path / "new")
    shutil.copy(SHIPPED / "letters/1-joint-mlp.npz", bare)
    assert "slr calibrate" in refusal("export", bare, *again, tmp_path / "new")
    (bundle / "tracker/palm_detection_full.tflite").unlink()
    assert "missing or damaged" in refusal("predict", photo, "--model", bundle)


@given(st.integers(0, 999), st.floats(0, 1.5), st.booleans())
def test_a_rounded_layer_follows_the_float_one_however_uneven_its_channels(seed, decades, signed):
    rng = np.random.default_rng(seed)
    spread = 10 ** rng.uniform(0, decades, 32)
    inputs = rng.normal(size=(200, 32)).clip(None if signed else 0) * spread
    weights = (rng.normal(size=(16, 32)) / spread).astype(np.float32)
    layer = round_layer(weights, np.stack([inputs.min(0), inputs.max(0), inputs.mean(0)]))
    levels = (np.rint(inputs / layer.step) + layer.zero).clip(0, 255) - layer.zero
    errors = levels @ layer.weights.T * layer.scale + layer.bias - inputs @ weights.T
    assert np.abs(layer.weights).max() <= 63 and errors.std() < 0.04 * (inputs @ weights.T).std()
