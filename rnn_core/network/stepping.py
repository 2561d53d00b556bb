"""A network, one step at a time, for whoever has to choose each input after seeing the last output."""

from dataclasses import replace

import numpy as np

from rnn_core.arrays import Array, Side, Tensors
from rnn_core.engine import fast
from rnn_core.engine.expressions import Equation, refs_in
from rnn_core.network.feed import Batch, Feed, Hold
from rnn_core.network.graph import Network, Node, run_nodes
from rnn_core.network.passes import Forward
from rnn_core.network.scan import Scan
from rnn_core.network.tensors import Tensor


class Stepper:
    """It steps the decoder, if there is one. The encoder runs once, and attention reads its states again."""

    def __init__(self, network: Network, weights: Tensors, feed: Feed) -> None:
        self._network, self._weights, self._feed = network, weights, feed
        side: Side = "decoder" if feed.decoder else "encoder"
        self.prompt = feed.on(side)
        self._nodes = [node for node in network.nodes if _has_steps_on(side, node)]
        self._states = [
            f"{node.lane}.{state}"
            for node in self._nodes
            if isinstance(node, Scan)
            for state in node.cell.states
        ]
        values = network.forward(feed.answering(self.prompt.first_step()), weights).values
        self.first_state = {name: values[f"{name}0"] for name in self._states}
        expressions = [node.expression for node in self._nodes if isinstance(node, Equation)]
        self._encoded = {
            ref.name: values[ref.name]
            for expression in expressions
            for ref in refs_in(expression)
            if isinstance(ref, Tensor) and ref.side != side
        }

    def step(self, step: int, read: Batch, state: Tensors) -> tuple[Array, Tensors]:
        """The logits and the new state, after a batch of one step."""
        if step in self._feed.cuts and not self._feed.stateful:
            state = {name: np.zeros_like(value) for name, value in state.items()}
        feed = replace(self._feed.answering(read), initial_state=state, cuts=(), holds=self._holds_at(step))
        known = self._encoded | {f"{name}0": value for name, value in state.items()}
        run = run_nodes(self._nodes, Forward(feed, self._weights, fast, feed.given(), known))
        return run.values["logits"][:, 0], {name: run.values[name][:, 0] for name in self._states}

    def _holds_at(self, step: int) -> list[Hold]:
        """Those without a time axis are on first states, which have them already."""
        with_steps = [hold for hold in self._feed.holds if self._network.tensors[hold.name].has_steps]
        return [narrowed for hold in with_steps if (narrowed := hold.narrowed(1, step))]


def _has_steps_on(side: Side, node: Node) -> bool:
    made = node.tensors["h"] if isinstance(node, Scan) else node.out
    return isinstance(made, Tensor) and made.has_steps and made.side == side
