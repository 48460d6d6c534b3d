"""Puts the tabs together and serves them."""

from collections.abc import Sequence
from pathlib import Path

import gradio as gr

from slr.errors import SlrError
from slr.ui import clips, guide, live
from slr.ui.catalogue import Catalogue
from slr.ui.socket import live_route

_KEEP_FILES = 3600  # seconds
_HEADER = """<header class="slr-header"><h1>slr</h1>
<p>Fingerspelling and isolated signs, recognised from your camera or a clip.</p></header>"""
_NOTICE = """<p class="slr-notice">This does not replace an interpreter, and is not for medical, legal or emergency use.
Deaf signers have not reviewed it. Camera frames go to the server that runs this page and are not stored;
uploads are deleted within about an hour.</p>"""


def build(catalogue: Catalogue) -> gr.Blocks:
    title = "slr: sign-language recognition"
    with gr.Blocks(title=title, analytics_enabled=False, delete_cache=(300, _KEEP_FILES)) as app:
        gr.HTML(_HEADER, js_on_load=None)
        model = gr.Radio(catalogue.titles, value=catalogue.titles[0], label="Model", container=False, elem_id="model")
        with gr.Tab("Live"):
            live.build(model)
        with gr.Tab("Clips"):
            clips.build(catalogue, model)
        guide.build(catalogue, model)
        gr.HTML(_NOTICE, js_on_load=None)
    return app


def serve(models: Sequence[str] = (), host: str | None = None, port: int | None = None) -> None:
    catalogue = Catalogue(models)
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
        build(catalogue).launch(
            server_name=host,
            server_port=port,
            theme=theme,
            css_paths=Path(__file__).parent / "static" / "app.css",
            app_kwargs={"routes": [live_route(catalogue)]},
            max_file_size=f"{clips.MAX_MEGABYTES}mb",
            footer_links=[],
            run_history=False,
            ssr_mode=False,  # its proxy would stand between the page and the live socket
        )
    except OSError as error:
        raise SlrError(f"could not listen on {host or '127.0.0.1'}, port {port or 7860}; try another --port") from error
