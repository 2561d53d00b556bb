"""A PyTorch state dict as a chain. It does not hold `forward()`, so much is assumed."""

import re
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from safetensors import deserialize

from rnn_core import limits
from rnn_core.arrays import Array, Tensors
from rnn_core.errors import InputError
from rnn_core.formats.by_shape import Piece, chain_by_shape
from rnn_core.formats.chain import Chain, reordered
from rnn_core.formats.torch_files import Saved, from_bfloat16
from rnn_core.tracing.checks import some

_FLOATS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_KINDS = ["embedding", "recurrent", "normalize", "dense", "unknown"]
_TELLING = re.compile("relu|tanh|sigm|softmax|pool|elu", re.IGNORECASE)


def from_safetensors(path: Path) -> Saved:
    tensors = {}
    for name, stored in deserialize(path.read_bytes()):  # type: ignore[no-untyped-call]
        if stored["dtype"] in _FLOATS:
            array = np.frombuffer(stored["data"], _FLOATS[stored["dtype"]]).reshape(stored["shape"])
            tensors[name] = from_bfloat16(array) if stored["dtype"] == "BF16" else array
    limits.PARAMETERS.check(sum(array.size for array in tensors.values()), "file")
    return Saved(dict(sorted(tensors.items())), is_in_order=False)


def read_state_dict(saved: Saved) -> Chain:
    modules: dict[str, Tensors] = defaultdict(dict)
    for name, array in saved.tensors.items():
        module, _, own = name.rpartition(".")
        modules[module][own] = array

    pieces = []
    for name, weights in modules.items():
        state = getattr(saved.modules.get(name), "state", None) or {}
        pieces += _pieces(name, weights, "relu" if state.get("nonlinearity") == "relu" else "tanh")
    if any("enc" in piece.name.lower() for piece in pieces if piece.kind == "recurrent"):
        # A decoder reads its own words, and not the encoder's states, even where the widths agree.
        pieces = [
            Piece(piece.name, "unknown")
            if "dec" in piece.name.lower()
            and any("dec" in other.name.lower() and other.kind == "recurrent" for other in pieces)
            else piece
            for piece in pieces
        ]
    if not saved.is_in_order:
        pieces.sort(key=lambda piece: _KINDS.index(piece.kind))

    chain = Chain("PyTorch state dict")
    chain_by_shape(chain, pieces)
    weightless = [
        getattr(module, "name", name).rpartition(".")[2]
        for name, module in saved.modules.items()
        if name not in modules
    ]
    if telling := [name for name in weightless if _TELLING.search(name)]:
        chain.notes.append(f"The model has {some(telling)}, but the file does not say where they are used.")
    return chain


def _pieces(name: str, weights: Tensors, activation: str) -> list[Piece]:
    if any(own.startswith("weight_hr") for own in weights):
        raise InputError("This LSTM has a proj_size, which RNN Lens cannot run. Use one without.", "file")
    if any(own.startswith("weight_hh") for own in weights):
        suffixes = (
            [""]
            if "weight_hh" in weights
            else [f"_l{depth}" for depth in range(len(weights)) if f"weight_ih_l{depth}" in weights]
        )
        return [_recurrent(name + suffix, weights, suffix, activation) for suffix in suffixes]

    weight, bias = weights.get("weight"), weights.get("bias")
    if weight is None or "att" in name.lower() or weight.ndim not in (1, 2):
        return [Piece(name or some(weights), "unknown")]
    if weight.ndim == 1:
        shift = np.zeros_like(weight) if bias is None else bias
        if "running_mean" in weights:
            statistics = weights["running_mean"], weights["running_var"]
            return [
                Piece(
                    name,
                    "normalize",
                    len(weight),
                    len(weight),
                    lambda chain: chain.batch_normalize(weight, shift, *statistics, 1e-5),
                )
            ]
        if bias is None:  # a lone vector is PReLU's, or RMSNorm's
            return [Piece(name, "unknown")]
        return [
            Piece(
                name,
                "normalize",
                len(weight),
                len(weight),
                lambda chain: chain.normalize(weight, shift, 1e-5),
            )
        ]
    if bias is None and not re.search(
        "fc|linear|out|head|dense|class|dec|proj", name.lower().rpartition(".")[2]
    ):
        return [Piece(name, "embedding", 0, weight.shape[1], lambda chain: chain.embedding(weight))]
    return [Piece(name, "dense", weight.shape[1], len(weight), lambda chain: chain.dense(weight.T, bias))]


def _recurrent(name: str, weights: Tensors, suffix: str, activation: str) -> Piece:
    ways = [way for way in ("", "_reverse") if f"weight_ih{suffix}{way}" in weights]
    lanes = [_lane(weights, suffix + way) for way in ways]
    add = partial(Chain.recurrent, lanes=lanes, activation=activation)
    return Piece(name, "recurrent", len(lanes[0]["W_x"]), len(lanes[0]["W_h"]) * len(lanes), add)


def _lane(weights: Tensors, suffix: str) -> Tensors:
    # A weight-dropped LSTM keeps its recurrent matrix under another name.
    W_h = weights.get(f"weight_hh{suffix}", weights.get(f"weight_hh{suffix}_raw", np.zeros((0, 0)))).T
    zeros: Array = np.zeros(W_h.shape[1], np.float32)
    b, b_h = (weights.get(f"bias_{part}{suffix}", zeros).astype(np.float32) for part in ("ih", "hh"))
    lane = {"W_x": weights[f"weight_ih{suffix}"].T, "W_h": W_h}
    if W_h.shape[1] != 3 * len(W_h):
        return lane | {"b": b + b_h}
    return {part: reordered(array, "rzn", "zrn") for part, array in (lane | {"b": b, "b_h": b_h}).items()}
