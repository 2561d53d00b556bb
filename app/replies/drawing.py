"""A trace in the form that the page draws from: packed tensors cut to fit, and how they are wired."""

from base64 import b64encode
from collections.abc import Hashable
from math import isfinite, prod
from typing import Any, NamedTuple

import numpy as np
import orjson

from rnn_core import Trace
from rnn_core.analysis.so_far import outputs_so_far
from rnn_core.arrays import Array, Shape, length
from rnn_core.engine.products import Index
from rnn_core.explain.graph import Graph
from rnn_core.explain.notation import notation
from rnn_core.explain.terms import Term
from rnn_core.tracing.reading import Reading

from .lanes import lanes
from .layers import diagram

_MOST_VALUES = 1_000_000  # and as many gradients
_SMALL_MATRIX = 16
_LOSSES = ("step_losses", "loss")
_MOST_WEIGHTS = 600_000
_GUESSES = 3
_GHOSTS = 6
_NAMED_OUTPUTS = 64
_MOST_WIRINGS = 128
_terms_by_wiring: dict[Hashable, orjson.Fragment] = {}


@np.errstate(all="ignore")
def drawing(trace: Trace, row: int) -> dict[str, Any]:
    graph, free = Graph(trace), trace.plan.task.free
    window = _window(graph, min(row, len(trace.mask) - 1))
    rows = window.rows
    guesses, so_far = _top_guesses(trace.values["y"][rows]), _guesses_so_far(trace, rows)
    guessed = [guess[0] for row in so_far or () for guess in row if guess] + guesses["ids"].ravel().tolist()
    return {
        "rows": [rows.start, rows.stop],
        "readout": trace.plan.settings.readout,
        "output": trace.network.output,
        "is_language_model": trace.plan.is_language_model,
        "attention": trace.plan.settings.attention,
        "free": trace.chosen is not None,
        "chosen": trace.chosen,
        "prompt_lengths": free and free.prompt.mask.sum(axis=1),
        "unreached": _unreached(trace),
        "stateful": trace.feed.stateful,
        "cuts": trace.feed.cuts,
        "holds": [
            {"name": hold.name, "box": [[span.start, span.stop] for span in hold.region]}
            for hold in trace.feed.holds
        ],
        **diagram(trace),
        "lanes": lanes(trace.network),
        "cut_off": _cut_off(trace.source),
        "guesses": guesses,
        "so_far": so_far,
        "output_names": _output_names(trace, guessed, rows),
        "gradient_norms": {
            name: length(graph.tensors["gradients"][name][rows])
            for _, lane in trace.network.lanes()
            for name in (f"{lane}.h", f"{lane}.h0")
        },
        "about": _about(graph),
        "tensors": {
            kind: {
                name: _packed(array, _part(graph, kind, name, array, window))
                for name, array in arrays.items()
                if array.dtype.kind == "f"
            }
            for kind, arrays in graph.tensors.items()
        },
        "tables": {name: table for name, table in graph.tensors["given"].items() if table.dtype.kind != "f"},
        "terms": _terms(graph),
    }


class _Window(NamedTuple):
    """The part of each value that is sent."""

    rows: slice
    widest: int  # how many entries of a vector
    side: int  # how many rows and columns of a matrix

    def sizes(self, shape: Shape, *, is_matrix: bool) -> list[int]:
        if is_matrix:
            return [*shape[:-2], min(shape[-2], self.side), min(shape[-1], self.side)]
        return [*shape[:-1], min(shape[-1], self.widest)]


