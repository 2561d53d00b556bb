"""A trace's tensors for the page: cut to a window that fits, and sent only where they are looked at."""

from base64 import b64encode
from hashlib import sha256
from math import prod, sqrt
from typing import Any, NamedTuple

import numpy as np

from rnn_core.arrays import Array, Shape
from rnn_core.explain.graph import Graph

from ..schemas.request import DrawingOptions

_MOST_VALUES = 1_000_000  # and as many gradients
_MOST_WEIGHTS = 600_000
_SMALL_MATRIX = 16
_LOSSES = ("step_losses", "loss")
_SAMPLED = {"weights": "weights_sample", "weight_gradients": "weight_gradients_sample"}
_SAMPLE_SIDE = 20
_UNASKED = 6000  # numbers, of the smallest tensors. A small run thus comes whole.


class Window(NamedTuple):
    """The part of each value that is sent."""

    rows: slice
    widest: int  # how many entries of a vector
    side: int  # how many rows and columns of a matrix

    def sizes(self, shape: Shape, *, is_matrix: bool) -> list[int]:
        if is_matrix:
            return [*shape[:-2], min(shape[-2], self.side), min(shape[-1], self.side)]
        return [*shape[:-1], min(shape[-1], self.widest)]


def window_for(graph: Graph, row: int) -> Window:
    """As many rows around `row` as fit. If not even one does, matrices are cut first, and then vectors."""
    rows = len(graph.trace.mask)
    shapes = [
        (value.shape[1:], _is_matrix(graph, name))
        for name, value in graph.tensors["values"].items()
        if name not in _LOSSES
    ]
    fitting = min(rows, max(1, _MOST_VALUES // sum(prod(shape) for shape, _ in shapes)))
    first, widest = row // fitting * fitting, max(shape[-1] for shape, _ in shapes)
    window = Window(slice(first, min(first + fitting, rows)), widest, widest)
    while window.widest > 1:
        if sum(prod(window.sizes(shape, is_matrix=is_matrix)) for shape, is_matrix in shapes) <= _MOST_VALUES:
            break
        if window.side > _SMALL_MATRIX:
            window = window._replace(side=_halved(window.side))
        else:
            narrower = _halved(window.widest)
            window = window._replace(widest=narrower, side=min(window.side, narrower))
    return window


def _halved(size: int) -> int:
    """The next lower power of 2."""
    return 1 << (size - 1).bit_length() - 1


def _is_matrix(graph: Graph, name: str) -> bool:
    return name in graph.axes and graph.axes[name][0][-2:] == ("unit", "unit")


def _part(graph: Graph, kind: str, name: str, array: Array, window: Window) -> list[slice]:
    sizes = list(array.shape)
    if kind.startswith("weight"):
        share = _MOST_WEIGHTS * array.size / graph.trace.parameters
        while prod(sizes) > max(share, 4096):
            sizes[sizes.index(max(sizes))] = (max(sizes) + 1) // 2
        return [slice(0, size) for size in sizes]
    if name not in _LOSSES:
        sizes = window.sizes(array.shape, is_matrix=_is_matrix(graph, name))
    return [window.rows if axis == 0 else slice(0, size) for axis, size in enumerate(sizes)]


def packed_tensors(graph: Graph, window: Window, options: DrawingOptions, drawn: set[str]) -> dict[str, Any]:
    """Each has its shape. `drawn` names the values of the diagram, which is the first thing to be seen."""
    parts: dict[tuple[Any, str], Array] = {
        (kind, name): array[tuple(_part(graph, kind, name, array, window))]
        for kind, arrays in graph.tensors.items()
        for name, array in arrays.items()
        if array.dtype.kind == "f"
    }
    shapes = {(kind, name): graph.tensors[kind][name].shape for kind, name in parts}
    parts |= _samples(parts)
    wanted = _wanted(parts, options, drawn)
    packed: dict[str, Any] = {kind: {} for kind in (*graph.tensors, *_SAMPLED.values())}
    for (kind, name), part in parts.items():
        is_weight = kind.startswith("weight")
        first = 0 if is_weight or part.ndim == 0 else window.rows.start
        entry: dict[str, Any] = {
            "shape": shapes.get((kind, name), part.shape),
            "offset": [first, *[0] * (part.ndim - 1)][: part.ndim],
            "size": part.shape,
            "dtype": part.dtype.name,
        }
        packed[kind][name] = entry
        if (key := f"{kind}/{name}") not in wanted and options.wanted is not None:
            continue
        row = None if is_weight or part.ndim == 0 else wanted.get(key)
        sent = part
        if row is not None:
            entry["row"] = row = min(max(row, first), window.rows.stop - 1)
            sent = part[row - first]
            if key in options.steps and sent.ndim > 1 and np.isfinite(sent).all():
                start, stop, _ = slice(*options.steps[key]).indices(len(sent))
                entry |= {"steps": (start, stop), "spread": _spread(sent)}
                sent = sent[start:stop]
        content = np.ascontiguousarray(sent).data
        if kind == "weights" and options.wanted is not None:
            entry["key"] = sha256(content).hexdigest()[:16]
        if kind != "weights" or name not in options.known or options.known[name] != entry.get("key"):
            entry["data"] = b64encode(content).decode()
    return packed


def _spread(row: Array) -> dict[str, float]:
    """The colours of a few steps are scaled to the whole row, so that scrolling does not change them."""
    low, high, count = float(row.min()), float(row.max()), int(np.count_nonzero(row))
    typical = sqrt(np.square(row, dtype=np.float64).sum() / (count or 1))
    return {"largest": max(-low, high), "typical": typical, "count": count, "low": low, "high": high}


def _samples(parts: dict[tuple[Any, str], Array]) -> dict[tuple[Any, str], Array]:
    """Evenly spaced entries of each large weight, which are enough for its thumbnail in the diagram."""
    return {
        (_SAMPLED[kind], name): part[
            tuple(slice(None, None, -(-size // _SAMPLE_SIDE)) for size in part.shape)
        ]
        for (kind, name), part in parts.items()
        if kind in _SAMPLED and part.ndim > 1 and part.size > 2 * _SAMPLE_SIDE**2
    }


def _wanted(
    parts: dict[tuple[Any, str], Array], options: DrawingOptions, drawn: set[str]
) -> dict[str, int | None]:
    """For each tensor that is sent, its one row, or None for all."""
    if options.wanted is None:
        return {}
    if options.only:
        return options.wanted
    wanted = dict(options.wanted)
    if not wanted:  # the page has not drawn this model yet
        wanted = {f"values/{name}": options.row for name in drawn}
        for (kind, name), part in parts.items():
            if kind == "weights_sample" or (kind == "weights" and part.ndim == 1):
                wanted[f"{kind}/{name}"] = None
        wanted["values/x"] = None
    room = _UNASKED
    for kind, name in sorted(parts, key=lambda key: parts[key].size):
        if (room := room - parts[kind, name].size) >= 0 or name in _LOSSES:
            wanted[f"{kind}/{name}"] = None
    return wanted
