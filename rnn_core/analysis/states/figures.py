"""The map and its companions as Plotly figures. Tokens and labels are escaped, since Plotly reads markup."""

from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
from plotly.colors import qualitative
from plotly.graph_objects import Bar, Figure, Scatter

from rnn_core.checks import known, within

if TYPE_CHECKING:
    from rnn_core.analysis.states.fixed_points import FixedPoints
    from rnn_core.analysis.states.mapping import Flow, StateMap
    from rnn_core.analysis.states.population import Population
    from rnn_core.analysis.states.probe import Probe

_COLOURS = qualitative.Safe[:10]
_SYMBOLS = {"stable": "circle", "saddle": "x", "source": "circle-open", "marginal": "square"}


def map_figure(found: "StateMap", colour: str | None, fixed: "FixedPoints | None") -> Any:
    colour = colour or next(iter(found.cloud.colours), None)
    figure, names = Figure(), []
    if colour:
        known(colour, found.cloud.colours, "colouring", "colour")
        names = found.cloud.colours[colour].names
    for region in found.regions:
        x, y = zip(*region.corners, region.corners[0], strict=True)
        is_coloured = colour in ("label", "guess") and region.answer in names[: len(_COLOURS) - 1]
        fill = _COLOURS[names.index(region.answer)] if is_coloured else "rgba(0,0,0,0)"
        look = {"fill": "toself", "fillcolor": fill, "opacity": 0.15, "line_color": "black", "mode": "lines"}
        figure.add_scatter(x=x, y=y, name=f"it says {escape(region.answer)}", showlegend=False, **look)
    if colour:
        figure.add_traces(_cloud(found, colour))
    if found.flow:
        figure.add_trace(_arrows(found.flow))
    x, y = zip(*(stop.at for stop in found.path), strict=True)
    words = ["start" if stop.step is None else escape(stop.token, False) for stop in found.path]
    look = {"mode": "lines+markers+text", "textposition": "top center", "line_color": "black"}
    figure.add_scatter(x=x, y=y, text=words, name="path", **look)
    if fixed:
        kinds = {kind: [it for it in fixed.points if it.kind == kind] for kind in _SYMBOLS}
        for kind, points in [*kinds.items(), ("slow", fixed.slow)]:
            if points:
                x, y = zip(*(point.at for point in points), strict=True)
                marker = {"symbol": _SYMBOLS.get(kind, "diamond-open"), "size": 11, "color": "black"}
                figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name=kind)
    across, up = (f"{escape(it.title)}: {it.share:.0%} of the variance" for it in (found.across, found.up))
    return figure.update_layout(
        title=found.name,
        template="plotly_white",
        xaxis={"title": across, "range": found.frame[:2], "constrain": "domain"},
        yaxis={"title": up, "range": found.frame[2:], "scaleanchor": "x", "constrain": "domain"},
    )


def _cloud(found: "StateMap", colour: str) -> list[Any]:
    colouring, x, y = found.cloud.colours[colour], np.array(found.cloud.x), np.array(found.cloud.y)
    dots = {"mode": "markers", "opacity": 0.45, "marker_size": 4}
    if not colouring.names:
        scale = {"marker_color": colouring.values, "marker_colorbar": {"title": colour, "orientation": "h"}}
        return [Scatter(x=x, y=y, name=colour, showlegend=False, **dots, **scale)]
    names = [escape(name) or "unknown" for name in colouring.names]
    names = names if len(names) <= len(_COLOURS) else [*names[: len(_COLOURS) - 1], "others"]
    groups = np.minimum(colouring.values, len(names) - 1)
    return [
        Scatter(x=x[groups == at], y=y[groups == at], name=name, marker_color=_COLOURS[at], **dots)
        for at, name in enumerate(names)
    ]


def _arrows(flow: "Flow") -> Any:
    starts, moves = np.array(flow.starts), np.array(flow.ends) - flow.starts
    longest = np.nan_to_num(np.linalg.norm(moves, axis=1), posinf=0).max()
    shrink = max(1, int(np.ceil(longest / (1.5 * (starts[1, 0] - starts[0, 0])))))
    x, y = np.stack([starts, starts + moves / shrink, starts * np.nan], axis=1).reshape(-1, 2).T
    marker = {"symbol": "arrow", "angleref": "previous", "size": [0, 6, 0] * len(starts), "color": "#0a6b47"}
    name = "one step" + f", at 1/{shrink} of its length" * (shrink > 1) + ", in a slice" * (not flow.is_exact)
    return Scatter(x=x, y=y, mode="lines+markers", marker=marker, line_width=1, name=name)


def eigenvalue_figure(found: "FixedPoints", point: int) -> Any:
    points = [*found.points, *found.slow]
    within(point, len(points), "point")
    real, imaginary = np.array(points[point].eigenvalues).reshape(-1, 2).T
    times = ["lasts" if time is None else f"{time:.3g} steps" for time in points[point].times]
    figure = Figure(Scatter(x=real, y=imaginary, text=times, mode="markers", name="eigenvalues"))
    figure.add_shape(type="circle", x0=-1, y0=-1, x1=1, y1=1, line_width=1)
    kind = points[point].kind if point < len(found.points) else "slow"
    return figure.update_layout(
        title=f"Eigenvalues at a {kind} point",
        template="plotly_white",
        xaxis={"title": "real"},
        yaxis={"title": "imaginary", "scaleanchor": "x"},
    )


def gate_figure(found: "Population") -> Any:
    figure = Figure(layout={"title": "Gates" if found.gates else "This cell has no gates"})
    for gate in found.gates:
        units = [f"unit {unit}" for unit in range(len(gate.shut))]
        figure.add_scatter(x=gate.shut, y=gate.open, text=units, mode="markers", name=gate.name)
    return figure.update_layout(
        template="plotly_white",
        xaxis={"title": "share of the steps shut", "range": [-0.03, 1.03]},
        yaxis={"title": "share of the steps open", "range": [-0.03, 1.03]},
    )


def probe_figure(found: "Probe") -> Any:
    title = f"{found.name}: {found.measure} {found.score:.2f} held out, and {found.control:.2f} shuffled"
    layout = {"title": title, "template": "plotly_white"}
    if found.true:
        axes = {"xaxis_title": "true", "yaxis_title": "read from the state"}
        return Figure(Scatter(x=found.true, y=found.read, mode="markers"), layout | axes)
    scores = {"probe": found.score, "shuffled": found.control, "commonest label": found.baseline}
    return Figure(Bar(x=list(scores), y=list(scores.values())), layout | {"yaxis_title": "accuracy"})
