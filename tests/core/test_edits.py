"""What-if changes: to weights, to values in mid-pass, and by gradient descent."""

import numpy as np
import pytest

from rnn_core import Descend, Edit, InputError
from tests.support import CELLS, FOUR_SENTENCES, assert_close, exact


def edited(*edits, **settings):
    return exact(FOUR_SENTENCES, edits=edits, **settings)


def test_weight_edits_apply_in_order_and_to_this_trace_only():
    seeded = edited().weights["rnn0.W_h"].copy()
    expected = seeded.copy()
    expected[1, 2:] = 3
    expected[:, 3] *= 2

    traced = edited(Edit("rnn0.W_h", (1, [2, 99]), value=3), Edit("rnn0.W_h", (None, 3), scale=2))

    assert_close(traced.weights["rnn0.W_h"], expected)
    assert traced.loss == exact(FOUR_SENTENCES, weights={"rnn0.W_h": expected}).loss
    assert_close(edited().weights["rnn0.W_h"], seeded)


def test_the_callers_arrays_are_left_alone():
    weight, inputs, state = np.ones((4, 4)), np.ones((1, 2, 3)), np.ones((1, 4))
    edits = [Edit(name, value=0) for name in ("rnn0.W_h", "x", "rnn0.h0")]
    exact(inputs=inputs, weights={"rnn0.W_h": weight}, initial_state={"rnn0.h": state}, edits=edits)
    assert all((array == 1).all() for array in (weight, inputs, state))


@pytest.mark.parametrize("cell", CELLS)
def test_a_held_state_changes_what_follows_and_stops_the_gradient(cell):
    holds = [Edit(f"rnn0.{state}", (0, 1), 0.5) for state in ("hc" if cell == "lstm" else "h")]
    plain, held = edited(cell=cell), edited(*holds, cell=cell, loss_steps=[3])

    moved = (held.values["rnn0.h"] != plain.values["rnn0.h"]).any(axis=2)
    assert held.values["rnn0.h"][0, 1].tolist() == [0.5] * 4
    assert np.argwhere(moved).tolist() == [[0, 1], [0, 2], [0, 3]]
    assert held.gradients["x"][0].any(axis=1).tolist() == [False, False, True, True]


def test_a_closed_forget_gate_leaves_only_what_was_just_written():
    values = exact(["a b c"], cell="lstm", edits=[Edit("rnn0.f", value=0)]).values
    assert_close(values["rnn0.c"], values["rnn0.i"] * values["rnn0.g"])


def test_a_hold_steers_a_free_run():
    holds = [Edit("logits", (0, step, word), 99) for step, word in enumerate([3, 1, 2, 0])]
    assert exact(["a b c"], max_len=1, readout="feedback", edits=holds).predictions == ["c a b"]


def test_one_step_of_descent_subtracts_the_gradient():
    before, after = edited(), edited(Descend(learning_rate=0.01))
    for name, weight in before.weights.items():
        assert_close(after.weights[name], weight - 0.01 * before.weight_gradients[name], name=name)
    assert after.loss_curve == [before.loss]


def test_clipping_sets_the_length_of_the_step():
    before, after = edited(), edited(Descend(learning_rate=1, clip=0.25))
    step = np.concatenate([(after.weights[name] - weight).ravel() for name, weight in before.weights.items()])
    assert np.linalg.norm(step) == pytest.approx(0.25)


@pytest.mark.parametrize("cell", CELLS)
def test_descent_teaches_a_decoder_to_say_the_answer_unaided(cell):
    answers = ["je suis ici", "va"]
    model = {"cell": cell, "units": 8, "readout": "decoder", "teacher_forcing": False}
    traced = exact(["i am here", "go"], target_texts=answers, edits=[Descend(80, 0.3, clip=2)], **model)
    assert traced.predictions == answers


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (Edit("rnn0.c", value=0), "no tensor that can be edited"),
        (Edit("y", value=0), "no tensor that can be edited"),
        (Edit("rnn0.b", (4,), 0), "runs from 0 to 3"),
        (Edit("rnn0.b", (0, 0), 0), "at most 1"),
        (Edit("rnn0.b"), "Give a value"),
        (Edit("rnn0.h", scale=2), "for a weight"),
        (Descend(), "no loss to descend"),
    ],
)
def test_an_impossible_edit_is_refused(edit, reason):
    with pytest.raises(InputError, match=reason):
        edited(edit, readout="final")
