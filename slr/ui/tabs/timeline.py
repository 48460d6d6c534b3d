"""A prediction as HTML."""

from html import escape

from slr import Prediction, Sign
from slr.labels import letters


def busy(message: str) -> str:
    return f'<p class="slr-card slr-empty" role="status" aria-busy="true">{escape(message)}</p>'


def problem(message: str, name: str | None, title: str) -> str:
    """`name` is the file's, and `title` the model's."""
    return f'<div class="slr-card slr-problem" role="alert">{_heading(name, title)}{escape(message)}</div>'


def _heading(name: str | None, title: str) -> str:
    return f"<h2>{escape(f'{name} · {title}' if name else str(title))}</h2>"


def summary(prediction: Prediction, title: str) -> str:
    """The text, and each sign with its confidence. A clip, which has a duration, also gets a timeline."""
    if not (prediction.signs or prediction.unsure):
        return problem(f"{prediction.message}.", prediction.source, title)
    duration = prediction.duration or 0
    rows = sorted(enumerate((*prediction.signs, *prediction.unsure)), key=lambda each: each[1].start)
    body = "".join(_row(at, sign, bool(duration), at < len(prediction.signs)) for at, sign in rows)
    bars = "".join(
        f'<span style="left:{sign.start / duration:.2%};width:{(sign.end - sign.start) / duration:.2%};'
        f'--share:{sign.confidence:.2f}" title="{escape(sign.label)}">{escape(sign.label)}</span>'
        for sign in (prediction.signs if duration else ())
    )
    track = f'<div class="slr-track" aria-hidden="true">{bars}</div>'
    track += f'<p class="slr-axis"><i>0 s</i><i>{duration:.1f} s</i></p>'
    return f"""<section class="slr-card">{_heading(prediction.source, title)}
        <p class="slr-text" role="status">{escape(prediction.text or "Not sure")}</p>{track if duration else ""}
        <div class="slr-signs" tabindex="0"><table><thead><tr><th>Sign</th>{"<th>Time</th>" if duration else ""}
        <th>Confidence</th><th>Or</th></tr></thead>
        <tbody>{body}</tbody></table></div></section>"""


def _row(at: int, sign: Sign, timed: bool, typed: bool) -> str:
    """A click on another reading puts it in the text."""
    others = dict.fromkeys(sign.synonyms, "") if typed else {sign.label: f" {sign.confidence:.0%}"}
    is_word = len(letters(sign.label)) > 1  # a word's unlikely readings are still worth a click
    others |= {label: f" {share:.0%}" for label, share in sign.alternatives.items() if share >= 0.01 or is_word}
    others |= {word: f" {share:.0%}" for word, share in sign.readings.items() if word not in others}
    buttons = "".join(
        f'<button class="slr-offer" data-sign="{at}" value="{escape(label)}">{escape(label)}{share}</button>'
        for label, share in others.items()
    )
    time = f"<td>{sign.start:.1f}–{sign.end:.1f} s</td>" if timed else ""
    label, confidence = (escape(sign.label), f"{sign.confidence:.0%}") if typed else ("?", "")
    return f"<tr><th>{label}</th>{time}<td>{confidence}</td><td>{buttons}</td></tr>"
