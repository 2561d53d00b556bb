"""Shapes and parameters, as `model.summary()` lists them. Nothing is run, so any size can be described."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import get_args

from rnn_core import limits
from rnn_core.analysis.calls import is_in_pytorch, no_layer
from rnn_core.arrays import Layout
from rnn_core.cells import CLASSIC
from rnn_core.errors import TooLargeError
from rnn_core.export.porting import Convention, Module, Ported, is_ported, modules
from rnn_core.network.graph import Network
from rnn_core.network.imported_layers import Flatten
from rnn_core.network.layers import Dense, Embedding, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.sliding import Convolve
from rnn_core.tracing.design import attention_of
from rnn_core.tracing.plan import make_plan, outline
from rnn_core.tracing.settings import Settings
from rnn_core.tracing.task import read_task


@dataclass(frozen=True)
class Block:
    name: str
    shape: tuple[int, ...]
    bands: tuple[str, ...]
    band_axis: int


@dataclass(frozen=True)
class LayerSummary:
    name: str
    type: str
    output_shape: tuple[int, ...]
    parameters: int
    formula: str
    weights: list[Block]


@dataclass(frozen=True)
class Listing:
    parameters: int
    layers: list[LayerSummary]
    notes: list[str]


@dataclass(frozen=True)
class Summary:
    runnable: bool
    page: Listing
    keras: Listing
    pytorch: Listing


def summarize(settings: Settings, *, reset_after: bool = True) -> Summary:
    """`reset_after=False` counts Keras's older GRU, which has one bias."""
    limits.DESCRIBED.check(settings.units, "units")
    limits.DESCRIBED.check(settings.embed_dim, "embed_dim")
    replace(settings, units=1, embed_dim=1).check()
    network, layouts = outline(settings, read_task(settings))
    try:
        # Given arrays and edits fit one size only, and the question here is about others.
        make_plan(replace(settings, weights={}, initial_state={}, edits=()))
        runnable = True
    except TooLargeError:
        runnable = False
    listings = (_listing(network, layouts, convention, reset_after) for convention in get_args(Convention))
    return Summary(runnable, *listings)


def _listing(
    network: Network, layouts: dict[str, Layout], convention: Convention, reset_after: bool
) -> Listing:
    # Without return_sequences, a Keras layer gives only its final state.
    read_once = {
        each.source: each.output
        for each in network.layers
        if isinstance(each, Readout) and each.kind == "final" and network.is_plain
    }
    layers = []
    for module in modules(network, convention):
        weights, last = list(module.weights), module.layers[-1]
        if convention == "keras" and not reset_after and isinstance(last, Recurrent) and last.kind == "gru":
            weights = list(map(_with_one_bias, weights))
        is_read_once = convention == "keras" and last.output in read_once
        layers.append(
            LayerSummary(
                module.name,
                module.type,
                layouts[read_once[last.output] if is_read_once else last.output].shape,
                sum(weight.size for weight in weights),
                _formula(module, weights),
                [Block(weight.name, weight.shape, weight.bands, weight.band_axis) for weight in weights],
            )
        )
    return Listing(
        sum(layer.parameters for layer in layers), layers, _notes(network, convention, reset_after)
    )


def _with_one_bias(weight: Ported) -> Ported:
    if weight.name.endswith("bias") and len(weight.shape) == 2:
        return replace(weight, shape=weight.shape[1:], band_axis=0)
    return weight


def _formula(module: Module, weights: list[Ported]) -> str:
    first = module.layers[0]
    if isinstance(first, Embedding):
        return f"{first.words:,} words × {first.features:,}"
    if isinstance(first, Dense):
        return f"{first.outputs:,} outputs × ({first.inputs:,} inputs + 1 bias)"
    if isinstance(first, Convolve):
        return f"{first.outputs:,} filters × ({first.windows.size} steps × {first.inputs:,} inputs + 1 bias)"
    if not is_ported(first) and not isinstance(first, Recurrent):
        return f"one number for each of {weights[0].size:,}"
    if not isinstance(first, Recurrent):
        return f"a scale and a shift for each of {weights[0].size:,}"
    if first.kind not in CLASSIC:
        return _formula_by_shapes(first)
    stack = [layer for layer in module.layers if isinstance(layer, Recurrent)]
    gates, units, lanes = len(stack[0].cell.block_names("W_x")), stack[0].units, len(stack[0].lanes)
    per_unit = sum(weight.size for weight in weights) // (gates * units * lanes)
    biases = (per_unit - sum(layer.inputs + units for layer in stack)) // len(stack)
    factors = "2 directions × " if lanes > 1 else ""
    if gates > 1:
        factors += f"{gates} gates × "
    ending = f"{units:,} + {biases} {'bias' if biases == 1 else 'biases'}"
    return " + ".join(f"{factors}{units:,} units × ({layer.inputs:,} inputs + {ending})" for layer in stack)


def _formula_by_shapes(layer: Recurrent) -> str:
    terms = []
    for shape, count in Counter(weight.shape for weight in layer.cell.weights).items():
        one, many = ("matrix", "matrices") if len(shape) == 2 else ("vector", "vectors")
        terms.append(" × ".join([f"{count} {one if count == 1 else many}", *(f"{side:,}" for side in shape)]))
    formula = " + ".join(terms) or "0 weights"
    return f"2 directions × ({formula})" if layer.bidirectional else formula


def _notes(network: Network, convention: Convention, reset_after: bool) -> list[str]:
    stack = [layer for layer, _ in network.lanes()]
    grus = [layer for layer in stack if layer.kind == "gru"]
    has_two_biases = all(layer.reset_after for layer in grus)
    if convention == "page":
        notes = ["Vectors are columns, so a matrix has a row for each number that it makes."]
    elif stack[0].kind not in CLASSIC:
        notes = [
            no_layer("Keras" if convention == "keras" else "PyTorch", stack[0]),
            "Its weights are listed as its equations declare them, with vectors as rows.",
        ]
    elif convention == "keras":
        notes = ["Vectors are rows, so a kernel has a column for each number that it makes."]
        if grus:
            notes.append(
                "The bias has two rows: one for the input, and one inside the reset gate's reach."
                if reset_after and has_two_biases
                else "With reset_after=False the reset gate acts before the product, and there is one bias. "
                "That is another cell: its weights cannot be converted."
            )
    else:
        notes = [
            "These shapes assume batch_first=True. Without it PyTorch takes the first axis for time, "
            "and raises no error."
        ]
        if grus:
            notes.append("The gates run r, z, n, where Keras has z, r, n.")
        if not has_two_biases:
            notes.append("PyTorch has no GRU with reset_after=False, so these are the shapes of its own.")
        elif not all(map(is_in_pytorch, stack)):
            notes.append("PyTorch's layers lack these activations, so these are the shapes of its own.")
        if len(grus) < len(stack):
            notes.append("There are two biases where Keras has one. They are only ever added.")
    if convention != "page" and not network.is_plain and attention_of(network) == "none":
        notes.append(
            "The layers are listed as they were imported. Your framework may name, group and count some of "
            "them otherwise, such as an attention's or a batch normalization's."
        )
    if any(isinstance(layer, Flatten) for layer in network.layers):
        return [*notes, "The steps are flattened, so the layer after that grows with their number."]
    return [*notes, "No count depends on the number of steps."]
