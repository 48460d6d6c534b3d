"""The app's memory and disk after many visitors, some of whom vanish in the middle of a frame or an upload."""

import asyncio
import os
import struct
import tempfile
import time
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx
import psutil

from slr.benchmark.serving import SERVE, running
from slr.benchmark.speed.load import jpegs, live_socket
from slr.data.samples import Sample

_KEEP_SECONDS, _AT_ONCE = 6, 10


def measure(model: str, samples: Sequence[Sample], visitors: int = 500) -> dict[str, Any]:
    """The first figures follow a fifth as many visitors, who load the model and fill the thread pools."""
    frames, found = jpegs(samples, 10), {}
    with tempfile.TemporaryDirectory() as folder:
        command = [*SERVE, "--model", model, "--keep-minutes", str(_KEEP_SECONDS / 60)]
        with running(command, env=os.environ | {"TMPDIR": folder}) as (address, process):
            for moment, count in {"before": visitors // 5, "after": visitors}.items():
                asyncio.run(_come_and_go(address, frames, count))
                at_once = _files(folder)
                time.sleep(1.5 * _KEEP_SECONDS)
                server = psutil.Process(process)
                found[moment] = {
                    "memory_mb": round(server.memory_info().rss / 1e6),
                    "threads": server.num_threads(),
                    "files_at_once": at_once,
                    "files": _files(folder),
                }
    return {"visitors": visitors, **found}


def _files(folder: str) -> int:
    return sum(path.is_file() for path in Path(folder).rglob("[!.]*"))


async def _come_and_go(address: str, frames: list[bytes], count: int) -> None:
    kinds = (_signs, _vanishes_mid_frame, _uploads, _vanishes_mid_upload)
    for first in range(0, count, _AT_ONCE):
        numbers = range(first, min(first + _AT_ONCE, count))
        await asyncio.gather(*(kinds[n % len(kinds)](address, frames[n % len(frames)]) for n in numbers))


async def _signs(address: str, frame: bytes) -> None:
    async with live_socket(address) as socket:
        for at in range(5):
            await socket.send(struct.pack("<d", at / 15) + frame)
            await socket.recv()


async def _vanishes_mid_frame(address: str, frame: bytes) -> None:
    socket = await live_socket(address)
    await socket.send(struct.pack("<d", 0) + frame)
    socket.transport.write(b"\x82\xfe\x40\x00" + frame[:999])  # the start of a message of 16 kB
    await asyncio.sleep(0.005)
    socket.transport.abort()


async def _uploads(address: str, frame: bytes) -> None:
    async with httpx.AsyncClient(base_url=f"{address}/gradio_api", timeout=60, trust_env=False) as client:
        (path,) = (await client.post("/upload", files={"files": (f"{uuid.uuid4()}.jpg", frame)})).json()
        file = {"path": path, "meta": {"_type": "gradio.FileData"}}
        asked = await client.post("/call/predict", json={"data": [file, "Letters"]})
        if "signs" not in (reply := await client.get(f"/call/predict/{asked.json()['event_id']}")).text:
            raise RuntimeError(reply.text)


async def _vanishes_mid_upload(address: str, frame: bytes) -> None:
    place = urlsplit(address)
    _, writer = await asyncio.open_connection(place.hostname, place.port)
    head = f"POST /gradio_api/upload HTTP/1.1\r\nHost: {place.netloc}\r\nContent-Length: {100 * len(frame)}\r\n"
    head += "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
    head += '--b\r\nContent-Disposition: form-data; name="files"; filename="cut.mp4"\r\n\r\n'
    writer.write(head.encode() + frame * 50)
    await writer.drain()
    await asyncio.sleep(0.05)
    writer.transport.abort()
