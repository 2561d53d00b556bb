"""Exported programs are run, and what they print is held to the trace.

With torch and keras installed: KERAS_BACKEND=torch python -m pytest -m frameworks
"""

import os
import re

import numpy as np
import pytest

import rnn_core
from rnn_core import Descend, Edit, InputError, TooLargeError, cells
from rnn_core.export.program import export
from rnn_core.export.summary import summarize
from rnn_core.tracing.settings import Settings
from tests.imported import CASES, WHOLE, model_of
from tests.random_cells import random_cell
from tests.support import (
    CELLS,
    FOUR_SENTENCES,
    MODEL_CASES,
    MODEL_FILES,
    assert_close,
    input_of,
    random_weights,
)

WORDS = {"texts": FOUR_SENTENCES, "pad_embedding": "random"}
SAYING = {"texts": ["a b c", "d", "b a"], "target_texts": ["b d", "c a b", "a"], "pad_embedding": "random"}
SERIES = {"inputs": [[[0.1, 0.5], [0.4, -1], [0.9, 0.2]], [[0.5, 0.3]]]}
DEEP = {"layers": 2, "bidirectional": True}
WIRINGS = {
    "one_to_one": WORDS | {"readout": "final", "max_len": 1},
    "aligned": WORDS,
    "unmasked": WORDS | {"mask": False, "layers": 3},
    "pre_padded": WORDS | DEEP | {"padding": "pre"},
    "gaps": {"ids": [[1, 0, 2, 0], [0, 3, 1, 2]], "layers": 2},
    "final": WORDS | {"readout": "final", "output": "sigmoid"},
    "final_two_way": WORDS | DEEP | {"readout": "final"},
    "last_step": WORDS | {"readout": "last_step"},
    "last_step_two_way": WORDS | DEEP | {"readout": "last_step"},
    "last_step_pre": WORDS | DEEP | {"readout": "last_step", "padding": "pre"},
    "vectors": SERIES | DEEP,
    "first_state": WORDS | DEEP | {"initial_state": {"rnn0.h": 0.4, "rnn1_back.h": -0.3}},
    "stateful": WORDS | {"chunk": 2},
    "dropout": WORDS | {"dropout": 0.3, "recurrent_dropout": 0.2, "training": False},
    "edited": WORDS | {"edits": [Edit("rnn0.W_h", scale=2), Descend(3)]},
    "feedback": SAYING | {"readout": "feedback", "layers": 2},
    "feedback_forced": SAYING | {"readout": "feedback", "teacher_forcing": True},
    "feedback_drawn": SAYING | {"readout": "feedback", "temperature": 2},
    "feedback_vectors": SERIES | {"readout": "feedback", "max_steps": 3},
    "decoder": SAYING | {"readout": "decoder"},
    "decoder_two_way": SAYING | DEEP | {"readout": "decoder"},
    "dot": SAYING | DEEP | {"readout": "decoder", "attention": "dot", "padding": "pre"},
    "additive": SAYING | {"readout": "decoder", "attention": "additive", "teacher_forcing": False},
    "unmasked_dot": SAYING | {"readout": "decoder", "attention": "dot", "mask": False},
    "dot_pool": WORDS | {"readout": "final", "attention": "dot"},
    "additive_pool": WORDS | DEEP | {"readout": "final", "attention": "additive"},
    "decoder_free": SAYING | {"readout": "decoder", "teacher_forcing": False, "layers": 2},
}
FRAMEWORKS = ["numpy", *(pytest.param(name, marks=pytest.mark.frameworks) for name in ("keras", "pytorch"))]
WITH_A_LOOP = ["numpy", pytest.param("pytorch", marks=pytest.mark.frameworks)]


def traced(settings):
    weights = random_weights(rnn_core.trace(**settings), np.random.default_rng(1))
    return rnn_core.trace(**settings, weights=weights)


