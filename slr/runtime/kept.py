"""Compiled networks, kept on disk. Opening one takes a third of the time of compiling it, and less memory.

OpenVINO's own cache needs the graph first, and reading and quantising that is half of the work.
"""

import contextlib
import hashlib
import io
import os
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from slr.cache import cache_root
from slr.errors import SlrError
from slr.outputs import replacing
from slr.runtime.engine import build_name, open_compiled
from slr.runtime.head import Head
from slr.runtime.network import UNREADABLE, Network, OpenVinoNetwork

Compiled = tuple[Network, Head | None]

_MOST_BYTES = 400e6


def kept(files: Iterable[Path], compile_anew: Callable[[], tuple[OpenVinoNetwork, Head | None]]) -> Compiled:
    """`files` are all that the network is made from. Without a usable cache, it is only slower."""
    digest = hashlib.sha256(_code())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    entry = cache_root() / "networks" / f"{digest.hexdigest()}.npz"
    with contextlib.suppress(*UNREADABLE, KeyError):
        return _open(entry)
    network, head = compile_anew()
    with contextlib.suppress(SlrError, OSError, RuntimeError):
        _keep(entry, network, head)
    return OpenVinoNetwork(network.compiled, partial(_compiled_in, entry)), head


@cache
def _code() -> bytes:
    return build_name().encode() + b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


def _open(entry: Path) -> Compiled:
    with np.load(entry) as stored:  # a zip, whose checksums tell of damage
        head = Head(stored["prototypes"], stored["bias"]) if "bias" in stored else None
    network = OpenVinoNetwork(_compiled_in(entry), partial(_compiled_in, entry))
    with contextlib.suppress(OSError):
        os.utime(entry)
    return network, head


def _compiled_in(entry: Path) -> Any:
    with np.load(entry) as stored:
        return open_compiled(stored["network"])


def _answer_alike(fresh: OpenVinoNetwork, opened: OpenVinoNetwork) -> bool:
    """OpenVINO 2026.5 does not bring an LSTM back as it was."""
    (given,) = fresh.compiled.inputs
    sample = np.random.default_rng(0).integers(256, size=given.partial_shape.get_max_shape()[1:])
    sample = sample.astype(given.element_type.to_dtype())
    return all(map(np.array_equal, fresh(sample), opened(sample), strict=True))


def _keep(entry: Path, network: OpenVinoNetwork, head: Head | None) -> None:
    network.compiled.export_model(packed := io.BytesIO())
    exported = np.frombuffer(packed.getbuffer(), np.uint8)
    if not _answer_alike(network, OpenVinoNetwork(open_compiled(exported))):
        return
    with replacing(entry) as unfinished:
        np.savez(unfinished, network=exported, **(vars(head) if head else {}))
    room = _MOST_BYTES
    for path in sorted(entry.parent.glob("?" * 64 + ".npz"), key=lambda each: -each.stat().st_mtime):
        if (room := room - path.stat().st_size) < 0:
            path.unlink()
