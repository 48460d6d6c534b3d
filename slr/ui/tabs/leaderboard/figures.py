"""Rows as Plotly figures. Plotly reads tags in its text, so names are escaped here too."""

from collections.abc import Sequence
from functools import partial
from html import escape as escape_html
from typing import Any

import numpy as np
import plotly.graph_objects as go
from gradio.components.plot import PlotData
from plotly.io.json import to_json_plotly

from slr.leaderboard.boards import drops, pareto_front
from slr.leaderboard.columns import COLUMNS
from slr.leaderboard.records import Search
from slr.leaderboard.rows import MIRRORED, Row, is_symmetric

escape = partial(escape_html, quote=False)

_TEAL, _AMBER, _GRID = "#0d9488", "#d97706", "rgba(128,140,160,0.25)"
_COLOURS = [_TEAL, _AMBER, "#6366f1", "#db2777", "#64748b", "#65a30d", "#0ea5e9", "#a16207"]
_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "cross"]
_RADAR = ("accuracy", "f1", "top_5", "robustness", "calibration_error", "model_ms_p50", "parameters")
_MOST_LABELS = 40  # that an axis can name
_LOG = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}  # or 0.2 would read as 2
_TOOLBAR = {"displayModeBar": True, "displaylogo": False, "modeBarButtons": [["toImage"]]}
_SHARES = {"tickformat": ".0%"}


def _figure(
    title: str,
    traces: Sequence[Any],
    x: dict[str, Any] | None = None,
    y: dict[str, Any] | None = None,
    missing: str = "Not measured.",
    **layout: Any,
) -> PlotData:
    axis = {"gridcolor": _GRID, "zeroline": False, "automargin": True, "visible": bool(traces)}
    style = {
        "template": "none",
        "title": {"text": title, "x": 0.02, "y": 1, "yanchor": "top", "pad": {"t": 16}, "font": {"size": 14}},
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": _TEAL, "activecolor": _AMBER},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif"},
        "colorway": _COLOURS,
        "height": 420,
        "margin": {"l": 50, "r": 20, "t": 60, "b": 45},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "xaxis": axis | (x or {}),
        "yaxis": axis | (y or {}),
        "annotations": [] if traces else [{"text": missing, "showarrow": False}],
    }
    download = {"toImageButtonOptions": {"format": "svg", "filename": title.partition("<")[0] or "chart"}}
    figure = go.Figure(list(traces), style | layout).to_dict() | {"config": _TOOLBAR | download}
    return PlotData(type="plotly", plot=to_json_plotly(figure))


def _about(title: str, row: Row) -> str:
    """A chart names its own model, whatever the page around it says."""
    return f"{title}<br><sup>{escape(row.label)}</sup>"


def nothing(message: str) -> PlotData:
    return _figure("", [], missing=message)


def accuracy_and_latency(rows: Sequence[Row]) -> PlotData:
    """Names are in the legend, where none can overlap another at any width."""

    def points(own: Sequence[Row], **style: Any) -> go.Scatter:
        x, y = ([row.values[key] for row in own] for key in ("model_ms_p50", "accuracy"))
        names = [escape(row.label + ", timed in another run" * row.timed_alone) for row in own]
        return go.Scatter(x=x, y=y, text=names, cliponaxis=False, **style)

    timed, front = [row for row in rows if row.cost and not row.apart], pareto_front(rows)
    line = {"shape": "hv", "dash": "dot", "color": "#94a3b8"}
    traces = [points(front, name="Pareto front", mode="lines", line=line, hoverinfo="skip")] * bool(front)
    named = [row for row in timed if row.under not in timed][: 2 * len(_COLOURS)]
    dots = {"mode": "markers", "hovertemplate": "%{text}<br>%{y:.1%}, %{x:.1f} ms<extra></extra>"}
    if rest := [row for row in timed if row not in named]:
        traces.append(points(rest, name="exports and others", marker={"size": 6, "color": "#94a3b8"}, **dots))
    for at, row in enumerate(named):
        symbol = _SYMBOLS[at % len(_SYMBOLS)] + "-open" * row.timed_alone
        marker = {"size": 12, "color": _COLOURS[at % len(_COLOURS)], "symbol": symbol}
        traces.append(points([row], name=escape(row.label), marker=marker, **dots))
    x = _LOG | {"title": "The model's median latency, ms"}
    missing = "None of these rows has been timed."
    return _figure("Accuracy against latency", traces, x, _SHARES, missing, height=420 + 12 * len(named))


def drop_to_strangers(everything: Sequence[Row]) -> PlotData:
    pairs = drops(everything)
    names = [escape(same.label).replace(" (", "<br>(") for same, _ in pairs]
    traces = [
        go.Bar(
            y=names,
            x=[row.values["accuracy"] for row in rows],
            hovertext=[escape(f"{row.task}, {row.values['samples']:,} samples") for row in rows],
            name=name,
            orientation="h",
        )
        for name, rows in zip(("the same signer", "strangers"), zip(*pairs, strict=True), strict=False)
    ]
    return _figure(
        "From one signer to strangers",
        traces,
        _SHARES | {"range": [0, 1]},
        {"autorange": "reversed", "dtick": 1},
        height=max(420, 130 + 36 * len(names)),
    )


