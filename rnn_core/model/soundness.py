"""Whether the layers and the interface that a file describes fit together, so that nothing later can fail."""

import re

from rnn_core import limits
from rnn_core.data import text
from rnn_core.engine.activations import FUNCTIONS
from rnn_core.errors import InputError, TooLargeError
from rnn_core.model.trained import Interface
from rnn_core.network.branches import Repeat
from rnn_core.network.graph import Layer, Network
from rnn_core.network.imported_layers import Activate, Flatten, Pool
from rnn_core.network.layers import Dense, Embedding, Input, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.sliding import STEPS_TO_COMPARE, Slide
from rnn_core.tracing.design import attention_of, build_network, design_of
from rnn_core.tracing.task import END_ID, START_ID


def is_sound(network: Network, interface: Interface) -> bool:
    try:
        return _fits(network, interface)
    except TooLargeError:
        raise
    except (InputError, KeyError):  # a cell's text has a mistake, or a layer reads what nothing makes
        return False


def _fits(network: Network, interface: Interface) -> bool:
    layers = network.layers
    if any(isinstance(layer, Recurrent) and layer.units < 1 for layer in layers):
        return False
    if len(layers) < 3 or not isinstance(layers[0], Input | Embedding) or layers[0].side != "encoder":
        return False
    if not network.encoder() or layers[-1].output != "logits":
        return False
    is_our_own = interface.readout in ("decoder", "feedback") or attention_of(network) != "none"
    if not is_our_own and not _is_a_graph(network, interface):
        return False
    design = design_of(network, interface.readout)
    design.check_wiring()
    outputs, words, said = design.outputs or 0, interface.vocabulary, interface.decoder_vocabulary

    if is_our_own and network != build_network(design, layers[0], outputs, network.output):
        return False
    if design.vocab_size is None:
        reads = len(interface.features) == design.embed_dim and not words
    else:
        reads = not interface.features and min(words.values(), default=0) >= 0
        reads &= 0 <= interface.padding_id < design.vocab_size
    if not (reads and all(feature.scale > 0 for feature in interface.features)):
        return False
    if interface.is_stream and not (network.guesses_next_token and _has_rows(words, design.vocab_size)):
        return False
    if interface.medium and not _fits_its_medium(network, interface, outputs):
        return False
    if interface.readout not in ("decoder", "feedback"):
        return len(interface.labels) in (0, outputs, 2 if outputs == 1 else 0)

    if not _has_rows(words, design.vocab_size):
        return False
    if interface.readout == "feedback":
        return outputs == design.vocab_size
    return _has_rows(said, outputs) and (said.get(text.START), said.get(text.END)) == (START_ID, END_ID)


def _has_rows(vocabulary: dict[str, int], rows: int | None) -> bool:
    return text.UNKNOWN in vocabulary and all(0 < number < (rows or 0) for number in vocabulary.values())


def _fits_its_medium(network: Network, interface: Interface, outputs: int) -> bool:
    assert interface.medium
    medium, features = interface.medium, len(interface.features)
    has_one_answer = interface.readout in ("final", "last_step")
    if (
        not 0 <= medium.column < features
        or not has_one_answer
        or len(medium.own_features()) not in (0, features)
    ):
        return False
    if medium.kind == "series":
        return network.output != "softmax" and outputs == (features if medium.gives_row else medium.horizon)
    return (network.output, outputs) == ("softmax", len(interface.labels))


def _is_a_graph(network: Network, interface: Interface) -> bool:
    """Each layer checks the tensors that it reads. This adds what only the whole can show."""
    layers = network.layers
    limits.GRAPH_LAYERS.check(len(layers), "file")
    made: set[str] = set()
    for layer in layers:
        if not _is_well_named(layer) or layer.name in made:
            return False
        made.add(layer.name)
        if isinstance(layer, Input | Embedding) and layer.features < 1:
            return False
        if isinstance(layer, Recurrent):
            limits.UNITS.check(layer.units, "file")
            is_known = {layer.activation, layer.gate_activation} <= FUNCTIONS.keys()
            if (
                layer.starts_from
                or layer.training
                or not is_known
                or (layer.backward and layer.bidirectional)
            ):
                return False
    if sum(isinstance(layer, Input | Embedding) and layer.side == "encoder" for layer in layers) > 1:
        return False
    readable = {layer.output for layer in layers}
    readable |= {f"{lane}.{state}" for layer, lane in network.lanes() for state in layer.cell.states}
    for layer in layers:
        if not all(name in readable and len(network.tensors[name].shape) == 1 for name in layer.sources):
            return False
        if isinstance(layer, Slide | Repeat) and not _is_on_its_axis(network, layer):
            return False
    return network.tensors["logits"].has_steps == (interface.readout == "each_step")


def _is_well_named(layer: Layer) -> bool:
    """Names go into exported programs, and the page knows some of them."""
    if isinstance(layer, Input | Embedding):
        return layer.side in ("encoder", "decoder")
    if isinstance(layer, Recurrent):
        return bool(re.fullmatch(r"rnn\d{1,3}", layer.name))
    if layer.name == "head":
        return isinstance(layer, Dense) and layer.output == "logits"
    if layer.name == "readout":
        return isinstance(layer, Readout | Pool | Flatten)
    ends = ("logits",) if isinstance(layer, Activate) else ()
    return bool(re.fullmatch(r"(?!rnn)[a-z]{1,12}\d{1,3}", layer.name)) and layer.output in (
        f"{layer.name}.out",
        *ends,
    )


def _is_on_its_axis(network: Network, layer: Slide | Repeat) -> bool:
    """Layers may share a time axis, if they agree on its number of steps."""
    if not re.fullmatch(r"encoder|decoder|steps\d{1,3}", layer.side):
        return False
    own = layer.axis(network.tensors)
    counts = (network.steps_by_side(steps, steps) for steps in STEPS_TO_COMPARE)
    return all(own.steps(each[own.parent]) == each[layer.side] for each in counts)
