"""Turns a camera off once the visitor cannot see it. Gradio's own run until their component is removed."""

import gradio as gr

from slr.ui.parts import static

_SHOW = "() => ({__type__: 'update', visible: true})"
_HIDE_IF_OFF = """() => ({
  __type__: "update", visible: document.querySelector("#%s video")?.srcObject?.active !== false,
})"""


def watcher(html: str) -> gr.HTML:
    """Shows `html`, and watches every camera that the page opens."""
    return gr.HTML(html, js_on_load=static("camera.js"))


def offer_again(watching: gr.HTML, *captures: gr.Image | gr.Video) -> None:
    """A component whose camera was turned off is made anew, so that it shows its button in place of a dead picture."""
    for capture in captures:
        watching.stop(None, None, capture, js=_HIDE_IF_OFF % capture.elem_id).then(None, None, capture, js=_SHOW)
