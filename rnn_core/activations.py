"""Functions of one number, each with its slope beside it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rnn_core.arrays import Array

# NumPy converts a Python float on every call, which costs as much as the arithmetic on a small state.
_ZERO, _HALF, _ONE = (np.array(number, np.float32) for number in (0, 0.5, 1))


@dataclass(frozen=True, eq=False)
class Activation:
    """`apply(x, out)` writes f(x) into `out`. `slope(y)` gives f′(x) from y = f(x), which we keep anyway."""

    name: str
    apply: Callable[[Array, Array], object]
    slope: Callable[[Array], Array]

    def __call__(self, x: Array) -> Array:
        out = np.empty_like(x)
        self.apply(x, out)
        return out


def _sigmoid(x: Array, out: Array) -> None:
    """1 / (1 + e^−x), written as (1 + tanh(x/2)) / 2, which cannot overflow."""
    np.multiply(x, _HALF, out)
    np.tanh(out, out)
    np.multiply(out, _HALF, out)
    np.add(out, _HALF, out)


def _sigmoid_slope(y: Array) -> Array:
    slope: Array = _ONE - y
    slope *= y
    return slope


def _tanh_slope(y: Array) -> Array:
    square: Array = y * y
    return np.subtract(_ONE, square, square)


LINEAR = Activation("linear", np.positive, np.ones_like)
TANH = Activation("tanh", np.tanh, _tanh_slope)
SIGMOID = Activation("sigmoid", _sigmoid, _sigmoid_slope)
RELU = Activation("relu", lambda x, out: np.maximum(x, _ZERO, out=out), np.sign)
ONE_MINUS = Activation("one_minus", lambda x, out: np.subtract(_ONE, x, out), lambda y: np.full_like(y, -1))

ACTIVATIONS = {activation.name: activation for activation in (LINEAR, TANH, SIGMOID, RELU, ONE_MINUS)}
