"""The attention and leaderboard tabs, in real Chromium."""

import csv
import io
import json
import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from slr.benchmark.browser import chromium
from slr.benchmark.serving import served
from slr.leaderboard.records import write
from slr.leaderboard.tasks import TASKS
from slr.media.clips import Frame
from tests.hands import photo_of
from tests.records import result
from tests.test_app import click

MARKUP = "=<img src=x onerror=\"document.title='ran'\"><b>odd</b>"


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    """A host's own: a broken file and a made-up board of 1,000 rows."""
    records = tmp_path_factory.mktemp("board")
    (records / "results").mkdir()
    (records / "results/broken.json").write_text("{")
    write(result(MARKUP, 20, notes=MARKUP), records / "results/odd.json")
    for number in range(999):
        write(result(f"made-up-{number}", number % 19), records / f"results/made-up-{number}.json")
    return records


@pytest.fixture(scope="module")
def address(records):
    with served("--records", str(records)) as found:
        yield found


@pytest.fixture
def page(needs_chromium, address):
    with chromium([Frame(photo_of("W"), 0)] * 2) as opened:
        contacted = set()
        opened.on("request", lambda request: contacted.add(urlsplit(request.url).hostname))
        opened.goto(address)
        yield opened
        expect(opened.locator(".toast-body.error")).to_have_count(0)
        assert contacted - {None} == {"127.0.0.1"}


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option, exact=True).click()


def names(page):
    return page.locator("#board .slr-name:visible")


def test_the_board_filters_sorts_and_keeps_claims_apart(page):
    click(page, "Leaderboard", "tab")
    expect(page.get_by_label("Task", exact=True)).to_have_value("asl-letters (unseen signers)")
    expect(page.get_by_role("alert").filter(has_text="broken.json")).to_be_visible()
    expect(page.locator("#pareto")).to_contain_text("Pareto front")
    expect(page.locator("#drop")).to_contain_text("strangers")
    page.get_by_label("shipped", exact=True).check()
    expect(names(page)).to_have_count(5)
    choose(page, "Sort by", "Parameters")
    expect(names(page).last).to_have_text("ct-net")
    page.get_by_role("checkbox", name="The papers' claims").check()
    expect(page.locator(".slr-claims")).to_contain_text("Raspberry Pi")
    expect(names(page)).to_have_count(5)
    page.get_by_placeholder("A model, an architecture").fill("GWO")
    expect(names(page)).to_have_text(["gwo-ctransnet"])
    with page.expect_download() as download:
        click(page, "Download CSV", "link")
    assert [row["model"] for row in csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))] == [
        "gwo-ctransnet"
    ]


def test_comparing_inspecting_and_trying_a_model(page):
    click(page, "Leaderboard", "tab")
    click(page, "Compare", "tab")
    expect(page.locator("#radar .scatterlayer .trace")).to_have_count(3)
    expect(page.locator("#side-by-side")).to_contain_text("signers, on 1,880 samples")
    click(page, "Search samplers", "tab")
    expect(page.locator("#convergence .legendtext")).to_have_count(8)
    click(page, "Columns", "tab")
    expect(page.get_by_text("Matthews correlation")).to_be_visible()
    click(page, "One model", "tab")
    choose(page, "Model to inspect", "resnet18 (shortened to 1.3%)")
    expect(page.locator("#details")).to_contain_text("runs/resnet18")
    expect(page.get_by_role("button", name="Try this model")).to_be_hidden()
    page.get_by_label("Model to inspect").fill("resnet")
    page.locator("#board .slr-notice").click(position={"x": 2, "y": 2})
    expect(page.locator("#details")).to_contain_text("No model on this board is named “resnet”")
    expect(page.locator("#confusion")).to_have_text(re.compile("Choose a model from the list"))
    choose(page, "Model to inspect", "dual-path")
    expect(page.locator("#details")).to_contain_text(re.compile(r"[A-Z] read as [A-Z], \d+ of 80"))
    for figure, text in {
        "confusion": "Read as",
        "by-class": "recall",
        "robustness": "low-light",
        "curves": "1-dual-path",
    }.items():
        expect(page.locator(f"#{figure}")).to_contain_text(text)
    click(page, "Try this model")
    click(page, "Start camera")
    expect(page.get_by_role("radio", name="dual-path", exact=True)).to_be_checked()
    expect(page.get_by_role("log", name="Transcript")).to_have_text("W")


