"""Print the leaderboard, verify its records, or compare two of its models."""

import argparse
import json
import sys
from pathlib import Path

from slr.errors import DataError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "verify", "compare"), default="show")
    parser.add_argument("models", nargs="*", metavar="MODEL", help="the two rows to compare")
    parser.add_argument("--task", default="", help="only boards whose title has this text")
    parser.add_argument("--json", action="store_true", help="print a list of the measured rows")
    parser.add_argument("--records", type=Path, help="a folder of records (default: ./leaderboard, or else slr's own)")


def run(options: argparse.Namespace) -> int:
    from slr.leaderboard import boards, columns, records

    root = options.records or (Path("leaderboard") if Path("leaderboard/results").is_dir() else records.RECORDS)
    if options.action == "verify":
        from slr.leaderboard.verify import verify

        count, problems = verify(root)
        print(f"{count} records read; problems: {len(problems)}.")
    else:
        found = boards.load(root)
        problems = found.problems
        chosen = {task: rows for task, rows in found.boards.items() if options.task.casefold() in task.casefold()}
        if options.action == "compare":
            print(columns.printable_lines(_comparisons(chosen, options.models)))
        elif options.json:
            print(json.dumps([columns.as_dict(row) for rows in chosen.values() for row in rows]))
        else:
            print(
                columns.printable_lines(
                    "\n\n".join(f"{task}\n{columns.as_text(rows)}" for task, rows in chosen.items())
                )
            )
    for problem in problems:
        print(f"slr: {columns.printable(problem)}", file=sys.stderr)
    return int(bool(problems))


def _comparisons(boards: dict[str, list], names: list[str]) -> str:
    from slr.leaderboard.compare import compare

    if len(names) != 2:
        raise DataError("compare takes two model names")
    pairs = {task: [row for name in names for row in rows if row.name == name] for task, rows in boards.items()}
    if not (pairs := {task: pair for task, pair in pairs.items() if len(pair) == 2}):
        raise DataError(f"no board has both {names[0]} and {names[1]}")
    lines = []
    for task, pair in pairs.items():
        try:
            lines.append(f"{task}: {compare(*pair)}")
        except DataError as error:
            lines.append(f"{task}: {error}")
    return "\n".join(lines)
