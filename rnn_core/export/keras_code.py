"""The model as a Keras Functional model."""

from collections.abc import Iterator

from rnn_core.analysis.calls import KERAS_CLASSES, no_layer
from rnn_core.arrays import Side, Tensors
from rnn_core.cells import CLASSIC
from rnn_core.errors import InputError
from rnn_core.export.porting import is_classic_stack, ported_weights
from rnn_core.export.subject import Subject
from rnn_core.network.recurrent import Recurrent

IMPORTS = "import keras\nimport numpy as np\nfrom keras import layers"


def weights(subject: Subject) -> dict[str, Tensors]:
    return ported_weights(subject.trace, "keras")


def _check(subject: Subject) -> None:
    instead = "Take the NumPy or the PyTorch program"
    if subject.first.kind not in CLASSIC:
        raise InputError(f"{no_layer('Keras', subject.first)} {instead}.", "framework")
    if not is_classic_stack(subject.trace.network):
        message = "Keras code is written only for a stack of like layers under one Dense layer."
        raise InputError(f"{message} {instead}.", "model")
    if subject.restarts:
        message = "A Keras layer cannot forget its state in the middle of a call."
        raise InputError(f"{message} Turn stateful on, or take the NumPy or the PyTorch program.", "stateful")


def model(subject: Subject) -> str:
    _check(subject)
    used = [
        name for name in subject.arguments if not name.endswith("mask") or _is_explicit(subject, name[:-4])
    ]
    inputs = ", ".join(used) if len(used) == 1 else f"[{', '.join(used)}]"
    build = ["def build():", *(_input(subject, name) for name in used), *_layers(subject)]
    build.append(f"return keras.Model({inputs}, y)")
    return (
        "\n    ".join(build)
        + f"""


model = build()
for name, arrays in weights.items():
    model.get_layer(name).set_weights(list(arrays.values()))


def predict({subject.signature}):
    return model.predict({inputs}, verbose=0)"""
    )


def _is_explicit(subject: Subject, prefix: str) -> bool:
    """Whether the mask has to be passed in, because `mask_zero` cannot bring it to every layer."""
    is_padded = not subject.arguments[f"{prefix}mask"].all()
    has_ids = f"{prefix}ids" in subject.arguments
    # Bidirectional drops the mask that it found when it is also given an initial state.
    is_found = subject.pads_with_zeros(prefix) and not subject.has_first_states
    # Keras 3.16.0 drops it after a recurrent layer, so the layers above would read the padding.
    is_carried = len(subject.stack("encoder")) == 1 and subject.attention == "none"
    return subject.first.mask and not (is_found and is_carried) and (is_padded or has_ids)


def _input(subject: Subject, name: str) -> str:
    array = subject.arguments[name]
    shape = array.shape[1:] if name.endswith("0") else (None, *array.shape[2:])
    dtype = {"i": ', dtype="int32"', "b": ', dtype="bool"'}.get(array.dtype.kind, "")
    return f"{name} = keras.Input({shape}{dtype})"


def _layers(subject: Subject) -> Iterator[str]:
    yield from _stack(subject, "encoder")
    if subject.readout == "decoder":
        if subject.attention != "none":
            yield "encoded = x"
        yield from _stack(subject, "decoder")
        if subject.attention != "none":
            yield from _attending(subject)
    elif subject.attention != "none":
        yield from _pooling(subject)
    elif subject.readout == "last_step":
        yield "x = x[:, -1]"
    output = subject.trace.network.output
    yield f'y = layers.Dense({subject.head.outputs}, activation="{output}", name="head")(x)'


def _attending(subject: Subject) -> Iterator[str]:
    mask = ", mask=[None, mask]" if _is_explicit(subject, "") else ""
    if subject.attention == "dot":
        yield f"context = layers.Attention()([x, encoded]{mask})"
    else:
        yield f"queries, keys = {_dense(subject, 'query')}(x), {_dense(subject, 'key')}(encoded)"
        yield f'context = layers.AdditiveAttention(name="attention")([queries, encoded, keys]{mask})'
    yield f"x = {_dense(subject, 'informed')}(layers.concatenate([x, context]))"


def _pooling(subject: Subject) -> Iterator[str]:
    keys = "x" if subject.attention == "dot" else f"{_dense(subject, 'key')}(x)"
    yield f"scores = {_dense(subject, 'score')}({keys})"
    if _is_explicit(subject, ""):
        yield "scores = keras.ops.where(keras.ops.expand_dims(mask, -1), scores, -1e9)"
    yield "x = keras.ops.sum(keras.ops.softmax(scores, axis=1) * x, axis=1)"


def _dense(subject: Subject, name: str) -> str:
    layer = subject.denses[name]
    return f'layers.Dense({layer.outputs}, activation="{layer.activation}", name="{name}")'


def _stack(subject: Subject, side: Side) -> Iterator[str]:
    prefix, stack = "decoder_" if side == "decoder" else "", subject.stack(side)
    is_explicit = _is_explicit(subject, prefix)
    if embedding := subject.embedding(side):
        sizes = f"{embedding.words}, {embedding.features}"
        masking = ", mask_zero=True" if subject.first.mask and not is_explicit else ""
        yield f'x = layers.Embedding({sizes}{masking}, name="{embedding.name}")({prefix}ids)'
    else:
        yield "x = inputs"
    hands_over = subject.readout == "decoder" and side == "encoder"
    for layer in stack:
        call, count = f"x, mask={prefix}mask" if is_explicit else "x", len(subject.states)
        if len(layer.starts_from) == 2:
            source = layer.starts_from[0]
            pairs = f"zip({source}[:{count}], {source}[{count}:])"
            yield f"{source} = [layers.concatenate([a, b]) for a, b in {pairs}]"
        if layer.starts_from:
            call += f", initial_state={layer.starts_from[0]}"
        elif subject.has_first_states:
            starts = ", ".join(f"{lane}_{state}0" for lane in layer.lanes for state in subject.states)
            call += f", initial_state=[{starts}]"
        is_read_once = layer is stack[-1] and subject.readout == "final" and subject.attention == "none"
        made = _recurrent(layer, not is_read_once, hands_over)
        yield f"x, *{layer.name} = {made}({call})" if hands_over else f"x = {made}({call})"


def _recurrent(layer: Recurrent, return_sequences: bool, return_state: bool) -> str:
    options = {
        "activation": layer.activation == "relu" and '"relu"',
        "dropout": layer.dropout,
        "recurrent_dropout": layer.recurrent_dropout,
        "return_sequences": return_sequences,
        "return_state": return_state,
    }
    given = "".join(f", {name}={value}" for name, value in options.items() if value)
    opened = f"layers.{KERAS_CLASSES[layer.kind]}({layer.units}{given}"
    return (f"layers.Bidirectional({opened})" if layer.bidirectional else opened) + f', name="{layer.name}")'
