"""Live visitors on loopback: how many slr holds, and how many stock Gradio streaming with MediaPipe does.

The visitors run on the server's cores. Each sends a real clip as the page would, from a different moment.
"""

import asyncio
import base64
import io
import itertools
import json
import struct
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from gradio_client import Client, handle_file
from PIL import Image
from rapidfuzz.distance import Levenshtein
from websockets.asyncio.client import ClientConnection, connect

import slr
from slr.benchmark.footage import RATE, play, write_1080p, write_photos
from slr.benchmark.serving import running, served
from slr.data.samples import Sample
from slr.runtime import CORES
from slr.ui.server.limits import LIVE_VISITORS

_RATE, _WARM_UP, _SECONDS = 15, 3, 10
_APART = 1.6  # seconds between arrivals, in which the server times the last one
_HELD_RATE, _HELD_MS = 13.5, 150  # the slowest visitor's results a second, and everyone's 95th percentile
_CROWDS, _IN_FLIGHT = (2 * CORES, LIVE_VISITORS), 2


@dataclass
class Visit:
    results: list[tuple[float, float]] = field(default_factory=list)  # when a frame was captured, and its result came
    waited: bool = False  # in the line
    text: str | None = None


Visitor = Callable[[str, Sequence[bytes], float], Awaitable[Visit]]  # each frame is sent once, from that time
Reader = Callable[[Sequence[bytes]], str]


def measure(model: str, samples: Sequence[Sample]) -> dict[str, Any]:
    frames, read = jpegs(samples, 60), partial(_read_alone, slr.load(model))
    with served("--model", model) as address:
        _trial(_live_visitor, address, frames, 1)  # each server gets a visit that is not counted
        ours = _capacity(_live_visitor, address, frames, read)
        more = {count: ours.get(count) or _trial(_live_visitor, address, frames, count, read) for count in _CROWDS}
        disturbed = _disturbed(address, frames, samples)
    with running([sys.executable, "-u", "-m", "slr.benchmark.speed.stock"], stderr=subprocess.DEVNULL) as (address, _):
        _trial(_stock_visitor, address, frames, 1)
        stock = _capacity(_stock_visitor, address, frames)
    return {
        "slr": {"holds": _most_held(ours), "visitors": ours | more},
        "stock": {"holds": _most_held(stock), "visitors": stock},
        "four_visitors_during": disturbed,
    }


