"""Rows as HTML. Everything that comes from a record is escaped."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from slr import SlrError
from slr.leaderboard.boards import Board
from slr.leaderboard.budgets import departures
from slr.leaderboard.columns import COLUMNS, Column, filled
from slr.leaderboard.compare import compare
from slr.leaderboard.papers import Verdict
from slr.leaderboard.records import Budget, Claim, Result
from slr.leaderboard.rows import Row
from slr.ui.catalogue import Catalogue

_SHOWN = 100  # more would slow the page; the CSV has them all
_CONFUSIONS = 10


def _table(caption: str, titles: Iterable[str], lines: Iterable[str | list[str]], style: str = "") -> str:
    """`titles` are finished cells. A line is a finished row, or its cells."""
    body = "".join(line if isinstance(line, str) else f"<tr>{''.join(line)}</tr>" for line in lines)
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


def offer(row: Row, catalogue: Catalogue) -> tuple[str | None, str]:
    """The title of the model that a row can be tried as, or else why there is none."""
    run = row.first
    if title := catalogue.title_of(run.model):
        return (None, f"Adjusted from {title}") if "narrowed" in run.adjusted else (title, "")
    if not run.architectures:
        return None, "Only predictions"
    if run.family == "exported":
        return None, "An export, for devices"
    return None, "Weights not kept" if run.model.source.startswith("runs/") and not row.local else "Not on this server"


def board(
    whole: Board, rows: Sequence[Row], catalogue: Catalogue, download: str, entry: Result | None, *, all_columns: bool
) -> str:
    """A row is folded only under one that is shown."""
    if not rows:
        return '<p class="slr-card slr-empty" role="status">No row matches.</p>'
    folded: dict[Row, list[Row]] = {row: [] for row in rows}
    for row in rows:
        if row.under in folded and row.first is not entry:
            folded[row.under].append(row)
    hidden = {row for own in folded.values() for row in own}
    tops = [row for row in rows if row not in hidden]
    shown = [row for at, row in enumerate(tops) if at < _SHOWN or row.first is entry]

    def line(row: Row, columns: Sequence[Column], number: int) -> str:
        title, why_not = offer(row, catalogue)
        button = f'<button class="slr-offer" data-try="{escape(title or "")}">Try</button>'
        tried = f'<td class="slr-try">{button if title else escape(why_not)}</td>'
        more = f'<button class="slr-fold" data-fold="{number}" aria-expanded="false">{len(folded[row])} more</button>'
        name = _name(row) + ' <b class="slr-mark">yours</b>' * (row.first is entry) + more * bool(folded[row])
        cells = [f'<td class="slr-model">{name}</td>' if c.key == "model" else _cell(c, row) for c in columns]
        cells.insert(1 + [column.key for column in columns].index("accuracy"), tried)
        return (f'<tr data-under="{number}" hidden>' if row in hidden else "<tr>") + "".join(cells) + "</tr>"

    def table(caption: str, own: Sequence[Row]) -> str:
        members = [(row, shown.index(top)) for top in own for row in (top, *folded[top][:_SHOWN])]
        columns = filled([row for row, _ in members], main_only=not all_columns)
        titles = list(map(_title, columns))
        titles.insert(1 + [column.key for column in columns].index("accuracy"), '<th class="slr-try">Try it</th>')
        return _table(caption, titles, (line(row, columns, number) for row, number in members), "slr-board")

    ranked, apart = ([row for row in shown if bool(row.apart) == kind] for kind in (False, True))
    others = (
        apart
        and f"""<details class="slr-apart" {"open" * (not ranked or any(row.first is entry for row in apart))}>
        <summary>{len(apart):,} not ranked, each with its reason</summary>{table("Not ranked", apart)}</details>"""
    )
    task = f"Task {whole.task.id}: {whole.task.count:,} samples." if whole.task else "Not one of the project's tasks."
    timing = f" Latencies were timed in one run: {escape(whole.timed_on)}." if whole.timed_on else ""
    count = sum(1 + len(folded[row]) for row in shown)
    return f"""{table("Ranked results", ranked) if ranked else ""}{others or ""}
        <p class="slr-notice">{task} <span role="status">{count:,} of {len(whole.rows):,} measured rows.</span>{timing}
        <a href="{escape(download)}" download="leaderboard.csv">Download CSV</a></p>"""


def _name(row: Row) -> str:
    mark = f' <b class="slr-claim" title="Of its paper’s training samples">{row.shortened}</b>' * bool(row.shortened)
    return f'<span class="slr-name">{escape(row.name)}</span>{mark}'


def papers(verdicts: Sequence[Verdict]) -> str:
    sections = []
    for paper, own in groupby(verdicts, lambda verdict: verdict.claim.paper):
        items = "".join(
            f"""<li><b class="slr-mark" data-outcome="{cells["Verdict"]}">{cells["Verdict"]}</b>
            <div><b>{escape(cells["Claim"])}.</b> {escape(_ours(cells))}<br>
            <small>{escape(cells["Why"])}</small></div></li>"""
            for cells in map(Verdict.cells, own)
        )
        sections.append(f'<section class="slr-card slr-paper"><h2>{escape(paper)}</h2><ul>{items}</ul></section>')
    rule = """<p class="slr-notice">Worked out from the records. Only a run with its paper's whole budget,
        or one that went on until val stopped improving, can refute a claim.</p>"""
    return rule + "".join(sections)


def _ours(cells: dict[str, str]) -> str:
    budget = cells["Budget"] and f"Budget: {cells['Budget']} of the paper's."
    return cells["Our figure"] and f"Ours: {cells['Our figure']}. {budget}"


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
        if claim.protocol and claim.accuracy is not None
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
            tests.append(f"{rows[0].label} against {other.label}: {compare(rows[0], other)}")
        except SlrError as error:
            tests.append(f"{error}.")
    return "".join(_plain("p", *tests)) + _table("Side by side", _plain("th", "", *(row.label for row in rows)), lines)


def no_such_row(name: str) -> str:
    told = f"No model on this board is named “{name}”. Choose one from the list." if name else "Choose a model."
    return f'<p class="slr-card slr-empty" role="status">{escape(told)}</p>'


def confusions(result: Result) -> str:
    if not result.predictions:
        return ""
    names = [*result.predictions.labels, "nothing"]  # a guess of -1 is the last
    truths, _, guesses, _ = result.predictions.columns()
    counts, pairs = Counter(truths.tolist()), zip(truths.tolist(), guesses[:, 0].tolist(), strict=True)
    worst = Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(_CONFUSIONS)
    return "; ".join(f"{names[a]} read as {names[b]}, {count} of {counts[a]}" for (a, b), count in worst) or "None"


def details(row: Row, budgets: Sequence[Budget]) -> str:
    result, trained = row.first, row.first.training
    facts = {
        "Model": row.label,
        "Notes": row.values["notes"],
        "Worst confusions": confusions(result),
        "By source": result.scores
        and ", ".join(f"{name} {share:.1%}" for name, share in result.scores.by_source.items()),
        **{
            f"Typed at {rate} fps".replace(" at all fps", ""): f"{typed.character_error_rate:.1%} character errors: "
            + ", ".join(f"{a} → {b or '(nothing)'}" for a, b in typed.pairs)
            for rate, typed in result.typed.items()
            if not result.scores
        },
        "Networks": ", ".join(result.architectures),
        "Trained on": trained and ", ".join(trained.sets),
        "Budget": trained
        and f"{trained.samples_seen:,} samples in {trained.minutes} minutes; hardware: {trained.hardware}",
        "Unlike its paper": row.values["paper_budget"] and ", ".join(departures(result, budgets)),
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
