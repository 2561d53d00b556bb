"""Rows of different lengths to one rectangle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from rnn_core.arrays import Array

End: TypeAlias = Literal["post", "pre"]
Item = TypeVar("Item")


@dataclass(frozen=True)
class Padding:
    steps: int
    padding: End = "post"
    truncating: End = "post"

    def kept(self, length: int) -> slice:
        """The part of a row that survives truncation."""
        return (
            slice(0, self.steps) if self.truncating == "post" else slice(max(0, length - self.steps), length)
        )

    def placed(self, length: int) -> slice:
        """Where that part stands in the padded row."""
        kept = min(length, self.steps)
        return slice(0, kept) if self.padding == "post" else slice(self.steps - kept, self.steps)

    def lists(self, rows: Sequence[Sequence[Item]], filler: Item) -> list[list[Item]]:
        padded = [[filler] * self.steps for _ in rows]
        for line, row in zip(padded, rows, strict=True):
            line[self.placed(len(row))] = row[self.kept(len(row))]
        return padded

    def array(self, rows: Sequence[Any], dtype: DTypeLike, *inner: int) -> Array:
        padded = np.zeros((len(rows), self.steps, *inner), dtype)
        for line, row in zip(padded, rows, strict=True):
            line[self.placed(len(row))] = row[self.kept(len(row))]
        return padded

    def mask(self, rows: Sequence[Any]) -> Array:
        real = np.zeros((len(rows), self.steps), bool)
        for line, row in zip(real, rows, strict=True):
            line[self.placed(len(row))] = True
        return real
