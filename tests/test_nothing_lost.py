"""No command destroys what it did not write, whether it is run twice at once, killed, or short of disk."""

import json
import os
import shutil
import subprocess
import sys
import time

import httpx
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

import slr
from slr.benchmark.browser import chromium
from slr.benchmark.serving import SERVE, running
from slr.benchmark.speed.processes import time_predict
from slr.checkpoints import SHIPPED, file_hash
from slr.data.tracks import cache_folder, track_files
from slr.outputs import building
from slr.ui.server.storage import temporary_storage
from tests.conftest import TINY_RECIPE, require
from tests.test_app import click


@pytest.fixture
def training(gestures, tmp_path):
    (tmp_path / "r.toml").write_text(TINY_RECIPE)
    return "train", tmp_path / "r.toml", "--data", gestures.parent


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_second_training_on_one_out_is_refused_and_harms_nothing(cli, training, tmp_path):
    with building(tmp_path / "out", resumable=True) as work:
        (work / "result").mkdir()
        (work / "result/first").touch()
        status, _, error = cli(*training, "--out", tmp_path / "out")
        assert status == 1 and "another slr is writing it" in error
    assert [path.name for path in tmp_path.glob("out*/*")] == ["first"]


@pytest.mark.parametrize("command", ["train", "export"])
def test_a_folder_in_the_way_is_not_deleted_and_a_bad_out_is_refused(cli, training, tmp_path, command):
    (mine := tmp_path / "out.unfinished/result/thesis.txt").parent.mkdir(parents=True)
    mine.write_text("mine")
    arguments = training if command == "train" else ("export", "digits", "--format", "openvino")
    for out, cause in ((tmp_path / "out", "did not make it"), (mine / "out", "not a folder")):
        status, _, error = cli(*arguments, "--out", out)
        assert status == 1 and cause in error and mine.read_text() == "mine"


def test_what_a_killed_export_left_is_cleared_by_the_next(cli, tmp_path):
    killed = "import os, pathlib, slr.outputs as o\nwith o.building(pathlib.Path('out'), resumable=False) as w:\n"
    subprocess.run(
        [sys.executable, "-c", killed + " (w / 'result/half').mkdir(parents=True); os._exit(9)"], cwd=tmp_path
    )
    assert os.listdir(tmp_path) == ["out.unfinished"]
    assert cli("export", "digits", "--format", "openvino", "--out", tmp_path / "out")[0] == 0
    assert os.listdir(tmp_path) == ["out"] and not (tmp_path / "out/half").exists()


def test_workers_end_with_a_killed_parent():
    script = "import time, slr.workers as w\nlist(w.spread(time.sleep, [600] * 8))"
    with psutil.Popen([sys.executable, "-c", script]) as parent:
        workers = wait_until(lambda: [each for each in parent.children() if "spawn_main" in " ".join(each.cmdline())])
        wait_until(lambda: all(each.num_threads() > 1 for each in workers))
        parent.kill()
    wait_until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in workers))


@pytest.mark.parametrize("name", ["../escape", "/tmp/escape", "a\\nb", ".."])
def test_a_recipes_name_is_no_path(cli, training, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    status, _, error = cli(*training, "--set", f'name="{name}"')
    assert status == 1 and "--out" in error and os.listdir(tmp_path) == ["r.toml"]


def test_a_label_cannot_control_the_terminal(cli, photo, tmp_path):
    model = shutil.copytree(SHIPPED / "digits", tmp_path / "odd")
    config = json.loads((model / "config.json").read_text())
    labels = [f"{label}\n\x1b[2J\x9b" for label in config["labels"]]
    (model / "config.json").write_text(json.dumps(config | {"labels": labels, "poses": {}}))
    for arguments, lines in ((["models", model], 10), (["predict", photo, "--model", model], 1)):
        status, out, _ = cli(*arguments)
        assert status == 0 and out.count("\n") == lines and out.replace("\n", "").isprintable()


def test_an_emptied_track_is_made_again(photo):
    (load,) = track_files([photo])
    points = load().points
    (entry,) = cache_folder().glob(f"{file_hash(photo)}.npy")
    entry.write_bytes(b"")
    assert track_files([photo])[0]().points.tobytes() == points.tobytes()


def test_a_vast_one_bit_png_takes_little_memory(tmp_path):
    Image.new("1", (10_900, 10_900)).save(tmp_path / "vast.png")
    assert time_predict("digits", tmp_path / "vast.png")["megabytes"] < 550


@pytest.mark.parametrize("command", ["train", "export", "benchmark"])
def test_a_full_disk_is_named_and_leaves_no_half_file(training, gestures, tmp_path, command):
    arguments = {
        "train": training,
        "export": ("export", "digits", "--format", "openvino"),
        "benchmark": ("benchmark", "accuracy", gestures, "--split", "train", "--robustness", 0),
    }[command]
    require(shutil.which("prlimit"), "prlimit")  # with which no file may grow, much as on a full disk
    words = [
        "prlimit",
        "--fsize=2000",
        sys.executable,
        "-B",
        "-m",
        "slr",
        *map(str, arguments),
        "--out",
        tmp_path / "out",
    ]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1 and "could not be written" in done.stderr and "Traceback" not in done.stderr
    assert os.listdir(tmp_path) == ["r.toml"]


def test_on_a_full_disk_an_upload_frees_its_space_and_a_clip_keeps_its_text(needs_chromium, clip, tmp_path):
    most, settings = (
        clip.stat().st_size + 1000,
        {"env": os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}},
    )
    with running(SERVE, **settings) as (address, process), chromium() as page:
        require(psutil.LINUX, "Linux")
        psutil.Process(process).rlimit(psutil.RLIMIT_FSIZE, (most, psutil.RLIM_INFINITY))
        refusal = httpx.post(f"{address}/gradio_api/upload", files={"files": bytes(2 * most)}, trust_env=False)
        assert refusal.status_code == 507 and not any(path.is_file() for path in tmp_path.rglob("[!.]*"))
        page.goto(address)
        click(page, "Clips", "tab")
        page.locator("#upload input[type=file]").set_input_files(clip)
        expect(page.locator(".slr-text")).to_have_text("CAB")
        psutil.Process(process).rlimit(psutil.RLIMIT_FSIZE, (100, psutil.RLIM_INFINITY))
        page.get_by_role("radio", name="Letters").check()
        expect(page.locator("#summary")).to_contain_text("Letters")
        expect(page.locator("#summary")).to_contain_text("The downloads could not be made")
        expect(page.locator(".slr-text")).to_have_text(slr.load("letters").predict(clip).text)


def test_a_sweep_spares_a_running_job_and_a_start_sweeps_a_killed_server(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    killed = "import os, slr.ui.server.storage as s\nwith s.temporary_storage(1) as t:\n"
    killed += " (t.folder / 'left').touch(); os._exit(9)"
    subprocess.run([sys.executable, "-c", killed], env=os.environ | {"TMPDIR": str(tmp_path)})
    (tmp_path / "slr-uploads-not-ours/files").mkdir(parents=True)
    assert list(tmp_path.rglob("left"))
    with temporary_storage(30) as storage:
        assert not list(tmp_path.rglob("left")) and (tmp_path / "slr-uploads-not-ours/files").exists()
        (busy := storage.new_folder() / "busy").touch()
        (idle := storage.new_folder() / "idle").touch()
        with temporary_storage(30), storage.keeping(busy):
            storage.sweep(-1)
        assert busy.exists() and not idle.exists()
