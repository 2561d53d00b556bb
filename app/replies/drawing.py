"""A trace in the form that the page draws from: packed tensors cut to fit, and how they are wired."""

from collections.abc import Hashable
from math import isfinite
from typing import Any

import numpy as np
import orjson

from rnn_core import Trace
from rnn_core.analysis.so_far import outputs_so_far
from rnn_core.arrays import Array, length
from rnn_core.engine.products import Index
from rnn_core.explain.graph import Graph
from rnn_core.explain.notation import notation
from rnn_core.explain.terms import Term
from rnn_core.tracing.reading import Reading

from ..schemas.request import DrawingOptions
from .lanes import lanes
from .layers import diagram
from .packing import packed_tensors, window_for

_LISTED_ABOVE = 8  # outputs; then the diagram lists only the top guesses
_GUESSES = 3
_GHOSTS = 6
_NAMED_OUTPUTS = 64
_MOST_WIRINGS = 128
_terms_by_wiring: dict[Hashable, orjson.Fragment] = {}


@np.errstate(all="ignore")
def drawing(trace: Trace, options: DrawingOptions) -> dict[str, Any]:
    graph, free = Graph(trace), trace.plan.task.free
    window = window_for(graph, min(options.row, len(trace.mask) - 1))
    rows, described = window.rows, diagram(trace)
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
        **described,
        "lanes": lanes(trace.network),
        "cut_off": _cut_off(trace.source),
        "guesses": guesses,
        "target_shares": _target_shares(trace, rows),
        "so_far": so_far,
        "output_names": _output_names(trace, guessed, rows),
        "gradient_norms": {
            name: length(graph.tensors["gradients"][name][rows])
            for _, lane in trace.network.lanes()
            for name in (f"{lane}.h", f"{lane}.h0")
        },
        "about": _about(graph),
        "tensors": packed_tensors(graph, window, options, _in_the_diagram(trace, described)),
        "tables": {name: table for name, table in graph.tensors["given"].items() if table.dtype.kind != "f"},
        "terms": _terms(graph),
    }


def _in_the_diagram(trace: Trace, described: dict[str, Any]) -> set[str]:
    names = {name for layer in described["layers"] for name in (layer["output"], *layer["sources"])}
    for layer, lane in trace.network.lanes():
        names |= {f"{lane}.{state}{start}" for state in layer.cell.states for start in ("", "0")}
    has_few_outputs = trace.network.output != "softmax" or trace.values["y"].shape[-1] <= _LISTED_ABOVE
    return {name for name in names if name in trace.values} | {"decoder_x", "y" if has_few_outputs else "x"}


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
    rest, found = y.copy(), []
    for _ in range(min(_GUESSES, y.shape[-1])):  # quicker than sorting thousands of outputs
        found.append(top := rest.argmax(axis=-1)[..., None])
        np.put_along_axis(rest, top, -np.inf, -1)
    ids = np.concatenate(found, axis=-1)
    return {"ids": ids, "values": np.take_along_axis(y, ids, -1)}


def _target_shares(trace: Trace, rows: slice) -> Array | None:
    if trace.targets is None or trace.network.output != "softmax":
        return None
    y = trace.values["y"][rows]
    return np.take_along_axis(y, trace.targets[rows, ..., None].clip(0, y.shape[-1] - 1), -1)[..., 0]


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