def test_rows_fold_say_why_they_cannot_be_tried_and_are_tried_on_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 720})
    click(page, "Leaderboard", "tab")

    def row(name):
        return page.locator("#board tr").filter(has=page.get_by_text(name, exact=True))

    expect(row("letters")).to_be_visible()
    expect(row("letters-litert")).to_be_hidden()
    row("letters").get_by_role("button", name="more").click()
    expect(row("letters-litert")).to_be_visible()
    expect(row("letters-litert")).to_contain_text("An export")
    page.get_by_text("not ranked, each with its reason").click()
    expect(row("vit")).to_contain_text(re.compile("shortened.*Weights not kept.*only 269 of"))
    title, toolbar = (page.locator(f"#drop {part}").bounding_box() for part in (".gtitle", ".modebar-btn"))
    assert title["x"] + title["width"] < toolbar["x"]
    with page.expect_download() as download:
        page.locator("#pareto .modebar-btn").click()
    assert download.value.suggested_filename.endswith(".svg") and "letters" in download.value.path().read_text()
    click(page, "Papers", "tab")
    expect(page.locator("#papers section")).to_have_count(5)
    expect(page.locator("#papers li").filter(has_text="collapses")).to_contain_text("did not hold")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    row("gwo-ctransnet").get_by_role("button", name="Try").click()
    expect(page.get_by_role("radio", name="gwo-ctransnet", exact=True)).to_be_checked()
    expect(page.get_by_role("button", name="Start camera")).to_be_visible()


def test_a_visitors_predictions_are_a_row_that_no_one_else_sees(page, cli, tmp_path):
    click(page, "Leaderboard", "tab")
    click(page, "Enter your model", "tab")
    click(page, "Score my predictions")
    expect(page.locator("#entered")).to_contain_text("Upload a file")
    with page.expect_download() as download:
        page.get_by_role("link", name="1,880 samples").click()
    ids = [row["id"] for row in csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))]

    def upload(name, ids):
        rows = (f"{id};{TASKS['asl-letters'].samples[id].label}" for id in ids)
        (tmp_path / name).write_text("\n".join(["id;prediction", *rows]))
        page.locator("#predictions input[type=file]").set_input_files(tmp_path / name)
        expect(page.locator("#predictions .file-preview")).to_contain_text(name.removesuffix(".csv"))
        click(page, "Score my predictions")

    upload("short.csv", ids[1:])
    expect(page.locator("#entered")).to_contain_text(f"1 missing: {ids[0]}")
    page.locator("#predictions").get_by_label("Clear").click()
    page.get_by_label("Your model's name").fill(MARKUP)
    upload("whole.csv", ids)
    expect(page.locator("#entered")).to_contain_text(f"{MARKUP}: 100.0% right. It is number 1")
    expect(names(page).first).to_have_text(MARKUP)
    with page.expect_download() as download:
        click(page, "Download the record")
    download.value.save_as(record := tmp_path / "results" / download.value.suggested_filename)
    assert json.loads(record.read_text())["data"]["task"] == "asl-letters@1"
    assert cli("leaderboard", "verify", "--records", tmp_path)[0] == 0
    other = page.context.new_page()
    other.goto(page.url)
    click(other, "Leaderboard", "tab")
    expect(names(other).first).to_be_visible()
    expect(other.locator("#board")).not_to_contain_text("odd")
    assert page.title() != "ran"


def test_a_new_record_shows_without_a_restart(page, records):
    click(page, "Leaderboard", "tab")
    expect(names(page).first).to_be_visible()
    fresh = result("newcomer", 5)
    write(
        fresh.model_copy(update={"data": fresh.data.model_copy(update={"name": "fresh"})}), records / "results/new.json"
    )
    click(page, "Clips", "tab")
    with page.expect_response(lambda response: "predict" in response.url and "fresh (" in response.text()):
        click(page, "Leaderboard", "tab")
    choose(page, "Task", "fresh (signers not recorded)")
    expect(names(page)).to_have_text(["newcomer"])


