"""Tables for a terminal, a spreadsheet, a page or a paper. Whatever a record says stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

from slr.labels import printable
from slr.leaderboard.columns import COLUMNS, filled
from slr.leaderboard.rows import Row

Lines = Sequence[Sequence[str]]  # the first is the header

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}


def as_dict(row: Row) -> dict[str, Any]:
    return {key: row.values.get(key) for key in ("task", *(column.key for column in COLUMNS))}


def as_csv(rows: Sequence[Row]) -> str:
    """Every column, as numbers."""
    return csv_table([["task", *(column.key for column in COLUMNS)], *(list(as_dict(row).values()) for row in rows)])


def csv_table(lines: Sequence[Sequence[Any]]) -> str:
    def inert(value: Any) -> Any:  # a spreadsheet would run text that starts like a formula
        return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value

    file = io.StringIO()
    csv.writer(file).writerows(map(inert, line) for line in lines)
    return file.getvalue()


def lines_of(rows: Sequence[Row], keys: Sequence[str] = ()) -> Lines:
    """These columns, or the main ones. A row that is not ranked always says why."""
    wanted = [column for key in keys for column in COLUMNS if column.key == key] or filled(rows, main_only=True)
    wanted += [c for c in COLUMNS if c.key == "notes" and c not in wanted and any(row.apart for row in rows)]
    cells = [[row.label if c.key == "model" else c.text(row.values.get(c.key)) for c in wanted] for row in rows]
    return [[column.title for column in wanted], *cells]


def text_table(title: str, lines: Lines) -> str:
    lines = [list(map(printable, line)) for line in lines]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    return "\n".join(
        [printable(title), *("  ".join(map(str.ljust, line, widths, strict=True)).rstrip() for line in lines)]
    )


def markdown_table(title: str, lines: Lines) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(text))

    header, *body = ("| " + " | ".join(map(escaped, line)) + " |" for line in lines)
    return "\n".join([f"**{escaped(title)}**", "", header, "|---" * len(lines[0]) + "|", *body])


def latex_table(title: str, lines: Lines) -> str:
    """It needs no package."""

    def escaped(text: str) -> str:
        return printable(text).translate(str.maketrans(_LATEX))

    header, *body = (" & ".join(map(escaped, line)) + r" \\" for line in lines)
    numbers = [all(cell[:1].isdigit() for cell in cells if cell) for cells in zip(*lines[1:], strict=True)]
    tabular = [rf"\begin{{tabular}}{{{''.join('lr'[each] for each in numbers)}}}", r"\hline", header, r"\hline", *body]
    opening = [r"\begin{table}", r"\centering", rf"\caption{{{escaped(title)}}}"]
    return "\n".join([*opening, *tabular, r"\hline", r"\end{tabular}", r"\end{table}"])


TABLES: dict[str, Callable[[str, Lines], str]] = {"text": text_table, "markdown": markdown_table, "latex": latex_table}
