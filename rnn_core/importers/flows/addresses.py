"""Gives each number of our tensors an address, and finds the tensor that an array of addresses stands for."""

from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, Shape, Side
from rnn_core.engine.windows import Windows
from rnn_core.importers.assembly import Assembly, Unsupported
from rnn_core.network.attention import Attend
from rnn_core.network.branches import Combine, Part, Reverse
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.imported_layers import Flatten
from rnn_core.network.layers import Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.sliding import Slide
from rnn_core.network.tensors import TimeAxis

Flow: TypeAlias = Array

_MOST_PIECES = 16
MIXED = "A rearrangement that mixes rows, steps and units"


@dataclass(frozen=True)
class Block:
    """The addresses of one tensor, as rows × steps × width. A tensor without steps counts as having one."""

    name: str
    steps: int
    width: int
    start: int = 0
    is_final: bool = False  # it stands for where the state `name` ends
    is_blocked: bool = False  # its padding has been put out of a softmax's reach
    scores: Attend | None = None  # it holds these, a head after a head
    is_shared_out: bool = False  # and they have been through their softmax

    @property
    def is_special(self) -> bool:
        return self.is_blocked or self.scores is not None or self.name.endswith("ids")


class Place(NamedTuple):
    """Where each address of a flow points, all within one block."""

    block: Block
    row: Array
    step: Array
    unit: Array


@dataclass(frozen=True)
class Vectors:
    """A flow that is one of our tensors: each position holds that tensor's vector at a row and step."""

    name: str
    rows: Array
    steps: Array
    shape: Shape  # of the flow
    unit_axes: tuple[int, ...]

    def laid_out(self, vectors: Array) -> Array:
        """A vector for each position, in the flow's own arrangement."""
        outer = [size for axis, size in enumerate(self.shape) if axis not in self.unit_axes]
        inner = [self.shape[axis] for axis in self.unit_axes]
        if prod(inner) != vectors.shape[1]:
            inner = [*[1] * (len(inner) - 1), vectors.shape[1]]
        ends = range(len(outer), len(outer) + len(inner))
        return np.moveaxis(vectors.reshape(*outer, *inner), ends, self.unit_axes)


