"""The live tab. The page captures and draws; `socket` does the rest."""

import gradio as gr

from slr.ui.parts import camera_page


def build(model: gr.Radio, vocabulary: gr.Textbox, prior: gr.Checkbox) -> None:
    camera_page("live.html", ["guide.js", "live.js"], model=model.value)
    tell = "(text) => {{ window.dispatchEvent(new CustomEvent('slr-{}', {{detail: text}})); }}".format
    model.change(None, model, js=tell("model"))
    gr.on([vocabulary.submit, vocabulary.blur], None, vocabulary, js=tell("vocabulary"))
    prior.change(None, prior, js=tell("prior"))
