"""A shortcut: the gates that are all `squash(early[n] + late[n])`, computed in one go.

It gives what their equations give one by one. An LSTM's gates take 5 calls a step forward in place of 17,
and 1 backward in place of 4.
"""

import operator

import numpy as np

from rnn_core.arrays import Array
from rnn_core.engine.buffers import Buffers
from rnn_core.engine.fast.schedule import AllSteps, StepByStep
from rnn_core.engine.functions import SIGMOID
from rnn_core.engine.products import Sum


class Gates:
    """Lays the gates of `buffers` out in one array, T×G×B×H, so that a step's gates are side by side."""

    def __init__(self, gates: list[Sum], buffers: Buffers) -> None:
        self._gates, self._buffers = gates, buffers
        self._early, self._late = (ref.name for ref in gates[0].refs)
        (steps, rows, _), [units] = buffers.current["h"].shape, gates[0].out.shape
        self._together = np.empty((steps, len(gates), rows, units), buffers.current["h"].dtype)
        for block, gate in enumerate(gates):
            buffers.current[gate.out.name] = self._together[:, block]

    def forward(self, loop: StepByStep) -> None:
        # sigmoid(a) = ½·tanh(½·a) + ½, and tanh(a) = 1·tanh(1·a) + 0.
        scale = np.empty(self._together.shape[1:], self._together.dtype)
        for block, gate in enumerate(self._gates):
            scale[block] = 0.5 if gate.function is SIGMOID else 1
        shift = 1 - scale

        def squash(early: Array, late: Array, out: Array) -> None:
            np.add(early, late, out)
            out *= scale
            np.tanh(out, out)
            out *= scale
            out += shift

        loop.add(squash, self._by_gate(self._early), self._by_gate(self._late), self._together)

    def backward(self, loop: StepByStep, values: Buffers) -> None:
        """Here the buffers hold gradients."""
        d_sums = self._by_gate(self._late)  # each holds its slope until the loop comes to it
        for block, gate in enumerate(self._gates):
            d_sums[:, block] = gate.function.slope(values[gate.out])
        loop.add(operator.imul, d_sums, self._together)

    def share_with_early(self, after: AllSteps) -> None:
        """Both parts of a sum get the same gradient."""
        gradients = self._buffers.current
        if gradients[self._early].shape == gradients[self._late].shape == self._columns(self._late).shape:
            gradients[self._early] = gradients[self._late]
        else:
            after.add(np.copyto, self._columns(self._early), self._columns(self._late))

    def _columns(self, name: str) -> Array:
        _, gates, _, units = self._together.shape
        return self._buffers.current[name][..., : gates * units]

    def _by_gate(self, name: str) -> Array:
        steps, gates, rows, units = self._together.shape
        return self._columns(name).reshape(steps, rows, gates, units).swapaxes(1, 2)
