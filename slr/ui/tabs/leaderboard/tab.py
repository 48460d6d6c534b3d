"""The leaderboard's controls, and what each one redraws."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode

import gradio as gr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from slr.leaderboard import columns
from slr.leaderboard.boards import Leaderboard, Row
from slr.leaderboard.records import FAMILIES
from slr.ui.catalogue import Catalogue
from slr.ui.parts import PRIVATE, html
from slr.ui.tabs.leaderboard import tables

_ORDERS = [("Rank", "rank"), *((column.title, column.key) for column in columns.COLUMNS if column.best)]
_QUICK: dict[str, Any] = PRIVATE | {"show_progress": "hidden", "trigger_mode": "always_last", "queue": False}


def csv_route(found: Leaderboard) -> Route:
    async def download(request: Request) -> Response:
        if not await request.app.is_authenticated(request):
            return Response("Log in first.", 401)
        asked = request.query_params
        rows = columns.select(
            found.boards.get(asked.get("task", ""), []),
            asked.get("search", ""),
            asked.getlist("kind"),
            asked.get("order", ""),
        )
        return Response(columns.as_csv(rows).encode("utf-8-sig"), media_type="text/csv")

    return Route("/leaderboard.csv", download)


def build(found: Leaderboard, catalogue: Catalogue, tab: gr.Tab, model: gr.Radio, tabs: gr.Tabs) -> None:
    html(tables.problems(found.problems), visible=bool(found.problems))
    if not found.boards:
        html('<p class="slr-card slr-empty">No result is on record. <code>slr benchmark</code> adds one.</p>')
        return
    first = next(iter(found.boards))

    def table(task: str, search: str, kinds: list[str], order: str, all_columns: bool, claims: bool) -> str:
        board = found.boards[task]
        link = "leaderboard.csv?" + urlencode(
            {"task": task, "search": search, "kind": kinds, "order": order}, doseq=True
        )
        rows = columns.select(board, search, kinds, order)
        related_first = sorted(found.claims, key=lambda claim: claim.dataset != board[0].first.data.name)
        stated = tables.claims(related_first) if claims else ""
        return tables.board(rows, len(board), found.timed_on.get(task, ""), link, all_columns=all_columns) + stated

    with gr.Row():
        task = gr.Dropdown(list(found.boards), value=first, label="Task", filterable=False, scale=3, min_width=280)
        search = gr.Textbox(
            label="Search", placeholder="A model, an architecture or a note", max_lines=1, scale=2, elem_id="search"
        )
        order = gr.Dropdown(_ORDERS, value="rank", label="Sort by", filterable=False, scale=1)
    with gr.Row(elem_classes="slr-options"):
        kinds = gr.CheckboxGroup(list(FAMILIES), label="Only these kinds", container=False, scale=3, min_width=280)
        all_columns = gr.Checkbox(label="All columns", container=False, min_width=130)
        claims = gr.Checkbox(label="The papers' claims", container=False, min_width=160)
    controls: list[Any] = [task, search, kinds, order, all_columns, claims]
    board = html(table(first, "", [], "rank", False, False), elem_id="board")
    gr.on([control.change for control in controls], table, controls, board, **_QUICK)

    # Each view is drawn when it is opened, so a filter never waits for a hidden chart.
    with gr.Tabs(overflow_behavior="wrap"):
        with gr.Tab("Accuracy and speed") as overview:
            _overview(
                found,
                [tab.select, overview.select, task.change, search.blur, search.submit, kinds.change],
                controls[:3],
            )
        with gr.Tab("Compare") as comparing:
            _compare(found, task, comparing)
        with gr.Tab("One model") as inspecting:
            _one_model(found, catalogue, task, inspecting, model, tabs)
        with gr.Tab("Search samplers") as searching:
            _searches(found, searching)
        with gr.Tab("Columns"):
            html(tables.meanings())


def _figures() -> Any:
    from slr.ui.tabs.leaderboard import figures  # Plotly is slow to import, and most visitors never come here

    return figures


def _plots(*names: str) -> list[gr.Plot]:
    with gr.Row():
        return [gr.Plot(show_label=False, min_width=320, elem_id=name) for name in names]


def _named(found: Leaderboard, task: str, names: list[str]) -> list[Row]:
    return [row for name in names for row in found.boards[task] if row.name == name]


def _overview(found: Leaderboard, triggers: list[Callable[..., Any]], filters: list[Any]) -> None:
    def draw(task: str, search: str, kinds: list[str]) -> list[Any]:
        rows = columns.select(found.boards[task], search, kinds, "rank")
        return [_figures().accuracy_and_latency(rows), _figures().drop_to_strangers(found.rows)]

    gr.on(triggers, draw, filters, _plots("pareto", "drop"), **_QUICK)


def _picker(found: Leaderboard, task: gr.Dropdown, label: str, count: int) -> gr.Dropdown:
    """A choice among the board's models, which starts again from the best when the task changes."""

    def choices(task: str) -> dict[str, Any]:
        names = [row.name for row in found.boards[task]]
        return {"choices": names, "value": names[:count] if count > 1 else names[0]}

    picker = gr.Dropdown(
        **choices(task.value),
        label=label,
        multiselect=count > 1,
        max_choices=6 if count > 1 else None,
        allow_custom_value=True,
        scale=3,
    )
    task.change(lambda task: gr.update(**choices(task)), task, picker, **_QUICK)
    return picker


