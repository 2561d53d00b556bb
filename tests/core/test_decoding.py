"""Drawing with a temperature, top-k and top-p, and beam search."""

import math
from itertools import product

import numpy as np
import pytest

import rnn_core
from rnn_core import Descend, Edit, InputError
from rnn_core.analysis.decoding import Writer, beam_tree, write
from rnn_core.network.generation import Sampling
from tests.support import assert_close, exact, random_weights

LOGITS = np.log([0.1, 0.5, 0.15, 0.25])


@pytest.mark.parametrize(
    ("choices", "chances"),
    [
        ({"temperature": 1}, [0.1, 0.5, 0.15, 0.25]),
        ({"temperature": 0.5}, [0.01, 0.25, 0.0225, 0.0625]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"temperature": 1, "top_k": 2}, [0, 2, 0, 1]),
        ({"temperature": 1, "top_p": 0.8}, [0, 0.5, 0.15, 0.25]),
        ({"temperature": 1, "top_p": 0.01}, [0, 1, 0, 0]),
        ({"temperature": 0.5, "top_p": 0.8}, [0, 4, 0, 1]),
        ({"temperature": 1, "top_k": 2, "top_p": 0.6}, [0, 1, 0, 0]),
        ({"temperature": 1, "top_k": 99, "padding_id": 1}, [0.1, 0, 0.15, 0.25]),
    ],
)
def test_the_chances_and_the_draws_agree(choices, chances):
    chances = np.array(chances) / sum(chances)
    assert_close(Sampling(np.ones(1), **choices).chances(LOGITS), chances)
    if "padding_id" not in choices:
        weights = {"head.W": np.zeros((4, 4)), "head.b": LOGITS}
        drawn = exact(ids=[[3]] * 1000, readout="feedback", max_steps=1, weights=weights, **choices).chosen
        shares = np.bincount(drawn.ravel(), minlength=4) / 1000
        assert_close(shares, chances, 0.045)
        assert not shares[chances == 0].any()


def tiny(seed, **settings):
    """It has 4 outputs."""
    weights = random_weights(exact(**settings), np.random.default_rng(seed))
    return settings | {"weights": {name: 2 * weight for name, weight in weights.items()}}


def every_answer(settings, steps):
    """With its score, by teacher forcing. Only the last token of one may be the end."""
    end = 2 if settings["readout"] == "decoder" else 0
    for length in range(1, steps + 1):
        for answer in product(range(4), repeat=length):
            if end not in answer[:-1] and (answer[-1] == end or length == steps):
                if settings["readout"] == "decoder":
                    y = exact(**settings, decoder_ids=[[1, *answer[:-1]]]).values["y"][0]
                else:
                    ids = [[*settings["ids"][0], *answer[:-1]]]
                    y = exact(**settings | {"ids": ids, "readout": "each_step"}).values["y"][0, -length:]
                yield np.log(y[np.arange(length), answer]).sum()


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    "wiring",
    [
        {"readout": "decoder", "attention": "additive", "outputs": 4, "mask": False, "cell": "lstm"},
        {"readout": "feedback", "layers": 2, "cell": "gru"},
    ],
)
def test_a_wide_enough_beam_equals_exhaustive_search(wiring, seed):
    settings = tiny(seed, ids=[[3, 1, 2]], **wiring)
    scores = sorted(every_answer(settings, 3), reverse=True)
    tree = beam_tree(Writer(exact(**settings).plan, 0, 3), 64)
    assert_close([answer.scores[-1] for answer in tree.answers], scores, 1e-10)
    assert sum(answer.probability for answer in tree.answers) == pytest.approx(1)


def test_the_tree_holds_what_was_kept_and_one_beam_is_greedy():
    model = rnn_core.load("names")
    plan = rnn_core.trace(["j", "ch"], model=model).plan
    tree = beam_tree(Writer(plan, 1, 20), 3)
    assert f"ch{tree.greedy.text}" == rnn_core.generate(model, "ch", temperature=0)[0]
    assert [f"ch{each.text}" for each in tree.answers] == rnn_core.generate(model, "ch", count=3, beams=3)
    for before, twigs in zip(tree.steps, tree.steps[1:], strict=False):
        assert [twig.is_kept for twig in twigs] == [True] * 3 + [False] * 3
        assert [twig.score for twig in twigs] == sorted((twig.score for twig in twigs), reverse=True)
        assert all(before[twig.parent].is_kept and twig.score <= before[twig.parent].score for twig in twigs)
    best = [twig.token for twigs in tree.steps for twig in twigs if twig.is_best and not twig.is_carried]
    assert best == tree.answers[0].tokens


def written(plan, begun=(), steps=30, row=0, temperature=0.8):
    return write(Writer(plan, row, steps), begun, temperature, None, 1, 0)


def test_each_written_token_has_the_probability_that_a_trace_gives_it():
    model = rnn_core.load("shakespeare")
    writing = written(rnn_core.trace("ROMEO:", model=model).plan)
    text = writing.start + "".join(choice.written for choice in writing.choices)
    assert text == rnn_core.generate(model, "ROMEO:", max_steps=30)[0]
    own = [next(it.probability for it in each.candidates if it.id == each.id) for each in writing.choices]
    assert_close(-np.log(own), rnn_core.trace(text, model=model).step_losses[0, 5:-1], 1e-4)


@pytest.mark.parametrize(("model", "text"), [("names", "ma"), ("reverse", "12345"), ("shakespeare", "O")])
def test_writing_goes_on_from_another_candidate(model, text):
    plan = rnn_core.trace([text], model=rnn_core.load(model)).plan
    first = written(plan, steps=8).choices
    other = next(each.id for each in first[1].candidates if each.id != first[1].id and each.token != "<end>")
    second = written(plan, [first[0].id, other], steps=8).choices
    assert [choice.id for choice in second[:2]] == [first[0].id, other]
    assert second[0] == first[0]
    assert second[1].candidates[0] == first[1].candidates[0]
    assert 2 < len(second) <= 8
    again = written(plan, [choice.id for choice in second], steps=8)
    assert [choice.id for choice in again.choices] == [choice.id for choice in second]


def test_writing_keeps_the_edits_of_the_run_on_screen():
    texts = ["one two three four", "five"]
    learned = exact(texts, units=8, padding="pre", edits=[Descend(150, 0.3)])
    assert exact(["one"], units=8).parameters < learned.parameters
    weights = {"weights": learned.weights, "vocabulary": learned.vocabulary}
    writing = written(exact(["one two"], units=8, **weights).plan, temperature=0)
    assert "".join(choice.written for choice in writing.choices) == " three four <end>"
    assert written(learned.plan, temperature=0, row=1).has_ended

    silenced = exact(texts, edits=[Edit("rnn0.h", value=0)])
    choices = written(silenced.plan, [1] * 9, steps=10).choices
    assert all(math.isclose(it.probability, 1 / 6) for choice in choices for it in choice.candidates)


@pytest.mark.parametrize(
    ("order", "message"),
    [
        ({"beams": 2, "count": 3}, "no more texts than it has beams"),
        ({"beams": 2, "top_k": 3}, "draws nothing at random"),
        ({"top_p": 0}, "top_p is a share"),
        ({"top_k": 0}, "top_k must be a whole number"),
        ({"max_steps": 10**6}, "the limit is 4,096"),
        ({"beams": 10**6}, "narrower beam"),
    ],
)
def test_a_wrong_order_is_refused(order, message):
    with pytest.raises(InputError, match=message):
        rnn_core.generate(rnn_core.load("names"), **order)
