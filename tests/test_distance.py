"""Live visitors on slow links, in crowds, and behind two servers."""

import asyncio
import contextlib
import importlib
import json
import socket
import sys
import threading
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.benchmark.speed.link import distant
from slr.media.clips import Frame
from slr.ui.server.crowd import Crowd
from slr.ui.server.uplink import ENOUGH, FASTEST, PICTURES, Uplink
from tests.conftest import require
from tests.hands import photo_of
from tests.space import NGINX, proxied
from tests.test_app import click, live, message


def simulated(megabits, trip, seconds=30, full_size=14_000):
    """The advice at the end, and each frame's wait for the link, for a page that does as it is told."""
    uplink, advice, replies, waits, now, free = Uplink(), Uplink().advice(FASTEST), [], [], 0, 0
    while (now := now + 1 / advice["rate"]) < seconds:
        while replies and replies[0][0] <= now:
            advice = replies.pop(0)[1]
        if len(replies) < 2 + int(1.6 * trip * advice["rate"]):
            picture = next(p for p in PICTURES if p[:3] == (advice["scale"], advice["quality"], advice["focus"]))
            free = max(free, now) + 8 * full_size * picture.cost / megabits / 1e6
            uplink.note(now + 1234, int(full_size * picture.cost), free + trip / 2)
            replies.append((free + trip, uplink.advice(FASTEST)))
            waits.append((now, free - now))
    return advice, [wait for at, wait in waits if at > seconds - 20]


