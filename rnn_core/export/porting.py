"""Each weight under the name, and in the layout, that the page, Keras or PyTorch gives it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import prod
from typing import Literal, TypeAlias

import numpy as np

from rnn_core.analysis.calls import KERAS_CLASSES
from rnn_core.arrays import Array, Shape, Tensors
from rnn_core.cells import CLASSIC, title_of
from rnn_core.explain.notation import notation
from rnn_core.network.graph import Layer, Network
from rnn_core.network.imported_layers import Normalize
from rnn_core.network.layers import Dense, Embedding, Input, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.design import attention_of
from rnn_core.tracing.record import Trace

Convention: TypeAlias = Literal["page", "keras", "pytorch"]


@dataclass(frozen=True)
class Ported:
    """Its shape is known without the numbers, so that a model too large to run can be described."""

    name: str
    shape: Shape
    make: Callable[[Tensors], Array]
    bands: tuple[str, ...] = ()  # the gates, in their order along `band_axis`
    band_axis: int = 0

    @property
    def size(self) -> int:
        return prod(self.shape)


@dataclass(frozen=True)
class Module:
    """What that convention calls one layer. In PyTorch it is a whole stack."""

    name: str
    type: str
    layers: tuple[Layer, ...]
    weights: tuple[Ported, ...]


def is_classic_stack(network: Network) -> bool:
    """Whether it is like layers, with the options that both frameworks have, under one Dense layer."""
    *below, head = network.layers
    is_attending = attention_of(network) != "none"  # a setting built all of its layers
    stack = [layer for layer in below if isinstance(layer, Recurrent)]
    sizes = {(layer.units, layer.bidirectional) for layer in network.encoder()}
    options = {(one.kind, one.activation, one.gate_activation, one.reset_after, one.mask) for one in stack}
    kind, activation, gate_activation, reset_after, _ = min(options)
    return (
        (is_attending or all(isinstance(layer, Input | Embedding | Recurrent | Readout) for layer in below))
        and (is_attending or network.is_plain)
        and isinstance(head, Dense)
        and len(sizes) == len(options) == 1
        and kind in CLASSIC
        and activation in ("tanh", "relu")
        and (gate_activation, reset_after, head.activation) == ("sigmoid", True, "linear")
    )


def is_ported(layer: Layer) -> bool:
    """Whether its weights can be given the frameworks' names and layouts."""
    if isinstance(layer, Recurrent):
        return layer.kind in CLASSIC
    return isinstance(layer, Embedding | Dense | Normalize)


def modules(network: Network, convention: Convention) -> list[Module]:
    found: dict[str, Module] = {}
    for layer in network.layers:
        if isinstance(layer, Recurrent) or layer.weights():
            if convention == "page":
                name, kind, weights = _page(layer, network)
            else:
                name, kind, weights = _PORTERS[convention](layer) if is_ported(layer) else _as_declared(layer)
            if isinstance(layer, Recurrent) and not is_classic_stack(network):
                name = layer.name  # unlike layers cannot be one module
            stack = found.get(name, Module(name, kind, (), ()))
            found[name] = Module(name, kind, (*stack.layers, layer), (*stack.weights, *weights))
    return list(found.values())


def ported_weights(trace: Trace, convention: Convention) -> dict[str, Tensors]:
    return {
        module.name: {weight.name: weight.make(trace.weights) for weight in module.weights}
        for module in modules(trace.network, convention)
    }


def _bands(layer: Layer, weight: str) -> tuple[str, ...]:
    """What the blocks of a weight's columns serve, if it has several."""
    bands = layer.cell.block_names(weight.partition(".")[2]) if isinstance(layer, Recurrent) else ()
    return bands if len(bands) > 1 else ()


def _kept(layer: Layer, ours: str, name: str) -> Ported:
    shape = layer.weight_layouts()[ours].shape
    return Ported(name, shape, lambda weights: weights[ours], _bands(layer, ours), len(shape) - 1)


def _transposed(layer: Layer, ours: str, name: str) -> Ported:
    shape = layer.weight_layouts()[ours].shape
    return Ported(name, shape[::-1], lambda weights: weights[ours].T, _bands(layer, ours))


