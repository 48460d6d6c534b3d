"""The app in real Chromium, and its live socket. It is built and served as a Space is."""

import io
import json
import re
import struct
from urllib.parse import urlsplit

import av
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from slr.benchmark.browser import chromium, record_results
from slr.data.datasets import read_dataset
from slr.media.clips import Clip, Frame
from slr.rendering import draw_hands, spell
from tests.conftest import require
from tests.hands import POSES, photo_of
from tests.space import NGINX, space

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    require(NGINX, "nginx")
    with space(tmp_path_factory.mktemp("space")) as found:
        yield found


@pytest.fixture
def page(needs_chromium, address):
    with chromium() as opened:
        opened.goto(address)
        yield opened


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def more(page):
    page.get_by_text("More", exact=True).click()


def test_spelling_at_the_camera(needs_chromium, address):
    with live(address) as first:  # the model is loaded before the camera's clip starts to play
        first.send("clear")
        first.recv()
    empty = Frame(draw_hands([]), 0)
    with chromium([*[empty] * 45, *spell("HELLO", POSES, hold=1.2), *[empty] * 450]) as page:
        contacted = set()
        page.on("request", lambda request: contacted.add(urlsplit(request.url).hostname))
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.goto(address)
        click(page, "Start camera")
        transcript = page.get_by_role("log", name="Transcript")
        expect(page.locator(".slr-guesses b").first).to_have_text("H")
        expect(page.locator(".slr-speed")).to_contain_text("results/s")
        expect(transcript).to_have_text("HELLO")
        expect(page.locator(".slr-hint")).to_contain_text("No hand seen")
        click(page, "Backspace")
        expect(transcript).to_have_text("HELL")
        click(page, "Stop")
        click(page, "Backspace")
        click(page, "Copy")
        assert page.evaluate("navigator.clipboard.readText()") == "HEL"
        click(page, "Clear")
        expect(transcript).to_be_empty()
    assert contacted - {None} == {"127.0.0.1"}


@pytest.mark.parametrize("model", ["ASL words", "Auto"])
def test_signing_a_word_at_the_camera(needs_chromium, address, dataset, model):
    book = [s for s in read_dataset(dataset("wlasl100")) if (s.split, s.label) == ("val", "book")][-1]
    frames = list(Clip(book.path).frames())
    with chromium(frames + [Frame(np.zeros_like(frames[0].pixels), 0)] * 60) as page:
        page.goto(address)
        page.get_by_label(model).check()
        click(page, "Start camera")
        expect(page.get_by_role("log", name="Transcript")).to_contain_text("book")
        expect(page.locator(".slr-guesses b:not(:empty)")).to_have_count(5)


def test_a_lesson_narrows_the_words_and_a_click_replaces_one(needs_chromium, address, dataset):
    clip = dataset("asl-course") / "signs/please.mp4"
    frames = list(Clip(clip).frames())
    with chromium(frames + [Frame(np.zeros_like(frames[0].pixels), 0)] * 200) as page:
        page.goto(address)
        page.get_by_label("ASL words").check()
        expect(page.locator(".slr-words")).to_contain_text("and 1,940 more")
        more(page)
        page.get_by_placeholder("Only these signs").fill("please, sorry")
        click(page, "Start camera")
        transcript, offers = page.get_by_role("log", name="Transcript"), page.locator(".slr-offers button")
        expect(transcript).to_have_text("please")
        expect(offers).to_have_text(["sorry"])
        offers.click()
        expect(transcript).to_have_text("sorry")

        click(page, "Clips", "tab")
        page.get_by_placeholder("Only these signs").fill("sorry, coffee")
        page.locator("#upload input[type=file]").set_input_files(clip)
        expect(page.locator("#summary")).to_contain_text(re.compile("Not sure|no sign recognised"))
        page.get_by_placeholder("Only these signs").fill("")
        page.get_by_placeholder("Only these signs").press("Enter")
        expect(page.locator(".slr-text")).to_have_text("please")
        other = (button := page.locator("#summary .slr-offer").first).get_attribute("value")
        button.click()
        expect(page.locator(".slr-text")).to_have_text(other)
        with page.expect_download() as download:
            click(page, "Download SRT")
        assert download.value.path().read_text().strip().endswith(other)


