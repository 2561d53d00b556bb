"""Our own model file: safetensors, with everything but the weights as JSON in its metadata.

docs/models.md describes the format. A later version has to go on reading this one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rnn_core import limits
from rnn_core.arrays import shape_text
from rnn_core.data import text
from rnn_core.errors import InputError
from rnn_core.layers import Dense, Embedding, Input, Readout
from rnn_core.model import Card, Interface, Model
from rnn_core.network import Layer, Network, OutputName
from rnn_core.recurrent import Recurrent
from rnn_core.tracing.design import build_network, design_of
from rnn_core.tracing.task import END_ID, START_ID

FORMAT, VERSION = "rnn-lens", 1
_LAYERS: dict[str, TypeAdapter[Any]] = {
    kind.__name__: TypeAdapter(kind) for kind in (Input, Embedding, Recurrent, Readout, Dense)
}
_AGAIN = "Download or train it again."


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class _Metadata:
    layers: list[dict[str, Any]]
    output: OutputName
    interface: Interface
    card: Card


_METADATA = TypeAdapter(_Metadata)


def to_bytes(model: Model, dtype: Literal["float32", "float16"] = "float32") -> bytes:
    layers = [
        {"type": type(layer).__name__, **_LAYERS[type(layer).__name__].dump_python(layer)}
        for layer in model.network.layers
    ]
    described = _METADATA.dump_json(_Metadata(layers, model.network.output, model.interface, model.card))
    weights = {name: np.ascontiguousarray(weight, dtype) for name, weight in model.weights.items()}
    return save(weights, {"format": FORMAT, "version": str(VERSION), "model": described.decode()})


def read(path: Path) -> Model:
    with _opened(path) as file:
        model = _outline(file)
        weights = {name: file.get_tensor(name).astype(np.float32) for name in model.network.weight_layouts}
    for name, weight in weights.items():
        if not np.isfinite(weight).all():
            raise InputError(f"The weight {name} holds NaN or infinity. {_AGAIN}", "file")
        weight.flags.writeable = False  # every trace of the model shares it
    return replace(model, weights=weights)


def read_outline(path: Path) -> Model:
    """Without the weights, which are checked for their shapes but not read."""
    with _opened(path) as file:
        return _outline(file)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    limits.MODEL_BYTES.check(path.stat().st_size, "file")
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except SafetensorError:
        raise InputError(f"This is not a safetensors file, or it is cut short. {_AGAIN}", "file") from None


def _outline(file: Any) -> Model:
    metadata = file.metadata() or {}
    if metadata.get("format") != FORMAT:
        raise InputError("This safetensors file was not saved by RNN Lens. Choose one that was.", "file")
    if metadata.get("version") != str(VERSION):
        raise InputError("This model was saved by a newer RNN Lens. Upgrade to open it.", "file")
    limits.JSON_PARTS.check(sum(map(metadata.get("model", "").count, "[{")), "file")
    try:
        described = _METADATA.validate_json(metadata.get("model", ""))
        network = Network(tuple(map(_layer, described.layers)), described.output)
    except (ValidationError, KeyError):
        raise InputError(f"The file's description of its model is damaged. {_AGAIN}", "file") from None
    if not (_is_a_chain(network, described.interface) and _fits(network, described.interface)):
        raise InputError(f"The file's layers, vocabulary and labels do not fit together. {_AGAIN}", "file")
    limits.PARAMETERS.check(network.parameters, "file")
    present = set(file.keys())
    for name, layout in network.weight_layouts.items():
        stored = file.get_slice(name) if name in present else None
        if (
            not stored
            or tuple(stored.get_shape()) != layout.shape
            or stored.get_dtype() not in ("F32", "F16")
        ):
            raise InputError(f"The file lacks {name} as {shape_text(layout.shape)} floats. {_AGAIN}", "file")
    return Model(network, {}, described.interface, described.card)


def _layer(fields: dict[str, Any]) -> Layer:
    layer: Layer = _LAYERS[str(fields["type"])].validate_python(fields)
    return layer


def _is_a_chain(network: Network, interface: Interface) -> bool:
    """Whether these are the very layers that their own design would build."""
    if len(network.layers) < 3:
        return False
    first, second, *_, head = network.layers
    if not (
        isinstance(first, Input | Embedding) and isinstance(second, Recurrent) and isinstance(head, Dense)
    ):
        return False
    if "decoder" in (first.side, second.side):
        return False
    design = design_of(network, interface.readout)
    design.check_wiring()
    return network == build_network(design, first, head.outputs, network.output)


def _fits(network: Network, interface: Interface) -> bool:
    design = design_of(network, interface.readout)
    outputs, words, said = design.outputs or 0, interface.vocabulary, interface.decoder_vocabulary

    def has_rows(vocabulary: dict[str, int], rows: int) -> bool:
        return text.UNKNOWN in vocabulary and all(0 < number < rows for number in vocabulary.values())

    if design.vocab_size is None:
        reads = len(interface.features) == design.embed_dim and not words
    else:
        reads = has_rows(words, design.vocab_size) and not interface.features
    if interface.readout == "decoder":
        answers = has_rows(said, outputs) and (said.get(text.START), said.get(text.END)) == (START_ID, END_ID)
    elif interface.readout == "feedback":
        answers = outputs == design.vocab_size
    else:
        answers = len(interface.labels) == outputs
    return reads and answers and all(feature.scale > 0 for feature in interface.features)
