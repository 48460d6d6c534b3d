"""What a visitor can try with the chosen model: a chart of rendered hands, and a searchable vocabulary."""

import base64
import io
from functools import cache
from html import escape

import gradio as gr
from PIL import Image

from slr.checkpoints import Config
from slr.rendering import STROKES, draw_tile
from slr.ui.catalogue import Catalogue

_TILE = 144
_HOW = {
    "held": "Spell at your own pace, with your hand in one place. For a double letter, slide it sideways. "
    "Lower your hand to end a word. Either hand works. The pictures are rendered.",
    "moving": "Keep your face and both hands in view. Sign one sign or several, then lower your hands.",
}
_PATHS = {"J": "M30 14v26c0 14-18 14-20 3m-3 5 3-6 6 3", "Z": "M8 14h26L8 44h26m-5-5 5 5-5 5"}
_SEARCH = """element.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase().replaceAll(" ", "");
  const items = [...element.querySelectorAll("[data-label]")];
  for (const item of items) item.hidden = !item.dataset.label.toLowerCase().replaceAll(" ", "").includes(wanted);
  element.querySelector(".slr-no-match").hidden = items.some((item) => !item.hidden);
});"""


def build(catalogue: Catalogue, model: gr.Radio) -> gr.HTML:
    @cache
    def guide(title: str) -> str:
        sections = "".join(_section(config) for config in catalogue.configs[title])
        return f"""<section class="slr-card slr-guide"><div class="slr-guide-top"><h2>What to try</h2>
            <input type="search" placeholder="Search the signs" aria-label="Search the signs"></div>{sections}
            <p class="slr-no-match" hidden>This model knows no such sign.</p></section>"""

    view = gr.HTML(guide(catalogue.titles[0]), js_on_load=_SEARCH, apply_default_css=False)
    model.change(guide, model, view, show_progress="hidden", api_visibility="private")
    return view


def _section(config: Config) -> str:
    items = "".join(
        f'<li data-label="{escape(label)}">{_picture(config, label) if config.poses else ""}<b>{escape(label)}</b></li>'
        for label in config.vocabulary
    )
    style = "slr-chart" if config.poses else "slr-words"
    return f'<p>{escape(config.description)} {_HOW[config.kind]}</p><ul class="{style}">{items}</ul>'


def _picture(config: Config, label: str) -> str:
    drawn = config.strokes and label in STROKES
    pose = config.poses.get(STROKES[label][0] if drawn else label)
    if pose is None:
        return ""
    file = io.BytesIO()
    Image.fromarray(draw_tile(pose, _TILE)).save(file, "WEBP", quality=80, method=0)
    data = base64.b64encode(file.getvalue()).decode()
    path = f'<svg viewBox="0 0 44 60" aria-hidden="true"><path d="{_PATHS[label]}"/></svg>' if drawn else ""
    return f'<img src="data:image/webp;base64,{data}" alt="Rendered hand for {escape(label)}">{path}'
