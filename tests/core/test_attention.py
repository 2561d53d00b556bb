"""Attention on a decoder, and as a classifier's readout."""

from random import Random

import numpy as np
import pytest

import rnn_core
from rnn_core import Edit, InputError
from rnn_core.data.tasks import puzzles
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.model import native
from rnn_core.network.feed import Batch
from rnn_core.network.stepping import Stepper
from rnn_core.training import race
from rnn_core.training.recipe import recipe_for
from rnn_core.training.trainer import Trainer, train_together
from tests.support import assert_close, exact, random_weights, recorded

SAYING = {"texts": ["a b c", "d", "b a"], "target_texts": ["b d", "c a b", "a"], "readout": "decoder"}


@pytest.mark.parametrize("case", recorded("attention"), ids=lambda case: case["name"])
def test_agrees_with_pytorch(case):
    trace = exact(**case["settings"])
    assert trace.loss == pytest.approx(case["loss"], abs=1e-8)
    assert trace.weight_gradients.keys() == case["weight_gradients"].keys()
    for kind in ("values", "gradients", "weight_gradients"):
        for name, expected in case[kind].items():
            # At a decoder's padding PyTorch unpacks zeros, where we repeat the state.
            real = trace.scoring.counted if trace.decoder and kind == "values" and name != "x" else ...
            assert_close(getattr(trace, kind)[name][real], np.array(expected)[real], 1e-8, f"{kind}.{name}")


def test_the_alignment_adds_up_to_one_over_the_real_steps():
    trace = exact(**SAYING, attention="additive", bidirectional=True)
    shares = trace.values["attention"]
    assert shares.shape == (3, 4, 3)
    assert_close(shares.sum(axis=2), np.ones((3, 4)))
    assert not shares[1, :, 1:].any()


@pytest.mark.parametrize("attention", ["dot", "additive"])
@pytest.mark.parametrize("edits", [[], [Edit("attention", [None, 1, 0], 0.9), Edit("rnn1.h", [0, 1], 0.5)]])
def test_step_by_step_it_gives_what_one_pass_gives(attention, edits):
    settings = SAYING | {"attention": attention, "layers": 2, "cell": "lstm"}
    weights = random_weights(exact(**settings), np.random.default_rng(5))
    trace = exact(**settings, weights=weights, edits=edits)
    stepper, said = Stepper(trace.network, trace.weights, trace.feed), trace.feed.decoder
    state = stepper.first_state
    for step in range(4):
        logits, state = stepper.step(step, Batch(said.mask[:, [step]], said.ids[:, [step]]), state)
        assert_close(logits, trace.values["logits"][:, step])


def test_holding_the_attention_moves_the_context():
    held = [Edit("attention", [0, 1], 0), Edit("attention", [0, 1, 2], 1)]
    trace = exact(**SAYING, attention="dot", edits=held)
    assert_close(trace.values["attention.out"][0, 1], trace.values["rnn0.h"][0, 2])
    assert not trace.gradients["attention.scores"][0, 1].any()


@pytest.mark.parametrize("readout", ["each_step", "feedback"])
def test_it_needs_something_to_look_back_on(readout):
    with pytest.raises(InputError, match="needs a decoder, or one answer"):
        exact(["a b"], readout=readout, attention="dot")


@pytest.mark.parametrize(("task", "attention"), [("negation", "additive"), ("sunspots", "dot")])
def test_a_pooling_model_is_trained_saved_and_opened(task, attention, load):
    model = rnn_core.train(task, attention=attention, max_steps=5)
    given = {"texts": ["not bad", "good"]} if task == "negation" else {"inputs": [[[1], [2], [3]]]}
    opened = rnn_core.trace(model=load(native.to_bytes(model)), **given)
    assert_close(opened.values["attention"], rnn_core.trace(model=model, **given).values["attention"])
    assert f"with {attention} attention" in model.card.name


def test_reverse_is_exact_on_new_strings_of_15_digits():
    random = Random(99)
    sources, wanted = zip(*(puzzles.reverse(random, 15) for _ in range(100)), strict=True)
    traces = [
        rnn_core.trace(sources, model=rnn_core.load(name)) for name in ("reverse", "reverse_no_attention")
    ]
    attending, alone = (np.mean(np.array(trace.predictions) == wanted) for trace in traces)
    assert attending >= 0.9 > alone
    looked_at = traces[0].values["attention"][:, :15].argmax(axis=2)
    assert np.mean(np.abs(looked_at - np.arange(15)[::-1]) <= 1) > 0.9


@pytest.mark.thorough
def test_a_race_says_that_long_inputs_do_not_fit_in_one_state():
    task, names = BUILT_IN["reverse"], ["none", "dot"]
    dataset, recipe = task.dataset(), task.recipe | {"max_steps": 450, "validation": 0.015}
    trainers = [Trainer(dataset, recipe_for("translate", None, recipe | {"attention": it})) for it in names]
    list(train_together(trainers, lambda: False))
    outcome = race.outcome([race.Runner.of(*pair) for pair in zip(names, trainers, strict=True)])
    assert outcome.winner == "dot"
    assert "has to fit in one state" in outcome.reasons[0]
    lengths = trainers[0].final_verdict().by_length
    assert sum(each.examples for each in lengths) == len(trainers[0].held_out)
    assert (lengths[0].shortest, lengths[-1].longest) == (3, 20)
