"""A pane whose content always answers what the page shows now, however slow the answer and whatever is clicked.

Every change goes through one quick event, which drops the job under way, blanks the pane and sets a new job. One slow
event does the latest job. Gradio runs neither beside itself, and repeats each if it was asked for meanwhile.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gradio as gr

from slr.ui.parts import PRIVATE, UNOPENED, static
from slr.ui.server.crowd import CROWD
from slr.ui.server.storage import Storage
from slr.ui.tabs.sources import Source, Sources

_IS_SEEN = "(_, ...values) => [Boolean(document.getElementById('%s')?.offsetParent), ...values]"
# One at a time, so that a page's jobs replace each other in order.
SETTING_A_JOB: dict[str, Any] = {"concurrency_id": "set", "concurrency_limit": 1, "show_progress": "hidden", **PRIVATE}


class Dropped(Exception):
    pass


@dataclass(eq=False)  # so that Gradio takes every new one for a change
class Job:
    source: Source | None
    settings: tuple[Any, ...]
    found: Any = None  # what the tab keeps of its answer
    dropped: bool = False

    def check(self) -> None:
        """Long work calls this often."""
        CROWD.give_way()
        if self.dropped:
            raise Dropped

    def redone(self, found: Any) -> Job:
        """The job that takes its place."""
        self.dropped = True
        return Job(self.source, self.settings, found)


class Pane:
    def __init__(self, invitation: str, script: str, elem_id: str, storage: Storage) -> None:
        """`script` names a file in static/."""
        scripts = static("pane.js", script)
        self.html = gr.HTML(invitation, js_on_load=scripts, apply_default_css=False, elem_id=elem_id)
        self.job, self._storage = gr.State(), storage

    def follow(
        self,
        sources: Sources,
        settings: Sequence[Any],
        changes: Sequence[Any],
        *,
        meanwhile: Callable[[Job], dict[Any, Any]],
        answer: Callable[[Job, gr.Progress], dict[Any, Any]],
        outputs: Sequence[Any],
        queue: dict[str, Any],
    ) -> None:
        """`changes` are the events that alter `settings`. Both functions give values for the pane and `outputs`."""
        count = len(sources.components)

        def set_job(seen: bool, old: Job | None, *values: Any) -> Any:
            new = Job(sources.chosen(values[:count]), values[count:])
            # The model is shared with the other tabs, which should not wait for this one.
            if not seen or (old and (old.source, old.settings) == (new.source, new.settings)):
                return gr.skip()
            if old:
                old.dropped = True
            return meanwhile(new) | {self.job: new}

        def do(job: Job | None, progress: gr.Progress = gr.Progress()) -> Any:  # noqa: B008
            if job is None:  # Gradio can report a change before any job is set
                return gr.skip()
            try:
                job.check()
                with self._storage.keeping(Path(job.source.upload or "") if job.source else Path()):
                    found = answer(job, progress)
                job.check()
            except Dropped:
                return gr.skip()
            return found

        gr.on(
            [self.html.expand, *(each.change for each in sources.components), *changes],
            set_job,
            [self.html, self.job, *sources.components, *settings],
            [self.html, *outputs, self.job],
            js=_IS_SEEN % self.html.elem_id,
            trigger_mode="always_last",
            **SETTING_A_JOB,
            **UNOPENED,
        )
        shown = [self.html, *outputs]
        self.job.change(do, self.job, shown, show_progress_on=self.html, trigger_mode="always_last", **PRIVATE, **queue)