def _compare(found: Leaderboard, task: gr.Dropdown, view: gr.Tab) -> None:
    chosen = _picker(found, task, "Models to compare", 3)
    with gr.Row():
        radar = gr.Plot(show_label=False, min_width=320, elem_id="radar")
        with gr.Column(min_width=320):
            table = html(elem_id="side-by-side")

    def draw(task: str, names: list[str]) -> list[Any]:
        rows = _named(found, task, names[:6])
        return [_figures().radar(rows), tables.side_by_side(rows)]

    gr.on([view.select, chosen.change, task.change], draw, [task, chosen], [radar, table], **_QUICK)


def _one_model(
    found: Leaderboard, catalogue: Catalogue, task: gr.Dropdown, view: gr.Tab, model: gr.Radio, tabs: gr.Tabs
) -> None:
    with gr.Row(equal_height=True):
        chosen = _picker(found, task, "Model to inspect", 1)
        attempt = gr.Button("Try this model", variant="primary", scale=1, visible=False)
    plots = _plots("confusion", "by-class") + _plots("robustness", "curves")
    facts = html(elem_id="details")

    def offered(task: str, name: str) -> str | None:
        return next((catalogue.title_of(row.first.model) for row in _named(found, task, [name])), None)

    def draw(task: str, name: str) -> list[Any]:
        row, figures = (_named(found, task, [name]) or found.boards[task])[0], _figures()
        drawn = [each(row.first) for each in (figures.confusion, figures.by_class, figures.robustness, figures.curves)]
        return [*drawn, tables.details(row), gr.update(visible=bool(offered(task, name)))]

    gr.on([view.select, chosen.change, task.change], draw, [task, chosen], [*plots, facts, attempt], **_QUICK)
    attempt.click(
        lambda *row: [offered(*row) or gr.skip(), gr.Tabs(selected="live")], [task, chosen], [model, tabs], **_QUICK
    )


def _searches(found: Leaderboard, view: gr.Tab) -> None:
    searches = {search.name: search for search in sorted(found.searches, key=lambda search: -len(search.convergence))}
    chosen = gr.Dropdown(list(searches), value=next(iter(searches), None), label="Search on record", filterable=False)
    plots = _plots("convergence")
    gr.on(
        [view.select, chosen.change], lambda name: _figures().convergence(searches.get(name)), chosen, plots, **_QUICK
    )
