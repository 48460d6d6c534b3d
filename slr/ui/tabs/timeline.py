"""A prediction as HTML."""

from html import escape

from slr import Prediction, Sign


def problem(message: str) -> str:
    return f'<p class="slr-card slr-problem" role="alert">{escape(message)}</p>'


def summary(prediction: Prediction, duration: float = 0) -> str:
    """The text, and each sign with its confidence. A clip, which has a duration, also gets a timeline."""
    if not prediction.signs:
        return problem(f"{prediction.source}: {prediction.message}.")
    bars = "".join(
        f'<span style="left:{sign.start / duration:.2%};width:{(sign.end - sign.start) / duration:.2%};'
        f'--share:{sign.confidence:.2f}" title="{escape(sign.label)}">{escape(sign.label)}</span>'
        for sign in (prediction.signs if duration else ())
    )
    track = f'<div class="slr-track" aria-hidden="true">{bars}</div>'
    track += f'<p class="slr-axis"><i>0 s</i><i>{duration:.1f} s</i></p>'
    return f"""<section class="slr-card"><h2>{escape(prediction.source)}</h2>
        <p class="slr-text" role="status">{escape(prediction.text)}</p>{track if duration else ""}
        <div class="slr-signs" tabindex="0"><table><thead><tr><th>Sign</th>{"<th>Time</th>" if duration else ""}
        <th>Confidence</th><th>Or</th></tr></thead>
        <tbody>{"".join(_row(sign, bool(duration)) for sign in prediction.signs)}</tbody></table></div></section>"""


def _row(sign: Sign, timed: bool) -> str:
    others = ", ".join(
        f"{escape(label)} {probability:.0%}" for label, probability in sign.alternatives.items() if probability >= 0.01
    )
    time = f"<td>{sign.start:.1f}–{sign.end:.1f} s</td>" if timed else ""
    return f"<tr><th>{escape(sign.label)}</th>{time}<td>{sign.confidence:.0%}</td><td>{others}</td></tr>"