def run(trace, framework, capsys, tolerance=1e-5):
    """The program's variables. What it printed must be the trace's outputs."""
    variables = {}
    exec(export(trace.plan, framework).code, variables)
    printed = np.array(re.findall(r"-?\d+\.\d*", capsys.readouterr().out), float)
    y = trace.values["y"]
    assert_close(printed, (y[trace.feed.answered.mask] if y.ndim == 3 else y).ravel(), tolerance)
    return variables


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("wiring", WIRINGS)
@pytest.mark.parametrize("cell", CELLS)
def test_the_program_prints_the_outputs_of_the_trace(cell, wiring, framework, capsys):
    trace = traced(WIRINGS[wiring] | {"cell": cell})
    model = run(trace, framework, capsys).get("model")
    if framework != "numpy":
        arrays = model.weights if framework == "keras" else model.parameters()
        listing = getattr(summarize(trace.plan.settings), framework)
        listed = [block.shape for layer in listing.layers for block in layer.weights]
        assert sorted(tuple(array.shape) for array in arrays) == sorted(listed)


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("cell", CELLS)
def test_relu(cell, framework, capsys):
    trace = traced(WORDS | {"cell": cell, "activation": "relu"})
    run(trace, framework, capsys)
    notes = export(trace.plan, framework).notes
    assert any("has no ReLU" in note for note in notes) == (framework == "pytorch" and cell != "rnn")


@pytest.mark.parametrize("framework", WITH_A_LOOP)
def test_only_a_program_with_its_own_loop_restarts_the_state_at_a_cut(framework, capsys):
    trace = traced(WORDS | DEEP | {"cuts": [1], "stateful": False, "cell": "lstm"})
    run(trace, framework, capsys)
    with pytest.raises(InputError, match="Turn stateful on"):
        export(trace.plan, "keras")


@pytest.mark.parametrize("framework", WITH_A_LOOP)
@pytest.mark.parametrize("cell", [name for name in cells.CELLS if name not in cells.CLASSIC])
def test_every_cell_that_ships_has_a_program(cell, framework, capsys):
    for wiring in ("pre_padded", "unmasked", "first_state", "feedback", "decoder_free"):
        trace = traced(WIRINGS[wiring] | {"cell": cell})
        variables = run(trace, framework, capsys)
        if framework == "pytorch":
            counted = sum(weight.numel() for weight in variables["model"].parameters())
            assert counted == summarize(trace.plan.settings).pytorch.parameters
    with pytest.raises(InputError, match="Keras has no layer for this cell"):
        export(trace.plan, "keras")


@pytest.mark.parametrize("framework", WITH_A_LOOP)
@pytest.mark.parametrize("seed", range(int(os.environ.get("RNN_LENS_CELLS", "18"))))
def test_a_random_cell_has_a_program(seed, framework, capsys):
    wirings = ["pre_padded", "unmasked", "decoder", "final_two_way", "vectors", "first_state"]
    drawn = (
        traced(WIRINGS[wirings[seed % 6]] | {"equations": random_cell(f"{seed} {draw}"), "dtype": "float64"})
        for draw in range(30)
    )
    trace = next(each for each in drawn if all(np.abs(value).max() < 10 for value in each.values.values()))
    run(trace, framework, capsys, 1e-5 if framework == "numpy" else 2e-3)


AWKWARD = {
    "names": """
        lambda = x @ np + torch   # \"\"\" \x00 \x0c raise SystemExit \u2028 \u202e \\
        lambda_ = F * self + t_prev + None
        t = tanh(lambda @ training + lambda_ * forward)
        step = sum(t) + len
        h = softplus(max(t, 0.1234567891) * step) - (mask - w) / 3 - -2""",
    "without_rows": """
        half = 0.5
        a[0] = exp(A)
        a[1] = x @ W
        M = outer(A, b) * half
        s = 2
        h = b / half + min(1, A) @ M
        c = a @ U + s_prev + A @ M_prev + h_prev""",
    "read_whole_and_by_blocks": """
        wide = x @ W + 0.5 * wide_prev + b
        h = tanh(wide[1] + wide_prev[0] * b[1] + layer_norm(wide) @ U[1] + wide @ U[0])""",
    "without_weights": "h = tanh(h_prev + sum(x))",
}


@pytest.mark.parametrize("framework", WITH_A_LOOP)
@pytest.mark.parametrize("cell", AWKWARD)
def test_an_awkward_cell_has_a_program(cell, framework, capsys):
    for wiring in ("unmasked", "decoder", "first_state"):
        trace = traced(WIRINGS[wiring] | {"equations": AWKWARD[cell]})
        run(trace, framework, capsys)
    assert all(line.isprintable() for line in export(trace.plan, framework).code.split("\n"))


