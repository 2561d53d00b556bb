"""The training loop, and the scores that it reports."""

from dataclasses import replace

import numpy as np
import pytest

import rnn_core
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.data.text import Spacing, words
from rnn_core.network import optimizers
from rnn_core.training.encoding import split
from rnn_core.training.measuring import entity_f1
from rnn_core.training.recipe import Recipe, recipe_for
from rnn_core.training.trainer import Trainer
from tests.support import CELLS, assert_close


def trainer_for(task, **choices):
    built_in = BUILT_IN[task]
    dataset = built_in.dataset()
    dataset = replace(dataset, examples=dataset.examples[:1500])
    return Trainer(
        dataset,
        recipe_for(dataset.task, dataset.kind, built_in.recipe | {"max_seconds": 600} | choices),
    )


TRAINED_ELSEWHERE = ("shakespeare", "reverse")  # in test_language.py and test_attention.py


def trained(task, **choices):
    trainer = trainer_for(task, **choices)
    return trainer, list(trainer.run())


@pytest.mark.parametrize(
    "task", [name for name in BUILT_IN if BUILT_IN[name].task != "forecast" and name not in TRAINED_ELSEWHERE]
)
def test_each_task_is_learned_better_than_by_its_baseline(task):
    trainer, looks = trained(task, max_steps=500 if task == "dates" else 80 if BUILT_IN[task].kind else 250)
    score = trainer.best_model().card.score
    assert looks[-1].held_out.loss < 0.85 * trainer.parts.judge.baseline_loss
    assert score.value < score.baseline - 0.5 if task == "names" else score.value > score.baseline + 0.1


@pytest.mark.parametrize("cell", CELLS)
def test_every_option_together_still_learns(cell):
    options = {"layers": 2, "bidirectional": True, "dropout": 0.1, "recurrent_dropout": 0.1, "chunk": 5}
    _, looks = trained("counting", cell=cell, optimizer="sgd", learning_rate=0.5, max_steps=60, **options)
    assert looks[-1].held_out.loss < 0.7 * looks[0].held_out.loss


def test_the_seed_decides_the_weights():
    first, again, other = (
        trained("negation", dropout=0.2, max_steps=20, seed=seed)[0].weights for seed in (1, 1, 2)
    )
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not np.array_equal(first["head.W"], other["head.W"])


def test_no_gradient_reaches_the_first_letter_across_a_cut():
    def moved(**options):
        trainer = trainer_for("recall", max_steps=3, **options)
        row = trainer.interface.vocabulary["a"]
        before = trainer.weights["embedding"][row].copy()
        list(trainer.run())
        return not np.array_equal(before, trainer.weights["embedding"][row])

    assert (moved(), moved(chunk=4)) == (True, False)


def test_a_clipped_step_is_as_long_as_the_rate_times_the_clip():
    trainer = trainer_for("negation", optimizer="sgd", learning_rate=2, clip=0.01, max_steps=1)
    before = trainer.weights
    list(trainer.run())
    assert optimizers.norm({name: trainer.weights[name] - before[name] for name in before}) == pytest.approx(
        0.02, 1e-3
    )


def test_adam_follows_its_published_equations():
    weights, adam = {"w": np.ones(5)}, optimizers.Adam()
    expected, mean, square = np.ones(5), 0, 0
    for step, gradient in enumerate(np.random.default_rng(0).normal(size=(70, 5)), start=1):
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        expected -= 0.01 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        adam.step(weights, {"w": gradient.copy()}, 0.01)
    assert_close(weights["w"], expected)


def test_stopping_keeps_the_best_weights_and_not_the_last():
    trainer = trainer_for("negation")
    looks = []
    for look in trainer.run(lambda: len(looks) >= 10):
        looks.append(look)
        if len(looks) == 10:
            trainer.weights["head.W"] *= -1
    assert trainer.ending == "stopped"
    model = trainer.best_model()
    texts, labels = zip(*trainer.held_out, strict=True)
    right = np.mean(np.equal(rnn_core.trace(texts, model=model).predictions, labels))
    assert right == model.card.score.value > looks[-1].held_out.measure.value


