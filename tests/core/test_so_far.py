"""The guess so far is the answer to an input that ends there, and `opinion` knows what word order does."""

from pathlib import Path

import numpy as np
import pytest

import rnn_core
from rnn_core.analysis import so_far
from rnn_core.analysis.so_far import outputs_so_far
from tests.support import assert_close, exact

IDS = [[3, 1, 4, 2, 5], [2, 6]]


@pytest.mark.parametrize(
    "settings",
    [
        {"cell": "lstm", "layers": 2},
        {"padding": "pre"},
        {"bidirectional": True},
        {"bidirectional": True, "mask": False, "padding": "pre", "pad_embedding": "random"},
        {"bidirectional": True, "mask": False},
        {"attention": "additive", "padding": "pre"},
        {"output": "sigmoid", "outputs": 1},
    ],
    ids=str,
)
def test_it_is_the_answer_to_each_beginning(settings):
    settings = {"readout": "final", "outputs": 3, "vocab_size": 8, "max_len": 5} | settings
    trace = exact(ids=IDS, **settings)
    found = outputs_so_far(trace, range(2))
    for row, ids in enumerate(IDS):
        beginnings = exact(ids=[ids[: count + 1] for count in range(len(ids))], **settings)
        assert_close(found[row][trace.mask[row]], beginnings.values["y"])
    assert np.isnan(found[~trace.mask]).all()


def test_a_held_unit_is_held_in_each_beginning():
    edits = [{"tensor": "rnn0.h", "index": [None, None, 1], "value": 0.9}]
    settings = {"readout": "final", "outputs": 2, "vocab_size": 8, "bidirectional": True, "edits": edits}
    found = outputs_so_far(exact(ids=IDS, **settings), range(1))
    assert_close(found[0, 2], exact(ids=[IDS[0][:3]], **settings).values["y"][0])


def test_where_that_is_too_much_work_it_leaves_steps_out_but_never_the_last(monkeypatch):
    monkeypatch.setattr(so_far, "_MOST_STEPS", 10)
    trace = exact(ids=IDS[:1], readout="final", outputs=2, bidirectional=True)
    [found] = outputs_so_far(trace, range(1))
    assert np.isfinite(found[:, 0]).tolist() == [False, True, False, False, True]
    assert_close(found[-1], trace.values["y"][0])


def test_a_network_with_an_answer_at_each_step_has_none():
    assert outputs_so_far(exact(ids=IDS), range(2)) is None


def test_opinion_on_everyday_sentences_that_were_written_apart_from_its_templates():
    lines = (Path(__file__).parents[1] / "fixtures" / "everyday_opinions.tsv").read_text("utf-8").splitlines()
    texts, labels = zip(*(line.split("\t") for line in lines), strict=True)
    said = rnn_core.trace(list(texts), model=rnn_core.load("opinion")).predictions
    assert len(labels) == 150
    assert np.mean(np.array(said) == labels) >= 0.8
