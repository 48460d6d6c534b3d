"""Rows as HTML. Everything that comes from a record is escaped."""

from collections.abc import Iterable, Sequence
from html import escape

from slr import SlrError
from slr.leaderboard.boards import Row
from slr.leaderboard.columns import COLUMNS, Column, filled
from slr.leaderboard.compare import compare
from slr.leaderboard.records import Claim

_SHOWN = 100  # more would slow the page; the CSV has them all


def _table(caption: str, titles: Iterable[str], lines: Iterable[Iterable[str]], style: str = "") -> str:
    """`titles` and `lines` hold finished cells."""
    body = "".join(f"<tr>{''.join(line)}</tr>" for line in lines)
    return f"""<div class="slr-table {style}" tabindex="0" role="region" aria-label="{escape(caption)}"><table>
        <thead><tr>{"".join(titles)}</tr></thead><tbody>{body}</tbody></table></div>"""


def _title(column: Column, scope: str = "col") -> str:
    return f'<th scope="{scope}" class="slr-{column.key}" title="{escape(column.meaning)}">{escape(column.title)}</th>'


def _cell(column: Column, row: Row) -> str:
    value = row.values.get(column.key)
    bar = f' style="--share:{value:.3f}"' if column.key == "accuracy" else ""
    return f'<td class="slr-{column.key}"{bar}>{escape(column.text(value))}</td>'


def _plain(tag: str, *texts: str) -> list[str]:
    return [f"<{tag}>{escape(text)}</{tag}>" for text in texts]


def board(rows: Sequence[Row], total: int, timed_on: str, download: str, *, all_columns: bool) -> str:
    if not rows:
        return '<p class="slr-card slr-empty" role="status">No row matches.</p>'
    columns, shown = filled(rows, main_only=not all_columns), rows[:_SHOWN]
    timing = f" Latencies were timed in one run: {escape(timed_on)}." if timed_on else ""
    lines = ((_cell(column, row) for column in columns) for row in shown)
    return f"""{_table("Measured results", map(_title, columns), lines, "slr-board")}
        <p class="slr-notice"><span role="status">{len(shown):,} of {total:,} measured rows.</span>{timing}
        <a href="{escape(download)}" download="leaderboard.csv">Download CSV</a></p>"""


def claims(stated: Sequence[Claim]) -> str:
    lines = (
        [
            f'<td title="{escape(claim.paper)}"><b class="slr-claim">claim</b> {escape(claim.model)}</td>',
            *_plain(
                "td",
                f"{claim.accuracy:.2%}",
                claim.protocol,
                f"{claim.latency_ms:g} ms" if claim.latency_ms else "",
                claim.hardware,
            ),
        ]
        for claim in stated
    )
    titles = _plain("th", "Model", "Claimed", "The paper's protocol", "Latency", "The paper's hardware")
    return f"""<section class="slr-card slr-claims"><h2>The papers' claims: not measured here, and not ranked</h2>
        {_table("Claims", titles, lines, "slr-prose")}</section>"""


def side_by_side(rows: Sequence[Row]) -> str:
    if not rows:
        return '<p class="slr-card slr-empty">Choose models to compare.</p>'
    columns = [column for column in filled(rows, main_only=False) if column.key != "model"]
    lines = ([_title(column, "row"), *(_cell(column, row) for row in rows)] for column in columns)
    tests = []
    for other in rows[1:]:
        try:
            tests.append(f"{rows[0].name} against {other.name}: {compare(rows[0], other)}.")
        except SlrError as error:
            tests.append(f"{error}.")
    return "".join(_plain("p", *tests)) + _table("Side by side", _plain("th", "", *(row.name for row in rows)), lines)


def details(row: Row) -> str:
    result, trained = row.first, row.first.training
    facts = {
        "By source": result.scores
        and ", ".join(f"{name} {share:.1%}" for name, share in result.scores.by_source.items()),
        **{
            f"Typed at {rate} fps": f"{typed.character_error_rate:.1%} character errors: "
            + ", ".join(f"{a} → {b or '(nothing)'}" for a, b in typed.pairs)
            for rate, typed in result.typed.items()
            if not result.scores
        },
        "Networks": ", ".join(result.architectures),
        "Trained on": trained and ", ".join(trained.sets),
        "Budget": trained
        and f"{trained.samples_seen:,} samples in {trained.minutes} minutes; hardware: {trained.hardware}",
        "Seeds": row.runs[1:]
        and ", ".join(f"{run.scores.accuracy:.1%}" for run in row.runs if run.scores) + "; the charts show the first",
        "Command": result.command,
        "Weights' SHA-256": result.model.sha256,
        "Data's fingerprint": result.data.fingerprint,
        "Versions": ", ".join(f"{name} {version}" for name, version in result.versions.items()),
    }
    return _definitions({name: str(text) for name, text in facts.items() if text})


def meanings() -> str:
    return _definitions({column.title: column.meaning for column in COLUMNS})


def problems(messages: Sequence[str]) -> str:
    items = "".join(_plain("li", *messages))
    return f'<div class="slr-card slr-problem" role="alert">These records were left out:<ul>{items}</ul></div>' * bool(
        items
    )


def _definitions(terms: dict[str, str]) -> str:
    items = "".join(f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in terms.items())
    return f'<dl class="slr-card slr-terms">{items}</dl>'