def test_training_ends_by_itself_when_the_score_stands_still():
    trainer, looks = trained("recall", chunk=2, patience=1, units=2)
    assert trainer.ending == "no_progress"
    assert looks[-1].step > trainer.best_step


def test_exact_match_is_what_a_free_run_gets():
    trainer, _ = trained("dates", max_steps=450)
    model, (texts, answers) = trainer.best_model(), zip(*trainer.held_out, strict=True)
    right = np.mean(np.equal(rnn_core.trace(texts, model=model).predictions, answers))
    assert 0 < right == model.card.score.value < 1


def test_a_tagger_reads_typed_text_as_its_file_was_cut():
    examples = [Example([f"w{at}", "U.S.", "Wi-Fi"], ["O", "B-place", "O"]) for at in range(20)]
    trainer = Trainer(Dataset("Places", "tag", examples), Recipe(units=3, max_steps=1))
    list(trainer.run())
    model = trainer.best_model()
    assert rnn_core.trace(["U.S. Wi-Fi w1!"], model=model).tokens == [["u.s.", "wi-fi", "w1", "!"]]
    assert "few examples" in model.card.weaknesses


def first_of(task, count, **choices):
    dataset = BUILT_IN[task].dataset()
    dataset = replace(dataset, examples=dataset.examples[:count])
    trainer = Trainer(dataset, recipe_for(dataset.task, None, {"max_seconds": 600} | choices))
    list(trainer.run())
    return trainer


@pytest.mark.parametrize(
    ("task", "rows"), [("negation", 12), ("negation", 30), ("negation", 50), ("dates", 20)]
)
def test_a_small_file_is_learned_and_its_score_says_how_little_it_rests_on(task, rows):
    trainer = first_of(task, rows)
    model, (texts, answers) = trainer.best_model(), zip(*trainer.examples, strict=True)
    assert rnn_core.trace(texts, model=model).predictions == list(answers)
    assert (trainer.ending, trainer.best_step) == ("fitted", trainer.steps)
    assert f"too few examples to trust, only {len(trainer.held_out)}." in model.card.weaknesses
    assert set(model.card.texts) <= set(texts)


def test_untrained_weights_are_not_kept_even_when_they_scored_best():
    trainer = trainer_for("negation", optimizer="sgd", learning_rate=-1, max_steps=20)  # uphill
    untrained, *others = trainer.run()
    assert all(untrained.held_out.loss < look.held_out.loss for look in others)
    assert trainer.best_step > 0
    assert "no better than the baseline" in trainer.best_model().card.weaknesses


def test_a_run_that_overflows_at_once_has_no_model():
    trainer = trainer_for("negation", optimizer="sgd", learning_rate=1e300, clip=0)
    list(trainer.run())
    with pytest.raises(rnn_core.InputError, match="overflowed"):
        trainer.best_model()


def test_the_last_weights_can_be_kept_and_so_can_the_best():
    last = trainer_for("negation", optimizer="sgd", learning_rate=-1, max_steps=20, keep="last")
    list(last.run())
    assert np.array_equal(last.best_model().weights["head.W"], last.weights["head.W"])
    best = first_of("dates", 20, keep="best")
    assert 0 < best.best_step < best.steps
    assert "also chose its weights" in best.best_model().card.weaknesses


def test_no_held_out_text_is_trained_on():
    training, held_out = split(BUILT_IN["negation"].dataset(), 0.1, 0)
    assert len(training) + len(held_out) == 6000
    assert {text for text, _ in training}.isdisjoint(text for text, _ in held_out)


def test_an_entity_counts_only_with_both_ends_and_its_kind():
    right = [["B-a", "I-a", "B-a", "O", "I-b"]]
    assert entity_f1(right, right) == 1
    assert entity_f1([["B-a", "I-a", "I-a", "O", "B-b"]], right) == pytest.approx(2 * 1 / (2 + 3))


def test_marks_are_spaced_as_the_examples_space_them():
    french = ["Est-il là ?", "Oui, il est là."]
    assert [Spacing.of(french).join(words(text)) for text in french] == [text.lower() for text in french]
