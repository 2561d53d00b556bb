"""Running text: how it is read, trained on and scored, beside n-grams. And sub-words, BLEU and chrF."""

import gzip
import math
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import rnn_core
from rnn_core import InputError
from rnn_core.analysis.jobs import jobs_of
from rnn_core.analysis.surprise import surprise
from rnn_core.data import subwords, text
from rnn_core.data.ngrams import NGrams
from rnn_core.data.sets import running
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks.builtin import FILES
from rnn_core.model import native
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.losses import Objective, score
from rnn_core.training.lookup import Shortcut
from rnn_core.training.overlap import bleu, chrf
from rnn_core.training.recipe import recipe_for
from rnn_core.training.streams import Carry, Stream
from rnn_core.training.trainer import Trainer
from tests.support import CELLS, assert_close, exact, random_weights, recorded

PLAYS = gzip.decompress((FILES / "shakespeare.txt.gz").read_bytes()).decode()
PROSE = "It was late. The lamp had gone out, and nobody in the house was willing to go down and light it. "


@pytest.fixture(scope="module")
def shakespeare():
    return rnn_core.load("shakespeare")


@pytest.mark.parametrize(
    ("content", "task"),
    [
        (PLAYS[:5000], "stream"),
        (PLAYS[:5000].replace("\n", "\r\n"), "stream"),
        (PROSE * 30, "stream"),
        ("\n\n".join([PROSE * 4] * 5), "stream"),
        ("\n".join(re.findall(".{1,60} ", PROSE * 30)), "stream"),
        ("def f(x):\n    y = x + 1\n    return y\n" * 20, "stream"),
        ("anna\nbo\n\ncarl\ndora\n\neve\nfay\n", "generate"),
        ("\n\n".join(f"This is sentence {'la' * at}." for at in range(30)), "generate"),
        ("\n".join(f"the return of the {'la' * at}" for at in range(30)), "generate"),
    ],
    ids=range(9),
)
def test_running_text_is_told_from_a_list_and_can_be_read_as_either(content, task):
    dataset, account = read_dataset(content.encode(), "a.txt", Hints())
    assert (dataset.task, [note.code for note in account.notes]) == (
        task,
        ["stream"] if task == "stream" else [],
    )
    stream, _ = read_dataset(content.encode(), "a.txt", Hints("stream"))
    assert running.joined(stream.examples) == content.replace("\r", "")
    lines, account = read_dataset(content.encode(), "a.txt", Hints("generate"))
    assert not any("\n" in example.source for example in lines.examples)
    assert ("list" in [note.code for note in account.notes]) == (task == "stream")


def trainer_for(content, tokenizer=None, **choices):
    dataset, _ = read_dataset(content.encode(), "a.txt", Hints("stream", tokenizer=tokenizer))
    return Trainer(dataset, recipe_for("stream", None, {"units": 12, "embed_dim": 6} | choices))


def test_windows_with_a_carried_state_equal_one_pass():
    trainer = trainer_for(PLAYS[:700])
    stream = Stream.of(trainer.examples, trainer.interface, 7)
    carry, losses = Carry(), []
    for rows in stream.batches(1):
        feed, objective = stream.take(rows)
        run = trainer.network.forward(carry.into(feed, rows), trainer.weights)
        carry = Carry(rows, trainer.network.final_states(run))
        losses += score(run.values, objective).step_losses[objective.counted].tolist()
    whole = rnn_core.trace(running.joined(trainer.examples), model=trainer.current_model())
    assert_close(losses, whole.step_losses[0, :-1], 1e-5)

    batches = list(stream.batches(4, np.random.default_rng(0)))
    assert sorted(np.concatenate(batches)) == list(range(len(stream)))
    assert all(((b - a[: len(b)]) % len(stream) == 1).all() for a, b in pairwise(batches))


def test_training_carries_the_state_across_windows():
    """After "a.." comes "A", and after "b.." comes "B". Most windows of 5 hold only one of the two."""
    letters = np.random.default_rng(0).choice(["a", "b"], 1500)
    content = "".join(f"{letter}..{letter.upper()}" for letter in letters)
    trainer = trainer_for(content, chunk=5, max_steps=200, learning_rate=0.03, cell="gru")
    list(trainer.run())
    assert trainer.best_model().card.score.value < 0.3  # a quarter of a bit is the least