@pytest.mark.parametrize("framework", WITH_A_LOOP)
def test_every_imported_model_has_a_program(framework, capsys, tmp_path):
    for name in MODEL_CASES:
        (tmp_path / name).write_bytes(MODEL_FILES[name])
        model = rnn_core.load(tmp_path / name, **MODEL_CASES[name].get("assumptions", {}))
        run(rnn_core.trace(model=model, **input_of(name)), framework, capsys, 1e-4)


@pytest.mark.parametrize("framework", WITH_A_LOOP)
@pytest.mark.parametrize("name", WHOLE)
def test_every_imported_graph_has_a_program(name, framework, capsys):
    trace = rnn_core.trace(model=model_of(name), **CASES[name].given)
    assert "predict" in run(trace, framework, capsys)


def test_a_run_with_dropout_is_exported_as_inference_and_says_so(capsys):
    program = export(rnn_core.trace(**WORDS, dropout=0.5).plan, "numpy")
    variables = {}
    exec(program.code, variables)
    assert_close(variables["y"], rnn_core.trace(**WORDS).values["y"], 1e-6)
    assert "Turn training off" in program.notes[0]


def test_keras_hands_the_mask_to_each_layer_of_a_stack():
    one, three = (export(rnn_core.trace(**WORDS, layers=n).plan, "keras").code for n in (1, 3))
    assert "mask_zero=True" in one
    assert three.count("(x, mask=mask)") == 3


def test_words_stay_text(capsys):
    words = ['"""', "\nraise SystemExit", "'\\", "\u202e", "猫"]
    assert run(rnn_core.trace([words]), "numpy", capsys)["words"] == [words]


def test_what_cannot_be_written_out_is_refused():
    with pytest.raises(InputError, match="held in mid-pass"):
        export(rnn_core.trace(**WORDS, edits=[Edit("rnn0.h", value=0)]).plan, "numpy")
    with pytest.raises(TooLargeError, match="one program"):
        export(rnn_core.trace(**WORDS, units=1, embed_dim=8000, vocab_size=200).plan, "numpy")


@pytest.mark.parametrize(
    ("model", "reset_after", "counts"),
    [
        ({"units": 256, "embed_dim": 100}, True, (91_392, 91_392, 91_648)),
        ({"cell": "lstm", "units": 256, "embed_dim": 100}, True, (365_568, 365_568, 366_592)),
        ({"cell": "lstm", "units": 256, "embed_dim": 4096}, True, (4_457_472, 4_457_472, 4_458_496)),
        ({"cell": "gru", "units": 32, "embed_dim": 16, "bidirectional": True}, True, (9600, 9600, 9600)),
        ({"cell": "gru", "units": 32, "embed_dim": 16, "bidirectional": True}, False, (9600, 9408, 9600)),
    ],
)
def test_the_summary_counts_as_each_framework_does(model, reset_after, counts):
    summary = summarize(Settings(**WORDS, **model), reset_after=reset_after)
    layers = [listing.layers[1] for listing in (summary.page, summary.keras, summary.pytorch)]
    assert tuple(layer.parameters for layer in layers) == counts
    for layer in layers:
        assert eval(re.sub("[a-z,]", "", layer.formula).replace("×", "*")) == layer.parameters


@pytest.mark.parametrize(
    "cell", [*(each.text for each in cells.CELLS.values()), *AWKWARD.values()], ids=lambda _: ""
)
def test_the_summary_of_a_typed_cell_counts_its_declared_weights(cell):
    settings = WORDS | DEEP | {"equations": cell}
    summary = summarize(Settings(**settings), reset_after=False)
    for listing in (summary.page, summary.keras, summary.pytorch):
        assert listing.parameters == rnn_core.trace(**settings).parameters
        for layer in listing.layers:
            assert eval(re.sub("[a-z,]", "", layer.formula).replace("×", "*")) == layer.parameters
    assert "Keras has no layer" in summary.keras.notes[0]


def test_a_model_too_large_to_run_is_still_described():
    summary = summarize(Settings(**WORDS, cell="gru", units=50_000, layers=2, readout="final"))
    assert not summary.runnable
    assert [layer.output_shape for layer in summary.keras.layers[1:3]] == [(4, 4, 50_000), (4, 50_000)]
    weight = summary.pytorch.layers[1].weights[5]
    assert (weight.name, weight.shape, weight.bands) == ("weight_hh_l1", (150_000, 50_000), ("r", "z", "n"))
