"""An explanation as HTML, which static/attention.js steps through."""

import base64
import io
from html import escape

from slr.explain.drawing import draw
from slr.explain.results import PATH, ExplainedSign, Explanation, Moment


def card(name: str, title: str, explanation: Explanation, *, clip: bool) -> str:
    """`name` is the file's, and `title` the model's."""
    figures, buttons, peaks = list[str](), [], []
    for number, sign in enumerate(explanation.signs):
        peaks.append(len(figures) + max(range(len(sign.moments)), key=lambda at: sign.moments[at].importance))
        figures += [_figure(number, sign, moment, clip) for moment in sign.moments]
        buttons.append(
            f'<button class="slr-offer" data-sign="{number}" value="{peaks[-1]}">{escape(sign.words)}</button>'
        )
    bars = "".join(f'<i style="--share:{moment.importance:.2f}"></i>' for moment in explanation.moments)
    signs = f'<div class="slr-explained" role="group" aria-label="Signs">{"".join(buttons)}</div>'
    slider = f"""<h2>Importance over time</h2><div class="slr-bars" aria-hidden="true">{bars}</div>
        <input type="range" min="0" max="{len(figures) - 1}" aria-label="Frame">"""
    methods = dict.fromkeys(sign.method for sign in explanation.signs if sign.method != PATH) or [PATH]
    return f"""<section class="slr-card slr-explanation" data-start="{peaks[0]}">
        <h2>{escape(name)} · {escape(title)} · {", ".join(methods)}</h2>
        <p class="slr-verdict" role="status">{escape(explanation.answer if clip else explanation.summary)}</p>
        {signs * clip}<div class="slr-moments">{"".join(figures)}</div>{slider * clip}</section>"""


def _figure(number: int, sign: ExplainedSign, moment: Moment, clip: bool) -> str:
    (picture := draw(moment)).save(file := io.BytesIO(), "JPEG", quality=85)
    when = f"{moment.time:.2f} s: {escape(moment.label)}" * clip
    return (
        f'<figure data-sign="{number}" data-time="{moment.time}">'
        f'<img src="data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}" '
        f'width="{picture.width}" height="{picture.height}" alt="{sign.method} for {escape(moment.label)}">'
        f"<figcaption>{when}<span>{escape(sign.legend)}</span></figcaption></figure>"
    )
