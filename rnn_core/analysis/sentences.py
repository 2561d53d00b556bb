"""What a number means, and why it is what it is, in words."""

import math
from collections.abc import Sequence

from rnn_core.analysis.addresses import Address, Names
from rnn_core.analysis.graph import Graph
from rnn_core.analysis.writing import figure

_ROLES = {
    "carry": "This step is padding, and masked, so the state before it is handed on unchanged.",
    "lookup": "It is copied from this word's row of the embedding.",
    "join": "It is copied from one of the two directions.",
    "handover": "It is the encoder's final state, handed over.",
    "readout": "It is copied from the state that the answer is read from.",
}


def sentence(
    graph: Graph,
    names: Names,
    address: Address,
    origin: str,
    roles: set[str],
    parts: Sequence[tuple[float, Address]],
) -> str:
    """`parts` are the products that are shown, each with its first operand."""
    if address.is_gradient:
        said = [_slope(graph, names, address), _gradient_source(graph, names, address, parts)]
    else:
        meaning = f"The {names.place(address)}: {names.about(address.name).meaning}."
        said = [meaning, _value_source(graph, names, address, origin, roles, parts)]
    if not math.isfinite(address.look_up(graph)):
        said.append("It has overflowed: follow the operands to the first that did.")
    return " ".join(filter(None, said))


def _slope(graph: Graph, names: Names, address: Address) -> str:
    value, goal = address.look_up(graph), "the loss" if graph.trace.targets is not None else "the score"
    if address.name == "loss":
        return f"The way back starts here: {goal} rises exactly as fast as itself."
    effect = f"{'rise' if value > 0 else 'fall'} by about {figure(abs(value) / 100)}" if value else "not move"
    return (
        f"If the {names.place(address)} rose by 0.01, {goal} would {effect}." if math.isfinite(value) else ""
    )


def _gradient_source(
    graph: Graph, names: Names, address: Address, parts: Sequence[tuple[float, Address]]
) -> str:
    caveat = (
        " Paths across a cut are not counted." if graph.trace.feed.cuts and graph.trace.feed.stateful else ""
    )
    if not parts:
        return (
            "" if address.name == "loss" else f"No gradient reaches it. {_why_none(graph, address)}{caveat}"
        )
    share, largest = max(parts, key=lambda part: abs(part[0]))
    if len(parts) == 1 or not share:
        return f"The gradient comes back through the {names.place(largest)}.{caveat}"
    uses = (
        "use of this weight, at any step of any sentence,"
        if address.kind == "weight_gradients"
        else "use of it"
    )
    return (
        f"Each {uses} sends a share back. The largest, {figure(share)}, comes through the "
        f"{names.place(largest)}.{caveat}"
    )


def _why_none(graph: Graph, address: Address) -> str:
    if _is_padding(graph, address):
        return "This step is padding."
    if address.kind == "weight_gradients":
        return "This batch never uses it."
    return "Nothing that is scored reads it."


def _value_source(
    graph: Graph,
    names: Names,
    address: Address,
    origin: str,
    roles: set[str],
    parts: Sequence[tuple[float, Address]],
) -> str:
    if origin == "held":
        return "An edit holds it at this value, whatever comes before it."
    if address.kind == "weights":
        edits = graph.trace.plan.settings.edits
        start = "the request" if address.name in graph.trace.plan.weights else "the seed"
        if graph.trace.plan.settings.model and address.name not in graph.trace.plan.settings.weights:
            start = "training"
        return f"It comes from {start}{' and the edits' * bool(edits)}. Reading words never changes it."
    if origin == "given":
        return "It is given, not computed."
    if not parts:
        if _is_padding(graph, address):
            return "It is 0, because this step is padding."
        return (
            "It is 0: nothing is scored here."
            if "loss" in address.name
            else "It is 0: the state restarts here."
        )
    if role := next(filter(None, map(_ROLES.get, roles)), None):
        return role
    share, largest = max(parts, key=lambda part: abs(part[0]))
    if len(parts) == 1 or not share or address.name == "y":
        return ""
    if address.name == "loss":
        return f"The largest term, {figure(share)}, is the {names.place(largest)}."
    label = names.label(largest.kind, largest.name, largest.index)
    return f"The largest term, {figure(share)}, comes from {label}."


def _is_padding(graph: Graph, address: Address) -> bool:
    axes, side = graph.axes[address.name]
    return "time" in axes and not graph.trace.feed.on(side).mask[address.index[:2]]
