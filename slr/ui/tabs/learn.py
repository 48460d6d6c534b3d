"""The learn tab. The page draws and keeps a visitor's own signs; `server.learn` and `server.sessions` do the rest."""

import gradio as gr

from slr.ui.parts import camera_page, static
from slr.ui.server import limits

_IF_LINKED = """() => ({
  __type__: "update", ...(new URLSearchParams(location.search).has("lesson") ? { selected: "%s" } : {}),
})"""


def taught_signs() -> gr.HTML:
    """Unseen. Its value is the visitor's own signs, as JSON, while they are in use."""
    return gr.HTML("", html_template="", js_on_load=static("shared.js", "taught.js"), elem_id="taught")


def build(app: gr.Blocks, tabs: gr.Tabs, tab: gr.Tab) -> None:
    camera_page("learn.html", ["learn.js", "teach.js"], MOST_BYTES=limits.TAUGHT_CHARACTERS)
    app.load(None, None, tabs, js=_IF_LINKED % tab.id)
