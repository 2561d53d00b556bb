"""A network is a graph: each layer names the tensors that it reads, and gives equations or scans.

Forward evaluates these nodes in order. Backward goes through them in reverse.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal, TypeAlias

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, Layout, Side, Tensors
from rnn_core.engine import fast
from rnn_core.engine.buffers import Executor
from rnn_core.engine.cell import Weight
from rnn_core.engine.expressions import Equation, evaluate, send_back
from rnn_core.errors import InputError
from rnn_core.network.attention import Attend, Softmax
from rnn_core.network.branches import ClearPadding, Combine, Constant, Part, Repeat, Reverse, Total
from rnn_core.network.feed import Feed
from rnn_core.network.imported_layers import Activate, Dropped, Flatten, Leak, Normalize, Pool
from rnn_core.network.layers import Dense, Embedding, Input, Readout
from rnn_core.network.passes import Backward, Forward
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.scan import Scan
from rnn_core.network.sliding import Convolve, PoolWindows, Slide
from rnn_core.network.tensors import Tensor, TimeAxis

Layer: TypeAlias = (
    (Input | Embedding | Recurrent | Readout | Dense)
    | (Activate | Leak | Normalize | Pool | Flatten | Dropped)
    | (Slide | Convolve | PoolWindows)
    | (Combine | Part | Total | Reverse | ClearPadding | Repeat | Constant)
    | (Softmax | Attend)
)
Node: TypeAlias = Equation | Scan
OutputName: TypeAlias = Literal["softmax", "sigmoid", "linear"]


@dataclass(frozen=True)
class Network:
    """The wiring alone, without weights, so that its sizes can be checked before anything is allocated."""

    layers: tuple[Layer, ...]
    output: OutputName

    @classmethod
    def chained(cls, layers: Iterable[Layer], output: OutputName) -> "Network":
        """Each layer reads the output of the one before it. An input or an embedding reads the batch."""
        wired: list[Layer] = []
        below = ""
        for layer in layers:
            source = "" if isinstance(layer, Input | Embedding | Constant) else below
            wired.append(layer if layer.source == source else replace(layer, source=source))
            below = below if isinstance(layer, Constant) else layer.output
        return cls(tuple(wired), output)

    @cached_property
    def _wiring(self) -> "_Wiring":
        return _wired(self.layers)

    @property
    def nodes(self) -> list[Node]:
        return self._wiring.nodes

    @property
    def tensors(self) -> dict[str, Tensor]:
        """Every value, and every part of a cell's equations."""
        return self._wiring.tensors

    @property
    def choices(self) -> dict[str, Tensor]:
        """What equations make that takes no gradient, such as a pool's shares."""
        return self._wiring.choices

    @property
    def axes(self) -> dict[Side, TimeAxis]:
        """The time axes that layers make, each after the one that it is made from."""
        return self._wiring.axes

    @cached_property
    def is_chain(self) -> bool:
        """Whether each layer reads the one before it, and nothing else but a learned first state."""
        constants = {layer.output for layer in self.layers if isinstance(layer, Constant)}
        has_one_source = all(
            len([name for name in layer.sources if name not in constants]) == 1
            for layer in self.layers[1:]
            if layer.output not in constants
        )
        return has_one_source and self == Network.chained(self.layers, self.output)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is wired as the page wires its own: a stack that reads the input as it comes."""
        stack = [layer for layer, _ in self.lanes()]
        if any(layer.starts_from for layer in stack):  # our own encoder-decoder
            return True
        is_special = any(layer.backward or layer.first_states for layer in stack)
        return self.is_chain and not (
            self.axes or is_special or any(isinstance(it, Reverse | Dropped) for it in self.layers)
        )

    @cached_property
    def guesses_next_token(self) -> bool:
        """Whether it has an output for each word at each step, which no later step has had a say in."""
        first, *others = self.layers
        for layer in others:
            if isinstance(layer, Recurrent) and (layer.bidirectional or layer.starts_from):
                return False
            if not isinstance(layer, Recurrent | Dense | Activate | Leak | Normalize):
                return False
        has_all_words = isinstance(first, Embedding) and self.tensors["logits"].shape == (first.words,)
        return has_all_words and self.is_plain and self.output == "softmax"

    def require_plain(self) -> None:
        if not self.is_plain:
            raise InputError(
                "This question is about a plain stack of cells, and this model has branches, windows, first "
                "states or a backward layer. Ask it of another model.",
                "model",
            )

    def sides_under(self, side: Side) -> list[Side]:
        """That time axis, and each that it is made from by windows."""
        axis = self.axes.get(side)
        return [side, *self.sides_under(axis.parent)] if axis and axis.windows else [side]

    def spans(self, side: Side, steps: int) -> Array:
        """For each step of a time axis, the first and the last that it covers of the `steps` under it."""
        spans = np.arange(steps)[:, None].repeat(2, axis=1)
        for above in reversed(self.sides_under(side)[:-1]):
            windows = self.axes[above].windows
            assert windows
            places, _ = windows.places(len(spans))
            spans = np.column_stack([spans[places[:, 0], 0], spans[places[:, -1], 1]])
        return spans

    @property
    def has_decoder(self) -> bool:
        return any(isinstance(layer, Embedding) and layer.side == "decoder" for layer in self.layers)

    def encoder(self) -> list[Recurrent]:
        """The recurrent layers that read the input, or windows on it."""
        recurrent = [layer for layer in self.layers if isinstance(layer, Recurrent)]
        return [layer for layer in recurrent if "encoder" in self.sides_under(layer.side)] or recurrent

    @property
    def weights(self) -> list[Weight]:
        return self._wiring.weights

    @property
    def weight_layouts(self) -> dict[str, Layout]:
        return self._wiring.weight_layouts

    @cached_property
    def parameters(self) -> int:
        return sum(layout.size for layout in self.weight_layouts.values())

    def lanes(self) -> Iterator[tuple[Recurrent, str]]:
        """Every time loop, in the order in which they run."""
        return (
            (layer, lane) for layer in self.layers if isinstance(layer, Recurrent) for lane in layer.lanes
        )

    def steps_by_side(self, steps: int, decoder_steps: int = 0) -> dict[Side, int]:
        counts = {"encoder": steps, "decoder": decoder_steps}
        for side, axis in self.axes.items():
            counts[side] = axis.steps(counts[axis.parent])
        return counts

    def value_layouts(self, rows: int, steps: int, decoder_steps: int = 0) -> dict[str, Layout]:
        counts = self.steps_by_side(steps, decoder_steps)
        for side in self.axes:
            limits.STEPS.check(counts[side], "max_len")
            if counts[side] < 1:
                least = next(at for at in range(steps, 10**7) if self.steps_by_side(at, at)[side])
                message = f"This model's windows need {least} steps at least. Give more, or set max_len."
                raise InputError(message, "max_len")
        for layer in self.layers:
            if isinstance(layer, Flatten) and layer.steps != counts[side := self.tensors[layer.source].side]:
                fitting = (at for at in range(1, 10**5) if self.steps_by_side(at, at)[side] == layer.steps)
                message = f"This model flattens exactly {next(fitting, 0)} steps. Set max_len to that."
                raise InputError(message, "max_len")
        return dict(_layouts(self._wiring, rows, tuple(counts.items())))

    def forward(self, feed: Feed, weights: Tensors, executor: Executor = fast) -> Forward:
        if self.axes:
            feed = replace(feed, axes=self.axes, output_side=self.tensors[self.layers[-1].output].side)
        return run_nodes(self.nodes, Forward(feed, weights, executor, feed.given()))

    def backward(self, run: Forward, start: Tensors, *, of_weights: bool = True) -> Backward:
        """Send `start` back through the nodes. It holds a gradient for `logits`, and may for any state."""
        back = Backward(run, dict(start), {} if of_weights else None)
        for node in reversed(self.nodes):
            if isinstance(node, Scan):
                node.backward(back)
            elif node.out.role == "value":
                gradient = back.entering(node.out.name)
                if of_weights or node.out.name not in (
                    "x",
                    "decoder_x",
                ):  # only an embedding lies behind these
                    send_back(node.expression, gradient, run.read, back.add)
        return back

    def final_states(self, run: Forward) -> Tensors:
        return {
            f"{lane}.{state}": run.values[f"{lane}.{state}"][:, 0 if layer.reads_backward(lane) else -1]
            for layer, lane in self.lanes()
            for state in layer.cell.states
        }


def run_nodes(nodes: list[Node], run: Forward) -> Forward:
    for node in nodes:
        if isinstance(node, Scan):
            node.forward(run)
        else:
            run.keep(node.out, evaluate(node.expression, run.read))
    return run


class _Wiring:
    def __init__(self, layers: tuple[Layer, ...]) -> None:
        self.nodes: list[Node] = []
        self.tensors: dict[str, Tensor] = {}
        self.choices: dict[str, Tensor] = {}
        self.axes: dict[Side, TimeAxis] = {}
        for layer in layers:
            if isinstance(layer, Slide | Repeat) and layer.side not in ("encoder", "decoder", *self.axes):
                self.axes[layer.side] = layer.axis(self.tensors)
            for node in layer.nodes(self.tensors):
                self.nodes.append(node)
                for tensor in node.tensors.values() if isinstance(node, Scan) else [node.out]:
                    assert isinstance(tensor, Tensor)
                    (self.tensors if tensor.role == "value" else self.choices)[tensor.name] = tensor
        self.weights = [weight for layer in layers for weight in layer.weights()]
        self.weight_layouts = {
            name: each for layer in layers for name, each in layer.weight_layouts().items()
        }


# Each keystroke asks for the same layers again, and mostly for the same sizes.
_wired = lru_cache(maxsize=256)(_Wiring)


@lru_cache(maxsize=256)
def _layouts(wiring: _Wiring, rows: int, steps: tuple[tuple[Side, int], ...]) -> dict[str, Layout]:
    layouts = {name: tensor.layout(rows, dict(steps)) for name, tensor in wiring.tensors.items()}
    return layouts | ({"y": layouts["logits"]} if "logits" in layouts else {})