def test_a_stalled_server_is_sent_no_backlog(needs_chromium, address):
    with chromium() as page:
        frames = []
        page.route_web_socket("**/live*", lambda route: route.on_message(frames.append))  # never answers
        page.goto(address)
        click(page, "Start camera")
        expect(page.locator(".slr-live .slr-stage")).to_have_attribute("data-state", "on")
        assert len(record_results(page, 3)) == 0
        assert len(frames) == 2
        expect(page.locator(".slr-hint")).to_have_text("Waiting for the server…")


def test_a_refused_camera_says_what_to_do(needs_chromium, address):
    with chromium(allow_camera=False) as page:
        page.goto(address)
        click(page, "Start camera")
        expect(page.locator(".slr-cover-text")).to_contain_text("Allow it from the icon in the address bar")


def test_an_uploaded_clip_gives_text_a_timeline_captions_and_downloads(page, clip):
    click(page, "Clips", "tab")
    page.locator("#upload input[type=file]").set_input_files(clip)
    expect(page.locator(".slr-text")).to_have_text("CAB")
    expect(page.locator(".slr-track span")).to_have_text(["C", "A", "B"])
    page.wait_for_function("document.querySelector('#captioned video')?.duration > 2")
    video = page.request.get(page.locator("#captioned video").get_attribute("src")).body()
    with av.open(io.BytesIO(video)) as container:
        assert container.streams.video[0].codec_context.name == "h264"
        last = list(container.decode(video=0))[-1].to_ndarray(format="rgb24")
    assert (last[-60:].max(axis=2) < 30).sum() > 500  # the caption's black box
    files = {}
    for kind in ("SRT", "JSON"):
        with page.expect_download() as download:
            click(page, f"Download {kind}")
        files[kind] = download.value.path().read_text()
    assert files["SRT"].strip().endswith("CAB")
    assert json.loads(files["JSON"])["source"] == "cab.mp4"


@pytest.mark.parametrize(("name", "shown"), [("l.heic", "L"), ("<u>notes.mp4", "not a photo or clip")])
def test_uploaded_photos_and_bad_files(page, photo, tmp_path, name, shown):
    if name.endswith("heic"):
        Image.open(photo).save(tmp_path / name)
    else:
        (tmp_path / name).write_text("nothing to see")
    click(page, "Clips", "tab")
    page.locator("#upload input[type=file]").set_input_files(tmp_path / name)
    expect(page.locator(".slr-text, .slr-problem")).to_contain_text(shown)
    assert "/tmp" not in page.locator("#summary").inner_text() and not page.locator("#summary u").count()


def test_a_recording_and_a_snapshot_from_the_camera(needs_chromium, address):
    with chromium([Frame(photo_of("V"), 0)] * 30) as page:
        page.goto(address)
        click(page, "Clips", "tab")
        click(page, "Record", "tab")
        page.get_by_text("Click to Access Webcam").locator("visible=true").click()
        page.get_by_label("start recording").click()
        page.wait_for_timeout(2500)
        page.locator(".camera button, .button-wrap button").locator("visible=true").first.click()
        expect(page.locator(".slr-track span")).to_have_text(["V"])
        click(page, "Snapshot", "tab")
        page.get_by_text("Click to Access Webcam").locator("visible=true").click()
        page.wait_for_timeout(1500)
        page.get_by_label("capture photo").click()
        expect(page.locator(".slr-track")).to_have_count(0)
        expect(page.locator(".slr-text")).to_have_text("V")


def test_every_example_runs_with_one_click(page):
    click(page, "Clips", "tab")
    for button, text in {"HELLO": "HELLO", "314": "314", "Y (photo)": "Y", "JAZZY CAB": "JAZZY CAB"}.items():
        click(page, button)
        expect(page.locator(".slr-text")).to_have_text(text)


