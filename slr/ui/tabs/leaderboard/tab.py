"""The leaderboard's controls, its board, and the files that it offers."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import urlencode

import gradio as gr
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from slr import SlrError
from slr.leaderboard import columns, formats, tasks
from slr.leaderboard.boards import Watched, title_of
from slr.leaderboard.records import FAMILIES, Result
from slr.ui.catalogue import Catalogue
from slr.ui.parts import html, static
from slr.ui.server.storage import Storage
from slr.ui.tabs.leaderboard import entering, tables, views
from slr.ui.tabs.leaderboard.views import QUICK, Scope

_ORDERS = [("Rank", "rank"), *((column.title, column.key) for column in columns.COLUMNS if column.best)]


def csv_routes(records: Watched) -> list[Route]:
    def rows(asked: QueryParams) -> str:
        board = records.now().boards.get(asked.get("task", ""))
        filters = asked.get("search", ""), asked.getlist("kind"), asked.get("order", "")
        return formats.as_csv(columns.select(board.rows if board else [], *filters))

    def samples(asked: QueryParams) -> str:
        task = tasks.named(asked.get("task", ""))
        return formats.csv_table([["id", "origin"], *([id, task.manifest[id]["origin"]] for id in task.samples)])

    def served(table: Callable[[QueryParams], str]) -> Callable[[Request], Awaitable[Response]]:
        async def download(request: Request) -> Response:
            if not await request.app.is_authenticated(request):
                return Response("Log in first.", 401)
            try:
                text = await run_in_threadpool(table, request.query_params)
            except SlrError:
                return Response("There is no such task.", 404)
            return Response(text.encode("utf-8-sig"), media_type="text/csv")

        return download

    return [Route("/leaderboard.csv", served(rows)), Route("/samples.csv", served(samples))]


def build(
    records: Watched, catalogue: Catalogue, storage: Storage, tab: gr.Tab, model: gr.Radio, tabs: gr.Tabs
) -> None:
    """No record is read until the tab is opened, and each opening finds those that are new."""
    problems, first = html(), title_of(next(iter(tasks.TASKS.values())).data(""))
    with gr.Row():
        task = gr.Dropdown([first], value=first, label="Task", filterable=False, scale=3, min_width=280)
        search = gr.Textbox(
            label="Search", placeholder="A model, an architecture or a note", max_lines=1, scale=2, elem_id="search"
        )
        order = gr.Dropdown(_ORDERS, value="rank", label="Sort by", filterable=False, scale=1)
    with gr.Row(elem_classes="slr-options"):
        kinds = gr.CheckboxGroup(list(FAMILIES), label="Only these kinds", container=False, scale=3, min_width=280)
        all_columns = gr.Checkbox(label="All columns", container=False, min_width=130)
        claims = gr.Checkbox(label="The papers' claims", container=False, min_width=160)
    scope = Scope(records, task, gr.State())

    def opened(title: str) -> list[Any]:
        found = records.now()
        titles = list(found.boards) or [first]
        offered = gr.update(choices=titles) if title in titles else gr.update(choices=titles, value=titles[0])
        return [offered, tables.problems(found.problems)]

    def table(title: str, entry: Result | None, search: str, kinds: list[str], order: str, *shown: bool) -> str:
        board, (all_columns, claims) = scope.board(title, entry), shown
        if not board.rows:
            return '<p class="slr-card slr-empty">No result is on record. <code>slr benchmark</code> adds one.</p>'
        link = "leaderboard.csv?" + urlencode({"task": title, "search": search, "kind": kinds, "order": order}, True)
        rows = columns.select(board.rows, search, kinds, order)
        related = sorted(records.now().claims, key=lambda claim: claim.dataset != board.rows[0].first.data.name)
        drawn = tables.board(board, rows, catalogue, link, entry, all_columns=all_columns)
        return drawn + (tables.claims(related) if claims else "")

    def attempt(click: gr.SelectData) -> list[Any]:
        return [click.value if click.value in catalogue.titles else gr.skip(), gr.Tabs(selected="live")]

    board = gr.HTML(js_on_load=static("board.js"), apply_default_css=False, elem_id="board")
    controls: list[Any] = [*scope.inputs, search, kinds, order, all_columns, claims]
    tab.select(opened, task, [task, problems], **QUICK)
    gr.on([tab.select, *(control.change for control in controls)], table, controls, board, **QUICK)
    board.select(attempt, None, [model, tabs], **QUICK)

    with gr.Tabs(overflow_behavior="wrap"):
        with gr.Tab("Accuracy and speed") as view:
            views.overview(scope, [tab.select, view.select, search.blur, search.submit, kinds.change], search, kinds)
        with gr.Tab("Papers") as view:
            views.papers(records, view)
        with gr.Tab("Compare") as view:
            views.compare(scope, view)
        with gr.Tab("One model") as view:
            views.one_model(scope, view, catalogue, model, tabs)
        with gr.Tab("Enter your model") as view:
            entering.build(scope, view, storage)
        with gr.Tab("Search samplers") as view:
            views.searches(records, view)
        with gr.Tab("Columns"):
            html(tables.meanings())
