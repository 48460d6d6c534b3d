"""Serves the app."""

import os
import secrets
import sys
import time
from collections.abc import Sequence
from functools import partial
from html import escape
from pathlib import Path

import gradio as gr
from starlette.middleware import Middleware

from slr.errors import SlrError
from slr.leaderboard import boards
from slr.ui.app import build
from slr.ui.catalogue import Catalogue
from slr.ui.server import limits
from slr.ui.server.guard import Guard
from slr.ui.server.learn import learn_route
from slr.ui.server.socket import live_route
from slr.ui.server.storage import temporary_storage
from slr.ui.tabs.leaderboard.tab import csv_routes

_SESSIONS = 200  # pages whose last file is remembered


def serve(
    models: Sequence[str],
    records: Path | None,
    keep_minutes: float,
    *,
    only: bool,
    host: str | None,
    port: int | None,
    share: bool,
    password: str | None,
) -> None:
    """Until it is interrupted. Without a host, it listens on loopback, or where GRADIO_SERVER_NAME says."""
    catalogue, measured = Catalogue(models, only=only), boards.Watched(boards.folders(records))
    for title in catalogue.titles[: len(models)]:  # a host's own model is refused now if it is damaged
        catalogue.recognizer(title)
    sys.setswitchinterval(0.0005)  # a live frame takes the interpreter's lock dozens of times
    with temporary_storage(keep_minutes) as storage:
        app = build(catalogue, measured, storage, relayed=share, locked=bool(password)).queue(
            max_size=limits.WAITING_JOBS
        )
        storage.lists = app.temp_file_sets  # `delete_cache` never forgets a file that two of these lists name
        app.space_id = None  # no option stops a Space's page from adding the Hub's header, with a font from Google
        try:
            app.launch(
                server_name=host,
                server_port=port,
                share=share,
                auth=password and partial(_is_password, password),  # type: ignore[arg-type]
                auth_message=_how_to_log_in(),
                theme=_theme(),
                css_paths=sorted((Path(__file__).parents[1] / "static").glob("*.css")),
                app_kwargs={
                    "routes": [live_route(catalogue), learn_route(catalogue), *csv_routes(measured)],
                    "middleware": [Middleware(Guard, storage)],
                },
                max_file_size=limits.UPLOAD_MEGABYTES * 10**6,
                state_session_capacity=_SESSIONS,
                footer_links=[],
                run_history=False,
                enable_monitoring=False,
                mcp_server=False,
                ssr_mode=False,  # its proxy would stand between the page and the live socket
                prevent_thread_lock=True,
            )
        except OSError as error:
            where = f"{host or '127.0.0.1'}, port {port or 7860}"
            raise SlrError(f"could not listen on {where}; try another --port") from error
        time.sleep(1.5)  # the first page loads sooner with the cores to itself
        catalogue.recognizer(catalogue.titles[0]).stream()
        catalogue.recognizer(catalogue.titles[0]).tracker()
        app.block_thread()


def _how_to_log_in() -> str:
    """Safari and private windows keep no cookie for the frame that a Space is shown in."""
    told, host = "Enter the password that the host gave you. No name is needed.", os.environ.get("SPACE_HOST", "")
    address = escape(f"https://{host.partition(',')[0]}/")
    link = f'<a href="{address}" target="_blank" rel="noopener"><u>open it in a tab of its own</u></a>'
    return f"{told} If this page comes back, {link}." if host else told


def _is_password(password: str, name: str, given: str) -> bool:
    return secrets.compare_digest(given.encode(), password.encode())


def _theme() -> gr.themes.Base:
    """System fonts: a web font would tell a third party about every visit."""
    return gr.themes.Base(
        primary_hue="teal",
        neutral_hue="slate",
        radius_size="lg",
        font=["system-ui", "sans-serif"],
        font_mono=["ui-monospace", "monospace"],
    ).set(button_primary_background_fill="*primary_700", button_primary_background_fill_hover="*primary_800")
