"""Names for the array types and shapes that the core passes around.

B = batch, T = steps, D = input features, H = units, G = gate blocks, C = outputs.
Vectors are rows, so a layer computes `x @ W`.
"""

from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Tensors: TypeAlias = dict[str, Array]
Shape: TypeAlias = tuple[int, ...]
Axis: TypeAlias = Literal["batch", "time", "feature", "unit", "output", "word", "attended"]
Side: TypeAlias = str  # a time axis: "encoder", "decoder", or one that a layer makes, as a pool does


@dataclass(frozen=True)
class Layout:
    """A tensor's shape and what each axis counts, known before any number is computed."""

    axes: tuple[Axis, ...]
    shape: Shape
    side: Side = "encoder"

    @cached_property
    def size(self) -> int:
        return prod(self.shape)


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape)) or "a single number"


def length(vectors: Array) -> Array:
    """Along the last axis, in float64: in float32 the square of a fading gradient soon underflows."""
    lengths: Array = np.linalg.norm(vectors.astype(np.float64), axis=-1)
    return lengths


def as_vectors(values: Array) -> Array:
    """B×T×entries: a matrix counts as one long vector, row after row."""
    return values.reshape(*values.shape[:2], -1)


@np.errstate(all="ignore")
def is_finite(array: Array) -> bool:
    """The sum of the squares settles it nearly always, and is quicker than a look at each number."""
    flat = array.ravel("K")
    return bool(np.isfinite(flat @ flat) or np.isfinite(flat).all())
