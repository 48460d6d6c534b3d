"""Puts the tabs together."""

import copy
from functools import partial

import gradio as gr

from slr.leaderboard import boards
from slr.ui.catalogue import Catalogue
from slr.ui.parts import PRIVATE
from slr.ui.server import api
from slr.ui.server.storage import Storage
from slr.ui.tabs import attention, camera, clips, guide, live
from slr.ui.tabs.leaderboard import tab as leaderboard

_HEADER = """<header class="slr-header"><h1>slr</h1>
<p>Fingerspelling and signs, recognised from your camera or a clip.</p></header>"""
_NOTICE = """<p class="slr-notice">This does not replace an interpreter, and is not for medical, legal or emergency use.
Deaf signers have not reviewed it. Camera frames go{relay} to the server that runs this page, which reads
them in memory and never stores them. Uploads and their results are deleted within {minutes:g} minutes.</p>"""


def build(catalogue: Catalogue, records: boards.Leaderboard, storage: Storage, *, relayed: bool) -> gr.Blocks:
    title = "slr: sign-language recognition"
    with gr.Blocks(title=title, analytics_enabled=False) as app:
        cameras = camera.watcher(_HEADER)
        model = gr.Radio(catalogue.titles, value=catalogue.titles[0], label="Model", container=False, elem_id="model")
        with gr.Row(elem_id="options") as options:
            vocabulary = gr.Textbox(
                label="Only these signs",
                placeholder="Only these signs: A, B, C (optional)",
                container=False,
                max_lines=1,
                max_length=4000,
                min_width=160,
                elem_id="vocabulary",
            )
            prior = gr.Checkbox(True, label="Favour English", container=False, scale=0, min_width=130)
        model.change(None, None, vocabulary, js="() => ''")
        with gr.Tabs(overflow_behavior="wrap") as tabs:
            with gr.Tab("Live", id="live") as live_tab:
                live.build(model, vocabulary, prior)
            with gr.Tab("Clips") as clips_tab:
                handover = clips.build(catalogue, model, vocabulary, prior, storage, cameras)
            with gr.Tab("Attention", id="attention") as attention_tab:
                attention.build(catalogue, handover, attention_tab, tabs, cameras)
            with gr.Tab("Leaderboard") as board_tab:
                leaderboard.build(records, catalogue, board_tab, model, tabs)
        chart = guide.build(catalogue, model)
        for tab in (live_tab, clips_tab, attention_tab, board_tab):
            state = [gr.update(visible=tab in (live_tab, clips_tab)), gr.update(visible=tab is not board_tab)]
            tab.select(
                partial(copy.deepcopy, state),
                None,
                [chart, options],
                queue=False,
                show_progress="hidden",
                **PRIVATE,
            )
        relay = " through Gradio’s relay" * relayed
        gr.HTML(_NOTICE.format(relay=relay, minutes=storage.keep_minutes), js_on_load=None)
        api.build(catalogue, records, storage)
    return app
