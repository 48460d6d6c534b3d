import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import slr
from slr.checkpoints import SHIPPED
from slr.errors import MediaError


def test_json_has_a_line_for_each_input_and_a_bad_one_stops_nothing(cli, photo, clip, tmp_path):
    (tmp_path / "bad.jpg").write_text("no")
    Image.new("RGB", (64, 64)).save(tmp_path / "wall.png")
    status, out, _ = cli("predict", tmp_path / "bad.jpg", photo, clip, tmp_path / "wall.png", "--json")
    bad, still, moving, wall = map(json.loads, out.splitlines())
    assert status == 1
    assert set(bad) == {"source", "error"} and "bad.jpg" in bad["error"]
    assert (still["source"], still["text"], moving["text"], wall["text"]) == (str(photo), "L", "CAB", "")
    assert set(moving["signs"][0]) == {"label", "start", "end", "confidence", "alternatives"}


def test_a_folder_is_read_in_order_without_its_other_files(cli, photo, tmp_path):
    (tmp_path / "inner").mkdir()
    for name in ("b.PNG", "inner/c.png", "a.png", ".hidden.png"):
        shutil.copy(photo, tmp_path / name)
    (tmp_path / "notes.txt").write_text("shopping list")
    status, out, _ = cli("predict", tmp_path)
    assert status == 0
    assert [line.split(" (")[0] for line in out.splitlines()] == [
        f"{tmp_path}/{n}: L" for n in ("a.png", "b.PNG", "inner/c.png")
    ]


def test_an_empty_folder_is_an_error(cli, tmp_path):
    status, out, error = cli("predict", tmp_path)
    assert (status, out) == (1, "") and "no photos or clips" in error


def test_models(cli):
    names = "asl-words ct-net digits dual-path ect-atso gwo-ctransnet isl-words letters lstm-3dcnn auto"
    assert " ".join(line.split()[0] for line in cli("models")[1].splitlines()) == names
    assert "".join(cli("models", "letters")[1].split()) == "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def test_live_keeps_the_text_when_the_camera_fails(cli, cab_frames, monkeypatch):
    def camera(number):
        yield from cab_frames
        raise MediaError(f"camera {number} stopped sending pictures")

    monkeypatch.setattr("slr.media.camera.camera_frames", camera)
    status, out, error = cli("live", "--no-window", "--camera", 2)
    assert (status, out) == (1, "CAB\n") and "camera 2 stopped" in error


def test_live_without_a_camera(cli, needs_opencv):
    status, _, error = cli("live", "--no-window", "--camera", 57)
    assert status == 1 and "camera 57 did not open" in error


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "no such model"),
        (lambda folder: (folder / "config.json").unlink(), "no config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (lambda folder: edit_config(folder, format_version=99), "newer slr"),
        (lambda folder: edit_config(folder, labels=["a", "b"]), "scores 24 labels"),
        (lambda folder: next(folder.glob("*.onnx")).write_bytes(b"junk"), "damaged"),
        (lambda folder: next(folder.glob("*.onnx")).unlink(), "missing"),
        (lambda folder: os.truncate(next(folder.glob("*.safetensors")), 5000), "safetensors: damaged"),
    ],
)
def test_a_bad_checkpoint_names_the_cause(cli, photo, tmp_path, damage, cause):
    damage(shutil.copytree(SHIPPED / "dual-path", tmp_path / "model"))
    status, out, error = cli("predict", photo, "--model", tmp_path / "model", "--json")
    assert (status, out) == (1, "") and cause in error


def test_a_folder_loads_like_a_name(photo, tmp_path):
    copy = shutil.copytree(SHIPPED / "letters", tmp_path / "copy")
    assert slr.load(copy).predict(photo) == slr.load("letters").predict(photo)


# Loaded into every Python process, forked reporters included. It notes an attempt and stops it.
WATCHER = """
import os, sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto", "urllib.Request"):
        with open(os.environ["WATCH_LOG"], "a") as log:
            print(event, arguments, file=log)
        raise OSError("no network in this test")
sys.addaudithook(watch)
"""


def test_recognising_is_offline_and_needs_neither_torch_nor_gradio(photo, clip, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    home, log = tmp_path / "home", tmp_path / "log"
    home.mkdir()
    # A bare environment: OpenVINO keeps quiet by itself where CI is set.
    bare = {"PATH": os.environ["PATH"], "HOME": str(home), "PYTHONPATH": str(tmp_path), "WATCH_LOG": str(log)}

    def python(code):
        return subprocess.run([sys.executable, "-c", code], env=bare, capture_output=True, text=True).stdout

    heavy = {"torch", "gradio", "mediapipe", "cv2", "jax", "openvino_telemetry", "huggingface_hub"}
    lines = python(
        f"import sys, slr.cli; slr.cli.main(['predict', '{photo}', '{clip}']); print({heavy} & set(sys.modules))"
    ).splitlines()
    assert lines[1:] == [f"{clip}: CAB", "set()"]
    assert not log.exists() and {file.parent for file in home.rglob("*.*") if file.is_file()} == {
        home / ".cache/slr/networks"
    }

    python("import socket; socket.create_connection(('127.0.0.1', 9))")
    assert "127.0.0.1" in log.read_text()  # the watcher works


def test_a_cluster_reads_a_folder_as_this_machine_does(cli, gestures, tmp_path, monkeypatch):
    monkeypatch.chdir(gestures)
    arguments = ["predict", "peace", "missing.jpg", "--model", "letters", "--json"]
    done = subprocess.run([sys.executable, "-m", "slr", *arguments, "--ray", "local"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == cli(*arguments)[:2] and done.stdout.count("\n") == 6