class Addresses:
    def __init__(self, assembly: Assembly, mask: Array, decoder_mask: Array | None = None) -> None:
        """The masks are of a made-up batch, which gives the flows their sizes."""
        self.assembly, self.masks = assembly, {"encoder": mask, "decoder": decoder_mask}
        self.may_crop = True  # whether a stretch of the steps can be told from this one size
        self._blocks: list[Block] = []
        self._end = self._alive_from = 0

    @property
    def rows(self) -> int:
        return len(self.mask("encoder"))

    def mask(self, side: Side) -> Array:
        encoder, decoder = (None if mask is None else Batch(mask) for mask in self.masks.values())
        assert encoder
        return Feed(encoder, decoder, axes=self.assembly.network.axes).on(side).mask

    def start_again(self, front: str, steps: int, features: int) -> Flow:
        """Behind a front that cannot be run, on vectors that the user gives."""
        self.assembly.start_again(front)
        self.masks["encoder"], self._alive_from = np.ones((self.rows, steps), bool), self._end
        return self.of(self.assembly.input(features))

    def new(self, block: Block) -> Flow:
        """Rows × steps × width."""
        size = self.rows * block.steps * block.width
        limits.PROBED.check(self._end + size, "file")
        self._blocks.append(replace(block, start=self._end))
        self._end += size
        return np.arange(self._end - size, self._end, dtype=np.int32).reshape(self.rows, block.steps, -1)

    def of(self, name: str) -> Flow:
        """Rows × steps × units, or rows × units."""
        tensor = self.assembly[name]
        steps = self.mask(tensor.side).shape[1] if tensor.has_steps else 1
        if not steps:
            raise Unsupported("A window that is longer than its input")
        flow = self.new(Block(name, steps, tensor.shape[0]))
        return flow if tensor.has_steps else flow[:, 0]

    def final(self, state: str) -> Flow:
        return self.new(Block(state, 1, self.assembly[state].shape[0], is_final=True))[:, 0]

    def like(self, vectors: Vectors, name: str) -> Flow:
        """Another tensor, at the same positions."""
        flow = self.of(name)
        return vectors.laid_out(flow[vectors.rows, vectors.steps] if flow.ndim == 3 else flow[vectors.rows])

    def block_at(self, address: int) -> Block:
        if address < self._alive_from:
            raise Unsupported("A use of what comes before the recurrent layers")
        return next(block for block in reversed(self._blocks) if block.start <= address)

    def place(self, flow: Flow) -> Place | None:
        """None if the flow draws on several blocks."""
        block = self.block_at(int(flow.min()))
        if self.block_at(int(flow.max())) is not block:
            return None
        position, unit = np.divmod(flow - block.start, block.width)
        return Place(block, *np.divmod(position, block.steps), unit)

    def kind_of_axis(self, flow: Flow, axis: int) -> str:
        """What changes along it: "unit", "row", "step", or "" for nothing."""
        line = np.moveaxis(flow, axis, -1)[(0,) * (flow.ndim - 1)]
        place = self.place(line)
        if place is None or np.ptp(place.unit):
            return "unit"
        return "row" if np.ptp(place.row) else "step" if np.ptp(place.step) else ""

    def unit_axes(self, *flows: Flow) -> tuple[int, ...]:
        axes = range(flows[0].ndim)
        return tuple(axis for axis in axes if any(self.kind_of_axis(flow, axis) == "unit" for flow in flows))

    def vectors(self, flow: Flow, unit_axes: tuple[int, ...] | None = None) -> Vectors:
        """Adds whatever layers it takes to make the flow one tensor: parts, joins, readouts and crops."""
        axes = self.unit_axes(flow) if unit_axes is None else tuple(axis % flow.ndim for axis in unit_axes)
        pieces = self._pieces(_by_position(flow, axes))
        rows = pieces[0].row
        if any(not np.array_equal(piece.row, rows) for piece in pieces):
            raise Unsupported(MIXED)
        if whole := self._flattened(pieces) or self._final_states(pieces):
            return Vectors(whole, rows, np.zeros_like(rows), flow.shape, axes)
        if len(pieces) > _MOST_PIECES:
            raise Unsupported(MIXED)
        first, *others = self.aligned([Vectors(*self._tensor(piece), flow.shape, axes) for piece in pieces])
        if others:
            joined = Combine("", "join", tuple(other.name for other in others), source=first.name)
            steps = next(
                (each.steps for each in (first, *others) if self.assembly[each.name].has_steps), first.steps
            )
            return replace(first, name=self.assembly.add("join", joined), steps=steps)
        return first

    def aligned(self, parts: list[Vectors]) -> list[Vectors]:
        """So that those with steps have the same one at each position."""
        lead = next((part for part in parts if self.assembly[part.name].has_steps), parts[0])
        done = []
        for part in parts:
            tensor = self.assembly[part.name]
            if tensor.has_steps and not np.array_equal(part.steps, lead.steps):
                part = self.reversed(part)
            is_in_step = tensor.side == self.assembly[lead.name].side and np.array_equal(
                part.steps, lead.steps
            )
            if not np.array_equal(part.rows, lead.rows) or (tensor.has_steps and not is_in_step):
                raise Unsupported("A join of sequences whose steps do not match")
            done.append(part)
        return done

    def reversed(self, vectors: Vectors) -> Vectors:
        last = self.mask(self.assembly[vectors.name].side).shape[1] - 1
        name = self.assembly.add("reverse", Reverse("", source=vectors.name))
        return replace(vectors, name=name, steps=last - vectors.steps)

    def sequence(self, flow: Flow) -> tuple[str, Array]:
        """Of rows × steps × units: its tensor, and the order in which it has the rows."""
        if flow.ndim != 3:
            raise Unsupported(f"An array of {flow.ndim} axes, where a sequence is needed")
        vectors, count = self.vectors(flow, (2,)), flow.shape[1]
        rows = vectors.rows.reshape(-1, count)
        if np.ptp(rows, axis=1).any() or sorted(rows[:, 0]) != list(range(self.rows)):
            raise Unsupported(MIXED)
        if not self.assembly[vectors.name].has_steps:
            return self.assembly.repeat(vectors.name, count), rows[:, 0]
        if vectors.steps[0]:
            vectors = self.reversed(vectors)
        if (vectors.steps.reshape(-1, count) != np.arange(count)).any():
            raise Unsupported(MIXED)
        return vectors.name, rows[:, 0]

    def slide(self, source: str, windows: Windows) -> str:
        side = self.assembly.side_of(TimeAxis(self.assembly[source].side, windows))
        return self.assembly.add("slide", Slide("", windows, side, source=source))

    def _pieces(self, table: Flow) -> list[Place]:
        """The stretches of columns that each come from one vector. `unit` holds a piece's units."""
        pieces, at = [], 0
        while at < table.shape[1]:
            starts = self.place(table[:, at])
            if starts is None or np.ptp(starts.unit):
                raise Unsupported("An operation along the steps that treats each step differently")
            if starts.block.is_special:
                raise Unsupported("A use of ids, masks or attention scores as plain numbers")
            room = min(table.shape[1] - at, starts.block.width - int(starts.unit[0]))
            follows = table[:, at : at + room] - table[:, at : at + 1] == np.arange(room, dtype=np.int32)
            width = int(np.cumprod(follows.all(axis=0)).sum())
            pieces.append(starts._replace(unit=starts.unit[0] + np.arange(width)))
            at += width
        return pieces

    def _flattened(self, pieces: list[Place]) -> str | None:
        block = pieces[0].block
        is_every_step = 1 < len(pieces) == block.steps and all(
            piece.block is block and len(piece.unit) == block.width and (piece.step == step).all()
            for step, piece in enumerate(pieces)
        )
        return (
            self.assembly.add("read", Flatten(block.steps, "", source=block.name)) if is_every_step else None
        )

    def _final_states(self, pieces: list[Place]) -> str | None:
        """Where they are all of one layer's final H."""
        layer = self.assembly.maker_of(pieces[0].block.name)
        if not isinstance(layer, Recurrent):
            return None
        given = [(piece.block.name, piece.block.is_final, len(piece.unit)) for piece in pieces]
        if given != [(f"{lane}.h", True, pieces[0].block.width) for lane in layer.lanes]:
            return None
        return self.assembly.add("read", Readout("final", layer.lanes, "", source=layer.output))

    def _tensor(self, piece: Place) -> tuple[str, Array, Array]:
        block, steps, name = piece.block, piece.step, piece.block.name
        taken = np.unique(steps)
        if block.is_final:
            name = self._picked(name, self.assembly[name].last_made)
        elif len(taken) == 1 < block.steps:
            if taken[0] not in (0, block.steps - 1):
                raise Unsupported("A pick of one step that is neither the first nor the last")
            name, steps = self._picked(name, -1 if taken[0] else 0), np.zeros_like(steps)
        elif len(taken) < block.steps:
            stride, spare = int(taken[1] - taken[0]), block.steps - 1 - int(taken[-1])
            if np.ptp(np.diff(taken)) or not self.may_crop:
                raise Unsupported("A choice among the steps")
            name = self.slide(
                name, Windows(1, stride, before=-int(taken[0]), after=-spare if spare >= stride else 0)
            )
            steps = (steps - taken[0]) // stride
        if len(piece.unit) < block.width:
            name = self._part(name, int(piece.unit[0]), len(piece.unit))
        return name, piece.row, steps

    def _picked(self, name: str, step: int) -> str:
        return self.assembly.add("read", Readout("last_step" if step else "first_step", (), "", source=name))

    def _part(self, name: str, start: int, width: int) -> str:
        layer = self.assembly.maker_of(name)
        is_both_ways = isinstance(layer, Recurrent) and name.endswith(".output") and not layer.mask
        if isinstance(layer, Recurrent) and is_both_ways and 2 * width == layer.width and start % width == 0:
            return f"{layer.lanes[start // width]}.h"
        return self.assembly.add("part", Part("", start, width, source=name))


def _by_position(array: Array, unit_axes: tuple[int, ...]) -> Array:
    """Positions × units."""
    moved = np.moveaxis(array, unit_axes, range(array.ndim - len(unit_axes), array.ndim))
    return moved.reshape(-1, prod(array.shape[axis] for axis in unit_axes))