def test_the_chart_and_a_searchable_vocabulary_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator(".slr-chart img")).to_have_count(26)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_label("ASL words").check()
    expect(page.locator(".slr-words")).to_contain_text("and 1,940 more")
    page.get_by_label("Search the signs").fill("BOOKS")
    expect(page.locator(".slr-words li:visible")).to_have_text(["bookshelf", "bookstore"])


def test_attention_and_the_leaderboard_have_all_their_files(page):
    click(page, "Attention", "tab")
    click(page, "Rendered V")
    expect(page.locator(".slr-verdict")).to_contain_text("V", timeout=90_000)
    click(page, "Leaderboard", "tab")
    expect(page.locator("#pareto")).to_contain_text("Pareto front")
    assert page.request.get(f"{page.url}leaderboard.csv").ok


def test_the_keyboard_alone_starts_the_camera_and_runs_an_example(needs_chromium, address):
    def reach(name):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("document.activeElement.innerText.trim()") == name:
                return page.keyboard.press("Enter")
        pytest.fail(f"Tab never reaches {name}")

    with chromium([Frame(photo_of("V"), 0)] * 2) as page:
        page.goto(address)
        page.get_by_role("button", name="Start camera").wait_for()
        reach("Start camera")
        expect(page.get_by_role("log", name="Transcript")).to_have_text("V")
        expect(page.get_by_role("button", name="Stop")).to_be_focused()
        page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Start camera")).to_be_focused()
        reach("Clips")
        reach("Y (photo)")
        expect(page.locator(".slr-text")).to_have_text("Y")


def test_two_visitors_to_the_clips_tab_see_only_their_own(page, photo):
    other = page.context.browser.new_page()
    other.goto(page.url)
    for visitor in (page, other):
        click(visitor, "Clips", "tab")
    page.locator("#upload input[type=file]").set_input_files(photo)
    expect(page.locator(".slr-text")).to_have_text("L")
    other.get_by_label("Digits").check()  # which reads a visitor's last file again
    expect(other.locator(".slr-chart img")).to_have_count(10)
    expect(other.locator("#summary")).to_contain_text("will appear here")


def live(address, model="Letters", **options):
    return connect(f"{address.replace('http', 'ws')}/live?model={model}", proxy=None, **options)


def message(pixels, time):
    jpeg = io.BytesIO()
    Image.fromarray(pixels).save(jpeg, "JPEG")
    return struct.pack("<d", time) + jpeg.getvalue()


def test_visitors_have_their_own_transcripts(address):
    with live(address) as one, live(address) as other:
        visitors = {one: photo_of("L"), other: photo_of("V")}
        for step in range(12):
            for visitor, pixels in visitors.items():
                visitor.send(message(pixels, step / 10))
            texts = [json.loads(visitor.recv())["text"] for visitor in visitors]
        assert texts == ["L", "V"]
        one.send("clear")
        other.send(message(photo_of("V"), 1.2))
        assert [json.loads(visitor.recv())["text"] for visitor in visitors] == ["", "V"]


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (b"", "timestamp"),
        (bytes(99), "JPEG"),
        ("dance", "one of"),
        (message(np.zeros((8, 2000, 3), np.uint8), 0), "at most"),
        (message(np.zeros((8, 8, 3), np.uint8), float("nan")), "must be a number"),
    ],
    ids=["empty", "junk", "command", "too large", "no time"],
)
def test_a_bad_live_message_gets_a_reason(address, sent, cause):
    with live(address) as visitor:
        visitor.send(sent)
        assert cause in json.loads(visitor.recv())["error"]


def test_only_our_page_and_the_hosts_models_are_served(address):
    with live(address, "weights/digits") as visitor:
        assert "not offered" in json.loads(visitor.recv())["error"]
    with pytest.raises(InvalidStatus):
        live(address, origin="http://localhost:1")