def jpegs(samples: Sequence[Sample], seconds: int) -> list[bytes]:
    encoded = []
    for frame in itertools.islice(play(samples, (480, 360)), 0, seconds * RATE, RATE // _RATE):
        Image.fromarray(frame.pixels).save(file := io.BytesIO(), "JPEG", quality=80)
        encoded.append(file.getvalue())
    return encoded


def live_socket(address: str) -> connect:
    return connect(f"{address.replace('http', 'ws')}/live", proxy=None, compression=None)


def _capacity(
    visitor: Visitor, address: str, frames: list[bytes], read: Reader | None = None
) -> dict[int, dict[str, Any]]:
    """Bisects for the most visitors who are held."""
    trials, held, too_many = {}, 0, LIVE_VISITORS + 1
    while too_many - held > 1:
        count = (held + too_many) // 2
        trials[count] = _trial(visitor, address, frames, count, read)
        held, too_many = (count, too_many) if trials[count]["held"] else (held, count)
    return dict(sorted(trials.items()))


def _most_held(trials: dict[int, dict[str, Any]]) -> int:
    return max((count for count, trial in trials.items() if trial["held"]), default=0)


def _trial(
    visitor: Visitor, address: str, frames: list[bytes], count: int, read: Reader | None = None
) -> dict[str, Any]:
    """The figures are of those who were admitted by the time that all had come. `read` is given the same frames."""
    everyone_in, reels = count * _APART + _WARM_UP, []
    for number, at in enumerate(np.linspace(0, len(frames), count, endpoint=False, dtype=int)):
        shown = round((everyone_in + _SECONDS - number * _APART) * _RATE)
        reels.append(list(itertools.islice(itertools.cycle(frames), at, at + shown)))

    async def visit() -> list[Visit]:
        arrivals = (began + number * (_APART + 1 / count / _RATE) for number in range(count))
        return await asyncio.gather(*map(partial(_arrive, visitor, address), reels, arrivals, strict=True))

    began = time.perf_counter()
    visits = zip(asyncio.run(visit()), reels, strict=True)
    admitted = [(own, reel) for own, reel in visits if own.results and own.results[0][0] < began + everyone_in]
    waits = [[came - sent for sent, came in own.results if sent >= began + everyone_in] for own, _ in admitted]
    rates, everyone = [len(own) / _SECONDS for own in waits], np.concatenate(waits) * 1000
    p50, p95 = np.percentile(everyone, (50, 95)).round().tolist() if everyone.size else (None, None)
    held = len(admitted) == count and min(rates) >= _HELD_RATE and p95 is not None and p95 <= _HELD_MS
    found = {"slowest_rate": min(rates), "fastest_rate": max(rates), "p50_ms": p50, "p95_ms": p95, "held": held}
    if read:
        pairs = [(read(reel), own.text or "") for own, reel in admitted if not own.waited]
        found["characters"] = sum(len(alone) for alone, _ in pairs)
        found["character_errors"] = sum(Levenshtein.distance(*pair) for pair in pairs)
    return found | {"admitted": len(admitted)}


async def _arrive(visitor: Visitor, address: str, frames: Sequence[bytes], when: float) -> Visit:
    await asyncio.sleep(when - time.perf_counter())
    return await visitor(address, frames, when)


def _read_alone(recognizer: slr.Recognizer, frames: Sequence[bytes]) -> str:
    stream = recognizer.stream()
    for at, frame in enumerate(frames):
        stream.push(Image.open(io.BytesIO(frame)), at / _RATE)
    return stream.finish()


async def _camera(frames: Sequence[bytes], began: float) -> AsyncIterator[tuple[float, bytes]]:
    for at, frame in enumerate(frames):
        await asyncio.sleep((due := began + at / _RATE) - time.perf_counter())
        yield due, frame


async def _live_visitor(address: str, frames: Sequence[bytes], began: float) -> Visit:
    results, sent = (visit := Visit()).results, 0

    async def listen(socket: ClientConnection) -> None:
        nonlocal sent
        async for reply in socket:
            if "time" in (update := json.loads(reply)):
                results.append((update["time"], time.perf_counter()))
            if "waiting" in update:  # frames that were sent in the line get no answer
                visit.waited, sent = True, 0
            visit.text = update.get("text", visit.text)

    async with live_socket(address) as socket:
        listening = asyncio.create_task(listen(socket))
        async for due, frame in _camera(frames, began):
            if sent - len(results) < _IN_FLIGHT and not listening.done():
                await socket.send(struct.pack("<d", due) + frame)
                sent += 1
        await socket.send("finish")
        await asyncio.sleep(1)
    return visit


async def _stock_visitor(address: str, frames: Sequence[bytes], began: float) -> Visit:
    """As Gradio's page does it: the first frame joins the queue, the rest are posted to that event."""
    results = (visit := Visit()).results
    session, event, listening = uuid.uuid4().hex, None, None

    async def listen(client: httpx.AsyncClient) -> None:
        async with client.stream("GET", "/queue/data", params={"session_hash": session}) as lines:
            async for line in lines.aiter_lines():
                if line and (message := json.loads(line.removeprefix("data:")))["msg"] == "process_streaming":
                    results.append((message["output"]["data"][0], time.perf_counter()))

    async with httpx.AsyncClient(base_url=f"{address}/gradio_api", timeout=60, trust_env=False) as client:
        async for due, frame in _camera(frames, began):
            picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(frame).decode()}"}
            body = {"data": [due, picture, None], "fn_index": 0, "session_hash": session}
            reply = await client.post(f"/stream/{event}" if event else "/queue/join", json=body)
            event = event or reply.json()["event_id"]
            listening = listening or asyncio.create_task(listen(client))
        await asyncio.sleep(1)
        await client.post(f"/stream/{event}/close")
        assert listening
        if not listening.cancel():
            listening.result()  # a fault of ours must not pass for a slow server
    return visit


def _disturbed(address: str, frames: list[bytes], samples: Sequence[Sample]) -> dict[str, Any]:
    """The attention requests are the server's first, so they also make it import torch."""
    client, found = Client(address, verbose=False), {}
    with tempfile.TemporaryDirectory() as folder:
        clip = write_1080p(samples, 90, Path(folder, "long.mp4"))
        (photo,) = write_photos(samples, 1, Path(folder, "photo")).iterdir()
        for name, (file, model, endpoint, times) in {
            "upload": (clip, "Letters", "/predict", 1),
            "attention": (photo, "ct-net", "/explain", 8),
        }.items():
            jobs = [client.submit(handle_file(file), model, api_name=endpoint) for _ in range(times)]
            found[name] = _trial(_live_visitor, address, frames, 4)
            found[name]["busy_throughout"] = not all(job.done() for job in jobs)
            for job in jobs:
                job.result()
    client.close()
    return found
