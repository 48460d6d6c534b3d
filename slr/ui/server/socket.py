"""The live WebSocket. A connection owns its session, so visitors share nothing and leave nothing behind.

The page sends frames (a little-endian float64 of seconds, then a JPEG) and commands as text, which `sessions` lists.
Each message gets one JSON reply, and a frame's says how to `send` the next. A visitor for whom there is no room is told
a place in the line, as `waiting`, until that is 0. Meanwhile frames are dropped, and commands are kept.
"""

import asyncio
import contextlib
import io
import itertools
import math
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from slr import SlrError
from slr.ui.catalogue import Catalogue
from slr.ui.server import limits
from slr.ui.server.crowd import CROWD, Visitor
from slr.ui.server.sessions import Learning, Reading, Session
from slr.ui.server.uplink import Uplink

_STAMP = struct.Struct("<d")


@dataclass(frozen=True)
class _Message:
    frame: bytes | None
    command: str | None


def live_route(catalogue: Catalogue) -> WebSocketRoute:
    async def admit(socket: WebSocket) -> None:
        if not (_from_our_page(socket) and await socket.app.is_authenticated(socket)):
            await socket.close()
            return
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            try:
                with CROWD.visit() as visitor:
                    await _Conversation(socket, visitor).run(catalogue)
            except SlrError as error:
                await socket.send_json({"error": str(error)})
                await socket.close()

    return WebSocketRoute("/live", admit)


class _Conversation:
    """Messages are taken as they come, so that the link's delay can be told from the server's."""

    def __init__(self, socket: WebSocket, visitor: Visitor) -> None:
        self._socket, self._visitor, self._uplink = socket, visitor, Uplink()
        self._inbox, self._unread = asyncio.Queue[_Message](), 0
        self._in_line = False

    async def run(self, catalogue: Catalogue) -> None:
        self._in_line = bool(CROWD.place_of(self._visitor))
        tasks = [asyncio.create_task(each) for each in (self._listen(), self._serve(catalogue))]
        try:
            await next(asyncio.as_completed(tasks))
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            frame, command = message.get("bytes"), message.get("text")
            if frame is not None and self._in_line:
                continue
            if frame and len(frame) > _STAMP.size and math.isfinite(captured := _STAMP.unpack_from(frame)[0]):
                self._uplink.note(captured, len(frame), asyncio.get_running_loop().time())
            self._inbox.put_nowait(_Message(frame, command))
            self._unread += len(frame or command or "")
            while self._inbox.qsize() > limits.UNREAD_MESSAGES or self._unread > limits.UNREAD_MEGABYTES * 1e6:
                await asyncio.sleep(0.02)  # the rest waits in the network, which slows the sender

    async def _wait_in_line(self) -> None:
        """The place is told every second, by which the page knows that the server is alive."""
        for turn in itertools.count():
            if not (place := CROWD.place_of(self._visitor)):
                break
            if turn % 5 == 0:
                await self._socket.send_json({"waiting": place})
            await asyncio.sleep(0.2)
        self._in_line = False
        await self._socket.send_json({"waiting": 0})

    async def _serve(self, catalogue: Catalogue) -> None:
        if self._in_line:
            await self._wait_in_line()
        session = await run_in_threadpool(_session, catalogue, self._socket.query_params)
        loop, due, sizes = asyncio.get_running_loop(), 0.0, list[tuple[int, int]]()
        while True:
            try:
                async with asyncio.timeout(limits.SILENT_SECONDS):
                    message = await self._inbox.get()
            except TimeoutError:
                raise SlrError("The camera sent nothing for a while. Start again to reconnect.") from None
            self._unread -= len(message.frame or message.command or "")
            if due > loop.time():
                await asyncio.sleep(due - loop.time())
            due = loop.time() + 1 / limits.FRAMES_A_SECOND
            job = partial(answer, session, message.frame, message.command, sizes)
            reply = await CROWD.work(job, self._visitor if message.frame else None)
            await self._socket.send_json(reply | ({"send": self._uplink.advice(CROWD.rate)} if message.frame else {}))


def _session(catalogue: Catalogue, asked: Mapping[str, str]) -> Session:
    if "learn" in asked:
        return Learning(catalogue)
    title, prior = asked.get("model", catalogue.titles[0]), asked.get("prior") != "false"
    return Reading(catalogue.recognizer(title, asked.get("vocabulary"), prior))


def _from_our_page(socket: WebSocket) -> bool:
    """Browsers let any site open a socket to this one, but say which site is asking."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc in (
        socket.headers.get("host"),
        socket.headers.get("x-forwarded-host"),
    )


def answer(
    session: Session, frame: bytes | None, command: str | None, sizes: list[tuple[int, int]] | None = None
) -> dict[str, Any]:
    """`sizes` remembers the camera's, to which a shrunk frame is restored so that the hands stay where they were."""
    if frame is None:
        return session.obey(command or "")
    if len(frame) > limits.FRAME_MEGABYTES * 1e6:
        raise SlrError(f"A frame may be at most {limits.FRAME_MEGABYTES} MB.")
    try:
        (time,) = _STAMP.unpack_from(frame)
        image = Image.open(io.BytesIO(frame[_STAMP.size :]), formats=["JPEG"])
        if max(image.size) > limits.FRAME_SIDE:
            raise SlrError(f"A frame may be at most {limits.FRAME_SIDE} pixels a side.")
        if sizes is not None:
            if (
                sizes
                and image.width < sizes[0][0]
                and abs(image.width / image.height - sizes[0][0] / sizes[0][1]) < 0.02
            ):
                image = image.resize(sizes[0], Image.Resampling.BILINEAR)  # type: ignore[assignment]
            sizes[:] = [image.size]
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except (struct.error, OSError, ValueError, Image.DecompressionBombError) as error:
        raise SlrError("A frame must be a timestamp followed by a JPEG.") from error
    return session.see(pixels, time)
