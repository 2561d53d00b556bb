"""Figures that can be worked out by hand, each of which settles a common misunderstanding."""

import numpy as np
import pytest

from rnn_core import trace
from tests.support import CELLS, assert_close, exact

SEQUENCES = np.random.default_rng(0).normal(size=(2, 6, 3))


@pytest.mark.parametrize("steps", [1, 7])
@pytest.mark.parametrize(
    ("features", "model", "parameters"),
    [
        (100, {"cell": "rnn", "units": 256}, 91_392),
        (4096, {"cell": "lstm", "units": 256}, 4_457_472),
        (16, {"cell": "gru", "units": 32, "bidirectional": True}, 9_600),
    ],
)
def test_units_add_parameters_and_steps_do_not(features, model, parameters, steps):
    traced = trace(inputs=np.zeros((1, steps, features)), **model)
    assert traced.parameters - traced.weights["head.W"].size - traced.weights["head.b"].size == parameters
    assert traced.values["rnn0.h"].shape == (1, steps, model["units"])


@pytest.mark.parametrize(
    ("padded", "unmasked"),
    [({}, 0.8005), ({"max_len": 3}, 0.3196), ({"max_len": 3, "padding": "pre"}, 0.8257)],
    ids=["none", "post", "pre"],
)
def test_zeros_are_harmless_only_under_a_mask(padded, unmasked):
    weights = {"rnn0.W_x": [[1]], "rnn0.W_h": [[0.5]], "rnn0.b": [0.1]}
    finals = [
        exact(inputs=[[[1]]], units=1, weights=weights, mask=mask, **padded).final["rnn0.h"].item()
        for mask in (False, True)
    ]
    assert finals == pytest.approx([unmasked, 0.8005], abs=5e-5)


def test_the_padding_row_is_not_zero_when_started_as_in_keras():
    assert not trace(["a"]).weights["embedding"][0].any()
    assert trace(["a"], pad_embedding="random").weights["embedding"][0].all()


@pytest.mark.parametrize(("cell", "states"), [("rnn", "h"), ("gru", "h"), ("lstm", "hc")])
def test_the_returned_state_is_the_last_step_of_the_sequence(cell, states):
    traced = exact(inputs=SEQUENCES, cell=cell, units=5, readout="final")
    assert traced.values["rnn0.h"].shape == (2, 6, 5)
    assert_close(traced.values["readout"], traced.values["rnn0.h"][:, -1])
    assert list(traced.final) == [f"rnn0.{state}" for state in states]
    for name, state in traced.final.items():
        assert_close(state, traced.values[name][:, -1])


@pytest.mark.parametrize(("readout", "expected"), [("last_step", [2, 1]), ("final", [2, 2])])
def test_the_last_output_of_two_directions_is_not_their_final_states(readout, expected):
    weights = {f"{lane}.{name}": [[1]] for lane in ("rnn0", "rnn0_back") for name in ("W_x", "W_h")}
    model = {"units": 1, "activation": "relu", "bidirectional": True, "weights": weights}
    assert exact(inputs=[[[0], [0], [1], [1]]], readout=readout, **model).values["readout"].tolist() == [
        expected
    ]


@pytest.mark.parametrize("cell", CELLS)
def test_chunks_equal_one_pass_only_if_the_state_is_carried(cell):
    def outputs(inputs, **settings):
        return exact(inputs=inputs, cell=cell, layers=2, **settings).values["y"]

    carried = exact(inputs=SEQUENCES[:, :3], cell=cell, layers=2).final
    assert_close(outputs(SEQUENCES[:, 3:], initial_state=carried), outputs(SEQUENCES)[:, 3:])
    assert_close(outputs(SEQUENCES, chunk=3), outputs(SEQUENCES))
    assert_close(outputs(SEQUENCES, chunk=3, stateful=False)[:, 3:], outputs(SEQUENCES[:, 3:]))


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize("cut", [{"chunk": 3}, {"cuts": [3]}], ids=["chunk", "cuts"])
def test_the_gradient_across_a_cut_is_exactly_zero(cell, cut):
    whole, truncated = (exact(inputs=SEQUENCES, cell=cell, loss_steps=[5], **more) for more in ({}, cut))
    assert whole.gradients["x"].all()
    assert not truncated.gradients["x"][:, :3].any()
    assert_close(truncated.gradients["x"][:, 3:], whole.gradients["x"][:, 3:])
