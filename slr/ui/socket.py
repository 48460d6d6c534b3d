"""The live tab's WebSocket. A connection owns its stream, so visitors share nothing and leave nothing behind.

The page sends frames (a little-endian float64 of seconds, then a JPEG) and the commands "backspace" and "clear".
Each message gets one JSON reply. The page waits for replies, so a slow server gets fewer frames.
"""

import contextlib
import io
import struct
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from slr import SlrError, Stream, Update
from slr.ui.catalogue import Catalogue

MAX_FRAME_SIDE = 1280
_STAMP = struct.Struct("<d")
_COMMANDS = {"backspace": Stream.backspace, "clear": Stream.clear}


def live_route(catalogue: Catalogue) -> WebSocketRoute:
    async def converse(socket: WebSocket) -> None:
        if not _from_our_page(socket):
            await socket.close()
            return
        await socket.accept()
        with contextlib.suppress(WebSocketDisconnect):
            try:
                recognizer = await run_in_threadpool(catalogue.recognizer, socket.query_params.get("model", ""))
                stream = recognizer.stream()
                while (message := await socket.receive())["type"] == "websocket.receive":
                    await socket.send_json(
                        await run_in_threadpool(_answer, stream, message.get("bytes"), message.get("text"))
                    )
            except SlrError as error:
                await socket.send_json({"error": str(error)})
                await socket.close()

    return WebSocketRoute("/live", converse)


def _from_our_page(socket: WebSocket) -> bool:
    """Browsers let any site open a socket to this one, but say which site is asking."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc in (
        socket.headers.get("host"),
        socket.headers.get("x-forwarded-host"),
    )


def _answer(stream: Stream, frame: bytes | None, command: str | None) -> dict[str, Any]:
    if frame is None:
        if command not in _COMMANDS:
            raise SlrError(f"A command must be one of: {', '.join(_COMMANDS)}.")
        _COMMANDS[command](stream)
        return {"text": stream.text}
    try:
        (time,) = _STAMP.unpack_from(frame)
        image = Image.open(io.BytesIO(frame[_STAMP.size :]), formats=["JPEG"])
        if max(image.size) > MAX_FRAME_SIDE:
            raise SlrError(f"A frame may be at most {MAX_FRAME_SIDE} pixels a side.")
        pixels = np.asarray(image.convert("RGB"))
    except (struct.error, OSError, Image.DecompressionBombError) as error:
        raise SlrError("A frame must be a timestamp followed by a JPEG.") from error
    return _to_message(stream.push(pixels, time))


def _to_message(update: Update) -> dict[str, Any]:
    return {
        "time": update.time,
        "text": update.text,
        "hands": [
            {"points": hand.points.round(4).tolist(), "label": hand.label, "signing": hand.signing}
            for hand in update.hands
        ],
        "guesses": [(label, round(chance, 3)) for label, chance in update.guesses.items()],
        "holding": update.holding,
        "progress": round(update.progress, 2),
        "status": update.status,
    }