@pytest.mark.parametrize("tokenizer", ["characters", "words", "subwords"])
def test_the_score_is_on_the_last_tenth_which_nothing_else_has_seen(tokenizer, load):
    content = PLAYS[:2700] + "zq 9\n" * 60
    trainer = trainer_for(content, tokenizer, max_steps=3, max_words=150)
    list(trainer.run())
    model = load(native.to_bytes(trainer.best_model()))
    assert "9" not in model.interface.vocabulary
    assert "9" not in "".join(model.card.passages + model.card.texts)
    tested = rnn_core.trace(content[2700:], model=model)
    assert tested.tokens[0].count("\n") == 60
    assert model.card.score.examples == len(tested.tokens[0]) - 1
    assert model.card.score.value == pytest.approx(
        tested.loss / model.card.score.examples / math.log(2), 1e-5
    )
    assert_close(model.ngrams.counts, trainer.parts.ngrams().counts)
    assert len(rnn_core.trace([""], model=model, max_steps=50, temperature=5).chosen[0].nonzero()[0]) == 50


def test_too_little_running_text_is_refused():
    with pytest.raises(InputError, match="needs 100 characters"):
        trainer_for("To be.")


@pytest.mark.parametrize("cell", CELLS)
def test_the_lookup_gives_the_gradients_of_a_trace(cell):
    settings = {"ids": [[1, 2, 1, 3], [3, 3, 0, 0]], "cell": cell, "layers": 2, "activation": "relu"}
    trace = exact(**settings, weights=random_weights(exact(**settings), np.random.default_rng(0)))
    _, back = Shortcut(trace.network).differentiate(trace.weights, trace.feed, trace.scoring)
    assert "rnn0.from_x" not in back.forward.values
    assert back.weight_gradients.keys() == trace.weight_gradients.keys()
    for name, gradient in trace.weight_gradients.items():
        assert_close(back.weight_gradients[name], gradient, name=name)


def test_smoothing_pulls_toward_a_target_that_is_spread():
    logits, counted = np.array([[1.0, -2, 0.5, 0]]), np.ones(1, bool)
    scored = score({"logits": logits}, Objective("softmax", np.array([2]), counted, smoothing=0.2))
    assert_close(scored.d_logits, scored.y - [0.05, 0.05, 0.85, 0.05])


def test_shakespeare_and_the_ngrams_on_the_last_tenth(shakespeare):
    ids = np.array([shakespeare.interface.vocabulary[letter] for letter in PLAYS[int(0.9 * len(PLAYS)) :]])
    assert shakespeare.ngrams.bits(ids).mean(axis=1)[[0, 1, 4]] == pytest.approx([4.83, 3.59, 2.41], abs=0.02)
    assert shakespeare.card.score.examples == len(ids) - 1
    # A fifth of it, from all over.
    rows = ids[:110_000].reshape(20, -1)[:, :1000]
    logits = shakespeare.network.forward(Feed(Batch(rows > 0, rows)), shakespeare.weights).values["logits"]
    loss = score({"logits": logits[:, :-1]}, Objective("softmax", rows[:, 1:], rows[:, 1:] > 0)).loss
    assert loss / rows[:, 1:].size / math.log(2) == pytest.approx(shakespeare.card.score.value, abs=0.06)
    assert shakespeare.card.score.value <= 2.2


def test_shakespeare_writes_speeches_of_several_lines(shakespeare):
    [written] = rnn_core.generate(shakespeare, "ROMEO:", max_steps=600, temperature=0.7)
    assert len(written) == 606
    assert written.startswith("ROMEO:\n")
    assert re.search(r"\n\n[A-Za-z ]+:\n(.+\n){2,}", written)


def test_an_ngram_model_adds_up_to_one_and_backs_off():
    counted = NGrams.of([np.array([1, 2, 3, 2, 3, 0]), np.array([1, 3, 3, 0])], 5)
    for context in ([1], [1, 2, 3], [4, 4], [3, 2, 3, 2, 3]):
        chances = [2 ** -counted.bits(np.array([*context, last]))[:, -1] for last in range(5)]
        assert_close(np.sum(chances, axis=0), np.ones(5))
    # 3 is 4 of the 8 tokens, which are of 3 kinds. It follows 2 both times.
    unigram = (4 + 3 / 5) / (8 + 3)
    assert_close(2 ** -counted.bits(np.array([2, 3]))[:2, 0], [unigram, (2 + unigram) / (2 + 1)])


