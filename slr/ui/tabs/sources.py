"""The ways to give a tab its one file: an upload, a camera, an example. Using one empties the others."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from slr.ui.parts import path_of
from slr.ui.tabs import examples


@dataclass(frozen=True)
class Source:
    upload: str | None = None
    example: str = ""

    @property
    def name(self) -> str:
        return Path(self.upload).name if self.upload else examples.file_name(self.example)

    def path(self) -> Path:
        """An example is rendered now, if it is the first time."""
        return Path(self.upload) if self.upload else examples.rendered(self.example)


class Sources:
    """The choice is kept in the page, and changed there, so no answer that is on its way can undo it."""

    def __init__(self, upload: gr.File, captures: Sequence[gr.Image | gr.Video], buttons: dict[str, gr.Button]) -> None:
        self._captures = captures
        self._example = gr.Textbox(visible="hidden", container=False)
        self.components: list[Any] = [self._example, upload, *captures]
        for one in self.components:
            others = [other for other in self.components if other is not one]
            empty = json.dumps(["" if other is self._example else None for other in others])
            one.change(None, one, others, js=f"(given) => given ? {empty} : []")
        for name, button in buttons.items():
            button.click(None, None, self._example, js=f"() => {json.dumps(name)}")

    def chosen(self, values: Sequence[Any]) -> Source | None:
        """From the unopened values of `components`."""
        example, *files = values
        if path := next(filter(None, map(path_of, files)), None):
            return Source(path)
        return Source(example=example) if example in list(examples.EXAMPLES) else None

    def take_from(self, other: Sources, button: gr.Button) -> None:
        """A click brings another tab's file here."""
        empty = json.dumps([None] * len(self._captures))
        script = f"(example, ...files) => [example, files.find(Boolean) ?? null, ...{empty}]"
        button.click(None, other.components, self.components, js=script)
