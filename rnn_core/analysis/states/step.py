"""One step of a lane with its input held: a function from a state to the next. The engine does the work."""

from dataclasses import replace
from math import prod

import numpy as np

from rnn_core.analysis.reruns import lasting_holds
from rnn_core.analysis.states.keeping import fingerprint
from rnn_core.analysis.states.visits import step_names
from rnn_core.arrays import Array
from rnn_core.data import text
from rnn_core.engine import fast
from rnn_core.engine.buffers import Buffers, Controls, stored
from rnn_core.errors import InputError
from rnn_core.network.layers import Embedding
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.record import Trace

_NUMBERS_AT_ONCE = 400_000  # so that a pass stays in the processor's cache


class Step:
    """A point is all the cell's states side by side, H first. Dropout is off, and the numbers are float64."""

    def __init__(self, trace: Trace, layer: Recurrent, lane: str, x: Array) -> None:
        self.cell = cell = replace(layer, training=False).cell
        self._x = x.astype(np.float64)
        self._weights = {
            it.name: trace.weights[f"{lane}.{it.name}"].astype(np.float64) for it in cell.weights
        }
        self.spans: dict[str, slice] = {}
        self.entries = 0
        for state in cell.states:
            self.spans[state] = slice(self.entries, self.entries + prod(cell.shapes[state]))
            self.entries = self.spans[state].stop
        self.numbers = sum(map(prod, cell.shapes.values()))  # that one point makes on its way
        self.parameters = sum(weight.size for weight in self._weights.values())

        self._held: dict[str, tuple[Array, Array]] = {}
        for hold in lasting_holds(trace, trace.plan.layouts):
            owner, _, name = hold.name.partition(".")
            if owner == lane and name in cell.shapes:
                shape = stored(cell.shapes[name])
                where, value = self._held.setdefault(name, (np.zeros(shape, bool), np.zeros(shape)))
                where[hold.region[2:]], value[hold.region[2:]] = True, hold.value
        held = [array for pair in self._held.values() for array in pair]
        self.key = (layer.text, *self._held, fingerprint([self._x, *self._weights.values(), *held]))

    def __call__(self, points: Array) -> Array:
        most = max(1, _NUMBERS_AT_ONCE // self.numbers)
        parts = [self._forward(part)[0].current for part in np.split(points, range(most, len(points), most))]
        return np.concatenate([self._joined({name: it[name][0] for name in self.spans}) for it in parts])

    def jacobians(self, points: Array) -> Array:
        """[point, i, j] is the slope of the new entry i against the old entry j.

        Row i is the gradient that a 1 at entry i sends back through the step.
        """
        rows = np.empty((len(points) * self.entries, self.entries))
        most = max(1, _NUMBERS_AT_ONCE // self.numbers)
        for start in range(0, len(rows), most):
            which, entry = np.divmod(np.arange(start, min(start + most, len(rows))), self.entries)
            ones = np.zeros((len(entry), self.entries))
            ones[np.arange(len(entry)), entry] = 1
            values, controls = self._forward(points[which])
            arriving = {state: part[None] for state, part in self._parted(ones).items()}
            _, sent_back = fast.backward(self.cell, values, arriving, controls, of_weights=False)
            rows[start : start + most] = self._joined(sent_back)
        return rows.reshape(len(points), self.entries, self.entries)

    @property
    def remembered(self) -> list[int]:
        """The entries that the next step reads."""
        return [at for state in self.cell.remembered for at in range(self.entries)[self.spans[state]]]

    def _forward(self, points: Array) -> tuple[Buffers, Controls]:
        def for_each(array: Array) -> Array:
            return np.tile(array, (1, len(points), *[1] * array.ndim))

        held = {name: (for_each(where), for_each(value)) for name, (where, value) in self._held.items()}
        controls, inputs = Controls(held=held), {"x": for_each(self._x)}
        return fast.forward(self.cell, inputs, self._parted(points), self._weights, controls), controls

    def _parted(self, points: Array) -> dict[str, Array]:
        return {
            state: points[:, span].reshape(len(points), *stored(self.cell.shapes[state]))
            for state, span in self.spans.items()
        }

    def _joined(self, states: dict[str, Array]) -> Array:
        return np.concatenate([states[name].reshape(len(states[name]), -1) for name in self.spans], axis=1)


def input_for(trace: Trace, layer: Recurrent, row: int, word: str | None) -> Array:
    """What the layer reads at that word: first in `row`, then in any row, then in the model's vocabulary."""
    if word is None:
        return np.zeros(layer.inputs)
    real = trace.feed.on(layer.side).mask
    for each in [row, *range(len(real))]:
        for step, name in enumerate(step_names(trace, layer, each)):
            if name == word and real[each, step]:
                return np.asarray(trace.values[layer.source][each, step])
    tables = [it for it in trace.network.layers if isinstance(it, Embedding) and it.output == layer.source]
    reading = trace.plan.task.decoder if layer.side == "decoder" else trace.plan.task.source
    if tables and reading and word in reading.vocabulary and word != text.PADDING:
        return np.asarray(trace.weights[tables[0].name][reading.vocabulary[word]])
    raise InputError(f"This layer has not read “{word[:40]}”. Name one of the batch's tokens.", "word")