def test_counts_that_do_not_fit_are_refused(load):
    model = rnn_core.load("names")
    spoilt = replace(model, ngrams=replace(model.ngrams, grams=model.ngrams.grams + 100))
    with pytest.raises(InputError, match="n-grams do not fit"):
        load(native.to_bytes(spoilt))


def test_surprise_is_the_loss_of_the_trace_in_bits(shakespeare):
    trace = rnn_core.trace(["O\r\n\nRoméo\n"], model=shakespeare)
    read = surprise(trace.plan, 0, "rnn0.c", 7)
    assert "".join(token.written for token in read.tokens) == "O\n\nRoméo\n"
    assert [token.written for token in read.tokens if token.is_unknown] == ["é"]
    assert trace.step_losses[0, -1] == 0
    assert_close([token.bits for token in read.tokens[1:]], trace.step_losses[0, :-1] / math.log(2), 1e-5)
    assert_close([token.value for token in read.tokens], trace.values["rnn0.c"][0, :, 7], 1e-6)
    assert read.next[0].token == trace.predictions[0][-1]
    assert [rival.title for rival in read.rivals][:2] == ["This network", "5-gram"]
    assert read.rivals[0].perplexity == pytest.approx(math.exp(trace.loss / 8), 1e-5)


def test_a_list_model_scores_its_first_letter_and_an_untrained_one_has_no_ngram():
    read = surprise(rnn_core.trace(["anna"], model=rnn_core.load("names")).plan, 0)
    assert (read.scored, "<end>" in [guess.token for guess in read.next]) == (4, True)
    read = surprise(exact(["a b c", "b"], padding="pre").plan, 1)
    assert (read.tokens[0].step, read.rivals) == (2, [])
    assert [rival.title for rival in surprise(exact(["a b c"]).plan, 0).rivals] == [
        "This network",
        "Blind guess",
    ]


@pytest.mark.parametrize("settings", [{"bidirectional": True}, {"readout": "final"}, {"targets": [[0, 2]]}])
def test_what_is_no_language_model_is_not_scored_as_one(settings):
    with pytest.raises(InputError, match="for a language model"):
        surprise(exact(["a b"], **settings).plan, 0)


def test_the_units_with_a_job_do_it_on_other_text(shakespeare):
    jobs = {job.title: job for job in jobs_of(shakespeare).jobs}
    passage = PLAYS[-3000:]
    values = rnn_core.trace(passage, model=shakespeare).values
    speakers = np.zeros(len(passage))
    for name in re.finditer(r"^[A-Z ]+(?=:$)", passage, re.MULTILINE):
        speakers[name.start() : name.end()] = 1
    columns = [at - passage.rfind("\n", 0, at + 1) for at in range(len(passage))]
    for title, measure in (("position in the line", columns), ("inside a speaker's name", speakers)):
        job = jobs[title]
        assert np.corrcoef(values[job.name][0, :, job.unit], measure)[0, 1] / job.correlation > 0.8


def test_sub_words_spell_any_word_and_join_up_again():
    french = ["J'aime l'été.", "Il lisait, elle lit.", "Aimez-vous lire ?", "Elles lisaient l'été."] * 2
    known = subwords.learned(Counter(word for line in french for word in text.words(line)), 60)
    assert text.split("l'été", "subwords", known) == ["l'", "été"]
    for line in [*french, "Il l'aimait, zut ?"]:
        assert text.Spacing.of(french).join(text.split(line, "subwords", known), "subwords") == line.lower()
    with pytest.raises(InputError, match="learned in training"):
        exact(["a"], tokenizer="subwords")


@pytest.mark.parametrize("case", recorded("overlap"), ids=lambda case: case["name"])
def test_bleu_and_chrf_agree_with_sacrebleu(case):
    ours = [100 * measure(case["answers"], case["references"]) for measure in (bleu, chrf)]
    assert ours == pytest.approx([case["BLEU"], case["chrF"]], abs=1e-9)
