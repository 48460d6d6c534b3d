"""The views below the board. Each is drawn when it is opened, so a filter never waits for a hidden chart."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gradio as gr

from slr.leaderboard import columns
from slr.leaderboard.boards import Board, Leaderboard, Watched
from slr.leaderboard.papers import verdicts
from slr.leaderboard.records import Result
from slr.ui.catalogue import Catalogue
from slr.ui.parts import PRIVATE, html
from slr.ui.tabs.leaderboard import tables

QUICK: dict[str, Any] = PRIVATE | {"show_progress": "hidden", "trigger_mode": "always_last", "queue": False}
_MOST_COMPARED = 6


@dataclass(frozen=True)
class Scope:
    """Which board a page looks at. `entry` is the visitor's own record, which no other page sees."""

    records: Watched
    task: gr.Dropdown
    entry: gr.State

    @property
    def inputs(self) -> list[Any]:
        return [self.task, self.entry]

    @property
    def changes(self) -> list[Callable[..., Any]]:
        return [self.task.change, self.entry.change]

    def seen(self, entry: Result | None) -> Leaderboard:
        return self.records.now().adding(entry)

    def board(self, title: str, entry: Result | None) -> Board:
        return self.seen(entry).boards.get(title) or Board(title, None, [], "")


def _figures() -> Any:
    from slr.ui.tabs.leaderboard import figures  # Plotly is slow to import, and most visitors never come here

    return figures


def _plots(*names: str) -> list[gr.Plot]:
    with gr.Row():
        return [gr.Plot(show_label=False, min_width=320, elem_id=name) for name in names]


def overview(scope: Scope, triggers: list[Callable[..., Any]], search: gr.Textbox, kinds: gr.CheckboxGroup) -> None:
    def draw(title: str, entry: Result | None, search: str, kinds: list[str]) -> list[Any]:
        rows = columns.select(scope.board(title, entry).rows, search, kinds, "rank")
        return [_figures().accuracy_and_latency(rows), _figures().drop_to_strangers(scope.records.now().rows)]

    gr.on([*triggers, scope.task.change], draw, [*scope.inputs, search, kinds], _plots("pareto", "drop"), **QUICK)


def papers(records: Watched, view: gr.Tab) -> None:
    view.select(lambda: tables.papers(verdicts(records.now())), None, html(elem_id="papers"), **QUICK)


def _picker(scope: Scope, view: gr.Tab, label: str, count: int) -> gr.Dropdown:
    """A choice among the board's models, which starts again from the visitor's own and the best."""

    def offer(title: str, entry: Result | None, chosen: Any = None) -> Any:
        rows = scope.board(title, entry).rows
        names = [row.name for row in sorted(rows, key=lambda row: (row.first is not entry, bool(row.under)))]
        first = names[:count] if count > 1 else next(iter(names), None)
        return gr.update(choices=[(row.label, row.name) for row in rows], value=chosen or first)

    most = _MOST_COMPARED if count > 1 else None
    picker = gr.Dropdown(
        [], value=None, label=label, multiselect=count > 1, max_choices=most, allow_custom_value=True, scale=3
    )
    gr.on(scope.changes, offer, scope.inputs, picker, **QUICK)
    view.select(offer, [*scope.inputs, picker], picker, **QUICK)
    return picker


def compare(scope: Scope, view: gr.Tab) -> None:
    chosen = _picker(scope, view, "Models to compare", 3)
    with gr.Row():
        radar = gr.Plot(show_label=False, min_width=320, elem_id="radar")
        with gr.Column(min_width=320):
            table = html(elem_id="side-by-side")

    def draw(title: str, entry: Result | None, names: list[str] | None) -> list[Any]:
        rows = list(filter(None, map(scope.board(title, entry).named, (names or [])[:_MOST_COMPARED])))
        return [_figures().radar(rows), tables.side_by_side(rows)]

    gr.on([view.select, chosen.change, *scope.changes], draw, [*scope.inputs, chosen], [radar, table], **QUICK)


def one_model(scope: Scope, view: gr.Tab, catalogue: Catalogue, model: gr.Radio, tabs: gr.Tabs) -> None:
    with gr.Row(equal_height=True):
        chosen = _picker(scope, view, "Model to inspect", 1)
        attempt = gr.Button("Try this model", variant="primary", scale=1, visible=False)
    facts = html(elem_id="details")
    plots = _plots("by-class", "confusion") + _plots("robustness", "curves")

    def offered(title: str, entry: Result | None, name: str) -> str | None:
        row = scope.board(title, entry).named(name)
        return tables.offer(row, catalogue)[0] if row else None

    def draw(title: str, entry: Result | None, name: str | None) -> list[Any]:
        row, figures = scope.board(title, entry).named(name or ""), _figures()
        charts = (figures.by_class, figures.confusion, figures.robustness, figures.curves)
        drawn = [each(row) if row else figures.nothing("Choose a model from the list.") for each in charts]
        told = tables.details(row, scope.records.now().budgets) if row else tables.no_such_row(name or "")
        return [*drawn, told, gr.update(visible=bool(offered(title, entry, name or "")))]

    inputs = [*scope.inputs, chosen]
    gr.on([view.select, chosen.change, *scope.changes], draw, inputs, [*plots, facts, attempt], **QUICK)
    attempt.click(lambda *row: [offered(*row) or gr.skip(), gr.Tabs(selected="live")], inputs, [model, tabs], **QUICK)


def searches(records: Watched, view: gr.Tab) -> None:
    def offer(chosen: str | None) -> Any:
        names = [each.name for each in sorted(records.now().searches, key=lambda each: -len(each.convergence))]
        return gr.update(choices=names, value=chosen or next(iter(names), None))

    def draw(name: str | None) -> Any:
        return _figures().convergence(next((each for each in records.now().searches if each.name == name), None))

    chosen = gr.Dropdown([], value=None, label="Search on record", filterable=False)
    view.select(offer, chosen, chosen, **QUICK)
    gr.on([view.select, chosen.change], draw, chosen, _plots("convergence"), **QUICK)
