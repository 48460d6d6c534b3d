"""The Learn tab, and the Live tab's mishaps, in real Chromium."""

import json

import pytest
from PIL import Image
from playwright.sync_api import expect

import slr
from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.media.clips import Clip, Frame
from tests.hands import photo_of
from tests.test_app import click, more


@pytest.fixture(scope="module")
def address(needs_chromium):
    with served() as found:
        yield found


@pytest.fixture
def page(address):
    with chromium([Frame(photo_of("V"), 0)] * 2) as opened:
        errors = []
        opened.on("pageerror", lambda error: errors.append(error))
        opened.goto(address)
        yield opened
        assert not errors


def transcript(page):
    return page.get_by_role("log", name="Transcript")


def picture(page, selector):
    return page.locator(selector).first.evaluate("(canvas) => canvas.toDataURL()")


def test_one_screen_holds_the_camera_the_transcript_and_the_guide(page):
    expect(page.locator(".slr-advice")).to_contain_text(["N: under two"])
    for width, height in ((390, 720), (1366, 650)):
        page.set_viewport_size({"width": width, "height": height})
        for part in (".slr-stage", ".slr-transcript-card", ".slr-guide"):
            expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    expect(page.locator("#model label:visible")).to_have_count(5)
    more(page)
    expect(page.locator("#model label:visible")).to_have_count(10)
    expect(page.locator(".slr-more dd").first).to_contain_text("ConvNeXt")
    page.get_by_label("Search the signs").fill("thank")
    click(page, "thank you")
    expect(page.get_by_role("img", name="A rendered signer shows thank you")).to_be_visible()


def test_any_sign_is_shown_moving_and_the_rest_is_spelled(page):
    click(page, "Learn", "tab")
    page.get_by_label("Search the dictionary").press_sequentially("mother")
    expect(page.locator(".slr-prompt")).to_have_text("mother")
    expect(page.locator(".slr-shown figcaption")).to_contain_text("at the chin")
    seen = {picture(page, ".slr-shown canvas") for _ in range(6) if not page.wait_for_timeout(250)}
    assert len(seen) > 2
    page.get_by_label("Search the dictionary").fill("<u>qwz")
    expect(page.locator(".slr-prompt")).to_have_text("UQWZ")


def test_a_link_opens_a_lesson_which_gives_a_hint_and_a_score(page, address):
    page.goto(f"{address}/?lesson=V,W")
    expect(page.locator(".slr-prompt")).to_have_text("1 of 2: V")
    click(page, "Start camera")
    expect(page.locator(".slr-prompt")).to_have_text("2 of 2: W")
    expect(page.locator(".slr-judgement")).to_have_text("Not yet. That read as V. W: Straighten your ring finger.")
    click(page, "Next")
    expect(page.locator(".slr-judgement")).to_have_text("Your lesson: 1 of 2 right. To practise: W.")


def test_signing_looks_a_sign_up(address, dataset):
    frames = list(Clip(dataset("asl-course") / "signs/coffee.mp4").frames())
    with chromium([frames[0]] * 30 + frames + [frames[-1]] * 20) as page:
        page.goto(address)
        click(page, "Learn", "tab")
        click(page, "Look up")
        click(page, "Start camera")
        expect(page.locator(".slr-matches b").first).to_contain_text("coffee")
        expect(page.locator(".slr-matches canvas")).to_have_count(10)


def test_a_taught_sign_works_at_once_for_that_visitor_and_can_be_kept(page, address, tmp_path):
    for shape in "VY":
        Image.fromarray(photo_of(shape)).save(tmp_path / f"{shape}.png")
    click(page, "Learn", "tab")
    click(page, "Teach")
    click(page, "Record")
    expect(page.get_by_role("alert")).to_have_text("Give the sign a name first.")
    page.get_by_label("Kind of sign").select_option("shape")
    page.get_by_label("The sign's name").fill("<u>peace")
    click(page, "Record")
    expect(page.locator(".slr-taught b")).to_have_text(["<u>peace"])
    page.get_by_label("The sign's name").fill("shaka")
    page.get_by_label("Upload examples").set_input_files(tmp_path / "Y.png")
    expect(page.locator(".slr-taught b")).to_have_text(["<u>peace", "shaka"])
    with page.expect_download() as download:
        click(page, "Download")
    download.value.save_as(saved := tmp_path / "my-signs.json")
    assert slr.load(saved).predict(photo_of("Y")).text == "shaka" and json.loads(saved.read_text())["terms"]
    click(page, "Clips", "tab")
    page.locator("#upload input[type=file]").set_input_files(tmp_path / "Y.png")
    expect(page.locator(".slr-text")).to_have_text("shaka")
    page.reload()
    click(page, "Start camera")
    expect(transcript(page)).to_have_text("<u>peace")

    other = page.context.browser.new_page()
    other.goto(address)
    click(other, "Clips", "tab")
    other.locator("#upload input[type=file]").set_input_files(tmp_path / "Y.png")
    expect(other.locator(".slr-text")).to_have_text("Y")
    click(other, "Learn", "tab")
    click(other, "Teach")
    other.get_by_label("Load a download").set_input_files(tmp_path / "V.png")
    expect(other.get_by_role("alert")).to_contain_text("not a file of taught signs")
    other.get_by_label("Load a download").set_input_files(saved)
    expect(other.locator(".slr-taught b")).to_have_count(2)
    click(other, "Clips", "tab")
    expect(other.locator(".slr-text")).to_have_text("shaka")


