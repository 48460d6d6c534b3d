"""Rows as Plotly figures. Plotly reads tags in its text, so names are escaped here too."""

from collections.abc import Sequence
from functools import partial
from html import escape as escape_html
from typing import Any

import numpy as np
import plotly.graph_objects as go

from slr.leaderboard.boards import Row, drops, pareto_front
from slr.leaderboard.columns import COLUMNS
from slr.leaderboard.records import FAMILIES, Result, Search

escape = partial(escape_html, quote=False)

_TEAL, _AMBER, _GRID = "#0d9488", "#d97706", "rgba(128,140,160,0.25)"
_COLOURS = [_TEAL, _AMBER, "#6366f1", "#db2777", "#64748b", "#65a30d", "#0ea5e9", "#a16207"]
_FAMILIES = dict(zip(FAMILIES, _COLOURS, strict=False))
_RADAR = ("accuracy", "f1", "top_5", "robustness", "calibration_error", "model_ms_p50", "parameters")
_MOST_LABELS = 100  # in a confusion matrix
_SHARES = {"tickformat": ".0%"}


def _figure(
    title: str,
    traces: Sequence[Any],
    x: dict[str, Any] | None = None,
    y: dict[str, Any] | None = None,
    missing: str = "Not measured.",
    **layout: Any,
) -> go.Figure:
    axis = {"gridcolor": _GRID, "zeroline": False, "automargin": True, "visible": bool(traces)}
    style = {
        "template": "none",
        "title": {"text": title, "x": 0.02, "font": {"size": 15}},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif"},
        "colorway": _COLOURS,
        "height": 420,
        "margin": {"l": 50, "r": 20, "t": 45, "b": 45},
        "legend": {"orientation": "h", "y": -0.2},
        "xaxis": axis | (x or {}),
        "yaxis": axis | (y or {}),
        "annotations": [] if traces else [{"text": missing, "showarrow": False}],
    }
    return go.Figure(list(traces), style | layout)


def accuracy_and_latency(rows: Sequence[Row]) -> go.Figure:
    def points(own: Sequence[Row], **style: Any) -> go.Scatter:
        x, y = ([row.values[key] for row in own] for key in ("model_ms_p50", "accuracy"))
        return go.Scatter(x=x, y=y, text=[escape(row.name) for row in own], **style)

    timed, front = [row for row in rows if row.cost], pareto_front(rows)
    line = {"shape": "hv", "dash": "dot", "color": "#94a3b8"}
    traces = [points(front, name="Pareto front", mode="lines", line=line, hoverinfo="skip")] * bool(front)
    for family, colour in _FAMILIES.items():
        if own := [row for row in timed if row.first.family == family]:
            hover = "%{text}<br>%{y:.1%}, %{x:.1f} ms<extra></extra>"
            mode = "markers+text" if family == "shipped" else "markers"  # more names would overlap
            style = {"marker": {"size": 11, "color": colour}, "textposition": "bottom center", "cliponaxis": False}
            traces.append(points(own, name=family, mode=mode, hovertemplate=hover, **style))
    x = {"type": "log", "title": "The model's median latency, ms", "dtick": "D2", "minorloglabels": "complete"}
    return _figure("Accuracy against latency", traces, x, _SHARES, "None of these rows has been timed.")


def drop_to_strangers(everything: Sequence[Row]) -> go.Figure:
    pairs = drops(everything)
    names = [escape(same.name) for same, _ in pairs]
    traces = [
        go.Bar(
            y=names,
            x=[row.values["accuracy"] for row in rows],
            hovertext=[escape(row.task) for row in rows],
            name=name,
            orientation="h",
        )
        for name, rows in zip(("the same signer", "strangers"), zip(*pairs, strict=True), strict=False)
    ]
    return _figure(
        "From the same signer to strangers", traces, _SHARES | {"range": [0, 1]}, {"autorange": "reversed", "dtick": 1}
    )


def radar(rows: Sequence[Row]) -> go.Figure:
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
                **closed, name=escape(row.name), fill="toself", opacity=0.7, hovertemplate="%{theta}: %{text}"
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


def confusion(result: Result) -> go.Figure:
    if not result.predictions:
        return _figure("Confusion matrix", [])
    truths, _, guesses, _ = result.predictions.columns()
    title = "Confusion matrix"
    if len(np.unique(truths)) > _MOST_LABELS:
        worst = np.argsort(-np.bincount(truths, guesses[:, 0] != truths), kind="stable")[:_MOST_LABELS]
        shown, title = np.isin(truths, worst), f"The {_MOST_LABELS} labels with most errors"
        truths, guesses = truths[shown], guesses[shown]
    present, used = np.unique(truths), np.unique([*truths, *guesses[:, 0]])
    counts = np.zeros((len(present), len(used)), int)
    np.add.at(counts, (np.searchsorted(present, truths), np.searchsorted(used, guesses[:, 0])), 1)
    names = [*map(escape, result.predictions.labels), "(no hand)"]  # a guess of -1 is the last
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
    axis = {"type": "category", "showgrid": False, "tickfont": {"size": 10}} | ({"dtick": 1} if len(used) < 40 else {})
    return _figure(
        title,
        [heatmap],
        axis | {"title": "Read as"},
        axis | {"title": "Label", "autorange": "reversed"},
        height=480,
    )


def by_class(result: Result) -> go.Figure:
    classes = sorted(result.scores.by_class.items(), key=lambda each: each[1].f1) if result.scores else []
    names = [escape(name) for name, _ in classes]
    values = {key: [getattr(scores, key) for _, scores in classes] for key in ("f1", "precision", "recall")}
    traces = [
        go.Bar(x=names, y=values.pop("f1"), name="F1"),
        *(go.Scatter(x=names, y=own, name=key, mode="markers") for key, own in values.items()),
    ]
    return _figure(
        "By label, worst first",
        traces * bool(classes),
        {"type": "category"} | ({"dtick": 1} if len(names) < 40 else {}),
        _SHARES,
        height=480,
    )


def robustness(result: Result) -> go.Figure:
    trials = result.robustness
    colours = ["#94a3b8" if name == "plain" else _TEAL for name in trials]
    bars = go.Bar(
        x=list(map(escape, trials)),
        y=[trial.accuracy for trial in trials.values()],
        marker_color=colours,
        texttemplate="%{y:.0%}",
    )
    count = "".join(f", on {len(trial.right)} samples" for trial in list(trials.values())[:1])
    return _figure(f"Poor conditions{count}", [bars] * bool(trials), y=_SHARES | {"range": [0, 1]})


def curves(result: Result) -> go.Figure:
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
        "Training",
        traces,
        {"title": "Step"},
        _SHARES | {"title": "Val accuracy"},
        "No record of its training.",
        yaxis2=loss,
    )


def convergence(search: Search | None) -> go.Figure:
    traces = [
        go.Scatter(
            x=list(range(1, len(curve.mean) + 1)),
            y=curve.mean,
            customdata=curve.deviation,
            name=escape(sampler),
            line_shape="hv",
            hovertemplate="%{y:.3f} ± %{customdata:.3f} after %{x} trials",
        )
        for sampler, curve in (search.convergence.items() if search else [])
    ]
    return _figure(
        "Best fitness so far, mean over seeds; lower is better",
        traces,
        {"title": "Trials"},
        {"type": "log"},
        "No search is on record.",
        showlegend=True,
    )
