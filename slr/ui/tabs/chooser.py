"""The header and the choice of model: a few plain ones, with the papers' systems and the options under More."""

from html import escape

import gradio as gr

from slr.checkpoints import open_checkpoints
from slr.ui.catalogue import Catalogue
from slr.ui.tabs import camera

_HEADER = """<header class="slr-header"><h1>slr</h1>
<p>Fingerspelling and signs, recognised from your camera or a clip.</p>
<details class="slr-more"><summary>More</summary>{about}</details></header>{style}"""
_ABOUT = """<p class="slr-advice">Auto reads ASL letters and signs together. The systems of five research papers can be
tried too, and read less well:</p><dl class="slr-terms">{}</dl>"""
_STYLE = """<style>.gradio-container:not(:has(.slr-more[open])) #model label:nth-of-type(n + %d):not(.selected)
{ display: none; }</style>"""


def build(catalogue: Catalogue) -> tuple[gr.HTML, gr.Radio]:
    """The header, which also watches the page's cameras, and the model."""
    papers = "".join(f"<dt>{escape(title)}</dt><dd>{escape(_description(title))}</dd>" for title in catalogue.research)
    hidden_from = len(catalogue.titles) - len(catalogue.research) + 1
    header = camera.watcher(_HEADER.format(about=papers and _ABOUT.format(papers), style=_STYLE % hidden_from))
    return header, gr.Radio(
        catalogue.titles, value=catalogue.titles[0], label="Model", container=False, elem_id="model"
    )


def _description(name: str) -> str:
    first = open_checkpoints(name)[0]
    return first.about or first.config.description
