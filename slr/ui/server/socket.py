"""The live tab's WebSocket. A connection owns its stream, so visitors share nothing and leave nothing behind.

The page sends frames (a little-endian float64 of seconds, then a JPEG) and the commands "backspace", "clear",
"choose LABEL", "finish", which reads the sign under way, and "resume PIECES", which restores the transcript of an
earlier connection. Each message gets one JSON reply, with the text's `pieces` after a command or a change. The page
waits for replies, so a slow server gets fewer frames.
"""

import asyncio
import contextlib
import io
import struct
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Annotated, Any
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from pydantic import StringConstraints, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from slr import Recognizer, SlrError, Stream, Update
from slr.runtime import CORES
from slr.ui.catalogue import Catalogue
from slr.ui.server import limits

_STAMP = struct.Struct("<d")
_PIECES = TypeAdapter(list[Annotated[str, StringConstraints(pattern=r"^ ?\S(.*\S)?$")]])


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
                title = socket.query_params.get("model", catalogue.titles[0])
                vocabulary = socket.query_params.get("vocabulary")
                prior = socket.query_params.get("prior") != "false"
                recognizer = await run_in_threadpool(catalogue.recognizer, title, vocabulary, prior)
                await _converse(socket, recognizer, workers)
            except SlrError as error:
                await socket.send_json({"error": str(error)})
                await socket.close()
            finally:
                visitors.discard(id(socket))

    return WebSocketRoute("/live", admit)


async def _converse(socket: WebSocket, recognizer: Recognizer, workers: Executor) -> None:
    await run_in_threadpool(recognizer.tracker)  # compiled now, so that no worker waits for it
    stream, loop, due, sent = await run_in_threadpool(recognizer.stream), asyncio.get_running_loop(), 0.0, ""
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
        reply = await loop.run_in_executor(workers, answer, stream, message.get("bytes"), message.get("text"))
        if sent != (sent := reply["text"]) or "time" not in reply:
            reply["pieces"] = stream.pieces
        await socket.send_json(reply)


def _from_our_page(socket: WebSocket) -> bool:
    """Browsers let any site open a socket to this one, but say which site is asking."""
    origin = socket.headers.get("origin")
    return origin is None or urlsplit(origin).netloc in (
        socket.headers.get("host"),
        socket.headers.get("x-forwarded-host"),
    )


def answer(stream: Stream, frame: bytes | None, command: str | None) -> dict[str, Any]:
    if frame is None:
        return _obey(stream, command or "")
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
    return _to_message(stream.push(pixels, time))


def _obey(stream: Stream, command: str) -> dict[str, Any]:
    match command.partition(" "):
        case ("backspace", "", _):
            stream.backspace()
        case ("clear", "", _):
            stream.clear()
        case ("finish", "", _):
            return {"text": stream.finish(), "finished": True}
        case ("choose", " ", label):
            if label in stream.offered:  # or else a new sign has come since the click
                stream.choose(label)
        case ("resume", " ", pieces):
            stream.resume(_pieces(pieces))
        case _:
            raise SlrError("A command must be one of: backspace, clear, finish, choose LABEL, resume PIECES.")
    return {"text": stream.text}


def _pieces(listed: str) -> list[str]:
    if len(listed) > limits.TRANSCRIPT_CHARACTERS:
        raise SlrError("The transcript is too long to go on with. Copy it, clear it and start again.")
    try:
        return _PIECES.validate_json(listed)
    except ValidationError:
        raise SlrError("resume takes a JSON list of texts.") from None


def _to_message(update: Update) -> dict[str, Any]:
    return {
        "time": update.time,
        "text": update.text,
        "hands": [
            {"points": hand.points.round(4).tolist(), "label": hand.label, "signing": hand.signing}
            for hand in update.hands
        ],
        "guesses": [(label, round(probability, 3)) for label, probability in update.guesses.items()],
        "holding": update.holding,
        "progress": round(update.progress, 2),
        "status": update.status,
        "offered": update.offered,
    }
