"""`slr serve` in public: its API, password, limits, and what visitors cannot reach."""

import contextlib
import itertools
import json
import os
import socket
import struct
import time
import zlib
from fractions import Fraction
from pathlib import Path
from urllib.parse import urlsplit

import av
import httpx
import numpy as np
import psutil
import pytest
from gradio_client import Client, handle_file
from gradio_client.exceptions import AppError
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

import slr
from slr import SlrError
from slr.benchmark.browser import chromium
from slr.benchmark.serving import SERVE, running, served
from slr.media.clips import Frame
from slr.ui.server import limits
from slr.ui.server.sessions import Reading
from slr.ui.server.socket import answer
from tests.hands import photo_of
from tests.test_app import click, live, message
from tests.test_docs import python_examples


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its address and its process, whose memory is capped."""
    folder = tmp_path_factory.mktemp("server")
    with running(SERVE, env=os.environ | {"TMPDIR": str(folder)}) as (address, process):
        if psutil.LINUX:
            psutil.Process(process).rlimit(psutil.RLIMIT_DATA, (4 * 10**9,) * 2)
        yield address, psutil.Process(process)
    assert not list(folder.glob("slr-*"))  # it was terminated, and took its files with it


@pytest.fixture(scope="module")
def client(server):
    with contextlib.closing(Client(server[0], verbose=False)) as opened:
        yield opened


@pytest.fixture
def http(server):
    with httpx.Client(base_url=f"{server[0]}/gradio_api", trust_env=False, timeout=30) as opened:
        yield opened


def test_it_listens_only_on_loopback_and_calls_nobody(server, client, photo):
    client.predict(handle_file(photo), api_name="/predict")
    sockets = server[1].net_connections()
    assert {end.ip for each in sockets for end in (each.laddr, each.raddr) if end} == {"127.0.0.1"}


def test_the_documented_api(server, client, clip, photo, monkeypatch, capsys):
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        "/models",
        "/predict",
        "/explain",
        "/leaderboard",
        "/predict_narrowed",
    }
    expected = slr.load().predict(clip).to_dict() | {"source": "cab.mp4"}
    assert client.predict(handle_file(clip), api_name="/predict") == expected
    assert client.predict(api_name="/models")["Digits"] == list("0123456789")
    assert "letters" in {row["model"] for row in client.predict(api_name="/leaderboard")}
    summary, picture = client.predict(handle_file(photo), "gwo-ctransnet", "rollout", api_name="/explain")
    assert "L" in summary and Image.open(picture).width > 100
    (example,) = python_examples("docs/host.md")
    exec(example.replace("http://127.0.0.1:7860", server[0]).replace("clip.mp4", str(clip)), {})
    assert capsys.readouterr().out.splitlines()[-1] == "CAB"


def test_a_visitors_vocabulary_is_labels_and_never_a_file(client, clip, tmp_path):
    assert client.predict(handle_file(clip), "letters", "C, B", api_name="/predict_narrowed")["text"] == "CB"
    (tmp_path / "lesson.txt").write_text("C")
    with pytest.raises(AppError, match="does not know"):
        client.predict(handle_file(clip), "letters", str(tmp_path / "lesson.txt"), api_name="/predict_narrowed")


def test_a_visitor_names_no_model_path_or_url(client, http, photo):
    for model in ("weights/digits", "someone/model"):
        with pytest.raises(AppError, match="not offered"):
            client.predict(handle_file(photo), model, api_name="/predict")
    with socket.create_server(("127.0.0.1", 0)) as bait:
        url = f"http://127.0.0.1:{bait.getsockname()[1]}/l.png"
        (uploaded,) = http.post("/upload", files={"files": photo.open("rb")}).json()
        around = f"{Path(uploaded).parent}/{os.path.relpath(photo, Path(uploaded).parent)}"
        for place in (url, str(photo), around):
            assert http.get(f"/file={place}").status_code == 403
            for file in ({"path": place, "meta": {"_type": "gradio.FileData"}}, {"path": place}):
                event = http.post("/call/predict", json={"data": [file, "Letters"]}).json()["event_id"]
                assert "reads no path or URL" in http.get(f"/call/predict/{event}").text
                event = http.post("/call/v2/predict", json={"file": file, "model": "Letters"}).json()["event_id"]
                assert "reads no path or URL" in http.get(f"/call/predict/{event}").text
        assert http.post("/queue/join", data={"path": url}).status_code == 400
        assert http.get(f"/proxy={url}").status_code == http.post("/process_recording").status_code == 403
        bait.settimeout(0)
        with pytest.raises(BlockingIOError):
            bait.accept()


def write_black(path, frames, step, size=(16, 16)):
    """One frame's bytes, over and over, so that it takes no time to make."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("png", width=size[0], height=size[1], pix_fmt="gray", time_base=Fraction(1, 1000))
        (first,) = stream.encode(av.VideoFrame.from_ndarray(np.zeros(size[::-1], np.uint8), "gray")) + stream.encode()
        for at in range(frames):
            packet = av.Packet(bytes(first))
            packet.stream, packet.time_base, packet.pts, packet.dts = stream, Fraction(1, 1000), at * step, at * step
            container.mux(packet)


