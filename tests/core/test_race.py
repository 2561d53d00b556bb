"""A race is fair, and its verdict says no more than was measured."""

from dataclasses import replace

import numpy as np
import pytest

from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.model.trained import Measure
from rnn_core.training.measuring import Verdict
from rnn_core.training.race import Runner, outcome
from rnn_core.training.recipe import Recipe
from rnn_core.training.symptoms import Symptoms
from rnn_core.training.trainer import Progress, Trainer, train_together
from tests.support import CELLS


def trainers_for(task, cells=CELLS, **choices):
    dataset = BUILT_IN[task].dataset()
    dataset = replace(dataset, examples=dataset.examples[:1500])
    recipe = Recipe(**BUILT_IN[task].recipe | {"max_seconds": 600} | choices)
    return [Trainer(dataset, replace(recipe, cell=cell)) for cell in cells]


def raced(trainers):
    list(train_together(trainers, lambda: False))
    return outcome([Runner.of(trainer.recipe.cell, trainer) for trainer in trainers])


def test_all_get_the_same_batches_even_if_one_fits_only_smaller_ones():
    trainers, fed = trainers_for("negation", dropout=0.2, max_steps=50), {cell: [] for cell in CELLS}
    trainers[-1].batch_size = 16
    for trainer in trainers:

        def recording(rows, rate, cell=trainer.recipe.cell, step=trainer._step):
            fed[cell].append(rows.tolist())
            return step(rows, rate)

        trainer._step = recording
    raced(trainers)
    assert fed["rnn"] == fed["gru"] == fed["lstm"]
    assert [len(fed["rnn"]), max(map(len, fed["rnn"]))] == [50, 16]


@pytest.mark.parametrize("seed", range(3))
def test_counting_tells_the_cells_apart(seed):
    result = raced(trainers_for("counting", seed=seed, max_steps=150))
    assert (result.winner, result.by, len(result.reasons)) == ("lstm", "score", 2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.thorough
def test_parity_is_beyond_a_cell_whose_gates_ignore_its_state(seed):
    trainers = trainers_for("parity", ["gru", "min_gru", "linear_attention"], seed=seed, max_steps=400)
    result = raced(trainers)
    scores = [trainer.final_verdict().measure.value for trainer in trainers]
    assert (result.winner, scores[0], max(scores[1:]) < 0.65) == ("gru", 1, True)
    assert all("no say in its own update" in reason for reason in result.reasons)


@pytest.mark.thorough
def test_a_matrix_can_hold_the_pairs_that_a_vector_cannot():
    trainers = trainers_for("key_value", ["shifted_attention", "lstm"], max_steps=200, validation=0.1)
    result = raced(trainers)
    scores = [trainer.final_verdict().measure.value for trainer in trainers]
    assert (result.winner, scores[0] > 0.9, scores[1] < 0.3) == ("shifted_attention", True, True)


def test_the_others_race_on_when_one_overflows():
    trainers = trainers_for("negation", max_steps=80)
    trainers[0].weights["head.W"][:] = np.nan
    result = raced(trainers)
    assert [trainer.steps for trainer in trainers] == [1, 80, 80]
    assert f"{CELLS[0]} dropped out at step 1, when its numbers overflowed." in result.reasons


def runner(name, right, *, of=500, at=100, loss=0.1, parameters=100, **measured):
    """It is at the baseline until step `at`, and then has `right` examples right."""

    def verdict(count):
        return Verdict(loss, Measure("accuracy", count / of, 0.5, "a coin", of), np.arange(of) < count)

    looks = [
        Progress(step, 0, 0, loss, 1, verdict(right if step >= at else of // 2))
        for step in range(10, 401, 10)
    ]
    final = looks[-1].held_out
    return Runner(name, parameters, looks, replace(final, marks=final.marks.astype(float)), **measured)


@pytest.mark.parametrize(
    ("runners", "winner", "said"),
    [
        ([runner("A", 400), runner("B", 490)], "B", "B wins on accuracy: 98.0%, against 80.0% for A."),
        ([runner("A", 500, at=300), runner("B", 500)], "B", "100 for B and 300 for A"),
        ([runner("A", 500), runner("B", 500, at=120)], None, "A tie"),
        ([runner("A", 499), runner("B", 500), runner("C", 300), runner("D", 498)], None, "Too close to call"),
        ([runner("A", 250), runner("B", 270)], None, "not clearly better than the baseline"),
        ([runner("A", 1, of=3), runner("B", 3, of=3)], None, "No winner"),
    ],
)
def test_a_winner_is_named_only_for_a_clear_lead(runners, winner, said):
    result = outcome(runners)
    assert (result.winner, said in result.headline) == (winner, True)


@pytest.mark.parametrize(
    ("loser", "leader", "cause"),
    [
        ({"before": Symptoms(reach=1e-4)}, {}, "vanished. Before training, 0.01% of it"),
        ({"before": Symptoms(reach=1e-4)}, {"after": Symptoms(reach=1e-3)}, "Nothing that was measured"),
        ({"loss": 0.01}, {}, "by heart"),
        ({"after": Symptoms(full_share=0.4)}, {"after": Symptoms(greatest_state=9)}, "ran out of room"),
        ({}, {"after": Symptoms(carried=1000)}, "less room to remember in"),
        ({"parameters": 30}, {}, "30 parameters, against 100"),
        ({"is_still_improving": True}, {}, "a longer race"),
    ],
)
def test_a_reason_is_given_only_if_the_measurements_bear_it_out(loser, leader, cause):
    [reason] = outcome([runner("A", 400, **{"loss": 0.5} | loser), runner("B", 490, **leader)]).reasons
    assert cause in reason