def _title(layer: Layer) -> str:
    if isinstance(layer, Recurrent):
        return title_of(layer.kind, is_two_way=layer.bidirectional)
    return type(layer).__name__ if is_ported(layer) else layer.title


def _page(layer: Layer, network: Network) -> tuple[str, str, list[Ported]]:
    port = _kept if isinstance(layer, Embedding) else _transposed
    weights = [
        port(layer, name, notation(network, name).symbol + (" ←" if "_back." in name else ""))
        for name in layer.weight_layouts()
    ]
    return layer.name, _title(layer), weights


def _as_declared(layer: Layer) -> tuple[str, str, list[Ported]]:
    """Any other layer keeps its own names and layout."""
    weights = [_kept(layer, name, name.removeprefix(f"{layer.name}.")) for name in layer.weight_layouts()]
    return layer.name, _title(layer), weights


def _keras(layer: Layer) -> tuple[str, str, list[Ported]]:
    if not isinstance(layer, Recurrent):
        names = {Dense: ["kernel", "bias"], Embedding: ["embeddings"]}.get(type(layer), ["gamma", "beta"])
        pairs = zip(layer.weight_layouts(), names, strict=True)
        return layer.name, type(layer).__name__, [_kept(layer, ours, name) for ours, name in pairs]
    kind = KERAS_CLASSES[layer.kind]
    weights = [weight for lane in layer.lanes for weight in _keras_lane(layer, lane)]
    return layer.name, f"Bidirectional({kind})" if layer.bidirectional else kind, weights


def _keras_lane(layer: Recurrent, lane: str) -> Iterator[Ported]:
    way = ("backward/" if layer.reads_backward(lane) else "forward/") if layer.bidirectional else ""
    yield _kept(layer, f"{lane}.W_x", f"{way}kernel")
    yield _kept(layer, f"{lane}.W_h", f"{way}recurrent_kernel")
    if layer.kind == "gru" and layer.reset_after:
        yield Ported(
            f"{way}bias",
            (2, 3 * layer.units),
            lambda weights: np.stack([weights[f"{lane}.b"], weights[f"{lane}.b_h"]]),
            _bands(layer, f"{lane}.b"),
            band_axis=1,
        )
    else:
        yield _kept(layer, f"{lane}.b", f"{way}bias")


def _pytorch(layer: Layer) -> tuple[str, str, list[Ported]]:
    if isinstance(layer, Dense | Normalize):
        pairs = zip(layer.weight_layouts(), ["weight", "bias"], strict=True)
        return (
            layer.name,
            "nn.Linear" if isinstance(layer, Dense) else "Normalize",
            [_transposed(layer, ours, name) for ours, name in pairs],
        )
    if not isinstance(layer, Recurrent):
        return layer.name, "nn.Embedding", [_kept(layer, layer.name, "weight")]
    roles = {"weight_ih": "W_x", "weight_hh": "W_h", "bias_ih": "b", "bias_hh": "b_h"}
    stack = layer.name.rstrip("0123456789")
    suffix = f"_l{layer.name.removeprefix(stack)}"
    weights = [
        _pytorch_weight(layer, lane, ours, name + suffix + ("_reverse" if layer.reads_backward(lane) else ""))
        for lane in layer.lanes
        for name, ours in roles.items()
    ]
    return stack, f"nn.{layer.kind.upper()}", weights


def _pytorch_weight(layer: Recurrent, lane: str, ours: str, name: str) -> Ported:
    gates = layer.cell.block_names("W_x")
    order = ("r", "z", "n") if layer.kind == "gru" else gates
    shape = layer.weight_layouts()[f"{lane}.{ours.replace('b_h', 'b')}"].shape[::-1]

    def make(weights: Tensors) -> Array:
        if f"{lane}.{ours}" not in weights:  # the first of PyTorch's two biases takes all of our one
            return np.zeros(shape, np.float32)
        blocks = np.split(weights[f"{lane}.{ours}"].T, len(gates))
        return np.concatenate([blocks[gates.index(gate)] for gate in order])

    return Ported(name, shape, make, order if len(order) > 1 else ())


_PORTERS = {"keras": _keras, "pytorch": _pytorch}
