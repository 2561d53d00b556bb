"""Sizes that are too large to run, and numbers that are too large to hold."""

import tracemalloc

import numpy as np
import pytest

from rnn_core import Descend, Edit, InputError, TooLargeError, trace

MANY_WORDS = [" ".join(f"w{row}x{step}" for step in range(100)) for row in range(200)]
TOO_LARGE = {
    "rows": {"texts": ["a"] * 1025},
    "steps": {"texts": ["a " * 4097]},
    "characters": {"texts": ["a" * 1_000_001]},
    "positions": {"texts": ["a"] * 1000, "max_len": 4000},
    "units": {"units": 2049},
    "input features": {"embed_dim": 10**9},
    "layers": {"layers": 10**9},
    "embedding rows": {"texts": None, "ids": [[2_000_000_000]]},
    "outputs": {"targets": [[2_000_000_000]]},
    "parameters": {"cell": "lstm", "units": 2048, "layers": 3},
    "bytes for its weights": {"cell": "lstm", "units": 2048, "embed_dim": 3000, "dtype": "float64"},
    "bytes for its intermediate values": {"texts": MANY_WORDS},
    "multiplications": {"cell": "lstm", "units": 2048, "max_len": 2000},
    "edits": {"edits": [Edit("head.b", value=0)] * 257},
    "steps of gradient descent": {"edits": [Descend(2001)]},
}


@pytest.mark.parametrize(("what", "settings"), TOO_LARGE.items(), ids=TOO_LARGE)
def test_a_limit_is_named_before_the_memory_is_taken(what, settings):
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match=f"{what}.*; the limit is"):
            trace(**{"texts": ["a"]} | settings)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 16 * 2**20


@pytest.mark.parametrize(("rows", "steps"), [(1024, 1), (1, 4096)])
def test_the_limit_itself_is_allowed(rows, steps):
    assert trace(["a " * steps] * rows).values["rnn0.h"].shape == (rows, steps, 4)


def test_max_len_brings_a_long_text_within_the_limit():
    assert trace(["a " * 5000], max_len=3).ids.shape == (1, 3)


@pytest.mark.parametrize(("dtype", "warnings"), [("float32", ["overflow"]), ("float64", [])])
def test_an_exploding_state_is_reported_and_what_came_before_is_kept(dtype, warnings):
    weights = {"rnn0.W_x": [[1]], "rnn0.W_h": [[1e10]]}
    traced = trace(inputs=[[[1]] * 6], units=1, activation="relu", weights=weights, dtype=dtype)
    assert [warning.code for warning in traced.warnings] == warnings
    assert traced.values["rnn0.h"][0, :4, 0] == pytest.approx([1, 1e10, 1e20, 1e30])


def test_an_exploding_gradient_is_reported_though_every_value_is_finite():
    traced = trace(inputs=[[[0]] * 6], units=1, weights={"rnn0.W_h": [[1e10]]})
    assert all(np.isfinite(value).all() for value in traced.values.values())
    assert "in the gradient of" in traced.warnings[0].message


@pytest.mark.parametrize(("output", "target", "loss"), [("softmax", 1, 2e4), ("sigmoid", [0, 1], 2e4)])
def test_a_confident_mistake_has_a_finite_loss(output, target, loss):
    weights = {"head.W": np.zeros((4, 2)), "head.b": [1e4, -1e4]}
    traced = trace(["a"], readout="final", output=output, targets=[target], weights=weights)
    assert traced.loss == pytest.approx(loss)
    assert traced.gradients["logits"].tolist() == [[1, -1]]


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e39])
def test_an_input_that_float32_cannot_hold_is_pointed_at(number):
    with pytest.raises(InputError, match="finite") as refusal:
        trace(inputs=[[[0, 0]], [[0, 0], [0, number]]])
    assert refusal.value.where == ("inputs", 1, 1, 1)
