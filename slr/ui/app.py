"""Puts the tabs together."""

import gradio as gr

from slr.leaderboard import boards
from slr.ui.catalogue import Catalogue
from slr.ui.server import api
from slr.ui.server.storage import Storage
from slr.ui.tabs import attention, chooser, clips, learn, live
from slr.ui.tabs.leaderboard import tab as leaderboard

_NOTICE = """<p class="slr-notice">This does not replace an interpreter or a teacher, and is not for medical, legal or
emergency use. Deaf signers have not reviewed it. Camera frames go{relay} to the server that runs this page, which
reads them in memory and never stores them. Uploads and their results are deleted within {minutes:g} minutes.
{leave}</p>"""
_LOG_OUT = '<a href="logout?all_session=false">Log out</a>'


def build(catalogue: Catalogue, records: boards.Watched, storage: Storage, *, relayed: bool, locked: bool) -> gr.Blocks:
    title = "slr: sign-language recognition"
    with gr.Blocks(title=title, analytics_enabled=False) as app:
        cameras, model = chooser.build(catalogue)
        with gr.Row(elem_id="options"):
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
        taught = learn.taught_signs()
        with gr.Tabs(overflow_behavior="wrap", elem_id="tabs") as tabs:
            with gr.Tab("Live", id="live"):
                live.build(model, vocabulary, prior)
            if not catalogue.only:  # it teaches ASL, with the shipped models
                with gr.Tab("Learn", id="learn") as learn_tab:
                    learn.build(app, tabs, learn_tab)
            with gr.Tab("Clips"):
                handover = clips.build(catalogue, model, vocabulary, prior, taught, storage, cameras)
            with gr.Tab("Attention", id="attention") as attention_tab:
                attention.build(catalogue, handover, attention_tab, tabs, cameras, storage)
            with gr.Tab("Leaderboard") as board_tab:
                leaderboard.build(records, catalogue, storage, board_tab, model, tabs)
        relay = " through Gradio’s relay" * relayed
        gr.HTML(_NOTICE.format(relay=relay, minutes=storage.keep_minutes, leave=_LOG_OUT * locked), js_on_load=None)
        api.build(catalogue, records, storage)
    return app
