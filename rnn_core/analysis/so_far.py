"""What a classifier would answer if its input ended after each step."""

from dataclasses import replace

import numpy as np

from rnn_core.arrays import Array
from rnn_core.network import losses
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.graph import run_nodes
from rnn_core.network.imported_layers import Flatten
from rnn_core.network.layers import Readout
from rnn_core.network.passes import Forward
from rnn_core.tracing.record import Trace

_MOST_WORK = 200_000_000  # multiplications
_MOST_STEPS = 20_000  # in all the beginnings that are run again


def outputs_so_far(trace: Trace, rows: range) -> Array | None:
    """rows × steps × outputs, with NaN where a step has no answer, or was left out to save work."""
    y, steps = trace.values["y"], trace.mask.shape[1]
    if y.ndim != 2 or trace.network.output == "linear" or steps < 2 or trace.feed.decoder:
        return None
    if len(rows) * steps * y.shape[1] > _MOST_WORK // 500:
        return None
    readout = _readout_of_a_running_state(trace)
    return _from_each_state(trace, rows, readout) if readout else _from_each_beginning(trace, rows)


def has_a_running_answer(trace: Trace) -> bool:
    return _readout_of_a_running_state(trace) is not None


def _readout_of_a_running_state(trace: Trace) -> Readout | None:
    """If no step has seen a later one, the state after each is all that the answer needs."""
    network, layouts = trace.network, trace.plan.layouts
    if not network.is_plain or any(layer.bidirectional for layer, _ in network.lanes()):
        return None
    if any("time" not in layouts[hold.name].axes for hold in trace.feed.holds):
        return None
    readouts = (layer for layer in network.layers if isinstance(layer, Readout))
    return next((each for each in readouts if each.kind != "first_step"), None)


def _from_each_state(trace: Trace, rows: range, readout: Readout) -> Array:
    network, states = trace.network, trace.values[readout.source][rows]
    above = network.layers[network.layers.index(readout) + 1 :]
    nodes = [node for layer in above for node in layer.nodes(network.tensors)]
    each_alone = states.reshape(-1, states.shape[-1])
    feed = Feed(Batch(np.ones((len(each_alone), 1), bool)))
    run = Forward(feed, trace.weights, trace.backward.forward.executor, {}, {readout.output: each_alone})
    logits = run_nodes(list(nodes), run).values["logits"]
    y = losses.outputs(logits, network.output).reshape(*states.shape[:2], -1)
    if all(layer.mask for layer, _ in network.lanes()):
        y[~trace.mask[rows]] = np.nan
    return y


def _from_each_beginning(trace: Trace, rows: range) -> Array | None:
    """Two directions, attention and pooling look at every step, so each beginning is run by itself."""
    steps = trace.mask.shape[1]
    is_padded_in_front = trace.source.padding.padding == "pre"
    is_tied_to_places = bool(trace.feed.holds or trace.feed.cuts)
    if any(isinstance(layer, Flatten) for layer in trace.network.layers) or trace.feed.batch.kept:
        return None
    work_a_row = steps * (trace.parameters - _embedded(trace)) + 1
    most = min(_MOST_WORK // work_a_row, _MOST_STEPS // steps) // len(rows)
    if most < 2 or (is_padded_in_front and is_tied_to_places):
        return None

    y = np.full((len(rows), steps, trace.values["y"].shape[1]), np.nan)
    for at, row in enumerate(rows):
        words = trace.mask[row].nonzero()[0]
        if len(words) == 0:
            continue
        every = -(-len(words) // most)
        ends = words[::-every]  # counted from the last, whose answer is the whole row's
        feed = _beginnings(trace, row, ends, is_padded_in_front)
        logits = trace.network.forward(feed, trace.weights).values["logits"]
        y[at, ends] = losses.outputs(logits, trace.network.output)
    return y


def _embedded(trace: Trace) -> int:
    """These parameters are looked up, and never multiplied."""
    return trace.weights["embedding"].size if "embedding" in trace.weights else 0


def _beginnings(trace: Trace, row: int, ends: Array, is_padded_in_front: bool) -> Feed:
    """A row for each of `ends`, padded on the same side as the batch."""
    feed, steps = trace.feed.repeat_row(row, len(ends)), trace.mask.shape[1]
    shifts = steps - 1 - ends if is_padded_in_front else np.zeros_like(ends)
    places = np.arange(steps) - shifts[:, None]
    is_real = (places >= 0) & (places <= ends[:, None]) & trace.mask[row, places]
    whole, model = trace.feed.batch, trace.plan.settings.model
    padding = model.interface.padding_id if model else 0
    ids = None if whole.ids is None else np.where(is_real, whole.ids[row, places], padding)
    inputs = None if whole.inputs is None else whole.inputs[row, places] * is_real[..., None]
    return replace(feed, batch=Batch(is_real, ids, inputs))
