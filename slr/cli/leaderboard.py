"""Print the leaderboard or the papers' verdicts, verify the records, or compare two models."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from slr.errors import DataError
from slr.labels import printable, printable_lines

if TYPE_CHECKING:
    from slr.leaderboard.boards import Board, Leaderboard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("show", "papers", "verify", "compare"), default="show")
    add("models", nargs="*", metavar="MODEL", help="the rows to show, or the two to compare")
    add("--task", default="", help="a task's name, or any text in the titles of the boards")
    add("--all", action="store_true", help="also show the exports and ablations that fold under a model")
    add("--format", choices=("text", "csv", "markdown", "latex", "json"), default="text")
    add("--json", dest="format", action="store_const", const="json", help="the same as --format json")
    add("--columns", default="", metavar="A,B,C", help="for text, Markdown and LaTeX, as the CSV names them")
    add("--records", type=Path, help="your folder of records, shown with slr's own (default: ./leaderboard)")
    add("--only-local", action="store_true", help="leave slr's own records out")


def run(options: argparse.Namespace) -> int:
    from slr.leaderboard import boards, records

    if options.action == "verify":
        from slr.leaderboard.verify import verify

        usual = boards.LOCAL if (boards.LOCAL / "results").is_dir() else records.RECORDS
        count, problems = verify(options.records or usual)
        print(f"{count} records read; problems: {len(problems)}.")
    else:
        found = boards.load(*boards.folders(options.records, only=options.only_local))
        problems = found.problems
        print({"show": _tables, "papers": _verdicts, "compare": _comparisons}[options.action](found, options))
    for problem in problems:
        print(f"slr: {printable(problem)}", file=sys.stderr)
    return int(bool(problems))


def _chosen(found: Leaderboard, text: str) -> list[Board]:
    if (chosen := [board for board in found.boards.values() if board.matches(text)]) or not text:
        return chosen
    raise DataError("\n".join([f"no board has {text!r} in its title. They are:", *map(printable, found.boards)]))


def _tables(found: Leaderboard, options: argparse.Namespace) -> str:
    from slr.leaderboard import formats
    from slr.leaderboard.columns import COLUMNS

    chosen, keys = _chosen(found, options.task), options.columns.replace(",", " ").split()
    if unknown := [key for key in keys if key not in [column.key for column in COLUMNS]]:
        raise DataError(f"no column is named {unknown[0]}. Choose from: {', '.join(column.key for column in COLUMNS)}")
    if unknown := [name for name in options.models if not any(board.named(name) for board in chosen)]:
        raise DataError(f"no row is named {unknown[0]} there")
    whole = options.all or options.format in ("json", "csv")
    shown = [
        (
            board,
            [row for row in board.rows if (row.name in options.models if options.models else whole or not row.under)],
        )
        for board in chosen
    ]
    rows = [row for _, own in shown for row in own]
    if options.format == "json":
        return json.dumps([formats.as_dict(row) for row in rows])
    if options.format == "csv":
        return printable_lines(formats.as_csv(rows)).rstrip("\n")
    table = formats.TABLES[options.format]
    return "\n\n".join(
        table(board.title + (f": {board.task.id}" if board.task else ""), formats.lines_of(own, keys))
        for board, own in shown
        if own
    )


def _verdicts(found: Leaderboard, options: argparse.Namespace) -> str:
    from slr.leaderboard import formats
    from slr.leaderboard.papers import verdicts

    lines = [{"Paper": verdict.claim.paper, **verdict.cells()} for verdict in verdicts(found)]
    if options.format == "json":
        return json.dumps(lines)
    if options.format == "csv":
        return printable_lines(
            formats.csv_table([list(line) for line in lines[:1]] + [list(line.values()) for line in lines])
        )
    papers: dict[str, list[list[str]]] = {}
    for line in lines:
        papers.setdefault(line.pop("Paper"), [list(line)]).append(list(line.values()))
    return "\n\n".join(formats.TABLES[options.format](*paper) for paper in papers.items())


def _comparisons(found: Leaderboard, options: argparse.Namespace) -> str:
    from slr.leaderboard.compare import compare

    if len(names := options.models) != 2:
        raise DataError("compare takes two model names")
    lines = []
    for board in _chosen(found, options.task):
        if (first := board.named(names[0])) and (second := board.named(names[1])):
            try:
                lines.append(f"{board.title}: {first.label} against {second.label}: {compare(first, second)}")
            except DataError as error:
                lines.append(f"{board.title}: {error}")
    if not lines:
        raise DataError(f"no board has both {names[0]} and {names[1]}")
    return "\n".join(map(printable, lines))
