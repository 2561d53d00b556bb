"""A shortcut for training on few words, such as 65 characters: `x @ W_x + b` as a lookup.

x is a row of the embedding, so `x @ W_x + b` is a row of `embedding @ W_x + b`. That product has a row for
each word, where the batch has one for each position. A trace cannot do this, since it shows x's gradient.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.cells import CLASSIC
from rnn_core.engine.cell import Cell
from rnn_core.engine.expressions import Call, Equation, Expression, Ref, evaluate, refs_in, send_back
from rnn_core.network.feed import Feed
from rnn_core.network.graph import Network
from rnn_core.network.layers import Embedding, Input
from rnn_core.network.losses import Objective, Score
from rnn_core.network.passes import Backward
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.run import differentiate

_FEW_WORDS = 256


class Shortcut:
    """Gives what `differentiate` gives, and takes the shortcut where there is one."""

    def __init__(self, network: Network) -> None:
        self._network, self._equation = network, _input_part(network)
        if self._equation:
            _, first, *rest = network.layers
            assert isinstance(first, Recurrent)
            [width] = self._equation.out.shape
            own: dict[str, Any] = {field.name: getattr(first, field.name) for field in fields(first)}
            shortened = replace(_Shortened(**own, whole=first.cell), inputs=width)
            self._network = replace(network, layers=(Input(width), shortened, *rest))

    def differentiate(self, weights: Tensors, feed: Feed, objective: Objective) -> tuple[Score, Backward]:
        if not self._equation:
            return differentiate(self._network, weights, feed, objective)
        assert feed.batch.ids is not None
        ids, expression = feed.batch.ids.T, self._equation.expression  # time first, as the loop has it

        def stored(ref: Ref) -> Ref:
            return Ref("embedding" if ref.name == "x" else f"rnn0.{ref.name}", ref.shape, "weight")

        def read(ref: Ref) -> Array:
            return weights[stored(ref).name]

        table = evaluate(expression, read)
        feed = replace(feed, batch=replace(feed.batch, inputs=table[ids].swapaxes(0, 1)))
        score, back = differentiate(self._network, weights, feed, objective)

        d_rows, d_table = back.gradients["x"].swapaxes(0, 1), np.zeros_like(table)
        for word in np.unique(ids):
            d_table[word] = d_rows[ids == word].sum(axis=0)

        def add(ref: Ref, gradient: Array) -> None:
            back.add(replace(stored(ref), shape=read(ref).shape), gradient)

        send_back(expression, d_table, read, add)
        return score, back


def _input_part(network: Network) -> Equation | None:
    """In a classic cell without dropout, the first equation reads x, and no other does."""
    embedding, first, *_ = network.layers
    if not (isinstance(embedding, Embedding) and isinstance(first, Recurrent)):
        return None
    if embedding.words > _FEW_WORDS or first.bidirectional or first.kind not in CLASSIC or first.cell.given:
        return None
    return first.cell.equations[0]


@dataclass(frozen=True, kw_only=True)
class _Shortened(Recurrent):
    """Its x is what its first equation would have made."""

    whole: Cell

    @cached_property
    def cell(self) -> Cell:
        first, *rest = self.whole.equations
        used = {ref.name for ref in refs_in(first.expression)}

        def renamed(expression: Expression) -> Expression:
            if isinstance(expression, Call):
                return replace(expression, operands=tuple(map(renamed, expression.operands)))
            if isinstance(expression, Ref) and expression.name == first.out.name:
                return replace(expression, name="x")
            return expression

        return replace(
            self.whole,
            equations=tuple(replace(each, expression=renamed(each.expression)) for each in rest),
            weights=tuple(weight for weight in self.whole.weights if weight.name not in used),
            features=self.inputs,
        )
