"""The two ways to apply an operation to time-major (T×B×width) arrays: all steps at once, or in turn."""

from collections.abc import Callable, Iterator
from typing import Protocol

from rnn_core.arrays import Array


class Schedule(Protocol):
    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        """Plan `operation(*arrays)`, to be called on matrices with one row for each example."""


class AllSteps:
    """For work that no step has to wait for: T small calls become one large one."""

    def __init__(self) -> None:
        self._calls: list[tuple[Callable[..., object], tuple[Array, ...]]] = []

    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        self._calls.append((operation, arrays))

    def run(self) -> None:
        for operation, arrays in self._calls:
            operation(*[array.reshape(-1, array.shape[2]) for array in arrays])


class StepByStep:
    """The loop over time."""

    def __init__(self, *, last_first: bool = False) -> None:
        self._last_first = last_first
        self._operations: list[Iterator[object]] = []

    def add(self, operation: Callable[..., object], *arrays: Array) -> None:
        # `map` is lazy: each time it is advanced, it applies the operation to one more step.
        steps = [array[::-1] for array in arrays] if self._last_first else arrays
        self._operations.append(map(operation, *steps))

    def run(self) -> None:
        # `zip` advances every operation once, in order, before any of them moves on to the next step.
        for _step in zip(*self._operations, strict=True):
            pass