@given(st.floats(0.7, 3), st.floats(0.1, 0.6))
def test_a_thin_uplink_costs_detail_and_not_frames(megabits, trip):
    _, waits = simulated(megabits, trip)
    assert len(waits) / 20 >= 0.95 * ENOUGH and sorted(waits)[len(waits) // 2] < 0.25


@given(st.floats(5, 100), st.floats(0.01, 0.6))
def test_a_wide_uplink_gets_every_frame_whole_however_far(megabits, trip):
    advice, waits = simulated(megabits, trip)
    assert advice == Uplink().advice(FASTEST) and len(waits) / 20 > 0.99 * FASTEST


def test_visitors_are_admitted_by_what_their_frames_cost_and_in_turn():
    crowd = Crowd(cores=2)
    with contextlib.ExitStack() as everyone, contextlib.ExitStack() as first:
        visitors = [first.enter_context(crowd.visit()), *(everyone.enter_context(crowd.visit()) for _ in range(2))]
        assert [crowd.place_of(each) for each in visitors] == [0, 0, 0] and crowd.rate == FASTEST
        for each in visitors:
            each.cost = 0.03
        late = [everyone.enter_context(crowd.visit()) for _ in range(2)]
        assert [crowd.place_of(each) for each in late] == [1, 2] and crowd.rate == pytest.approx(17.8, abs=0.1)
        first.close()
        assert [crowd.place_of(each) for each in late] == [0, 1]


def test_a_class_that_arrives_together_is_let_in_as_it_is_timed(monkeypatch):
    crowd, now = Crowd(cores=2), [0.0]
    monkeypatch.setattr("slr.ui.server.crowd.time", SimpleNamespace(monotonic=lambda: now[0]))
    with contextlib.ExitStack() as everyone:
        visitors, counts = [everyone.enter_context(crowd.visit()) for _ in range(16)], []
        for now[0] in range(0, 10, 2):
            counts.append(len(admitted := [each for each in visitors if not crowd.place_of(each)]))
            for each in admitted:
                each.cost = 0.017
    assert counts == [4, 5, 6, 6, 6]  # six of 17 ms fill four fifths of two cores, at 15 frames a second


def test_an_import_waits_for_live_frames_and_leaves_no_hook(tmp_path, monkeypatch):
    crowd, pauses, started, done = Crowd(cores=2), [], threading.Event(), threading.Event()
    (tmp_path / "heavy_module.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("slr.ui.server.crowd.time.sleep", lambda seconds: (pauses.append(seconds), done.set()))
    frame = threading.Thread(target=asyncio.run, args=[crowd.work(lambda: (started.set(), done.wait(30)), None)])
    frame.start()
    started.wait()
    finders = list(sys.meta_path)
    with crowd.importing():
        importlib.import_module("heavy_module")
    frame.join()
    assert pauses and sys.meta_path == finders


def test_a_long_job_gives_way_only_while_live_frames_fill_the_cores(monkeypatch):
    crowd, pauses, started, done = Crowd(cores=1), [], threading.Event(), threading.Event()
    monkeypatch.setattr("slr.ui.server.crowd.time.sleep", lambda seconds: (pauses.append(seconds), done.set()))
    crowd.give_way()
    assert not pauses
    frame = threading.Thread(target=asyncio.run, args=[crowd.work(lambda: (started.set(), done.wait(30)), None)])
    frame.start()
    started.wait()
    crowd.give_way()
    frame.join()
    assert pauses


@pytest.fixture(scope="module")
def address():
    with served("--model", "letters", "--password", "secret") as found:
        yield found


def log_in(page, address):
    page.goto(address)
    page.get_by_label("password").fill("secret")
    click(page, "Login")


def test_a_distant_page_keeps_many_frames_in_flight_and_its_signature(needs_chromium, address):
    traffic, sockets = [], []

    def watch(opened):
        sockets.append(opened.url)
        opened.on("framesent", lambda _: traffic.append(1))
        opened.on("framereceived", lambda _: traffic.append(-1))

    with distant(address, 400, None) as far, chromium([Frame(photo_of("V"), 0)] * 2) as page:
        page.on("websocket", watch)
        log_in(page, f"{far}/?__sign=abc")
        click(page, "Start camera")
        expect(page.get_by_role("log", name="Transcript")).to_have_text("V")
        drawn = "(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
        assert page.locator(".slr-live .slr-stage canvas").evaluate(drawn)
    assert max(sum(traffic[:at]) for at in range(len(traffic))) > 4 and "__sign=abc" in sockets[0]


def test_a_page_whose_frames_are_too_few_says_so(needs_chromium, address):
    with chromium([Frame(photo_of("V"), 0)] * 2) as page, distant(address, 0, 0.1) as thin:
        log_in(page, thin)
        click(page, "Start camera")
        expect(page.locator(".slr-live .slr-hint")).to_contain_text("signs may be missed")


def test_two_servers_behind_nginx_each_keep_their_visitors(address, photo, tmp_path):
    require(NGINX, "nginx")
    stores = set()
    with served("--model", "letters", "--password", "secret") as other, proxied(tmp_path, address, other) as outside:
        for source in (f"127.0.0.{number}" for number in range(2, 40)):  # all loopback, as different visitors
            with httpx.Client(
                base_url=outside, transport=httpx.HTTPTransport(local_address=source), timeout=60
            ) as http:
                assert http.post("/login", data={"password": "secret"}).is_success
                (path,) = http.post("/gradio_api/upload", files={"files": photo.open("rb")}).json()
                if (store := path.partition("files")[0]) in stores:
                    continue
                stores.add(store)
                file = {"path": path, "meta": {"_type": "gradio.FileData"}}
                event = http.post("/gradio_api/call/predict", json={"data": [file, "Letters"]}).json()["event_id"]
                assert '"text": "L"' in http.get(f"/gradio_api/call/predict/{event}").text
                cookie = "; ".join(f"{name}={value}" for name, value in http.cookies.items())
            own = socket.create_connection(("127.0.0.1", urlsplit(outside).port), source_address=(source, 0))
            with live(outside, sock=own, additional_headers={"cookie": cookie}) as visitor:
                visitor.send(message(photo_of("L"), time.time()))
                assert json.loads(visitor.recv())["hands"]
    assert len(stores) == 2
