"""Where the state goes: one row's path over the cloud of other examples, and the flow of one step."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core.analysis.states.cloud import Source
from rnn_core.analysis.states.plane import AxesName, Region
from rnn_core.analysis.states.view import Look, View
from rnn_core.analysis.states.visits import step_names
from rnn_core.arrays import Array, as_vectors
from rnn_core.checks import counted
from rnn_core.tracing.record import Trace

MOST_DRAWN = 3000
ARROWS_ACROSS = 17
_WIDEST_FRAME, _MARGIN = 1.7, 0.08


@dataclass(frozen=True)
class Axis:
    title: str
    share: float  # of the cloud's variance
    unit: int  # the one that counts most in it


@dataclass(frozen=True)
class Stop:
    step: int | None  # None for the first state, before any word
    token: str
    at: list[float]


@dataclass(frozen=True)
class Colouring:
    """A number for each point. If there are `names`, the commonest first, it is a place among them."""

    names: list[str]
    values: list[float]

    @classmethod
    def of(cls, known: list[Any]) -> "Colouring":
        if not isinstance(known[0], str):
            return cls([], known)
        names = {name: at for at, (name, _) in enumerate(Counter(known).most_common())}
        return cls(list(names), [names[name] for name in known])


@dataclass(frozen=True)
class Dots:
    source: Source
    x: list[float]
    y: list[float]
    rows: list[int]
    places: list[int]  # among the row's real steps
    colours: dict[str, Colouring]  # those of label, guess, token and step that are known
    texts: list[str]  # of the model's examples, by row


@dataclass(frozen=True)
class Flow:
    word: str | None
    is_exact: bool  # the plane is the whole state. If not, it is a slice.
    starts: list[list[float]]
    ends: list[list[float]]


@dataclass(frozen=True)
class StateMap:
    name: str
    entries: int
    axes: AxesName
    across: Axis
    up: Axis
    has_head: bool  # whether the head reads this state directly
    frame: list[float]  # left, right, bottom, top
    path: list[Stop]  # in the order of reading
    cloud: Dots
    regions: list[Region]
    flow: Flow | None
    notes: list[str]

    def figure(self, colour: str | None = None, fixed: Any = None) -> Any:
        """A Plotly figure. `colour` is label, guess, token or step; `fixed` is what `fixed_points` gave."""
        from rnn_core.analysis.states.figures import map_figure  # late: Plotly is slow to import

        return map_figure(self, colour, fixed)


@np.errstate(all="ignore")
def map_states(trace: Trace, look: Look, *, with_flow: bool = False) -> StateMap:
    view = View(trace, look)
    cloud, path = view.plane.project(view.states), _path(view)
    frame = _frame(view, np.concatenate([cloud, [stop.at for stop in path]]))
    across, up = _axes(view)
    return StateMap(
        view.name,
        view.entries,
        view.axes,
        across,
        up,
        view.head is not None,
        frame,
        path,
        _dots(view, cloud, frame),
        view.head.regions(view.plane, frame) if view.head else [],
        _flow(view, cloud, frame) if with_flow else None,
        _notes(view),
    )


def _axes(view: View) -> list[Axis]:
    plane = view.plane
    if view.axes == "units":
        titles = [f"unit {unit}" for unit in view.units]
    elif view.axes == "head" and view.head:
        own = view.head.directions.shape[1]
        titles = ["the head's direction"] if own == 1 else ["the head's main direction", "the head's second"]
        if len(view.head.answers) == 2:
            titles = [f"toward “{view.head.answers[1]}”"]
        titles = [*titles[:own], "the largest of the rest", "the next largest"]
    else:
        titles = ["component 1", "component 2"]
    shares = view.cloud.derived(
        ("shares", view.state, plane.directions.tobytes()), lambda: plane.shares(view.states)
    )
    return [
        Axis(title if direction.any() else "no second direction", share, int(np.abs(direction).argmax()))
        for title, share, direction in zip(titles, shares, plane.directions.T, strict=False)
    ]


def _path(view: View) -> list[Stop]:
    """A layer without a mask also moves on padding."""
    trace, layer, row = view.trace, view.layer, view.look.row
    names, real = step_names(trace, layer, row), trace.feed.on(layer.side).mask[row]
    steps = [step for step in range(len(real)) if real[step] or not layer.mask]
    points = view.plane.project(as_vectors(trace.values[view.name])[row]).tolist()
    first = view.plane.project(trace.values[f"{view.name}0"][row].ravel()).tolist()
    ordered = reversed(steps) if layer.reads_backward(view.lane) else steps
    return [Stop(None, "", first), *(Stop(step, names[step], points[step]) for step in ordered)]


def _frame(view: View, points: Array) -> list[float]:
    """Around the cloud and the path. It is neither tall nor very flat, so that one scale suits both axes."""
    points = points[(np.abs(points) < 1e30).all(axis=1)]
    if view.axes == "units" or len(points) == 0 or np.ptp(points, axis=0).max() < 1e-9:
        points = np.concatenate([points, [[-1, -1], [1, 1]]])
    low, high = points.min(axis=0), points.max(axis=0)
    (x, y), (width, height) = (low + high) / 2, (high - low) * (0.5 + _MARGIN)
    width, height = max(width, height), max(height, width / _WIDEST_FRAME)
    return [float(edge) for edge in (x - width, x + width, y - height, y + height)]


def _dots(view: View, cloud: Array, frame: list[float]) -> Dots:
    visits, every = view.cloud.visits, 1 + (len(cloud) - 1) // MOST_DRAWN or 1
    known = {
        "label": visits.labels,
        "guess": visits.guesses,
        "token": visits.tokens,
        "step": visits.places.tolist(),
    }
    digits = 4 - int(np.log10(frame[1] - frame[0]))  # finer than any screen
    x, y = cloud[::every].round(digits).T.tolist()
    return Dots(
        view.cloud.source,
        x,
        y,
        visits.rows[::every].tolist(),
        visits.places[::every].tolist(),
        {name: Colouring.of(each[::every]) for name, each in known.items() if each},
        [row["texts"][0] for row in view.cloud.rows if "inputs" not in row],
    )


def _flow(view: View, cloud: Array, frame: list[float]) -> Flow:
    """A point of the plane is only a part of a state. The rest is what fits the cloud best there."""
    step, plane, (left, right, bottom, top) = view.step, view.plane, frame
    pitch = (right - left) / ARROWS_ACROSS
    rows = int((top - bottom) / pitch + 1e-6) if plane.directions[:, 1].any() else 1
    xs = left + pitch * (np.arange(ARROWS_ACROSS) + 0.5)
    ys = (bottom + top) / 2 * (rows > 1) + pitch * (np.arange(rows) - (rows - 1) / 2)
    starts = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    def with_ones(points: Array) -> Array:
        return np.column_stack([points, np.ones(len(points))])

    fit = np.linalg.pinv(with_ones(cloud), 1e-6) @ view.cloud.visits.whole
    points, own = with_ones(starts) @ fit, step.spans[view.state]
    points[:, own] += (starts - plane.project(points[:, own])) @ plane.directions.T
    is_whole = np.linalg.matrix_rank(plane.directions) == view.entries
    is_exact = bool(is_whole) and set(step.cell.remembered) <= {view.state}
    return Flow(view.look.word, is_exact, starts.tolist(), plane.project(step(points)[:, own]).tolist())


def _notes(view: View) -> list[str]:
    notes, visits = [], view.cloud.visits
    if view.look.axes == "head" and not view.head:
        notes.append("The head does not read this state directly, so it has no direction here.")
    if visits.overflowed:
        notes.append(f"The cloud leaves out {counted(visits.overflowed, 'state')} that overflowed.")
    if len(visits.rows) > MOST_DRAWN:
        notes.append(f"The axes are of all {len(visits.rows):,} states, but only a part of them is drawn.")
    return notes