def write_vast_png(path):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    head = chunk(b"IHDR", struct.pack(">2I5B", 60_000, 60_000, 8, 2, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b""))


@pytest.mark.parametrize(
    ("name", "write", "cause"),
    [
        ("vast.png", lambda path, _: write_vast_png(path), "120 megapixels"),
        ("long.mov", lambda path, _: write_black(path, 17, 60_000), "15 minutes"),
        ("fast.mov", lambda path, _: write_black(path, limits.CLIP_FRAMES + 1, 1), "108,000 frames"),
        ("wide.mov", lambda path, _: write_black(path, 1, 1, (8192, 8192)), "larger than 8K"),
        ("list.mp4", lambda path, clip: path.write_text(f"ffconcat version 1.0\nfile '{clip}'\n"), "not a photo"),
        (
            "list.m3u8",
            lambda path, clip: path.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{clip}\n#EXT-X-ENDLIST"),
            "not a photo",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused_under_a_cap_on_memory_and_time(client, clip, tmp_path, name, write, cause):
    write(tmp_path / name, clip)
    with pytest.raises(AppError, match=cause) as refusal:
        client.submit(handle_file(tmp_path / name), api_name="/predict").result(timeout=30)
    assert "/tmp" not in str(refusal.value)


def test_a_large_request_is_refused_before_it_is_sent(server, http):
    place = urlsplit(server[0])
    with socket.create_connection((place.hostname, place.port), timeout=10) as connection:
        connection.sendall(b"POST /gradio_api/upload HTTP/1.1\r\nHost: here\r\nContent-Length: 5000000000\r\n\r\n")
        assert b"413" in connection.recv(99)
    unstated = (b" " * 10**5 for _ in range(12))
    assert http.post("/queue/join", content=unstated, headers={"content-type": "application/json"}).status_code == 413


@pytest.fixture
def forgetful(tmp_path):
    with running([*SERVE, "--keep-minutes", "0.05"], env=os.environ | {"TMPDIR": str(tmp_path)}) as (address, _):
        yield address


def test_frames_are_never_stored_and_even_half_an_upload_is_deleted(forgetful, photo, tmp_path):
    def stored():
        return [path for path in tmp_path.rglob("*") if path.is_file() and not path.name.startswith(".slr-lock")]

    def wait_until(condition):
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.1)

    http = httpx.Client(base_url=f"{forgetful}/gradio_api", trust_env=False)
    with live(forgetful) as visitor:
        visitor.send(message(photo_of("L"), 0))
        assert json.loads(visitor.recv())["hands"] and not stored()

    def cut_short():
        yield b'--b\r\nContent-Disposition: form-data; name="files"; filename="cut.mp4"\r\n\r\n' + bytes(10**5)
        wait_until(stored)
        raise ConnectionError

    with pytest.raises((ConnectionError, httpx.TransportError)):
        http.post("/upload", content=cut_short(), headers={"content-type": "multipart/form-data; boundary=b"})
    (uploaded,) = http.post("/upload", files={"files": photo.open("rb")}).json()
    assert http.get(f"/file={uploaded}").content == photo.read_bytes()
    assert http.get(f"/file={Path(uploaded).parent}").status_code == 403
    wait_until(lambda: not stored())


def test_a_newcomer_to_a_full_server_waits_in_line_and_then_starts(needs_chromium, server):
    with contextlib.ExitStack() as crowd, chromium([Frame(photo_of("V"), 0)] * 2) as page:
        page.goto(server[0])
        for _ in range(limits.LIVE_VISITORS + 1):
            (visitor := crowd.enter_context(live(server[0]))).send("clear")
            # A short wait is only while those before are timed.
            replies = list(
                itertools.takewhile(lambda reply: "text" not in reply, map(json.loads, itertools.islice(visitor, 4)))
            )
            if len(replies) == 4 and replies[-1]["waiting"]:
                break
        assert replies == [{"waiting": 1}] * 4
        click(page, "Start camera")
        expect(page.locator(".slr-live .slr-hint")).to_contain_text("You are number 2 in line")
        crowd.close()
        expect(page.get_by_role("log", name="Transcript")).to_have_text("V")


def test_the_password_covers_the_page_the_api_and_the_live_stream(needs_chromium, monkeypatch):
    monkeypatch.setenv("SPACE_HOST", "someone-slr.example")
    with served("--password", "öpen sesame") as address, chromium([Frame(photo_of("V"), 0)] * 2) as page:
        with pytest.raises(InvalidStatus):
            live(address)
        for path in ("config", "leaderboard.csv", "gradio_api/info"):
            assert page.request.get(f"{address}/{path}").status == 401
        with pytest.raises(ValueError, match="login"):
            Client(address, auth=("anyone", "wrong"), verbose=False)
        with contextlib.closing(Client(address, auth=("anyone", "öpen sesame"), verbose=False)) as client:
            assert "Letters" in client.predict(api_name="/models")
        page.goto(address)
        expect(page.get_by_role("link", name="tab of its own")).to_have_attribute(
            "href", "https://someone-slr.example/"
        )
        click(page, "Login")
        expect(page.get_by_text("Incorrect Credentials")).to_be_visible()
        page.get_by_label("password").fill("öpen sesame")
        click(page, "Login")
        click(page, "Start camera")
        expect(page.get_by_role("log", name="Transcript")).to_have_text("V")
        click(page, "Log out", "link")
        expect(page.get_by_label("password")).to_be_visible()
        assert page.request.get(f"{address}/config").status == 401


@pytest.mark.parametrize("option", [("--password", ""), ("--keep-minutes", "0")])
def test_a_setting_that_would_protect_nothing_is_refused(cli, option):
    status, _, error = cli("serve", *option)
    assert status == 1 and option[0] in error


JPEG = message(photo_of("L")[::4, ::4], 0)[8:]
frames = st.builds(
    lambda time, start, end, junk: struct.pack("<d", time) + JPEG[:start] + junk + JPEG[end:],
    st.floats(0, 5) | st.floats(),
    st.integers(0, 700),
    st.integers(0, 700),
    st.binary(max_size=4),
)
sound = st.builds(lambda time: struct.pack("<d", time) + JPEG, st.floats(0, 5) | st.floats())


@given(
    st.lists(sound | frames | st.binary(max_size=20) | st.sampled_from(["clear", "backspace"]) | st.text(), max_size=6)
)
def test_any_live_message_gets_valid_json_or_a_reason(letters, messages):
    session = Reading(letters)
    for sent in messages:
        try:
            reply = answer(session, *((sent, None) if isinstance(sent, bytes) else (None, sent)))
        except SlrError as error:
            assert str(error)
        else:
            assert json.loads(json.dumps(reply, allow_nan=False))["text"] == session.obey("choose ?")["text"]
