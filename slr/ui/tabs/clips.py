"""The clips tab: a photo or clip in; text, a timeline, captions and downloads out."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from PIL import Image

from slr import Recognizer, SlrError, Update, captions
from slr.annotations import to_srt
from slr.media.clips import Clip
from slr.media.writing import write_clip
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


def build(catalogue: Catalogue, model: gr.Radio, storage: Storage, cameras: gr.HTML) -> None:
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
            summary = html(_WAITING, elem_id="summary")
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
    last = gr.State()

    def read(path: str | None, title: str, progress: gr.Progress = gr.Progress()) -> list[Any]:  # noqa: B008
        if path is None:
            return [gr.skip()] * (len(outputs) + 1)
        try:
            text, *files = _read(catalogue.recognizer(title), Path(path), storage.new_folder(), progress)
        except SlrError as error:
            text, files = timeline.problem(for_visitor(error, path)), [None] * 4
        return [text, *(gr.update(value=file and str(file), visible=file is not None) for file in files), path]

    def read_file(file: Any, title: str, progress: gr.Progress = gr.Progress()) -> list[Any]:  # noqa: B008
        return read(path_of(file), title, progress)

    def choose_example(name: str) -> tuple[str, str]:
        title, text = _EXAMPLES[name]
        return str(rendered(title.lower(), text)), title

    settings: dict[str, Any] = {"outputs": [*outputs, last], "show_progress_on": summary, **PRIVATE, **READING}
    for event, given in ((upload.upload, upload), (recording.change, recording), (snapshot.change, snapshot)):
        event(read_file, [given, model], **settings, **UNOPENED)
    camera.offer_again(cameras, recording, snapshot)
    model.input(read, [last, model], **settings)
    for name, button in examples.items():
        chosen = button.click(partial(choose_example, name), None, [last, model], show_progress_on=summary, **PRIVATE)
        chosen.success(read, [last, model], **settings)


def _read(recognizer: Recognizer, path: Path, folder: Path, progress: gr.Progress) -> tuple[Any, ...]:
    """The summary, then the files for the video, the photo, SRT and JSON."""
    media, updates = open_upload(path), []

    def note(update: Update, share: float) -> None:
        updates.append(replace(update, text="", guesses={}))
        progress(0.8 * share, "Reading")

    prediction = replace(recognizer.predict(path, note), source=path.name)
    record, srt = folder / f"{path.stem[:50]}.json", folder / f"{path.stem[:50]}.srt"
    record.write_text(json.dumps(prediction.to_dict(), indent=2), encoding="utf-8")
    if not isinstance(media, Clip):
        picture = folder / f"{path.stem[:50]}-tracked.jpg"
        Image.fromarray(captions.annotate(media, prediction.hands)).save(picture, quality=90)
        return timeline.summary(prediction), None, picture, None, record
    progress(0.8, "Captioning")
    video = folder / f"{path.stem[:50]}-captioned.mp4"
    write_clip(captions.captioned(media, prediction, updates), video)
    srt.write_text(to_srt(prediction), encoding="utf-8")
    return timeline.summary(prediction, updates[-1].time), video, None, srt if prediction.signs else None, record
