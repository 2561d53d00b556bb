"""The two ways to apply an operation to time-major (T×B×…) arrays: all steps at once, or in turn.

An array with fewer than three axes, such as a weight, is the same at every step.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from math import ceil
from typing import Protocol

import numpy as np

from rnn_core.arrays import Array

# Past this many multiplications, OpenBLAS first copies the matrix into a layout of its own, and in a loop it
# does so at every step. Such a product is made in strips of columns, unless they would be too narrow to pay.
_SMALL_PRODUCT = 1_000_000
_NARROWEST_STRIP = 64


class Schedule(Protocol):
    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        """Plan `operation(*arrays)`."""

    def add_matmul(self, source: Array, matrix: Array, out: Array, *, adds: bool) -> None:
        """Plan `out = source @ matrix`, or with `adds`, `out += source @ matrix`."""


class AllSteps:
    """For work that no step has to wait for: T small calls become one large one."""

    def __init__(self) -> None:
        self._calls: list[tuple[Callable[..., object], tuple[Array, ...]]] = []

    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        self._calls.append((operation, arrays))

    def add_matmul(self, source: Array, matrix: Array, out: Array, *, adds: bool) -> None:
        self.add(_add_matmul if adds else _matmul, source, matrix, out)

    def run(self) -> None:
        for operation, arrays in self._calls:
            operation(*arrays)


class StepByStep:
    """The loop over time."""

    def __init__(self, *, last_first: bool = False) -> None:
        self._last_first = last_first
        self._operations: list[Iterator[object]] = []

    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        # `map` is lazy: each time it is advanced, it applies the operation to one more step.
        self._operations.append(map(operation, *[self._steps(array) for array in arrays]))

    def add_matmul(self, source: Array, matrix: Array, out: Array, *, adds: bool) -> None:
        steps, rows, width = out.shape
        if rows > 8 and steps > 4 and matrix.strides[0] < matrix.strides[1]:
            matrix = np.ascontiguousarray(matrix)  # many rows take twice as long through a transposed view
        product = np.empty((rows, width), out.dtype) if adds else out
        if (strips := _strips(rows, matrix)) > 1:
            matrix = matrix.reshape(len(matrix), strips, -1).swapaxes(0, 1)
            if steps > 16:
                matrix = np.ascontiguousarray(matrix)  # a strip whose rows lie together stays in the cache
            in_strips = product.reshape(*product.shape[:-1], strips, -1).swapaxes(-2, -3)
            outs = repeat(in_strips) if adds else self._steps(in_strips)
        else:
            outs = self._steps(product)
        # `dot` is quicker to call, but takes only whole matrices.
        multiply = np.dot if strips == 1 and matrix.flags.forc and product.flags.c_contiguous else np.matmul
        self._operations.append(map(multiply, self._steps(source), repeat(matrix), outs))
        if adds:
            self.add(operator.iadd, out, product)

    def run(self) -> None:
        # `zip` advances every operation once, in order, before any of them moves on to the next step.
        for _step in zip(*self._operations, strict=True):
            pass

    def _steps(self, array: Array) -> Iterable[Array]:
        if array.ndim < 3:
            return repeat(array)
        return array[::-1] if self._last_first else array


def stacked(array: Array) -> Array:
    """A row for each step of each example."""
    return array.reshape(-1, array.shape[-1])


def _matmul(source: Array, matrix: Array, out: Array) -> None:
    np.matmul(stacked(source), matrix, stacked(out))


def _add_matmul(source: Array, matrix: Array, out: Array) -> None:
    out += (stacked(source) @ matrix).reshape(out.shape)


def _strips(rows: int, matrix: Array) -> int:
    """The fewest equal strips of `matrix` that each make a small product, or 1 if there are none."""
    if rows == 1 or rows * matrix.size <= _SMALL_PRODUCT:
        return 1
    width = matrix.shape[1]
    enough = range(ceil(rows * matrix.size / _SMALL_PRODUCT), width // _NARROWEST_STRIP + 1)
    return next((strips for strips in enough if width % strips == 0), 1)