def radar(rows: Sequence[Row]) -> PlotData:
    """Scores are as measured. Where less is better, the best of the chosen is at the rim."""
    columns = [
        c for c in COLUMNS if c.key in _RADAR and rows and all(row.values.get(c.key) is not None for row in rows)
    ]
    traces = []
    for row in rows:
        reach = [
            row.values[c.key]
            if c.best > 0
            else (min(other.values[c.key] for other in rows) + 1e-9) / (row.values[c.key] + 1e-9)
            for c in columns
        ]
        titles, texts = [c.title for c in columns], [c.text(row.values[c.key]) for c in columns]
        closed = {"r": reach + reach[:1], "theta": titles + titles[:1], "text": texts + texts[:1]}
        traces.append(
            go.Scatterpolar(
                **closed, name=escape(row.label), fill="toself", opacity=0.7, hovertemplate="%{theta}: %{text}"
            )
        )
    polar = {
        "bgcolor": "rgba(0,0,0,0)",
        "radialaxis": {"range": [0, 1], "showticklabels": False, "showline": False, "gridcolor": _GRID},
        "angularaxis": {"gridcolor": _GRID, "linecolor": _GRID},
    }
    return _figure(
        "Further out is better",
        traces,
        missing="Choose models to compare.",
        polar=polar,
        margin={"l": 80, "r": 80, "t": 70, "b": 45},
    )


def confusion(row: Row) -> PlotData:
    result, title = row.first, _about("Confusion matrix", row)
    if not result.predictions:
        return _figure(title, [])
    truths, _, guesses, _ = result.predictions.columns()
    if len(np.unique([*truths, *guesses[:, 0]])) > _MOST_LABELS:
        return _figure(title, [], missing="Too many labels to draw.<br>The worst confusions are listed above.")
    present, used = np.unique(truths), np.unique([*truths, *guesses[:, 0]])
    counts = np.zeros((len(present), len(used)), int)
    np.add.at(counts, (np.searchsorted(present, truths), np.searchsorted(used, guesses[:, 0])), 1)
    names = [*map(escape, result.predictions.labels), "(nothing)"]  # a guess of -1 is the last
    heatmap = go.Heatmap(
        z=(counts / counts.sum(1, keepdims=True)).round(3).tolist(),
        text=counts.tolist(),
        x=[names[at] for at in used],
        y=[names[at] for at in present],
        colorscale=[[0, "rgba(13,148,136,0.03)"], [0.02, "rgba(13,148,136,0.2)"], [1, _TEAL]],
        zmin=0,
        zmax=1,
        showscale=False,
        hovertemplate="%{y} read as %{x}: %{text} (%{z:.0%})<extra></extra>",
    )
    axis = {"type": "category", "showgrid": False, "tickfont": {"size": 10}, "dtick": 1}
    return _figure(
        title,
        [heatmap],
        axis | {"title": "Read as"},
        axis | {"title": "Label", "autorange": "reversed"},
        height=480,
    )


def by_class(row: Row) -> PlotData:
    every = sorted(row.first.scores.by_class.items(), key=lambda each: each[1].f1) if row.first.scores else []
    classes = every[:30]
    names = [escape(name) for name, _ in classes]
    values = {key: [getattr(scores, key) for _, scores in classes] for key in ("f1", "precision", "recall")}
    traces = [
        go.Bar(x=names, y=values.pop("f1"), name="F1"),
        *(go.Scatter(x=names, y=own, name=key, mode="markers") for key, own in values.items()),
    ]
    return _figure(
        _about("By label, worst first" if classes == every else f"The worst 30 of {len(every):,} labels", row),
        traces * bool(classes),
        {"type": "category", "dtick": 1, "tickfont": {"size": 10}},
        _SHARES,
        height=480,
    )


def robustness(row: Row) -> PlotData:
    symmetric = is_symmetric(row.first.networks)
    trials = {name: trial for name, trial in row.first.robustness.items() if not (symmetric and name == MIRRORED)}
    colours = ["#94a3b8" if name == "plain" else _TEAL for name in trials]
    bars = go.Bar(
        x=list(map(escape, trials)),
        y=[trial.accuracy for trial in trials.values()],
        marker_color=colours,
        texttemplate="%{y:.0%}",
    )
    count = "".join(f", on {len(trial.right)} samples" for trial in list(trials.values())[:1])
    return _figure(_about(f"Poor conditions{count}", row), [bars] * bool(trials), y=_SHARES | {"range": [0, 1]})


def curves(row: Row) -> PlotData:
    result = row.first
    traces = [
        go.Scatter(
            x=[point.get("step") for point in curve],
            y=[point.get(key) for point in curve],
            name=f"{escape(name.removesuffix('.onnx'))}: {key.replace('_', ' ')}",
            line={"color": _COLOURS[at % len(_COLOURS)], "dash": dash},
            yaxis=axis,
        )
        for at, (name, curve) in enumerate(result.training.curves.items() if result.training else [])
        for key, dash, axis in (("val_accuracy", "solid", "y"), ("train_loss", "dot", "y2"))
    ]
    loss = {
        "overlaying": "y",
        "side": "right",
        "showgrid": False,
        "rangemode": "tozero",
        "title": "Train loss",
        "automargin": True,
        "zeroline": False,
    }
    return _figure(
        _about("Training", row),
        traces,
        {"title": "Step"},
        _SHARES | {"title": "Val accuracy"},
        "No record of its training.",
        yaxis2=loss,
    )


def convergence(search: Search | None) -> PlotData:
    step = search.plan.get("trials_a_point", 1) if search else 1
    traces = [
        go.Scatter(
            x=[step * (at + 1) for at in range(len(curve.mean))],
            y=curve.mean,
            customdata=curve.deviation,
            name=escape(sampler),
            line_shape="hv",
            hovertemplate="%{y:.3f} ± %{customdata:.3f} after %{x} trials",
        )
        for sampler, curve in (search.convergence.items() if search else [])
    ]
    return _figure(
        "Best fitness so far<br><sup>The mean over seeds; lower is better</sup>",
        traces,
        {"title": "Trials"},
        {"type": "log", "minorloglabels": "complete"},
        "No search is on record.",
        showlegend=True,
    )
