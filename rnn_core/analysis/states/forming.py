"""The map of a few held-out examples, as it forms while a model learns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core.analysis.states.cloud import affordable
from rnn_core.analysis.states.mapping import Colouring
from rnn_core.analysis.states.plane import of_components
from rnn_core.analysis.states.visits import Visits, visits_of
from rnn_core.arrays import Array
from rnn_core.data.sets import running
from rnn_core.data.sets.dataset import LONGEST, Dataset, Example
from rnn_core.model.trained import Model
from rnn_core.tracing.plan import make_plan
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.stored import settings_for

_MOST_ROWS, _MOST_POINTS = 120, 240
_MOST_WORK = 150_000_000  # multiplications: it is drawn several times a second


@dataclass(frozen=True)
class Scatter:
    points: list[list[float]]  # on the plane of the first two principal components
    share: float  # of the variance, that this plane holds
    colours: Colouring
    coloured_by: str
    is_final: bool  # a point is an example's last H. If not, there is one for each step.


class Forming:
    def __init__(self, dataset: Dataset, held_out: list[Example], model: Model) -> None:
        self._task, self._is_final = dataset.task, dataset.task in ("classify", "translate", "forecast")
        if dataset.task == "stream":
            held_out = [Example(running.joined(held_out[:40])[:_MOST_POINTS], None)]
        # A set is often sorted, and a series is, so they are taken from all over it.
        examples = [held_out[at] for at in np.random.default_rng(0).permutation(len(held_out))[:_MOST_ROWS]]
        steps = [min(len(source), LONGEST) for source, _ in examples]
        rows = affordable(model.network, steps, work=_MOST_WORK)
        if not self._is_final:
            rows = min(rows, 1 + int((np.cumsum(steps) <= _MOST_POINTS).sum()))
        self._examples = examples[:rows]
        self._last: Array | None = None

    @np.errstate(all="ignore")
    def look(self, model: Model) -> Scatter | None:
        """None if there is too little to draw, or if a state has overflowed."""
        visits = self._visits(model)
        points = np.flatnonzero(visits.is_final | (not self._is_final))[:_MOST_POINTS]
        if visits.overflowed or len(points) < 3:
            return None
        states = visits.states["h"][points]
        plane = of_components(states)
        places = plane.project(states)
        if self._last is not None:
            # The components may swap or flip from one look to the next, so the plane is turned to match.
            u, _, v = np.linalg.svd(places.T @ self._last)
            places = places @ u @ v
        self._last = places
        name, known = self._colours(visits, points.tolist())
        rounded = [[float(f"{each:.3g}") for each in place] for place in places.tolist()]
        return Scatter(rounded, sum(plane.shares(states)), Colouring.of(known), name, self._is_final)

    def _visits(self, model: Model) -> Visits:
        rows: list[Any] = [source[:LONGEST] for source, _ in self._examples]
        given: dict[str, Any] = {"inputs" if model.interface.features else "texts": rows}
        if model.interface.readout in ("feedback", "decoder"):
            given["max_steps"] = 1  # what it would write is not looked at
        trace = run_plan(make_plan(settings_for(model, **given)), sends_back=False)
        layer = model.network.encoder()[-1]
        tags = [list(answer or ())[:LONGEST] for _, answer in self._examples] if self._task == "tag" else None
        return visits_of(trace, layer, layer.name, tags)

    def _colours(self, visits: Visits, points: list[int]) -> tuple[str, list[Any]]:
        answers: list[Any] = [self._examples[visits.rows[at]].answer for at in points]
        if self._task == "classify":
            return "label", list(map(str, answers))
        if self._task == "forecast":
            return "the value that comes next", [float(np.ravel(answer)[0]) for answer in answers]
        if self._task == "translate":
            return "length", [int(visits.places[at]) + 1 for at in points]
        if visits.labels:
            return "label", [visits.labels[at] for at in points]
        return "the token just read", [visits.tokens[at] for at in points]