def test_a_thousand_rows_and_markup_in_a_name(page):
    click(page, "Leaderboard", "tab")
    choose(page, "Task", "made-up (signers not recorded)")
    expect(page.locator("#board")).to_contain_text("100 of 1,000")
    expect(names(page).first).to_have_text(MARKUP)
    click(page, "Compare", "tab")
    expect(page.locator("#side-by-side th").nth(1)).to_have_text(MARKUP)
    expect(page.locator("#radar .legendtext").first).to_contain_text("<b>odd</b>")
    page.get_by_placeholder("A model, an architecture").fill("up-998")
    expect(names(page)).to_have_text(["made-up-998"])
    assert page.title() != "ran"


def test_attention_offers_what_fits_and_sets_two_models_side_by_side(page, photo):
    click(page, "Attention", "tab")
    methods, verdicts = page.locator("#method label"), page.locator(".slr-verdict")
    expect(methods).to_have_text(["grad-cam", "saliency", "joints"])
    page.locator("#explained input[type=file]").set_input_files(photo)
    expect(verdicts).to_contain_text("L (")
    choose(page, "and not this one", "D")
    expect(verdicts).to_contain_text(", not D (")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("radio", name="dual-path", exact=True).check()
    expect(methods).to_have_text(["grad-cam", "attention", "rollout", "saliency"])
    page.get_by_role("radio", name="attention").check()
    expect(picture := page.get_by_alt_text("attention for L")).to_be_visible()
    mean = picture.get_attribute("src")
    choose(page, "Head", "2")
    expect(picture).not_to_have_attribute("src", mean)
    choose(page, "Beside", "dual-path, CNN only")
    expect(page.locator(".slr-pair h2")).to_have_text(
        ["l.png · dual-path · attention", "l.png · dual-path, CNN only · grad-cam"]
    )
    page.get_by_role("radio", name="ASL words").check()
    expect(page.locator("#explanation")).to_contain_text("needs a clip")


def test_attention_on_a_snapshot_and_through_a_clip(page):
    click(page, "Attention", "tab")
    click(page, "Rendered clip")
    slider, caption = page.get_by_role("slider", name="Frame"), page.locator(".slr-moments .slr-current figcaption")
    slider.press("Home")
    expect(caption).to_contain_text(": C")
    slider.press("End")
    expect(caption).to_contain_text(": B")
    choose(page, "Why this sign", "A")
    expect(page.locator(".slr-explained button")).to_have_text([re.compile(r"^A \(")])
    click(page, "Camera", "tab")
    page.get_by_text("Click to Access Webcam").locator("visible=true").click()
    page.wait_for_function("[...document.querySelectorAll('video')].some((video) => video.currentTime > 0.2)")
    page.get_by_label("capture photo").click()
    expect(page.locator(".slr-verdict")).to_have_text(re.compile(r"^W \(\d+%\)$"))  # the question was about the clip
    expect(page.get_by_label("Why this sign")).to_have_value("Its answer")


def test_one_click_on_a_phone_explains_the_answer_of_clips(page, clip):
    page.set_viewport_size({"width": 390, "height": 720})
    click(page, "Clips", "tab")
    page.get_by_text("More", exact=True).click()
    page.get_by_placeholder("Only these signs").fill("A, B")
    page.locator("#upload input[type=file]").set_input_files(clip)
    expect(page.locator(".slr-text")).to_have_text("AB")
    expect(page.locator(".slr-text")).to_be_in_viewport()
    click(page, "Explain this answer")
    verdicts, captions = page.locator(".slr-verdict"), page.locator(".slr-current figcaption")
    expect(verdicts).to_have_text("AB")
    expect(page.get_by_role("slider", name="Frame")).to_be_in_viewport()
    expect(verdicts).to_be_in_viewport()
    expect(page.locator("#explained")).to_contain_text("cab")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    choose(page, "Beside", "Letters")
    expect(verdicts).to_have_count(2)
    page.get_by_role("slider", name="Frame").first.press("End")
    expect(captions).to_contain_text([": B", ": B"])
    page.locator(".slr-explained").last.get_by_role("button").first.click()
    expect(captions).to_contain_text([": A", ": A"])
