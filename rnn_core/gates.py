"""A shortcut: the gates that are all `squash(from_x + from_h)`, computed in one go.

It gives the very numbers that their equations give one by one, in 5 calls a step where an LSTM's take 17.
"""

from collections.abc import Sequence

import numpy as np

from rnn_core.activations import SIGMOID
from rnn_core.arrays import Array
from rnn_core.equations import Blend, Buffers
from rnn_core.schedule import StepByStep


def forward_together(gates: Sequence[Blend], loop: StepByStep, values: Buffers) -> None:
    steps, rows, units = values[gates[0].out].shape
    dtype = values[gates[0].out].dtype
    together = np.empty((steps, len(gates), rows, units), dtype)
    # sigmoid(a) = ½·tanh(½·a) + ½, and tanh(a) = 1·tanh(1·a) + 0.
    scale = np.empty(together.shape[1:], dtype)
    for block, gate in enumerate(gates):
        values.current[gate.out.name] = together[:, block]
        scale[block] = 0.5 if gate.activation is SIGMOID else 1
    shift = 1 - scale

    def by_gate(name: str) -> Array:
        return values.current[name].reshape(steps, rows, -1, units).swapaxes(1, 2)[:, : len(gates)]

    def squash(from_x: Array, from_h: Array, out: Array) -> None:
        np.add(from_x, from_h, out)
        out *= scale
        np.tanh(out, out)
        out *= scale
        out += shift

    loop.add(squash, by_gate("from_x"), by_gate("from_h"), together)
