"""Containers, Windows, Apple silicon and GPUs, each through a stand-in."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import slr
from slr.benchmark.speed import processes
from slr.checkpoints import SHIPPED
from slr.cli.hints import model_argument
from slr.runtime import CORES
from slr.ui.catalogue import Catalogue
from slr.ui.server.storage import Storage
from tests.conftest import TINY_RECIPE

LARGE_HOST = """
import builtins, io, os, sys
os.cpu_count, os.sched_getaffinity = lambda: 16, lambda _: set(range(16))
quota, exists, read = "/sys/fs/cgroup/cpu.max", os.path.exists, open
os.path.exists = lambda path: path == quota or exists(path)
builtins.open = lambda path, *a, **k: io.StringIO(sys.argv[1]) if path == quota else read(path, *a, **k)
from slr.ui.server.limits import LIVE_VISITORS
print(LIVE_VISITORS)
"""


@pytest.mark.parametrize(
    ("quota", "stated", "visitors"),
    [("200000 100000", "", 16), ("max 100000", "2", 16), ("400000 100000", "8", 32), ("max 100000", "many", 128)],
)
def test_a_container_admits_visitors_by_its_own_cores_and_not_its_hosts(quota, stated, visitors):
    command = [sys.executable, "-c", LARGE_HOST, quota]
    assert int(subprocess.check_output(command, env=os.environ | {"CPU_CORES": stated})) == visitors


def test_a_float_export_with_packed_weights_passes_its_check(cli, tmp_path):
    """Only a processor with VNNI can fail this."""
    status, out, _ = cli("export", "ct-net", "--format", "openvino", "--out", tmp_path / "bundle")
    assert status == 0 and "scores 0.00% apart" in out


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_loaded_model_maps_no_file_since_windows_could_not_move_it(cli, tmp_path):
    assert cli("export", "digits", "--format", "openvino", "--out", tmp_path / "bundle")[0] == 0
    loaded = [slr.load(tmp_path / "bundle"), slr.load(shutil.copytree(SHIPPED / "digits", tmp_path / "copy"))]
    assert str(tmp_path) not in Path("/proc/self/maps").read_text(), loaded


def test_redirected_output_holds_any_script_whatever_the_code_page(photo, tmp_path):
    shutil.copy(photo, tmp_path / "नमस्ते.png")
    command = [sys.executable, "-m", "slr", "predict", "नमस्ते.png", "गायब.png"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.stdout.decode().startswith("नमस्ते.png: L") and done.stderr.decode().startswith("slr: गायब.png")


def test_a_path_outside_the_uploads_is_refused_without_being_looked_up(tmp_path, monkeypatch):
    storage, looked_up = Storage(tmp_path, 1), []
    with monkeypatch.context() as patch:
        patch.setattr(Path, "resolve", lambda path: looked_up.append(path) or path)
        places = "//host/share/a.png", r"\\host\share\a.png", f"{tmp_path}/../a.png", f"{tmp_path}/a.png"
        held = [storage.holds(place) for place in places]
    assert held == [False, False, False, True] and looked_up == [tmp_path / "a.png"]


def test_a_process_is_measured_without_the_resource_module(monkeypatch):
    monkeypatch.setattr(processes, "find_spec", lambda name: None)
    monkeypatch.setattr(processes, "_TIMER", "raise ModuleNotFoundError('resource')")
    work = "import time; held = b'x' * 200_000_000\nwhile time.process_time() < 0.5: pass\ntime.sleep(0.2)"
    found = processes.time_python("-c", f"import subprocess, sys; subprocess.run([sys.executable, '-c', {work!r}])")
    assert 200 < found["megabytes"] < 260 and 0.45 < found["cpu_seconds"] < 0.9 and found["seconds"] > 0.7


@pytest.mark.parametrize(
    ("gpus", "asked", "limit"), [(2, 3, "1 to 2 here, since each needs a GPU"), (0, CORES + 1, "core"), (0, 0, "core")]
)
def test_processes_are_checked_against_the_devices(cli, gestures, monkeypatch, gpus, asked, limit):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(gpus))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: gpus)
    status, _, error = cli("train", gestures, "--processes", asked)
    assert status == 1 and limit in error


# A Mac, on which the first process tracks for longer than torch waits by default.
SLOW_MAC = """
import datetime, os, sys, time, torch
import slr.cli, slr.training.run as run
torch.backends.mps.is_available = lambda: True
torch.distributed.distributed_c10d.default_pg_timeout = datetime.timedelta(seconds=2)
gather = run.gather
run.gather = lambda *given: time.sleep(3 * (os.environ["RANK"] == "0")) or gather(*given)
sys.exit(slr.cli.main())
"""


def test_processes_on_a_mac_join_up_and_wait_for_the_tracking(gestures, tmp_path):
    (tmp_path / "r.toml").write_text(TINY_RECIPE)
    launch = "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2", "--no-python"
    command = [
        sys.executable,
        "-m",
        *launch,
        sys.executable,
        "-c",
        SLOW_MAC,
        "train",
        "r.toml",
        "--data",
        gestures.parent,
    ]
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}, check=True, timeout=300)
    assert "processes: 2" in json.loads((tmp_path / "runs/tiny/training.json").read_text())["hardware"]


def own_model(folder, name):
    """It reads 0 to 9, under other labels."""
    config = json.loads((shutil.copytree(SHIPPED / "digits", folder) / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"name": name, "labels": list("abcdefghij")}))
    return str(folder)


@pytest.mark.parametrize("name", ["letters", "digits", "asl-words", "isl-words", "auto", "Letters"])
def test_a_hosts_model_with_a_shipped_name_is_served_with_its_own_weights(tmp_path, name):
    catalogue = Catalogue([own_model(tmp_path / "own", name)])
    assert catalogue.titles[0] == f"{name} (1)"
    assert catalogue.recognizer(catalogue.titles[0]).labels == list("abcdefghij")


def test_a_folder_with_a_shipped_name_is_pointed_out(cli, tmp_path, monkeypatch, caplog):
    own_model(tmp_path / "letters", "letters")
    monkeypatch.chdir(tmp_path)
    assert cli("models", model_argument(Path("letters")))[1].split() == list("abcdefghij") and not caplog.text
    assert "Z" in cli("models", "letters")[1] and "write ./letters" in caplog.text
