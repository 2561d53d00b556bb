"""The states that one lane passes through, a point for each step, with what is known about each."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core.analysis.so_far import has_a_running_answer, outputs_so_far
from rnn_core.arrays import Array, Tensors, as_vectors
from rnn_core.checks import known
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.record import Trace

_OVERFLOWED = 1e30  # its square has to fit in a float too


@dataclass(frozen=True, eq=False)
class Visits:
    """Row after row, in the order of the sentence. Padding is left out, and so is what has overflowed."""

    states: Tensors  # by their names in the cell: points × entries
    gates: Tensors
    rows: Array
    originals: Array  # the first row that has the same input
    steps: Array  # in the padded batch
    places: Array  # among the row's real steps
    is_final: Array  # the last state that the lane makes of its row
    tokens: list[str]
    guesses: list[Any]  # a name or a number for each point, or nothing
    labels: list[str]  # one for each point, or nothing
    overflowed: int

    @property
    def whole(self) -> Array:
        """All the states side by side, as a step takes them."""
        return np.concatenate(list(self.states.values()), axis=1, dtype=np.float64)


def state_called(trace: Trace, name: str | None) -> tuple[Recurrent, str, str]:
    """The layer, the lane and the state. By default, what the first lane remembers."""
    states = {
        f"{lane}.{state}": (layer, lane, state)
        for layer, lane in trace.network.lanes()
        for state in layer.cell.states
    }
    if name is None:
        layer, lane = next(trace.network.lanes())
        return layer, lane, layer.cell.memory
    known(name, states, "state", "name")
    return states[name]


def step_names(trace: Trace, layer: Recurrent, row: int) -> list[str]:
    names = trace.step_names(layer.side)
    return names[row] if names else [f"step {at}" for at in range(trace.feed.on(layer.side).mask.shape[1])]


def visits_of(trace: Trace, layer: Recurrent, lane: str, labels: list[list[str]] | None = None) -> Visits:
    """`labels` has a list for each row: its one label, or one for each real step."""
    real = trace.feed.on(layer.side).mask
    values = {name: as_vectors(trace.values[f"{lane}.{name}"]) for name in layer.cell.states}
    kept = real.copy()
    for states in values.values():
        kept &= (np.abs(states) < _OVERFLOWED).all(axis=2)
    rows, steps = np.nonzero(kept)
    places, lengths = (real.cumsum(axis=1) - 1)[kept], real.sum(axis=1)
    names = [step_names(trace, layer, row) for row in range(len(real))]

    def label(row: int, place: int) -> str:
        own = labels[row] if labels and row < len(labels) else []
        return own[0] if len(own) == 1 else own[place] if len(own) == lengths[row] else ""

    known_labels = list(map(label, rows.tolist(), places.tolist()))
    return Visits(
        {name: states[kept] for name, states in values.items()},
        {name: as_vectors(trace.values[f"{lane}.{name}"])[kept] for name in layer.cell.gates},
        rows,
        _originals(trace)[rows],
        steps,
        places,
        places == (0 if layer.reads_backward(lane) else lengths[rows] - 1),
        [names[row][step] for row, step in zip(rows.tolist(), steps.tolist(), strict=True)],
        _guesses(trace, layer, rows, steps),
        known_labels if any(known_labels) else [],
        int(real.sum() - kept.sum()),
    )


def _originals(trace: Trace) -> Array:
    first: dict[bytes, int] = {}
    inputs = zip(trace.values["x"], trace.mask, strict=True)
    return np.array([first.setdefault(x[is_real].tobytes(), row) for row, (x, is_real) in enumerate(inputs)])


def given_labels(trace: Trace, layer: Recurrent) -> list[list[str]] | None:
    """The classes that came with the batch, as `visits_of` takes them."""
    targets, names, counted = trace.targets, trace.plan.task.answers.names, trace.plan.task.answers.counted
    if targets is None or trace.plan.settings.targets is None or targets.dtype.kind != "i":
        return None
    written = np.where(counted, np.vectorize(lambda it: str(names.get(it, it)), [object])(targets), "")
    if targets.ndim == 1:
        return [[label] for label in written]
    real = trace.feed.on(layer.side).mask
    if trace.layouts["y"].side != layer.side:
        return None
    return [list(row[is_real]) for row, is_real in zip(written, real, strict=True)]


def _guesses(trace: Trace, layer: Recurrent, rows: Array, steps: Array) -> list[Any]:
    """The output at that step or, where a row has one answer, the guess so far, or else that answer."""
    y, names = trace.values["y"], trace.plan.task.answers.names
    model = trace.plan.settings.model
    if model and model.card.capture:
        return []
    if y.ndim == 2 and trace.network.output == "softmax" and has_a_running_answer(trace):
        so_far = outputs_so_far(trace, range(len(y)))
        if so_far is not None:
            return [str(names.get(top, top)) for top in so_far.argmax(axis=2)[rows, steps].tolist()]
    if y.ndim == 2:
        answers = [each[0] if isinstance(each, list) else str(each) for each in trace.predictions]
        return [answers[row] for row in rows.tolist()]
    if trace.layouts["y"].side != layer.side:
        return []
    if trace.network.output != "softmax":
        return list(y[rows, steps, 0].tolist())
    return [str(names.get(top, top)) for top in y.argmax(axis=2)[rows, steps].tolist()]
