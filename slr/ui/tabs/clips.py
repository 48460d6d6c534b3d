"""The clips tab: a photo or clip in; text, a timeline, captions and downloads out."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np
from PIL import Image

from slr import Prediction, Recognizer, SlrError, Update, captions
from slr.annotations import to_srt
from slr.explain.results import MAX_SECONDS
from slr.media.clips import Clip, Frame
from slr.media.writing import write_clip
from slr.outputs import replacing
from slr.recognition.results import SeenHand
from slr.ui.catalogue import Catalogue
from slr.ui.parts import READING, for_visitor, html
from slr.ui.server.limits import CLIP_MINUTES, open_upload
from slr.ui.server.storage import Storage
from slr.ui.tabs import camera, timeline
from slr.ui.tabs.examples import EXAMPLES
from slr.ui.tabs.pane import SETTING_A_JOB, Job, Pane
from slr.ui.tabs.sources import Sources

_EXAMPLES = ("HELLO", "JAZZY CAB", "314", "Y (photo)")
_WAITING = '<p class="slr-card slr-empty">The text, a timeline and a captioned copy will appear here.</p>'
_EXPLAIN, _TOO_LONG = "Explain this answer", f"Only clips of up to {MAX_SECONDS} seconds can be explained"


@dataclass(frozen=True)
class Handover:
    """What the attention tab needs, to explain this tab's answer."""

    button: gr.Button
    sources: Sources
    choice: list[Any]  # the components whose values are `Catalogue.recognizer`'s arguments
    changes: list[Any]  # and the events that alter them


@dataclass(frozen=True)
class _Reading:
    path: Path
    prediction: Prediction
    hands: Path | None  # in each frame, for captioning again; on disk, since a page's state outlives its visitor


def build(
    catalogue: Catalogue,
    model: gr.Radio,
    vocabulary: gr.Textbox,
    prior: gr.Checkbox,
    taught: gr.HTML,
    storage: Storage,
    cameras: gr.HTML,
) -> Handover:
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
            sources = Sources(upload, [recording, snapshot], examples)
        with gr.Column(scale=3, min_width=300):
            pane = Pane(_WAITING, "clips.js", "summary", storage)
            explain = gr.Button(_EXPLAIN, visible=False, size="md")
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
    choice: list[Any] = [model, vocabulary, prior, taught]
    changes = [model.change, vocabulary.submit, vocabulary.blur, prior.change, taught.change]
    downloads = [video, photo, srt, record]

    def showing(text: str, files: tuple[Path | None, ...] = (None,) * 4) -> dict[Any, Any]:
        updates = (gr.update(value=file and str(file), visible=file is not None) for file in files)
        return {pane.html: text, explain: gr.update(visible=False), **dict(zip(downloads, updates, strict=True))}

    def meanwhile(job: Job) -> dict[Any, Any]:
        return showing(timeline.busy(f"Reading {job.source.name} with {_title(job)}…") if job.source else _WAITING)

    def answer(job: Job, progress: gr.Progress) -> dict[Any, Any]:
        if job.source is None:
            return showing(_WAITING)
        path, title = job.source.path(), _title(job)
        try:
            reading = job.found or _read(catalogue.recognizer(*job.settings), path, storage, job, progress)
        except SlrError as error:
            return showing(timeline.problem(for_visitor(error, path), path.name, title))
        try:
            with storage.keeping(storage.new_folder()) as folder:
                files, lack = _files(reading, folder, job, progress), ""
        except (SlrError, OSError) as error:  # the text is still good
            cause = for_visitor(error, path) if isinstance(error, SlrError) else "The server may be full."
            files, lack = (None,) * 4, timeline.problem(f"The downloads could not be made. {cause}", None, title)
        job.found, prediction = reading, reading.prediction
        short, any_sign = (prediction.duration or 0) <= MAX_SECONDS, bool(prediction.signs or prediction.unsure)
        offer = gr.update(value=_EXPLAIN if short else _TOO_LONG, interactive=short, visible=any_sign)
        return showing(timeline.summary(prediction, title) + lack, files) | {explain: offer}

    def correct(job: Job | None, click: gr.SelectData) -> Any:
        """The text changes at once, and the files follow."""
        if job is None or (reading := job.found) is None:
            return gr.skip()
        signs = dict(enumerate((*reading.prediction.signs, *reading.prediction.unsure)))
        try:
            prediction = reading.prediction.corrected(signs[click.index], str(click.value))
        except KeyError, SlrError:  # a click on a result that was being replaced
            return gr.skip()
        corrected = job.redone(replace(reading, prediction=prediction))
        return showing(timeline.summary(prediction, _title(job))) | {pane.job: corrected}

    outputs = [explain, *downloads]
    pane.follow(sources, choice, changes, meanwhile=meanwhile, answer=answer, outputs=outputs, queue=READING)
    pane.html.select(correct, pane.job, [pane.html, *outputs, pane.job], **SETTING_A_JOB)
    camera.offer_again(cameras, recording, snapshot)
    for name, button in examples.items():
        button.click(None, None, [model, vocabulary], js=f"() => {json.dumps([EXAMPLES[name][0], ''])}")
    return Handover(explain, sources, choice, changes)


def _title(job: Job) -> str:
    return job.settings[0] + " and your signs" * bool(job.settings[3])


def _read(recognizer: Recognizer, path: Path, storage: Storage, job: Job, progress: gr.Progress) -> _Reading:
    open_upload(path)
    lines = []

    def note(update: Update, share: float) -> None:
        job.check()
        seen = [(hand.points.round(4).tolist(), hand.label, hand.confidence, hand.signing) for hand in update.hands]
        lines.append(json.dumps([update.time, seen]))
        progress(0.8 * share, "Reading")

    prediction = replace(recognizer.predict(path, note), source=path.name)
    with contextlib.suppress(SlrError, OSError):
        with replacing(hands := storage.new_folder() / "hands.jsonl") as unfinished:
            unfinished.write_text("\n".join(lines))
        return _Reading(path, prediction, hands)
    return _Reading(path, prediction, None)


def _files(reading: _Reading, folder: Path, job: Job, progress: gr.Progress) -> tuple[Path | None, ...]:
    """For the video, the photo, SRT and JSON."""
    media, prediction, stem = open_upload(reading.path), reading.prediction, reading.path.stem[:50]
    record, srt = folder / f"{stem}.json", folder / f"{stem}.srt"
    record.write_text(json.dumps(prediction.to_dict(), indent=2), encoding="utf-8")
    if not isinstance(media, Clip):
        picture = folder / f"{stem}-tracked.jpg"
        Image.fromarray(captions.annotate(media, prediction.hands)).save(picture, quality=90)
        return None, picture, None, record
    if reading.hands is None:
        raise OSError("its hands could not be stored")
    progress(0.8, "Captioning")
    updates = [
        Update(time, "", tuple(SeenHand(np.array(points), *rest) for points, *rest in seen))
        for time, seen in map(json.loads, reading.hands.read_text().splitlines())
    ]

    def frames() -> Iterator[Frame]:
        for frame in captions.captioned(media, prediction, updates):
            job.check()
            yield frame

    try:
        write_clip(frames(), video := folder / f"{stem}-captioned.mp4")
    except BaseException:
        video.unlink(missing_ok=True)  # half a video would keep a full disk full
        raise
    srt.write_text(to_srt(prediction), encoding="utf-8")
    return video, None, srt if prediction.signs else None, record
