"""Puts the tabs together and serves them."""

import copy
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import gradio as gr

from slr.errors import SlrError
from slr.leaderboard import boards
from slr.leaderboard.records import RECORDS
from slr.ui import attention, clips, guide, live
from slr.ui.catalogue import Catalogue
from slr.ui.leaderboard import tab as leaderboard
from slr.ui.parts import PRIVATE
from slr.ui.socket import live_route

_KEEP_FILES = 3600  # seconds
_HEADER = """<header class="slr-header"><h1>slr</h1>
<p>Fingerspelling and isolated signs, recognised from your camera or a clip.</p></header>"""
_NOTICE = """<p class="slr-notice">This does not replace an interpreter, and is not for medical, legal or emergency use.
Deaf signers have not reviewed it. Camera frames go to the server that runs this page and are not stored;
uploads are deleted within about an hour.</p>"""


def build(catalogue: Catalogue, records: boards.Leaderboard) -> gr.Blocks:
    title = "slr: sign-language recognition"
    with gr.Blocks(title=title, analytics_enabled=False, delete_cache=(300, _KEEP_FILES)) as app:
        gr.HTML(_HEADER, js_on_load=None)
        model = gr.Radio(catalogue.titles, value=catalogue.titles[0], label="Model", container=False, elem_id="model")
        explaining = gr.State(False)
        with gr.Tabs(overflow_behavior="wrap") as tabs:
            with gr.Tab("Live", id="live") as live_tab:
                live.build(model)
            with gr.Tab("Clips") as clips_tab:
                clips.build(catalogue, model)
            with gr.Tab("Attention") as attention_tab:
                attention.build(catalogue, model, attention_tab, explaining)
            with gr.Tab("Leaderboard") as board_tab:
                leaderboard.build(records, catalogue, board_tab, model, tabs)
        chart = guide.build(catalogue, model)
        for tab in (live_tab, clips_tab, attention_tab, board_tab):
            state = [gr.update(visible=tab in (live_tab, clips_tab)), tab is attention_tab]
            tab.select(
                partial(copy.deepcopy, state), None, [chart, explaining], queue=False, show_progress="hidden", **PRIVATE
            )
        gr.HTML(_NOTICE, js_on_load=None)
    return app


def serve(
    models: Sequence[str] = (), host: str | None = None, port: int | None = None, records: Path | None = None
) -> None:
    catalogue, measured = Catalogue(models), boards.load(records or RECORDS)
    catalogue.recognizer(catalogue.titles[0])
    # System fonts: a web font would tell a third party about every visit.
    theme = gr.themes.Base(
        primary_hue="teal",
        neutral_hue="slate",
        radius_size="lg",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    ).set(button_primary_background_fill="*primary_700", button_primary_background_fill_hover="*primary_800")
    try:
        build(catalogue, measured).launch(
            server_name=host,
            server_port=port,
            theme=theme,
            css_paths=Path(__file__).parent / "static" / "app.css",
            app_kwargs={"routes": [live_route(catalogue), leaderboard.csv_route(measured)]},
            max_file_size=f"{clips.MAX_MEGABYTES}mb",
            footer_links=[],
            run_history=False,
            ssr_mode=False,  # its proxy would stand between the page and the live socket
        )
    except OSError as error:
        raise SlrError(f"could not listen on {host or '127.0.0.1'}, port {port or 7860}; try another --port") from error
