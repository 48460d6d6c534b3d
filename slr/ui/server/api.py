"""The named endpoints that `gradio_client` can call."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import gradio as gr

from slr import SlrError
from slr.explain.drawing import sheet
from slr.explain.results import Question
from slr.leaderboard import formats
from slr.leaderboard.boards import Watched
from slr.ui.catalogue import Catalogue
from slr.ui.parts import EXPLAINING, READING, for_visitor, path_of
from slr.ui.server.crowd import CROWD
from slr.ui.server.limits import open_upload
from slr.ui.server.storage import Storage


def build(catalogue: Catalogue, records: Watched, storage: Storage) -> None:
    def models() -> dict[str, list[str]]:
        """The models that this server offers, with their labels."""
        return {
            title: [label for config in catalogue.configs[title] for label in config.vocabulary]
            for title in catalogue.titles
        }

    def predict(file: gr.FileData, model: str = catalogue.titles[0]) -> dict[str, Any]:
        """Reads a photo or a clip. The answer is that of `slr predict --json`."""
        return predict_narrowed(file, model, "")

    # Not an argument of `predict`: a plain HTTP call must give every argument, so existing ones would fail.
    def predict_narrowed(file: gr.FileData, model: str, vocabulary: str) -> dict[str, Any]:
        """The same, typing only these labels, which have commas between."""

        def read(path: Path) -> dict[str, Any]:
            return replace(
                catalogue.recognizer(model, vocabulary).predict(path, lambda *_: CROWD.give_way()), source=path.name
            ).to_dict()

        return _answer(file, storage, read)

    def explain(file: gr.FileData, model: str = catalogue.titles[0], method: str = "") -> tuple[str, gr.FileData]:
        """What a model went by: a sentence and a picture, as from `slr explain`."""
        explanation = _answer(
            file,
            storage,
            lambda path: catalogue.explainer(model).explain(path, Question(method or None), None, CROWD.give_way),
        )
        sheet(explanation).save(picture := storage.new_folder() / f"{explanation.method}.png")
        return explanation.summary, gr.FileData(path=str(picture))

    def leaderboard() -> list[dict[str, Any]]:
        """The measured rows, as from `slr leaderboard --json`."""
        return [formats.as_dict(row) for row in records.now().rows]

    gr.api(models)
    gr.api(predict, **READING)
    gr.api(predict_narrowed, **READING)
    gr.api(explain, **EXPLAINING)
    gr.api(leaderboard)


def _answer(file: Any, storage: Storage, read: Callable[[Path], Any]) -> Any:
    if not (path := path_of(file)):
        advice = "Upload the file itself, with gradio_client.handle_file: this server reads no path or URL."
        raise gr.Error(advice, print_exception=False)
    try:
        with storage.keeping(Path(path)) as upload:
            open_upload(upload)
            return read(upload)
    except SlrError as error:
        raise gr.Error(for_visitor(error, path), print_exception=False) from error
