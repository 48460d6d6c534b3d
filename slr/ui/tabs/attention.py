"""The attention tab: what one model, or two side by side, went by in a photo or a clip."""

import base64
import io
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from slr import SlrError
from slr.explain.drawing import draw
from slr.explain.results import METHODS, Explanation, Question
from slr.media.clips import Clip
from slr.ui.catalogue import Catalogue
from slr.ui.parts import EXPLAINING, PRIVATE, UNOPENED, for_visitor, path_of
from slr.ui.server.limits import open_upload
from slr.ui.tabs import camera, timeline
from slr.ui.tabs.examples import rendered

_WAITING = '<p class="slr-card slr-empty">Give it a photo or a short clip, to see what the model goes by.</p>'
_EXAMPLES = {"Rendered V": "V", "Rendered clip": "CAB"}
# The frames are all in the page, so the slider only chooses which is shown.
_SLIDE = """element.addEventListener("input", ({ target }) => {
  for (const list of target.closest("section").querySelectorAll(".slr-moments, .slr-bars"))
    [...list.children].forEach((item, at) => item.classList.toggle("slr-current", at === Number(target.value)));
});"""


def build(catalogue: Catalogue, model: gr.Radio, tab: gr.Tab, is_open: gr.State, cameras: gr.HTML) -> None:
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            with gr.Tab("File"):
                upload = gr.File(label="A photo, or a clip of up to 20 seconds", height=190, elem_id="explained")
            with gr.Tab("Camera"):
                snapshot = gr.Image(sources=["webcam"], show_label=False, elem_id="explained-snapshot")
            with gr.Row():
                examples = {text: gr.Button(name, size="md", min_width=100) for name, text in _EXAMPLES.items()}
            with gr.Group():
                method = gr.Radio([], label="Method", elem_id="method")
                with gr.Row():
                    layer, head = (
                        gr.Dropdown([], label=name, filterable=False, visible=False, min_width=100)
                        for name in ("Layer", "Head")
                    )
                with gr.Row():
                    label, versus = (
                        gr.Dropdown([], label=name, min_width=100) for name in ("Why this sign", "and not this one")
                    )
                others = [
                    ("No other model", ""),
                    *((title, title) for title in [*catalogue.titles, *catalogue.for_comparison]),
                ]
                second = gr.Dropdown(others, value="", label="Beside", filterable=False)
        with gr.Column(scale=3, min_width=300):
            answer = gr.HTML(_WAITING, js_on_load=_SLIDE, apply_default_css=False, elem_id="explanation")
    source = gr.State()
    asked: list[Any] = [method, label, versus, layer, head]

    def show(path: str | None, title: str, other: str, *values: Any) -> list[Any]:
        """The picture, then the controls with only the choices that fit."""
        try:
            clip = isinstance(open_upload(Path(path)), Clip) if path else catalogue.recognizer(title).static is None
            explainer = catalogue.explainer(title)
            question, controls = _fitted(Question(*values), explainer.methods(clip), explainer.classifier(clip).labels)
        except SlrError as error:
            return [timeline.problem(for_visitor(error, path)), *[gr.skip()] * len(asked)]
        if not path:
            return [_WAITING, *controls]
        cards = "".join(_card(catalogue, each, path, clip, question) for each in (title, other) if each)
        return [f'<div class="slr-pair">{cards}</div>', *controls]

    settings: dict[str, Any] = PRIVATE | {
        "outputs": [answer, *asked],
        "show_progress_on": answer,
        # Another model or file changes the choices, so what the page sends may no longer be among them.
        "preprocess": False,
        "trigger_mode": "always_last",
        **EXPLAINING,
    }
    inputs = [source, model, second, *asked]
    gr.on([second.input, *(control.input for control in asked)], show, inputs, **settings)
    tab.select(show, inputs, **settings)
    # The model is shared with the other tabs, which should not wait for torch.
    model.change(lambda opened, *rest: show(*rest) if opened else gr.skip(), [is_open, *inputs], **settings)
    for event, given in ((upload.upload, upload), (snapshot.change, snapshot)):
        chosen = event(lambda file: path_of(file) or gr.skip(), given, source, **PRIVATE, **UNOPENED)
        chosen.then(show, inputs, **settings)
    camera.offer_again(cameras, snapshot)
    for text, button in examples.items():
        button.click(lambda text=text: str(rendered("letters", text)), None, source, **PRIVATE).then(
            show, inputs, **settings
        )


def _fitted(wanted: Question, methods: dict[str, list[int]], labels: list[str]) -> tuple[Question, list[Any]]:
    """The nearest question that this model can answer, and the controls that show it."""
    method = wanted.method if wanted.method in list(methods) else next(iter(methods))
    heads = methods[str(method)]
    layer = wanted.layer if wanted.layer in range(1, len(heads) + 1) else len(heads)
    head = wanted.head if heads and wanted.head in range(heads[layer - 1] + 1) else 0
    label, versus = (each if each in labels else None for each in (wanted.label, wanted.versus))
    signs = [(each, each) for each in labels]
    return Question(method, label, versus, layer, head), [
        gr.update(choices=list(methods), value=method),
        gr.update(choices=[("Its guess", ""), *signs], value=label or ""),
        gr.update(choices=[("Any other", ""), *signs], value=versus or ""),
        gr.update(
            choices=[(str(at + 1), at + 1) for at in range(len(heads))], value=layer or None, visible=bool(heads)
        ),
        gr.update(
            choices=[("Mean", 0), *((str(at + 1), at + 1) for at in range(heads[layer - 1] if heads else 0))],
            value=head,
            visible=bool(heads),
        ),
    ]


def _card(catalogue: Catalogue, title: str, path: str, clip: bool, question: Question) -> str:
    try:
        explainer = catalogue.explainer(title)
        fitted, _ = _fitted(question, explainer.methods(clip), explainer.classifier(clip).labels)
        return _pictures(
            title, explainer.explain(Path(path), replace(fitted, label=question.label, versus=question.versus))
        )
    except SlrError as error:
        return timeline.problem(for_visitor(error, path))


def _pictures(title: str, explanation: Explanation) -> str:
    moments, figures, bars = explanation.moments, [], []
    start = max(range(len(moments)), key=lambda at: moments[at].importance)
    for at, moment in enumerate(moments):
        file, current = io.BytesIO(), ' class="slr-current"' * (at == start)
        draw(moment).save(file, "JPEG", quality=85)
        caption = f"<figcaption>{moment.time:.2f} s: {escape(moment.label)}</figcaption>" * (len(moments) > 1)
        figures.append(
            f'<figure{current}><img src="data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}" '
            f'alt="{explanation.method} for {escape(moment.label)}">{caption}</figure>'
        )
        bars.append(f'<i{current} style="--share:{moment.importance:.2f}"></i>')
    slider = f"""<h2>Importance over time</h2><div class="slr-bars" aria-hidden="true">{"".join(bars)}</div>
        <input type="range" min="0" max="{len(moments) - 1}" value="{start}" aria-label="Frame">""" * (len(moments) > 1)
    return f"""<section class="slr-card"><h2>{escape(title)} · {explanation.method}</h2>
        <p class="slr-verdict" role="status">{escape(explanation.summary)}</p>
        <div class="slr-moments">{"".join(figures)}</div>
        {slider}<p class="slr-notice">{METHODS[explanation.method]} Brighter matters more.</p></section>"""
