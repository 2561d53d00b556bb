"""The layers that are no cells, and the time axes that they make."""

from typing import Any

from rnn_core import Trace
from rnn_core.network.attention import Attend, Softmax
from rnn_core.network.branches import Repeat, Reverse
from rnn_core.network.graph import Layer, Network
from rnn_core.network.imported_layers import Flatten, Pool
from rnn_core.network.layers import Embedding, Input, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.network.sliding import Slide

_DRAWN_HEADS = 4
# By their names, the layers of the attention that a setting builds.
_OWN_TITLES = {
    "query": "query",
    "key": "key",
    "score": "of each state",
    "weighted": "state × α",
    "informed": "state with context",
}


def diagram(trace: Trace) -> dict[str, Any]:
    network = trace.network
    *layers, head = network.layers
    is_repeated = any(isinstance(layer, Repeat) for layer in layers)
    # In a chain, the wire from the last cell says all there is to say of its readout.
    silent = {
        layer.output: layer.source
        for layer in layers
        if isinstance(layer, Readout) and layer.kind != "first_step" and network.is_chain and not is_repeated
    }
    # Nor do the decoder's state and its context need a row in which they stand side by side.
    joined = {layer.output: layer.sources for layer in layers if layer.name == "both"}
    rows = [
        row
        | {"sources": [it for name in row["sources"] for it in joined.get(name, [silent.get(name, name)])]}
        for layer in layers
        if not isinstance(layer, Input | Embedding | Recurrent) and layer.output not in silent | joined
        for row in _rows(trace, layer)
    ]
    top = network.tensors["logits"]
    return {
        "layers": rows,
        "order": [layer.output for layer in network.layers],
        "under_head": silent.get(head.source, head.source),
        "output_side": top.side if top.has_steps else [*network.lanes()][-1][0].side,
        "is_plain": network.is_plain,
        "axes": {side: _axis(trace, side) for side in network.axes},
    }


def _rows(trace: Trace, layer: Layer) -> list[dict[str, Any]]:
    row: dict[str, Any] = {
        "layer": layer.output,
        "output": layer.output,
        "sources": layer.sources,
        "title": _title(trace.network, layer),
        "weights": list(layer.weight_layouts()),
        "reads": _reads(layer),
    }
    if isinstance(layer, Slide):
        windows, steps = layer.windows, trace.values[layer.source].shape[1]
        offsets = [windows.origin(steps) + at * windows.dilation for at in range(windows.size)]
        return [row | {"window": {"stride": windows.stride, "offsets": offsets}}]
    if not isinstance(layer, Attend):
        return [row]
    heads = layer.alignments[:_DRAWN_HEADS]
    titles = (
        ["attention"] if layer.heads == 1 else [f"head {at + 1} of {layer.heads}" for at in range(len(heads))]
    )
    alignments = [
        row | {"output": name, "sources": [layer.source], "title": title, "reads": "scores", "weights": []}
        for name, title in zip(heads, titles, strict=True)
    ]
    alignments[0]["weights"] = row["weights"]
    return [
        *alignments,
        row | {"sources": [layer.values, *heads], "title": "context: blend by α", "weights": []},
    ]


def _title(network: Network, layer: Layer) -> str:
    if layer.name in _OWN_TITLES:
        return _OWN_TITLES[layer.name]
    for attention in network.layers:
        if isinstance(attention, Attend) and attention.sources.count(layer.output) == 1:
            return f"{('queries', 'keys', 'values')[attention.sources.index(layer.output)]}: {layer.title}"
    return layer.title


def _reads(layer: Layer) -> str:
    """Which of its source's steps go into one of its own."""
    if isinstance(layer, Readout):
        return layer.kind
    if isinstance(layer, Softmax) and layer.over_steps:
        return "shared"
    for kind, reads in (
        (Pool | Flatten, "all"),
        (Slide, "window"),
        (Reverse, "mirror"),
        (Attend, "attended"),
    ):
        if isinstance(layer, kind):
            return reads
    return "same"


def _axis(trace: Trace, side: str) -> dict[str, Any]:
    """One that is made by windows lies over its parent: `centre` is where its first step does."""
    axis = trace.network.axes[side]
    described: dict[str, Any] = {
        "mask": trace.feed.on(side).mask,
        "words": trace.step_names(side),
        "over": None,
    }
    if windows := axis.windows:
        centre = windows.origin(trace.feed.on(axis.parent).mask.shape[1]) + (windows.span - 1) / 2
        described["over"] = {"parent": axis.parent, "stride": windows.stride, "centre": centre}
    return described
