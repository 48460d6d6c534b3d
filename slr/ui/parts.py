"""Settings that every tab gives to Gradio."""

from typing import Any

import gradio as gr

PRIVATE: dict[str, Any] = {"api_visibility": "private"}


def html(value: str = "", **settings: Any) -> gr.HTML:
    """Styled only by app.css."""
    return gr.HTML(value, js_on_load=None, apply_default_css=False, **settings)
