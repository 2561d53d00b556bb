"""Softmax inside a network, and attention: each step takes a blend of another sequence's steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce

from rnn_core.engine.attention import PAIRS, STEPS, WEIGH, Allowed, LogOfTotal, Match, Mix, Share
from rnn_core.engine.cell import Weight
from rnn_core.engine.expressions import Equation, Expression, Number, Ref
from rnn_core.engine.functions import TANH
from rnn_core.engine.operations import MULTIPLY, SUBTRACT, Apply
from rnn_core.engine.sequences import AT_EACH_STEP, JOIN, Columns
from rnn_core.network.tensors import NamedLayer, Tensor

ATTENTION = "attention"  # a network of our own has one such layer, and its shares go by the same name
_MOST_HEADS = 32


def _softmax(scores: Tensor, out: Tensor, allowing: Allowed, mask: Ref, number: str = "") -> list[Equation]:
    owner, over_steps = out.name.partition(".")[0], allowing.over_steps
    allowed = replace(scores, name=f"{owner}.allowed{number}", role="given")
    total = scores.like(f"{owner}.log_of_total{number}", scores.shape if over_steps else ())
    total = total.without_steps() if over_steps else total
    return [
        Equation(allowed, allowing(scores, mask)),
        Equation(total, LogOfTotal(over_steps)(scores, allowed)),
        Equation(out, Share(over_steps)(scores, allowed, total)),
    ]


@dataclass(frozen=True)
class Softmax(NamedLayer):
    """Over a vector's entries, or over the steps, as attention pooling has it."""

    over_steps: bool = False
    mask: bool = False  # whether padding gets no share
    gives_log: bool = False

    @property
    def output(self) -> str:
        return ATTENTION if self.name == ATTENTION else super().output

    @property
    def title(self) -> str:
        return ("log-softmax" if self.gives_log else "softmax") + (" over steps" if self.over_steps else "")

    def nodes(self, tensors: Mapping[str, Tensor]) -> list[Equation]:
        source = tensors[self.source]
        self.require(source.has_steps if self.over_steps else not self.mask)
        out = source.like(self.output, source.shape, source.axis)
        allowing = Allowed(self.mask, False, self.over_steps, f"allowed_in_{self.name}")
        allowed, total, shares = _softmax(source, out, allowing, source.mask)
        if not self.gives_log:
            return [allowed, total, shares]
        spread = AT_EACH_STEP(total.out, source.mask) if self.over_steps else total.out
        return [allowed, total, Equation(out, SUBTRACT(source, spread))]


@dataclass(frozen=True)
class Attend(NamedLayer):
    """The source holds the queries. Each head scores every key, and blends the values by the softmax of that.

    A score is query · key × scale, or if `additive`, v · tanh(query + key).
    """

    keys: str
    values: str
    width: int  # of a query
    heads: int = 1
    scale: float = 1.0
    additive: bool = False
    mask: bool = False  # whether padding gets no share
    causal: bool = False  # whether later steps get none

    @property
    def sources(self) -> tuple[str, ...]:
        return (self.source, self.keys, self.values)

    @property
    def title(self) -> str:
        return "attention" if self.heads == 1 else f"attention, {self.heads} heads"

    @property
    def alignments(self) -> list[str]:
        """For each head the tensor of its shares: rows × steps × attended steps."""
        if self.name == ATTENTION:
            return [ATTENTION]
        return [f"{self.name}.shares{self._number(head)}" for head in range(self.heads)]

    def weights(self) -> list[Weight]:
        return [Weight(f"{self.name}.v", (self.width,), ("unit",), (1,))] if self.additive else []

    def nodes(self, tensors: Mapping[str, Tensor]) -> list[Equation]:
        queries, keys, values = (tensors[name] for name in self.sources)
        self.require(queries.has_steps and keys.has_steps and values.has_steps and keys.side == values.side)
        self.require(queries.shape == keys.shape == (self.width,) and 1 <= self.heads <= _MOST_HEADS)
        self.require(self.width % self.heads == values.shape[0] % self.heads == 0)
        self.require(self.heads == 1 or not self.additive)
        allowing = Allowed(self.mask, self.causal, False, f"allowed_in_{self.name}")
        equations: list[Equation] = []
        blends: list[Expression] = []
        for head, name in enumerate(self.alignments):
            shares = replace(queries.like(name, (STEPS,)), attended=keys.side)
            scores = replace(shares, name=f"{self.name}.scores{self._number(head)}")
            equations += self._scores(scores, queries, keys, head)
            equations += _softmax(scores, shares, allowing, keys.mask, self._number(head))
            blends.append(Mix(self._columns(values, head))(shares, values))
        return [*equations, Equation(queries.like(self.output, values.shape), reduce(JOIN, blends))]

    def _scores(self, scores: Tensor, queries: Tensor, keys: Tensor, head: int) -> list[Equation]:
        if not self.additive:
            matches = Match(self._columns(queries, head))(queries, keys)
            return [Equation(scores, matches if self.scale == 1 else MULTIPLY(Number(self.scale), matches))]
        pairs, [v] = replace(scores, name=f"{self.name}.pairs", shape=(STEPS, self.width)), self.weights()
        return [Equation(pairs, Apply(TANH)(PAIRS(queries, keys))), Equation(scores, WEIGH(pairs, v.ref))]

    def _columns(self, tensor: Tensor, head: int) -> Columns:
        width = tensor.shape[0] // self.heads
        return Columns(head * width, width)

    def _number(self, head: int) -> str:
        return "" if self.heads == 1 else f"_{head}"
