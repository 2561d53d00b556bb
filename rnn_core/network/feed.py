"""Everything that a pass reads besides the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rnn_core.arrays import Array, Side, Tensors
from rnn_core.network.tensors import TimeAxis, mask_name


@dataclass(frozen=True)
class Batch:
    """Rows padded to one length. It holds `ids` (B×T) to look up, or `inputs` (B×T×D) as they are."""

    mask: Array  # B×T, true at real tokens
    ids: Array | None = None
    inputs: Array | None = None
    kept: Tensors = field(default_factory=dict)  # B×T×…: the dropout masks of a captured layer

    def take(self, rows: Array) -> "Batch":
        ids, inputs = (None if array is None else array[rows] for array in (self.ids, self.inputs))
        return Batch(self.mask[rows], ids, inputs, {name: it[rows] for name, it in self.kept.items()})

    def first_step(self) -> "Batch":
        ids, inputs = (None if array is None else array[:, :1] for array in (self.ids, self.inputs))
        return Batch(self.mask[:, :1], ids, inputs)


@dataclass(frozen=True)
class Hold:
    """Part of a tensor is fixed at one value. Nothing before it affects it, so no gradient passes it."""

    name: str
    region: tuple[slice, ...]
    value: float

    def narrowed(self, axis: int, position: int) -> "Hold | None":
        """This hold on a pass that consists of the one row (axis 0) or step (axis 1) at `position`."""
        span = self.region[axis]
        if not span.start <= position < span.stop:
            return None
        everywhere = slice(0, np.iinfo(np.int32).max)
        return replace(self, region=(*self.region[:axis], everywhere, *self.region[axis + 1 :]))


@dataclass(frozen=True)
class Feed:
    batch: Batch
    decoder: Batch | None = None
    initial_state: Tensors = field(default_factory=dict)  # "rnn0.h" → B×H
    dropout_masks: Tensors = field(default_factory=dict)  # "rnn0.keep_x" → B×D; none at inference
    cuts: Sequence[int] = ()  # no gradient passes between each of these positions and the one before
    stateful: bool = True  # if not, the state restarts from zero at each cut
    holds: Sequence[Hold] = ()
    axes: Mapping[Side, TimeAxis] = field(default_factory=dict)  # these two are filled in by the network
    output_side: Side = "decoder"

    @property
    def answered(self) -> Batch:
        """The batch that the outputs stand over."""
        return self.on(self.output_side)

    def on(self, side: Side) -> Batch:
        if axis := self.axes.get(side):
            return Batch(axis.mask(self.on(axis.parent).mask))
        return self.decoder if side == "decoder" and self.decoder else self.batch

    def given(self) -> Tensors:
        """The tensors that a network's equations can read, by their names there."""
        source, decoder = self.batch, self.on("decoder")
        tensors = {
            "inputs": source.inputs,
            "ids": source.ids,
            "mask": source.mask,
            **source.kept,
            "decoder_ids": decoder.ids,
            "decoder_mask": decoder.mask,
            **{mask_name(side): self.on(side).mask for side in self.axes},
        }
        return {name: tensor for name, tensor in tensors.items() if tensor is not None}

    def answering(self, batch: Batch) -> "Feed":
        """With another batch under the outputs: the decoder's, if there is one."""
        return replace(self, decoder=batch) if self.decoder else replace(self, batch=batch)

    def repeat_row(self, row: int, times: int) -> "Feed":
        rows = np.full(times, row)
        return replace(
            self,
            batch=self.batch.take(rows),
            decoder=self.decoder and self.decoder.take(rows),
            initial_state={name: state[rows] for name, state in self.initial_state.items()},
            dropout_masks={name: mask[rows] for name, mask in self.dropout_masks.items()},
            holds=[narrowed for hold in self.holds if (narrowed := hold.narrowed(0, row))],
        )