def test_a_host_offers_only_their_own_model(needs_chromium, gestures, tmp_path):
    slr.teach(gestures, tmp_path / "club", alone=True)
    with (
        served("--model", str(tmp_path / "club"), "--only") as address,
        chromium([Frame(photo_of("V"), 0)] * 2) as page,
    ):
        page.goto(address)
        expect(page.locator("#model label")).to_have_text(["club"])
        expect(page.locator(".slr-chart b")).to_have_text(["peace", "shaka"])
        click(page, "Start camera")
        expect(transcript(page)).to_have_text("peace")


def test_the_transcript_outlives_a_reload_and_is_edited_by_the_sign(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('mine')")
    click(page, "Copy")
    assert page.evaluate("navigator.clipboard.readText()") == "mine"
    page.evaluate("""sessionStorage["slr-pieces"] = '["H", "I", " ice cream", " book"]'""")
    page.reload()
    click(page, "Backspace")
    expect(transcript(page)).to_have_text("HI ice cream")
    click(page, "Start camera")
    expect(transcript(page)).to_have_text("HI ice cream V")
    page.get_by_label("Letters").check()
    expect(transcript(page)).to_have_text("HI ice cream V V")
    for text in ("HI ice cream V", "HI ice cream", "HI"):
        click(page, "Backspace")
        expect(transcript(page)).to_have_text(text)
    page.goto("about:blank")
    page.go_back()
    expect(transcript(page)).to_have_text("HI")


def test_stop_waits_for_the_sign_under_way(address):
    with chromium() as page:
        page.route_web_socket("**/live*", lambda route: route.on_message(lambda sent: _as_if_signing(route, sent)))
        page.goto(address)
        click(page, "Start camera")
        expect(page.locator(".slr-hint")).to_have_text("Waiting for the server…")
        click(page, "Stop")
        expect(transcript(page)).to_have_text("coffee")


def _as_if_signing(route, sent):
    if sent == "finish":
        route.send(json.dumps({"text": "coffee", "pieces": ["coffee"], "finished": True}))


def test_a_frozen_camera_and_a_page_in_the_background_are_named(page):
    click(page, "Start camera")
    expect(transcript(page)).to_have_text("V")
    page.evaluate("document.querySelector('.slr-live video').pause()")
    expect(page.locator(".slr-hint")).to_have_text("The camera's picture is frozen.")
    page.evaluate("""Object.defineProperty(document, "hidden", { value: true });
        document.dispatchEvent(new Event("visibilitychange"))""")
    expect(page.locator(".slr-cover-text")).to_contain_text("in the background")
    assert page.evaluate("document.querySelector('.slr-live video').srcObject") is None


def test_an_ended_login_leads_to_logging_in_and_keeps_the_text(page):
    click(page, "Start camera")
    expect(transcript(page)).to_have_text("V")
    click(page, "Stop")
    page.route("**/learn/lessons", lambda route: route.fulfill(status=401, json={}))
    page.route_web_socket("**/live*", lambda route: route.close())
    page.reload()
    click(page, "Start camera")
    expect(page.locator(".slr-cover-text")).to_contain_text("log in again")
    with page.expect_navigation():
        click(page, "Log in")
    expect(transcript(page)).to_have_text("V")


def test_a_second_camera_can_be_chosen(address):
    with chromium() as page:
        page.add_init_script("""const media = navigator.mediaDevices, open = media.getUserMedia.bind(media);
            const list = media.enumerateDevices.bind(media);
            media.enumerateDevices = async () => [...await list(), { kind: "videoinput", label: "USB", deviceId: "u" }];
            media.getUserMedia = ({ video }) => (window.asked = video.deviceId?.exact, open({ video: true }));""")
        page.goto(address)
        click(page, "Start camera")
        page.get_by_label("Camera", exact=True).locator("visible=true").select_option("u")
        page.wait_for_function("window.asked === 'u'")
        expect(page.locator(".slr-live .slr-stage")).to_have_attribute("data-state", "on")
