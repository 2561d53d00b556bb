"""From logits to outputs, to a loss at each position, and to the gradient that starts the way back."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.engine.functions import SIGMOID
from rnn_core.network.graph import OutputName

ObjectiveName: TypeAlias = Literal[
    "cross_entropy",
    "binary_cross_entropy",
    "squared_error",
    "top_logit",
    "sum_of_outputs",
    "received",
    "none",
]
_LOSSES: dict[OutputName, ObjectiveName] = {
    "softmax": "cross_entropy",
    "sigmoid": "binary_cross_entropy",
    "linear": "squared_error",
}


@dataclass(frozen=True)
class Objective:
    """What is differentiated: `scale` × the sum of a figure over the `counted` positions (B×T, or B)."""

    output: OutputName
    targets: Array | None  # class ids for softmax, vectors otherwise
    counted: Array
    scale: float = 1.0
    # Of a captured layer: by tensor, the gradient that its owner's loss sent back. The figure is then
    # Σ value × that gradient, which has the same slopes as that loss.
    received: Tensors | None = None
    # In training: the share of a target that is spread over all classes. The loss is reported without it.
    smoothing: float = 0.0

    @property
    def name(self) -> ObjectiveName:
        if self.received is not None:
            return "received" if self.received else "none"
        if self.targets is not None:
            return _LOSSES[self.output]
        return "sum_of_outputs" if self.output == "linear" else "top_logit"

    def take(self, rows: Array) -> "Objective":
        targets = None if self.targets is None else self.targets[rows]
        received = self.received and {name: gradient[rows] for name, gradient in self.received.items()}
        return replace(self, targets=targets, counted=self.counted[rows], received=received)


@dataclass(frozen=True)
class Score:
    y: Array
    step_losses: Array  # 0 where not counted
    loss: float
    start: Tensors  # of the way back: the gradient at the logits, and at any state that is scored

    @property
    def d_logits(self) -> Array:
        return self.start["logits"]


def score(values: Tensors, objective: Objective) -> Score:
    logits, targets = values["logits"], objective.targets
    if objective.received is not None:
        return _as_received(values, objective.received, objective.counted)
    if targets is None:
        y, losses, slopes = _unscored(logits, objective.output)
    else:
        measure = {"softmax": _cross_entropy, "sigmoid": _binary_cross_entropy, "linear": _squared_error}
        y, losses, slopes = measure[objective.output](logits, targets)
        if objective.smoothing and objective.output == "softmax":
            slopes -= objective.smoothing / logits.shape[-1]
            slopes[*np.indices(targets.shape, sparse=True), targets] += objective.smoothing
    ignored = ~objective.counted
    losses[ignored] = 0
    slopes[ignored] = 0
    if objective.scale != 1:
        slopes *= objective.scale
    return Score(y, losses, float(losses.sum()) * objective.scale, {"logits": slopes})


def _as_received(values: Tensors, received: Tensors, counted: Array) -> Score:
    logits = values["logits"]
    start, figures = {"logits": np.zeros_like(logits)}, np.zeros(counted.shape, logits.dtype)
    for name, gradient in received.items():
        inner = tuple(range(counted.ndim, gradient.ndim))
        start[name] = (gradient * np.expand_dims(counted, inner)).astype(logits.dtype)
        figures += (values[name] * start[name]).sum(axis=inner)
    return Score(logits, figures, float(figures.sum()), start)


def outputs(logits: Array, output: OutputName) -> Array:
    if output == "softmax":
        return _softmax(logits)[0]
    return SIGMOID(logits) if output == "sigmoid" else logits


def output_gradient(y: Array, objective: Objective) -> Array:
    """dL/dy. It is only ever shown: the way back starts at the logits, where the slope is tamer."""
    gradient = np.zeros(y.shape, y.dtype)
    targets, counted = objective.targets, objective.counted
    if objective.received is not None:
        gradient += objective.received.get("logits", 0)
    elif targets is None:
        gradient[counted] = objective.scale if objective.output == "linear" else 0
    elif objective.output == "softmax":
        right = (*counted.nonzero(), targets[counted])
        gradient[right] = -objective.scale / y[right]
    elif objective.output == "sigmoid":
        wanted, given = targets[counted], y[counted]
        too_low = np.divide(wanted, given, out=np.zeros_like(given), where=wanted != 0)
        too_high = np.divide(1 - wanted, 1 - given, out=np.zeros_like(given), where=wanted != 1)
        gradient[counted] = (too_high - too_low) * objective.scale
    else:
        gradient[counted] = 2 * (y - targets)[counted] * objective.scale
    return gradient


# Each of the following gives (y, the loss at each position, its slope with respect to the logits).


def _cross_entropy(logits: Array, targets: Array) -> tuple[Array, Array, Array]:
    """L = −log y[target]. Its slope is y − one_hot(target)."""
    y, log_total = _softmax(logits)
    right = (*np.indices(targets.shape, sparse=True), targets)
    slopes = y.copy(order="K")
    slopes[right] -= 1
    return y, log_total - logits[right], slopes


def _binary_cross_entropy(logits: Array, targets: Array) -> tuple[Array, Array, Array]:
    """L = −Σ target·log y + (1 − target)·log(1 − y), from the logits so that log 0 cannot arise."""
    y = SIGMOID(logits)
    return y, (np.logaddexp(0, logits) - targets * logits).sum(axis=-1), y - targets


def _squared_error(logits: Array, targets: Array) -> tuple[Array, Array, Array]:
    error = logits - targets
    return logits, (error * error).sum(axis=-1), 2 * error


def _unscored(logits: Array, output: OutputName) -> tuple[Array, Array, Array]:
    """With nothing to be right or wrong about, ask what drives the answer itself."""
    if output == "linear":
        return logits, logits.sum(axis=-1), np.ones_like(logits)
    is_top = np.arange(logits.shape[-1]) == logits.argmax(axis=-1)[..., None]
    return outputs(logits, output), logits.max(axis=-1), is_top.astype(logits.dtype)


def _softmax(logits: Array) -> tuple[Array, Array]:
    """e^logit / Σ e^logits, and the log of that sum. Subtracting the top logit avoids overflow."""
    top = logits.max(axis=-1, keepdims=True)
    y = logits - top
    np.exp(y, y)
    total = y.sum(axis=-1, keepdims=True)
    y /= total
    return y, (np.log(total) + top)[..., 0]
