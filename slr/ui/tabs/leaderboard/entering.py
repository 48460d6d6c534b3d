"""A visitor's predictions, scored and shown beside the others in that visitor's page alone."""

import shlex
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import gradio as gr

from slr import SlrError
from slr.leaderboard.boards import title_of
from slr.leaderboard.records import name_for, write
from slr.ui.parts import PRIVATE, READING, UNOPENED, for_visitor, html, path_of
from slr.ui.server.storage import Storage
from slr.ui.tabs.leaderboard.views import QUICK, Scope

_HOW = """<p>Any model can enter <b>{task}</b>. <a href="samples.csv?{query}" download="{name}-samples.csv">Download its
{count:,} samples</a>, add a <code>prediction</code> column, and a <code>confidence</code> if you have one, and upload
the file. Only you see the row. To publish it, put its record in <code>leaderboard/results/</code>, and open a pull
request.</p>"""
_NO_TASK = "Choose one of the project's tasks, without a variant, to enter it."


def build(scope: Scope, view: gr.Tab, storage: Storage) -> None:
    def task_of(title: str) -> Any:
        task = scope.board(title, None).task
        return task if task and title_of(task.data("")) == title else None

    def instruct(title: str) -> str:
        task = task_of(title)
        query = task and urlencode({"task": task.name})
        how = _HOW.format(task=task.id, name=task.name, query=query, count=task.count) if task else _NO_TASK
        return f'<div class="slr-card slr-how">{how}</div>'

    def score(title: str, name: str, saw_split: bool, file: Any) -> list[Any]:
        from slr.leaderboard.entries import Entrant, enter, listed  # scikit-learn is slow to import
        from slr.leaderboard.prediction_files import read_predictions

        try:
            if not (task := task_of(title)):
                raise SlrError(_NO_TASK)
            if not (path := Path(path_of(file) or "")).is_file():
                raise SlrError("Upload a file of predictions first.")
            name, (samples, data) = str(name or "").strip() or path.stem, listed(task)
            words = ["slr", "benchmark", "accuracy", task.name, "--predictions", path.name, "--name", name]
            command = shlex.join(words + ["--saw-split"] * bool(saw_split))
            entrant = Entrant(name, path.name, command, saw_split=bool(saw_split))
            entry = enter(read_predictions(path, samples), samples, data, entrant)
        except SlrError as error:
            message = escape(for_visitor(error, path_of(file))).replace("\n", "<br>")
            return [None, f'<div class="slr-card slr-problem" role="alert">{message}</div>', gr.update(visible=False)]
        write(entry, record := storage.new_folder() / name_for(entry))
        rows = scope.board(title, entry).rows
        row = next(row for row in rows if row.first is entry or row.first.model == entry.model)
        ranked = sum(bool(each.values["rank"]) for each in rows)
        place = f"It is number {row.values['rank']} of {ranked}." if row.values["rank"] else row.values["notes"]
        told = escape(f"{row.name}: {row.values['accuracy']:.1%} right. {place}")
        return [entry, f'<p class="slr-card" role="status">{told}</p>', gr.update(value=str(record), visible=True)]

    gr.on([view.select, scope.task.change], instruct, scope.task, html(elem_id="how-to-enter"), **QUICK)
    with gr.Row():
        file = gr.File(label="Predictions", height=150, elem_id="predictions", min_width=280)
        with gr.Column(min_width=280):
            name = gr.Textbox(label="Your model's name", max_lines=1, max_length=80)
            saw_split = gr.Checkbox(label="I trained, tuned or chose it by looking at these samples", container=False)
            button = gr.Button("Score my predictions", variant="primary")
    outcome = html(elem_id="entered")
    download = gr.DownloadButton("Download the record", visible=False)
    inputs, outputs = [scope.task, name, saw_split, file], [scope.entry, outcome, download]
    button.click(score, inputs, outputs, **PRIVATE, **READING, **UNOPENED, show_progress="minimal")
