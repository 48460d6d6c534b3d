"""The attention tab: what one model, or two side by side, went by in a photo or a clip."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from slr import SlrError
from slr.explain.results import MAX_SECONDS, Question
from slr.media.clips import Clip
from slr.ui.catalogue import Catalogue
from slr.ui.parts import EXPLAINING, for_visitor
from slr.ui.server.limits import open_upload
from slr.ui.server.storage import Storage
from slr.ui.tabs import camera, explanation, timeline
from slr.ui.tabs.clips import Handover
from slr.ui.tabs.pane import Job, Pane
from slr.ui.tabs.sources import Sources

_WAITING = '<p class="slr-card slr-empty">Give it a photo or a short clip, to see what the model goes by.</p>'
_EXAMPLES = ("Rendered V", "Rendered clip")


def build(
    catalogue: Catalogue, clips: Handover, tab: gr.Tab, tabs: gr.Tabs, cameras: gr.HTML, storage: Storage
) -> None:
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            with gr.Tabs() as ways:
                with gr.Tab("File", id="file"):
                    upload = gr.File(
                        label=f"A photo, or a clip of up to {MAX_SECONDS} seconds", height=190, elem_id="explained"
                    )
                with gr.Tab("Camera"):
                    snapshot = gr.Image(sources=["webcam"], show_label=False, elem_id="explained-snapshot")
            with gr.Row():
                examples = {name: gr.Button(name, size="md", min_width=100) for name in _EXAMPLES}
            with gr.Group():
                method = gr.Radio([], label="Method", elem_id="method")
                with gr.Row():
                    layer, head = (
                        gr.Dropdown([], label=name, filterable=False, visible=False, min_width=100)
                        for name in ("Layer", "Head")
                    )
                plain = gr.Checkbox(label="Plain attention, the same for every sign", visible=False)
                with gr.Row():
                    label, versus = (
                        gr.Dropdown([], label=name, min_width=100) for name in ("Why this sign", "and not this one")
                    )
                others = [
                    ("No other model", ""),
                    *((title, title) for title in [*catalogue.titles, *catalogue.for_comparison]),
                ]
                second = gr.Dropdown(others, value="", label="Beside", filterable=False)
            sources = Sources(upload, [snapshot], examples)
        with gr.Column(scale=3, min_width=300):
            pane = Pane(_WAITING, "attention.js", "explanation", storage)
    asked: list[Any] = [method, label, versus, layer, head, plain]

    def unpacked(job: Job) -> tuple[Question, list[Sequence[Any]]]:
        """The question, and each card's choice of recognizer."""
        other, title, *rest = job.settings[len(asked) :]
        return Question(*job.settings[: len(asked)]), [(each, *rest) for each in (title, other) if each]

    def meanwhile(job: Job) -> dict[Any, Any]:
        return {pane.html: timeline.busy(f"Explaining {job.source.name}…") if job.source else _WAITING}

    def answer(job: Job, _: gr.Progress) -> dict[Any, Any]:
        """The pictures, and the controls with only the choices that fit."""
        (question, choices), path = unpacked(job), job.source.path() if job.source else None
        title = choices[0][0]
        try:
            clip = isinstance(open_upload(path), Clip) if path else catalogue.recognizer(title).static is None
            explainer = catalogue.explainer(title)
            question, controls = _fitted(question, explainer.methods(clip), explainer.labels(clip))
        except SlrError as error:
            return {pane.html: timeline.problem(for_visitor(error, path), path.name if path else None, title)}
        cards = "".join(_card(catalogue, job, each, path, clip, question) for each in choices) if path else ""
        shown = f'<div class="slr-pair">{cards}</div>' if cards else _WAITING
        return {pane.html: shown, **dict(zip(asked, controls, strict=True))}

    # A question is about one file. This is set up before the pane's events, so that it runs before them.
    anew = [clips.button.click, *(each.change for each in sources.components)]
    gr.on(anew, None, None, [label, versus], js="() => ['', '']")
    pane.follow(
        sources,
        [*asked, second, *clips.choice],
        [*(control.input for control in (*asked, second)), *clips.changes],
        meanwhile=meanwhile,
        answer=answer,
        outputs=asked,
        queue=EXPLAINING,
    )
    camera.offer_again(cameras, snapshot)
    sources.take_from(clips.sources, clips.button)
    opened = f"() => ['{tab.id}', 'file'].map((selected) => ({{ __type__: 'update', selected }}))"
    clips.button.click(None, None, [tabs, ways], js=opened)


def _fitted(wanted: Question, methods: dict[str, list[int]], labels: list[str]) -> tuple[Question, list[Any]]:
    """The nearest question that this model can answer, and the controls that show it."""
    method = wanted.method if wanted.method in list(methods) else next(iter(methods))
    heads = methods[str(method)]
    layer = wanted.layer if wanted.layer in range(1, len(heads) + 1) else len(heads)
    head = wanted.head if heads and wanted.head in range(heads[layer - 1] + 1) else 0
    label, versus = (each if each in labels else None for each in (wanted.label, wanted.versus))
    signs = [(each, each) for each in labels]
    return Question(method, label, versus, layer, head, bool(wanted.plain)), [
        gr.update(choices=list(methods), value=method),
        gr.update(choices=[("Its answer", ""), *signs], value=label or ""),
        gr.update(choices=[("Any other", ""), *signs], value=versus or ""),
        gr.update(
            choices=[(str(at + 1), at + 1) for at in range(len(heads))], value=layer or None, visible=bool(heads)
        ),
        gr.update(
            choices=[("Mean", 0), *((str(at + 1), at + 1) for at in range(heads[layer - 1] if heads else 0))],
            value=head,
            visible=bool(heads),
        ),
        gr.update(visible=method in ("attention", "rollout")),
    ]


def _card(catalogue: Catalogue, job: Job, choice: Sequence[Any], path: Path, clip: bool, question: Question) -> str:
    title = choice[0]
    try:
        explainer = catalogue.explainer(title)
        fitted, _ = _fitted(question, explainer.methods(clip), explainer.labels(clip))
        fitted = replace(fitted, label=question.label, versus=question.versus)
        found = explainer.explain(path, fitted, catalogue.recognizer(*choice), job.check)
    except SlrError as error:
        return timeline.problem(for_visitor(error, path), path.name, title)
    return explanation.card(path.name, title, found, clip=clip)
