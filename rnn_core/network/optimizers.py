"""Turning gradients into new weights."""

import math
from dataclasses import dataclass, field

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


def decay(weights: Tensors, share: float) -> None:
    """Shrinks the matrices in place, so that only what the gradient keeps asking for stays large."""
    for weight in weights.values():
        if weight.ndim == 2:
            weight *= max(0, 1 - share)


@dataclass
class Adam:
    """Steps along a running mean of each gradient, divided by the root of its running mean square."""

    means: Tensors = field(default_factory=dict)
    squares: Tensors = field(default_factory=dict)
    steps: int = 0

    def step(self, weights: Tensors, gradients: Tensors, learning_rate: float) -> None:
        """Works in place, and uses `gradients` as scratch memory."""
        self.steps += 1
        # Both means start at 0, which makes them too small at first by these factors.
        mean_share, root_share = 1 - 0.9**self.steps, math.sqrt(1 - 0.999**self.steps)
        for name, gradient in gradients.items():
            if name not in self.means:
                self.means[name], self.squares[name] = np.zeros_like(gradient), np.zeros_like(gradient)
            mean, square = self.means[name], self.squares[name]
            mean *= 0.9
            gradient *= 0.1
            mean += gradient
            square *= 0.999
            gradient *= gradient
            gradient *= 0.001 / 0.1**2
            square += gradient
            np.sqrt(square, gradient)
            gradient += 1e-8 * root_share
            np.divide(mean, gradient, gradient)
            gradient *= learning_rate * root_share / mean_share
            weights[name] -= gradient
            if self.steps % 64 == 0:  # a rare word's mean fades into subnormal numbers, which are very slow
                mean[np.abs(mean) < 1e-30] = 0
