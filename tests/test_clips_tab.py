"""The clips tab's result belongs to the file and the model on screen, whatever is clicked during a read."""

import re

import pytest
from playwright.sync_api import expect

from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.media.clips import Frame
from slr.media.writing import write_clip
from tests.hands import photo_of
from tests.test_app import click

# Every result that the page ever shows, however briefly.
WATCH = """window.results = new Set();
new MutationObserver(() => {
  for (const heading of document.querySelectorAll("#summary h2")) results.add(heading.textContent);
}).observe(document, { subtree: true, childList: true, characterData: true });"""


@pytest.fixture(scope="module")
def browsing(needs_chromium):
    with served() as address, chromium([Frame(photo_of("V"), 0)] * 2) as page:
        page.add_init_script(WATCH)
        yield page, address


@pytest.fixture
def page(browsing):
    page, address = browsing
    page.goto(address)
    click(page, "Clips", "tab")
    yield page
    expect(page.locator(".toast-body.error")).to_have_count(0)


@pytest.fixture(scope="module")
def endless(tmp_path_factory, cab_frames):
    """Fourteen minutes, so that its read is surely under way when something else is clicked."""
    path, small = tmp_path_factory.mktemp("long") / "endless.mp4", [frame.pixels[::4, ::4] for frame in cab_frames]
    write_clip((Frame(small[at % len(small)], at * 0.6) for at in range(1400)), path)
    return path


def upload(page, path):
    page.locator("#upload input[type=file]").set_input_files(path)


def start_reading(page, path):
    upload(page, path)
    expect(page.locator("#summary .progress-level")).to_contain_text("Reading")


def clear(page):
    page.locator("#upload").get_by_label("Clear").click()


def test_another_model_during_a_read_gives_that_models_answer(page, clip):
    page.get_by_label("Digits").check()
    upload(page, clip)
    page.wait_for_function("document.getElementById('summary').textContent.includes('Reading cab.mp4 with Digits')")
    page.get_by_label("Letters").check()
    expect(page.locator("#summary h2")).to_have_text("cab.mp4 · Letters")
    expect(page.locator(".slr-text")).to_have_text("CAB")
    expect(page.locator("#captioned video")).to_be_visible()

    click(page, "Live", "tab")
    page.get_by_label("Auto").check()
    click(page, "Clips", "tab")
    expect(page.locator("#summary h2")).to_have_text("cab.mp4 · Auto")
    clear(page)
    expect(page.locator("#summary")).to_contain_text("will appear here")
    expect(page.locator("#captioned")).to_be_hidden()
    expect(page.get_by_role("button", name=re.compile("Download|Explain"))).to_have_count(0)


def test_a_second_file_or_an_example_takes_the_place_of_a_read(page, endless, photo):
    start_reading(page, endless)
    clear(page)
    expect(page.locator("#summary")).to_contain_text("will appear here")
    upload(page, photo)
    expect(page.locator(".slr-text")).to_have_text("L")
    clear(page)
    start_reading(page, endless)
    click(page, "Y (photo)")
    expect(page.locator(".slr-text")).to_have_text("Y")
    expect(page.locator("#upload")).not_to_contain_text("endless")
    assert page.evaluate("[...results]") == ["l.png · Auto", "rendered-y.png · Letters"]


def test_a_recordings_player_knows_its_length(page):
    click(page, "Record", "tab")
    page.get_by_text("Click to Access Webcam").locator("visible=true").click()
    click(page, "start recording")
    page.wait_for_timeout(2500)
    page.locator(".button-wrap button").locator("visible=true").first.click()
    expect(page.locator("#recording .time")).to_have_text(re.compile(r"^0:00 / 0:0[1-9]$"))
    expect(page.locator(".slr-text")).to_have_text("V")
    click(page, "Explain this answer")
    expect(page.locator(".slr-verdict")).to_have_text("V")
