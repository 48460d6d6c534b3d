"""A distant visitor's link, as a relay on loopback in front of our own server."""

import asyncio
import contextlib
import threading
from collections.abc import Iterator
from urllib.parse import urlsplit

from slr.errors import SlrError

_PACKET = 4096  # bytes


@contextlib.contextmanager
def distant(address: str, delay: float, bandwidth: float | None) -> Iterator[str]:
    """Another address for a server. `delay` is the round trip in milliseconds, and `bandwidth` the uplink's Mbit/s."""
    if delay < 0 or (bandwidth is not None and bandwidth <= 0):
        raise SlrError("the delay cannot be negative, and the bandwidth must be above 0")
    loop, place = asyncio.new_event_loop(), urlsplit(address)

    async def carry(source: asyncio.StreamReader, sink: asyncio.StreamWriter, megabits: float | None) -> None:
        packets, free = asyncio.Queue[tuple[float, bytes]](), 0.0

        async def deliver() -> None:
            while (packet := await packets.get())[1]:
                await asyncio.sleep(packet[0] - loop.time())
                sink.write(packet[1])
            sink.close()

        delivering = loop.create_task(deliver())
        with contextlib.suppress(ConnectionError):
            while content := await source.read(_PACKET if megabits else 2**16):
                free = max(free, loop.time()) + (8 * len(content) / megabits / 1e6 if megabits else 0)
                packets.put_nowait((free + delay / 2000, content))
        packets.put_nowait((0, b""))
        await delivering

    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(asyncio.CancelledError), contextlib.closing(writer):
            far_reader, far_writer = await asyncio.open_connection(place.hostname, place.port)
            with contextlib.closing(far_writer):
                await asyncio.gather(carry(reader, far_writer, bandwidth), carry(far_reader, writer, None))

    async def close() -> None:
        server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    (thread := threading.Thread(target=loop.run_forever, daemon=True)).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(join, "127.0.0.1", 0), loop).result()
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        asyncio.run_coroutine_threadsafe(close(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
