"""Tells the user what was assumed about their data, or left out of it."""

import sys
from collections.abc import Iterable
from functools import cache

from slr.labels import printable_lines


@cache  # one command reads a set several times
def note(text: str) -> None:
    print(printable_lines(text), file=sys.stderr)


def some(names: Iterable[str], most: int = 8) -> str:
    listed = list(names)
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
