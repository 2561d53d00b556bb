"""Our own model file: safetensors, with everything but the weights as JSON in its metadata.

docs/models.md describes the format. Every later version has to go on reading the earlier ones.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from math import prod
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from rnn_core import limits
from rnn_core.arrays import Tensors, shape_text
from rnn_core.data import ngrams
from rnn_core.data.text import FixedVocabulary
from rnn_core.errors import InputError
from rnn_core.model import version_1
from rnn_core.model.soundness import is_sound
from rnn_core.model.trained import RECEIVED, Card, Interface, Model
from rnn_core.network.attention import Attend, Softmax
from rnn_core.network.branches import ClearPadding, Combine, Constant, Part, Repeat, Reverse, Total
from rnn_core.network.graph import Layer, Network, OutputName
from rnn_core.network.imported_layers import Activate, Dropped, Flatten, Leak, Normalize, Pool
from rnn_core.network.layers import Dense, Embedding, Input, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.sliding import Convolve, PoolWindows, Slide

FORMAT, VERSION = "rnn-lens", 2
IN_A_SAVED_TRACE = "captured"  # the array under which a captured trace's .npz holds such a file
_RECORDED = "recorded."
_GRAMS, _COUNTS = "ngrams.ids", "ngrams.counts"
# What a file calls each kind of layer. These words stay, whatever becomes of the classes.
_KINDS: dict[str, type] = {
    "input": Input,
    "embedding": Embedding,
    "recurrent": Recurrent,
    "readout": Readout,
    "dense": Dense,
    "activation": Activate,
    "normalization": Normalize,
    "pool": Pool,
    "flatten": Flatten,
    "leak": Leak,
    "dropout": Dropped,
    "slide": Slide,
    "convolution": Convolve,
    "window_pool": PoolWindows,
    "combination": Combine,
    "part": Part,
    "total": Total,
    "reversal": Reverse,
    "clear_padding": ClearPadding,
    "repeat": Repeat,
    "constant": Constant,
    "softmax": Softmax,
    "attention": Attend,
}
_FIELDS: dict[str, TypeAdapter[Any]] = {word: TypeAdapter(kind) for word, kind in _KINDS.items()}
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
    words = {kind: word for word, kind in _KINDS.items()}
    layers = [
        {"layer": words[type(layer)], **_FIELDS[words[type(layer)]].dump_python(layer)}
        for layer in model.network.layers
    ]
    described = _METADATA.dump_json(_Metadata(layers, model.network.output, model.interface, model.card))
    weights = {name: np.ascontiguousarray(weight, dtype) for name, weight in model.weights.items()}
    weights |= {f"{_RECORDED}{name}": array for name, array in model.recorded.items()}
    if model.ngrams:
        weights |= {_GRAMS: model.ngrams.grams, _COUNTS: model.ngrams.counts}
    about = {"format": FORMAT, "version": str(VERSION), "model": described.decode()}
    return save(weights, about | {"checksum": _checksum(weights)})


def _checksum(tensors: Tensors) -> str:
    digest = sha256()
    for name in sorted(tensors):
        digest.update(np.ascontiguousarray(tensors[name]).data)
    return digest.hexdigest()


def read(path: Path) -> Model:
    with _opened(path) as file:
        model = _outline(file)
        weights = {name: file.get_tensor(name) for name in model.network.weight_layouts}
        recorded = _recorded(file, model) if model.card.capture else {}
        counted = _ngrams(file, model) if _GRAMS in list(file.keys()) else None
        if stated := file.metadata().get("checksum"):  # older files have none
            others = [name for name in list(file.keys()) if name.startswith((_RECORDED, "ngrams."))]
            if _checksum(weights | {name: file.get_tensor(name) for name in others}) != stated:
                raise InputError(
                    f"The file is damaged: its numbers do not fit its checksum. {_AGAIN}", "file"
                )
    weights = {name: weight.astype(np.float32, copy=False) for name, weight in weights.items()}
    for name, weight in weights.items():
        if not recorded and not np.isfinite(weight).all():  # a capture may be of just that
            raise InputError(f"The weight {name} holds NaN or infinity. {_AGAIN}", "file")
        weight.flags.writeable = False  # every trace of the model shares it
    fixed: dict[str, Any] = {
        name: FixedVocabulary(getattr(model.interface, name)) for name in ("vocabulary", "decoder_vocabulary")
    }
    return replace(
        model, interface=replace(model.interface, **fixed), weights=weights, recorded=recorded, ngrams=counted
    )


def _ngrams(file: Any, model: Model) -> ngrams.NGrams:
    [words] = model.network.tensors["logits"].shape
    if {file.get_slice(name).get_dtype() for name in (_GRAMS, _COUNTS)} <= {"U8", "U16", "U32"}:
        grams, counts = file.get_tensor(_GRAMS), file.get_tensor(_COUNTS)
        rows, n = grams.shape if grams.ndim == 2 else (0, 0)
        is_table = 0 < rows <= ngrams.MOST_GRAMS and 0 < n <= ngrams.LONGEST and counts.shape == (rows,)
        if is_table and grams.max() < words and words**n < 2**63:
            return ngrams.NGrams(grams, counts, words)
    raise InputError(f"The file's counts of n-grams do not fit its vocabulary. {_AGAIN}", "file")


def _recorded(file: Any, model: Model) -> Tensors:
    """Each has to have the shape of the tensor that it is for."""
    names = [name.removeprefix(_RECORDED) for name in list(file.keys()) if name.startswith(_RECORDED)]
    recorded = {name: file.get_tensor(f"{_RECORDED}{name}").astype(np.float32) for name in names}
    size: tuple[int, ...] = recorded["mask"].shape if "mask" in recorded else ()
    layouts = model.network.value_layouts(*size) if len(size) == 2 and min(size) else {}
    shapes = {name: layout.shape for name, layout in layouts.items()}
    drops = [layer for layer in model.network.layers if isinstance(layer, Dropped)]
    needed = {"mask": size, "inputs": shapes.get("x")} | {
        f"kept_by_{it.name}": shapes.get(it.output) for it in drops
    }
    allowed = needed | shapes | {f"{RECEIVED}{name}": shape for name, shape in shapes.items()}
    assert model.card.capture
    words = model.card.capture.words
    fits = needed.keys() <= recorded.keys() and all(
        it.shape == allowed.get(name) for name, it in recorded.items()
    )
    if not fits or (words and [len(row) for row in words] != [size[1]] * size[0]):
        raise InputError(
            "The file's recorded run does not fit its layers. Capture and save it again.", "file"
        )
    return recorded


def is_native(path: Path) -> bool:
    with _opened(path) as file:
        return bool((file.metadata() or {}).get("format") == FORMAT)


def count_ngrams(path: Path) -> int:
    with _opened(path) as file:
        return prod(file.get_slice(_COUNTS).get_shape()) if _COUNTS in list(file.keys()) else 0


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
    if metadata.get("version") not in ("1", "2"):
        raise InputError("This model was saved by a newer RNN Lens. Upgrade to open it.", "file")
    limits.JSON_PARTS.check(sum(map(metadata.get("model", "").count, "[{")), "file")
    try:
        described = _METADATA.validate_json(metadata.get("model", ""))
        if metadata["version"] == "1":
            network = Network.chained(
                map(_layer, map(version_1.upgraded, described.layers)), described.output
            )
        else:
            network = Network(tuple(map(_layer, described.layers)), described.output)
    except (ValidationError, KeyError):
        raise InputError(f"The file's description of its model is damaged. {_AGAIN}", "file") from None
    if not is_sound(network, described.interface):
        raise InputError(f"The file's layers, vocabulary and labels do not fit together. {_AGAIN}", "file")
    if not described.card.capture and any(isinstance(layer, Dropped) for layer in network.layers):
        raise InputError(f"The file lacks its dropout masks. {_AGAIN}", "file")
    line = described.card.line
    if line and (len(line.columns) != len(described.interface.features) or not described.interface.medium):
        raise InputError(f"The file's series does not fit its model. {_AGAIN}", "file")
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
    layer: Layer = _FIELDS[str(fields["layer"])].validate_python(fields)
    return layer
