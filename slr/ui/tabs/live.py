"""The live tab. The page captures and draws; `socket` does the rest."""

import json
from pathlib import Path

import gradio as gr

from slr.landmarks.types import FINGERS

_STATIC = Path(__file__).parents[1] / "static"


def build(model: gr.Radio, vocabulary: gr.Textbox, prior: gr.Checkbox) -> None:
    settings = f"const FINGERS = {json.dumps(FINGERS)}; let model = {json.dumps(model.value)};\n"
    gr.HTML(
        html_template=(_STATIC / "live.html").read_text(encoding="utf-8"),
        js_on_load=settings + (_STATIC / "live.js").read_text(encoding="utf-8"),
        apply_default_css=False,
    )
    tell = "(text) => {{ window.dispatchEvent(new CustomEvent('slr-{}', {{detail: text}})); }}".format
    model.change(None, model, js=tell("model"))
    gr.on([vocabulary.submit, vocabulary.blur], None, vocabulary, js=tell("vocabulary"))
    prior.change(None, prior, js=tell("prior"))
