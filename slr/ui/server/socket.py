"""The live WebSocket. A connection owns its session, so visitors share nothing and leave nothing behind.

The page sends frames (a little-endian float64 of seconds, then a JPEG) and commands as text, which `sessions` lists.
Each message gets one JSON reply. The page waits for replies, so a slow server gets fewer frames.
"""

import asyncio
import contextlib
import io
import struct
from collections.abc import Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from slr import SlrError
from slr.runtime import CORES
from slr.ui.catalogue import Catalogue
from slr.ui.server import limits
from slr.ui.server.sessions import Learning, Reading, Session

_STAMP = struct.Struct("<d")


def live_route(catalogue: Catalogue) -> WebSocketRoute:
    # Each visitor has one frame in this queue at most, so a crowd slows everyone alike.
    workers, visitors = ThreadPoolExecutor(CORES), set[int]()

    async def admit(socket: WebSocket) -> None:
        if not (_from_our_page(socket) and await socket.app.is_authenticated(socket)):
            await socket.close()
            return
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            try:
                if len(visitors) >= limits.LIVE_VISITORS:
                    raise SlrError("This server is busy with other visitors. Try again in a minute.")
                visitors.add(id(socket))
                await _converse(socket, await run_in_threadpool(_session, catalogue, socket.query_params), workers)
            except SlrError as error:
                await socket.send_json({"error": str(error)})
                await socket.close()
            finally:
                visitors.discard(id(socket))

    return WebSocketRoute("/live", admit)


def _session(catalogue: Catalogue, asked: Mapping[str, str]) -> Session:
    if "learn" in asked:
        return Learning(catalogue)
    title, prior = asked.get("model", catalogue.titles[0]), asked.get("prior") != "false"
    return Reading(catalogue.recognizer(title, asked.get("vocabulary"), prior))


async def _converse(socket: WebSocket, session: Session, workers: Executor) -> None:
    loop, due = asyncio.get_running_loop(), 0.0
    while True:
        try:
            async with asyncio.timeout(limits.SILENT_SECONDS):
                message = await socket.receive()
        except TimeoutError:
            raise SlrError("The camera sent nothing for a while. Start again to reconnect.") from None
        if message["type"] != "websocket.receive":
            return
        if due > loop.time():
            await asyncio.sleep(due - loop.time())
        due = loop.time() + 1 / limits.FRAMES_A_SECOND
        await socket.send_json(
            await loop.run_in_executor(workers, answer, session, message.get("bytes"), message.get("text"))
        )


def _from_our_page(socket: WebSocket) -> bool:
    """Browsers let any site open a socket to this one, but say which site is asking."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc in (
        socket.headers.get("host"),
        socket.headers.get("x-forwarded-host"),
    )


def answer(session: Session, frame: bytes | None, command: str | None) -> dict[str, Any]:
    if frame is None:
        return session.obey(command or "")
    if len(frame) > limits.FRAME_MEGABYTES * 1e6:
        raise SlrError(f"A frame may be at most {limits.FRAME_MEGABYTES} MB.")
    try:
        (time,) = _STAMP.unpack_from(frame)
        image = Image.open(io.BytesIO(frame[_STAMP.size :]), formats=["JPEG"])
        if max(image.size) > limits.FRAME_SIDE:
            raise SlrError(f"A frame may be at most {limits.FRAME_SIDE} pixels a side.")
        pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    except (struct.error, OSError, ValueError, Image.DecompressionBombError) as error:
        raise SlrError("A frame must be a timestamp followed by a JPEG.") from error
    return session.see(pixels, time)
