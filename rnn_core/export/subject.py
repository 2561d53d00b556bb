"""What an exported program has to reproduce, and the data that it is given for that."""

from dataclasses import dataclass, field

import numpy as np

from rnn_core.arrays import Side, Tensors
from rnn_core.export.spelling import Variables
from rnn_core.network.layers import Dense, Embedding
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.record import Trace


@dataclass
class Subject:
    trace: Trace
    arguments: Tensors  # of the program's `predict`, by name
    variables: Variables  # of the network's tensors
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, trace: Trace) -> "Subject":
        subject = cls(trace, {}, Variables())
        for name, array in trace.feed.given().items():
            if trace.feed.decoder or not name.startswith("decoder_"):
                subject.arguments[name] = array
        for layer, lane in trace.network.lanes():
            if trace.feed.initial_state and layer.side == "encoder":
                for name in (f"{lane}.{state}0" for state in layer.cell.states):
                    subject.arguments[subject.variables[name]] = trace.values[name]
        return subject

    @property
    def has_first_states(self) -> bool:
        """Whether the encoder's are among the arguments, under names such as rnn0_h0."""
        return bool(self.trace.feed.initial_state)

    def stack(self, side: Side) -> list[Recurrent]:
        layers = self.trace.network.layers
        return [layer for layer in layers if isinstance(layer, Recurrent) and layer.side == side]

    def embedding(self, side: Side) -> Embedding | None:
        layers = self.trace.network.layers
        return next((layer for layer in layers if isinstance(layer, Embedding) and layer.side == side), None)

    @property
    def first(self) -> Recurrent:
        return next(layer for layer in self.trace.network.layers if isinstance(layer, Recurrent))

    @property
    def head(self) -> Dense:
        head = self.trace.network.layers[-1]
        assert isinstance(head, Dense)
        return head

    @property
    def states(self) -> tuple[str, ...]:
        return self.first.cell.states

    @property
    def readout(self) -> str:
        return self.trace.plan.settings.readout

    @property
    def attention(self) -> str:
        return self.trace.plan.settings.attention

    @property
    def denses(self) -> dict[str, Dense]:
        """By name, with the head last."""
        return {layer.name: layer for layer in self.trace.network.layers if isinstance(layer, Dense)}

    @property
    def restarts(self) -> list[int]:
        return [] if self.trace.feed.stateful else list(self.trace.feed.cuts)

    @property
    def signature(self) -> str:
        return ", ".join(self.arguments)

    def pads_with_zeros(self, prefix: str = "") -> bool:
        """Whether the mask can be told from the ids. A free run may say id 0 and go on."""
        ids = self.arguments.get(f"{prefix}ids")
        return ids is not None and np.array_equal(ids != 0, self.arguments[f"{prefix}mask"])
