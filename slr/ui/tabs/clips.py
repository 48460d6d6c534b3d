"""The clips tab: a photo or clip in; text, a timeline, captions and downloads out."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np
from PIL import Image

from slr import Prediction, Recognizer, SlrError, Update, captions
from slr.annotations import to_srt
from slr.media.clips import Clip
from slr.media.writing import write_clip
from slr.recognition.results import SeenHand
from slr.ui.catalogue import Catalogue
from slr.ui.parts import PRIVATE, READING, UNOPENED, for_visitor, html, path_of
from slr.ui.server.limits import CLIP_MINUTES, open_upload
from slr.ui.server.storage import Storage
from slr.ui.tabs import camera, timeline
from slr.ui.tabs.examples import rendered

_EXAMPLES = {
    "HELLO": ("Letters", "HELLO"),
    "JAZZY CAB": ("Letters", "JAZZY CAB"),
    "314": ("Digits", "314"),
    "Y (photo)": ("Letters", "Y"),
}
_WAITING = '<p class="slr-card slr-empty">The text, a timeline and a captioned copy will appear here.</p>'
_CHOOSE = """element.addEventListener("click", ({ target }) => {
  if (target.dataset.sign) trigger("select", { index: Number(target.dataset.sign), value: target.value });
});"""


@dataclass(frozen=True)
class _Reading:
    path: Path
    prediction: Prediction
    hands: Path  # in each frame, for captioning again; on disk, since a page's state outlives its visitor


def build(
    catalogue: Catalogue,
    model: gr.Radio,
    vocabulary: gr.Textbox,
    prior: gr.Checkbox,
    storage: Storage,
    cameras: gr.HTML,
) -> None:
    unmirrored = gr.WebcamOptions(mirror=False)
    with gr.Row(equal_height=False):
        with gr.Column(scale=2, min_width=300):
            with gr.Tab("Upload"):
                upload = gr.File(
                    label=f"A photo, or a clip of up to {CLIP_MINUTES} minutes", height=220, elem_id="upload"
                )
            with gr.Tab("Record"):
                recording = gr.Video(
                    sources=["webcam"],
                    webcam_options=unmirrored,
                    include_audio=False,
                    show_label=False,
                    elem_id="recording",
                )
            with gr.Tab("Snapshot"):
                snapshot = gr.Image(sources=["webcam"], show_label=False, elem_id="snapshot")
            html('<h2 class="slr-label">Rendered examples</h2>')
            with gr.Row():
                examples = {name: gr.Button(name, size="md", min_width=130) for name in _EXAMPLES}
        with gr.Column(scale=3, min_width=300):
            summary = gr.HTML(_WAITING, js_on_load=_CHOOSE, apply_default_css=False, elem_id="summary")
            video = gr.Video(
                label="Captioned",
                visible=False,
                interactive=False,
                height=400,
                elem_id="captioned",
                buttons=["download"],
            )
            photo = gr.Image(label="Tracked", visible=False, interactive=False, height=400, buttons=["download"])
            with gr.Row():
                srt = gr.DownloadButton("Download SRT", visible=False, size="md")
                record = gr.DownloadButton("Download JSON", visible=False, size="md")
    outputs = [summary, video, photo, srt, record]
    last, shown = gr.State(), gr.State()

    def answer(path: str, make: Callable[[], _Reading], progress: gr.Progress) -> list[Any]:
        try:
            text, *files = _files(reading := make(), storage.new_folder(), progress)
        except SlrError as error:
            reading, text, files = None, timeline.problem(for_visitor(error, path)), [None] * 4
        return [text, *(gr.update(value=file and str(file), visible=file is not None) for file in files), path, reading]

    def read(path: str | None, title: str, favour: bool, only: str, progress: gr.Progress = gr.Progress()) -> Any:  # noqa: B008
        if path is None:
            return gr.skip()
        return answer(
            path,
            lambda: _read(catalogue.recognizer(title, only, favour), Path(path), storage.new_folder(), progress),
            progress,
        )

    def read_whole(path: str | None, title: str, favour: bool, progress: gr.Progress = gr.Progress()) -> Any:  # noqa: B008
        return read(path, title, favour, "", progress)

    def read_file(file: Any, title: str, favour: bool, only: str, progress: gr.Progress = gr.Progress()) -> Any:  # noqa: B008
        return read(path_of(file), title, favour, only, progress)

    def correct(reading: _Reading | None, click: gr.SelectData, progress: gr.Progress = gr.Progress()) -> Any:  # noqa: B008
        signs = (*reading.prediction.signs, *reading.prediction.unsure) if reading else ()
        if reading is None or click.index not in range(len(signs)):
            return gr.skip()
        sign, label = signs[click.index], str(click.value)
        return answer(
            str(reading.path), lambda: replace(reading, prediction=reading.prediction.corrected(sign, label)), progress
        )

    def choose_example(name: str) -> tuple[str, str, str]:
        title, text = _EXAMPLES[name]
        return str(rendered(title.lower(), text)), title, ""

    settings: dict[str, Any] = {"outputs": [*outputs, last, shown], "show_progress_on": summary, **PRIVATE, **READING}
    for event, given in ((upload.upload, upload), (recording.change, recording), (snapshot.change, snapshot)):
        event(read_file, [given, model, prior, vocabulary], **settings, **UNOPENED)
    camera.offer_again(cameras, recording, snapshot)
    model.input(read_whole, [last, model, prior], **settings)  # which clears the vocabulary
    gr.on([vocabulary.submit, prior.input], read, [last, model, prior, vocabulary], **settings)
    summary.select(correct, shown, **settings)
    for name, button in examples.items():
        chosen = button.click(
            partial(choose_example, name), None, [last, model, vocabulary], show_progress_on=summary, **PRIVATE
        )
        chosen.success(read_whole, [last, model, prior], **settings)


def _read(recognizer: Recognizer, path: Path, folder: Path, progress: gr.Progress) -> _Reading:
    open_upload(path)
    with (hands := folder / "hands.jsonl").open("w") as file:

        def note(update: Update, share: float) -> None:
            seen = [(hand.points.round(4).tolist(), hand.label, hand.confidence, hand.signing) for hand in update.hands]
            print(json.dumps([update.time, seen]), file=file)
            progress(0.8 * share, "Reading")

        return _Reading(path, replace(recognizer.predict(path, note), source=path.name), hands)


def _files(reading: _Reading, folder: Path, progress: gr.Progress) -> tuple[Any, ...]:
    """The summary, then the files for the video, the photo, SRT and JSON."""
    media, prediction, stem = open_upload(reading.path), reading.prediction, reading.path.stem[:50]
    record, srt = folder / f"{stem}.json", folder / f"{stem}.srt"
    record.write_text(json.dumps(prediction.to_dict(), indent=2), encoding="utf-8")
    if not isinstance(media, Clip):
        picture = folder / f"{stem}-tracked.jpg"
        Image.fromarray(captions.annotate(media, prediction.hands)).save(picture, quality=90)
        return timeline.summary(prediction), None, picture, None, record
    progress(0.8, "Captioning")
    updates = [
        Update(time, "", tuple(SeenHand(np.array(points), *rest) for points, *rest in seen))
        for time, seen in map(json.loads, reading.hands.read_text().splitlines())
    ]
    write_clip(captions.captioned(media, prediction, updates), video := folder / f"{stem}-captioned.mp4")
    srt.write_text(to_srt(prediction), encoding="utf-8")
    return timeline.summary(prediction, updates[-1].time), video, None, srt if prediction.signs else None, record
