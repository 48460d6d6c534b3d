"""No camera stays on where the visitor cannot see it."""

import pytest
from playwright.sync_api import expect

from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.media.clips import Frame
from tests.hands import photo_of
from tests.test_app import click

# `answered` stands for the visitor's answer to the browser's question.
WATCH = """window.opened = []; const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wanted) => {
  await window.answered; const stream = await ask(wanted); opened.push(stream); return stream;
};"""


@pytest.fixture(scope="module")
def browsing(needs_chromium):
    with served() as address, chromium([Frame(photo_of("V"), 0)] * 2) as page:
        page.add_init_script(WATCH)
        yield page, address


@pytest.fixture
def page(browsing):
    browsing[0].goto(browsing[1])
    return browsing[0]


def go(page, tabs):
    for tab in tabs.split():
        click(page, tab, "tab")


def turn_on(page):
    page.get_by_text("Click to Access Webcam").or_(page.get_by_text("Start camera")).locator("visible=true").click()


def wait_for_cameras(page, *states):
    page.wait_for_function("(states) => `${opened.map((stream) => stream.active)}` == `${states}`", arg=list(states))


@pytest.mark.parametrize(
    ("there", "away"), [("Clips Snapshot", "Live"), ("Clips Record", "Upload"), ("Attention Camera", "Clips")]
)
def test_a_camera_goes_off_with_its_tab_and_can_be_used_again(page, there, away):
    go(page, there)
    turn_on(page)
    page.wait_for_timeout(600)
    wait_for_cameras(page, True)
    go(page, away)
    wait_for_cameras(page, False)
    go(page, there)
    turn_on(page)
    wait_for_cameras(page, False, True)
    page.wait_for_timeout(600)
    if "Record" in there:
        click(page, "start recording")
        page.wait_for_timeout(1500)
    page.locator(".button-wrap button").locator("visible=true").first.click()
    expect(page.locator(".slr-text, .slr-verdict").locator("visible=true")).to_contain_text("V")
    wait_for_cameras(page, False, False)


@pytest.mark.parametrize("there", ["Live", "Clips Snapshot"])
def test_a_camera_that_is_allowed_after_its_tab_was_left_goes_off(page, there):
    go(page, there)
    page.evaluate("void (window.answered = new Promise((allow) => (window.allow = allow)))")
    turn_on(page)
    go(page, "Leaderboard")
    page.evaluate("allow()")
    wait_for_cameras(page, False)
    go(page, there)
    turn_on(page)
    wait_for_cameras(page, False, True)
