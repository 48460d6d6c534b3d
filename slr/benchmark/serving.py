"""The app in a process of its own."""

import contextlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from slr.errors import SlrError


@contextlib.contextmanager
def running(command: Sequence[str], **settings: Any) -> Iterator[tuple[str, int]]:
    """A Gradio server's address, and its process id. `settings` are Popen's."""
    if launcher := shutil.which("setpriv"):  # Linux's, by which it stops even if this process is killed
        command = [launcher, "--pdeathsig", "TERM", *command]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **settings) as server:
        try:
            found = next(filter(None, (re.search(r"http://\S+", line) for line in server.stdout or ())), None)
            if found is None:
                raise SlrError("the app did not start")
            yield found[0], server.pid
        finally:
            server.terminate()


SERVE = [sys.executable, "-u", "-m", "slr", "serve"]


@contextlib.contextmanager
def served(*arguments: str, **settings: Any) -> Iterator[str]:
    """Runs `slr serve` on a free port, and gives its address."""
    with running([*SERVE, *arguments], **settings) as (address, _):
        yield address
