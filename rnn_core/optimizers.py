"""Turning gradients into new weights."""

import math

import numpy as np

from rnn_core.arrays import Tensors


def norm(gradients: Tensors) -> float:
    """The length of all the gradients, taken as one vector."""
    return math.sqrt(sum(float(np.vdot(gradient, gradient)) for gradient in gradients.values()))


def clipping_factor(length: float, clip: float | None) -> float:
    """Clipping shortens a gradient that is longer than `clip`, and keeps its direction."""
    return clip / length if clip and length > clip else 1.0


def descend(weights: Tensors, gradients: Tensors, learning_rate: float, clip: float | None = None) -> Tensors:
    rate = learning_rate * clipping_factor(norm(gradients), clip)
    return {name: weight - rate * gradients[name] for name, weight in weights.items()}
