"""Narrows Gradio to what this app needs. Left alone, it fetches URLs for visitors and runs FFmpeg on their files."""

import contextlib
import json
import re
from typing import Any
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slr.ui.server import limits
from slr.ui.server.storage import Storage

_API, _UPLOAD, _FILE = "/gradio_api/", "/gradio_api/upload", "/gradio_api/file="
_LOGINS = ("/login", "/login/")  # these and uploads are forms; any other request carries JSON, or nothing
_ONLY_THIS_SERVER = "default-src 'self' data: blob: mediastream: 'unsafe-inline' 'unsafe-eval'"
_FULL = "This server is full. Try again later."
_NEEDED = re.compile(
    r"(queue|run|call|heartbeat)/.*|(info|upload|upload_progress|cancel|reset|startup-events|app_id|openapi.json)/?"
)


class Guard:
    """ASGI middleware: only the routes we need, bounded requests, no file but uploads, a page that calls nobody."""

    def __init__(self, app: ASGIApp, storage: Storage) -> None:
        self._app, self._storage = app, storage

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        most = limits.UPLOAD_MEGABYTES if path == _UPLOAD else limits.REQUEST_MEGABYTES
        too_large, received = f"That is more than the {most:,} MB that this server takes.", 0

        async def counted() -> Message:  # a request need not state its size
            nonlocal received
            received += len((message := await receive()).get("body", b""))
            if received > most * 1e6:
                raise HTTPException(413, too_large)
            return message

        async def confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["content-security-policy"] = _ONLY_THIS_SERVER
            await send(message)

        if not self._is_offered(path):
            return await PlainTextResponse("Not offered here.", 403)(scope, receive, send)
        if (stated := int(Headers(scope=scope).get("content-length", 0))) > most * 1e6:
            return await PlainTextResponse(too_large, 413)(scope, receive, send)
        if path == _UPLOAD and not await run_in_threadpool(self._storage.has_room, stated):
            return await PlainTextResponse(_FULL, 507)(scope, receive, send)
        with contextlib.suppress(ClientDisconnect):
            try:
                if path in _LOGINS:
                    checked = await _with_a_name(scope, counted)
                else:
                    checked = counted if path == _UPLOAD else await self._with_only_uploads(scope, counted)
            except HTTPException as refusal:
                return await PlainTextResponse(refusal.detail, refusal.status_code)(scope, receive, send)
            try:
                await self._app(scope, checked, confined)
            except OSError:
                if path != _UPLOAD:
                    raise
                self._storage.drop_unfinished_uploads()
                await PlainTextResponse(_FULL, 507)(scope, receive, send)

    async def _with_only_uploads(self, scope: Scope, receive: Receive) -> Receive:
        """Gradio would download a URL that is given in place of a file, for any input of any event."""
        if body := await Request(scope, receive).body():
            try:
                body = json.dumps(_only_uploads(json.loads(body), self._storage)).encode()
            except (ValueError, RecursionError) as error:
                raise HTTPException(400, "The request must be JSON.") from error
        return _replayed(body, receive)

    def _is_offered(self, path: str) -> bool:
        if path.startswith(_FILE):
            return self._storage.holds(path.removeprefix(_FILE))
        return not path.startswith(_API) or bool(_NEEDED.fullmatch(path.removeprefix(_API)))


async def _with_a_name(scope: Scope, receive: Receive) -> Receive:
    """Any name will do, but Gradio refuses a blank name or password without a word."""
    async with Request(scope, receive).form(max_files=0) as form:
        body = urlencode({"username": "visitor", "password": str(form.get("password") or "\0")}).encode()
    headers = MutableHeaders(scope=scope)
    headers.update({"content-type": "application/x-www-form-urlencoded", "content-length": str(len(body))})
    return _replayed(body, receive)


def _replayed(body: bytes, receive: Receive) -> Receive:
    waiting = [{"type": "http.request", "body": body}]

    async def replayed() -> Message:
        return waiting.pop() if waiting else await receive()

    return replayed


def _only_uploads(value: Any, storage: Storage) -> Any:
    """With None in place of any other file."""
    if not isinstance(value, dict):
        return [_only_uploads(each, storage) for each in value] if isinstance(value, list) else value
    if "path" in value and not (isinstance(value["path"], str) and storage.holds(value["path"])):
        return None
    return {key: _only_uploads(each, storage) for key, each in value.items()}