def _window(graph: Graph, row: int) -> _Window:
    """As many rows around `row` as fit. If not even one does, matrices are cut first, and then vectors."""
    rows = len(graph.trace.mask)
    shapes = [
        (value.shape[1:], _is_matrix(graph, name))
        for name, value in graph.tensors["values"].items()
        if name not in _LOSSES
    ]
    fitting = min(rows, max(1, _MOST_VALUES // sum(prod(shape) for shape, _ in shapes)))
    first, widest = row // fitting * fitting, max(shape[-1] for shape, _ in shapes)
    window = _Window(slice(first, min(first + fitting, rows)), widest, widest)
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


def _part(graph: Graph, kind: str, name: str, array: Array, window: _Window) -> list[slice]:
    sizes = list(array.shape)
    if kind.startswith("weight"):
        share = _MOST_WEIGHTS * array.size / graph.trace.parameters
        while prod(sizes) > max(share, 4096):
            sizes[sizes.index(max(sizes))] = (max(sizes) + 1) // 2
        return [slice(0, size) for size in sizes]
    if name not in _LOSSES:
        sizes = window.sizes(array.shape, is_matrix=_is_matrix(graph, name))
    return [window.rows if axis == 0 else slice(0, size) for axis, size in enumerate(sizes)]


def _packed(array: Array, part: list[slice]) -> dict[str, Any]:
    window = array[tuple(part)]
    return {
        "shape": array.shape,
        "offset": [span.start for span in part],
        "size": window.shape,
        "dtype": array.dtype.name,
        "data": b64encode(window.tobytes()).decode(),
    }


def _about(graph: Graph) -> dict[str, Any]:
    scored = graph.trace.targets is not None
    network = graph.trace.network
    about = {
        name: {"axes": axes, "side": side, **notation(network, name, scored=scored)._asdict()}
        for name, (axes, side) in graph.axes.items()
    }
    for name, tensor in (network.tensors | network.choices).items():
        if tensor.attended and name in about:
            about[name]["attended"] = tensor.attended
    return about


def _terms(graph: Graph) -> orjson.Fragment:
    """They take a quarter of a small request, and do not depend on its numbers. A class shares a few."""
    trace = graph.trace
    shapes = tuple((name, array.shape) for arrays in graph.tensors.values() for name, array in arrays.items())
    wiring = (trace.network, shapes, trace.feed.stateful, bool(trace.feed.cuts), trace.scoring.name)
    if (terms := _terms_by_wiring.get(wiring)) is None:
        if len(_terms_by_wiring) >= _MOST_WIRINGS:
            _terms_by_wiring.clear()
        terms = _terms_by_wiring[wiring] = orjson.Fragment(orjson.dumps(list(map(_term, graph.terms))))
    return terms


def _term(term: Term) -> dict[str, Any]:
    reads = [(read.kind, read.name, _places(read.index)) for read in (term.out, *term.factors)]
    guards = [(guard.table, _places(guard.at), guard.wanted) for guard in term.when]
    return {"out": reads[0], "reads": reads[1:], "ranges": term.ranges, "when": guards}


def _places(index: Index) -> list[tuple[Any, ...]]:
    return list(map(tuple, index))


def _cut_off(reading: Reading) -> list[dict[str, Any]]:
    """For each row, how many tokens truncation removed, and those of them nearest to the cut."""
    steps, at_end = reading.padding.steps, reading.padding.truncating == "post"
    ghosts = []
    for number, uncut in enumerate(reading.lengths):
        row = reading.rows[number] if reading.rows else []
        tokens = row[steps : steps + _GHOSTS] if at_end else row[:-steps][-_GHOSTS:]
        ids = [reading.vocabulary[token] for token in tokens]
        ghosts.append({"count": max(0, uncut - steps), "at_end": at_end, "tokens": tokens, "ids": ids})
    return ghosts


def _unreached(trace: Trace) -> list[int]:
    """For each row, how many targets lie past the end of its free run."""
    answers, taken = trace.plan.task.answers, trace.feed.answered.mask.sum(axis=1)
    if trace.chosen is None or answers.targets is None:
        return [0] * len(taken)
    return [int(wanted[steps:].sum()) for wanted, steps in zip(answers.counted, taken, strict=True)]


def _top_guesses(y: Array) -> dict[str, Array]:
    count = min(_GUESSES, y.shape[-1])
    ids = np.argpartition(-y, count - 1, axis=-1)[..., :count]
    ids = np.take_along_axis(ids, np.argsort(-np.take_along_axis(y, ids, -1), -1), -1)
    return {"ids": ids, "values": np.take_along_axis(y, ids, -1)}


def _guesses_so_far(trace: Trace, rows: slice) -> list[list[tuple[int, float] | None]] | None:
    """The top answer and its share, were the input to end at each step."""
    y = outputs_so_far(trace, range(rows.start, rows.stop))
    if y is None or (trace.network.output == "sigmoid" and y.shape[-1] > 1):
        return None
    if trace.network.output == "sigmoid":
        y = np.concatenate([1 - y, y], axis=-1)
    tops, shares = y.argmax(axis=-1).tolist(), y.max(axis=-1).astype(float).round(5).tolist()
    return [
        [(top, share) if isfinite(share) else None for top, share in zip(*row, strict=True)]
        for row in zip(tops, shares, strict=True)
    ]


def _output_names(trace: Trace, guessed: list[int], rows: slice) -> dict[int, str]:
    names = trace.plan.task.answers.names
    needed = {*range(_NAMED_OUTPUTS), *guessed}
    for classes in (trace.targets, trace.chosen):
        if classes is not None and classes.dtype.kind == "i":
            needed.update(classes[rows].ravel().tolist())
    return {number: names[number] for number in needed if number in names}
