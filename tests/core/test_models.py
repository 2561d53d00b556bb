"""Model files, the built-in models, and what their units mean."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save

import rnn_core
from app.storage.models import BUILT_IN
from rnn_core import Edit, InputError
from rnn_core.analysis.units import passages_plan, rank_units, search_units
from rnn_core.explain.addresses import Address
from rnn_core.explain.nudging import check_gradient
from rnn_core.importers.examples import example_of
from rnn_core.model import native, shipped

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1.safetensors"


def built_in(name):
    return rnn_core.load(name)


def test_a_version_1_file_opens_and_says_what_it_always_said():
    """The fixture is never to be written again."""
    model = rnn_core.load(VERSION_1)
    trace = rnn_core.trace(["Good night!"], model=model)
    assert (model.card.name, trace.predictions) == ("Greetings", ["bonne nuit !"])
    assert trace.values["y"][0, 0].max() == pytest.approx(0.974078, abs=1e-5)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_model_has_a_whole_card_right_gradients_and_survives_a_save(name, tmp_path):
    model = built_in(name)
    card = model.card
    assert all([card.description, card.data, card.credit, card.weaknesses])
    trace = rnn_core.trace(**example_of(model), model=model, dtype="float64")
    assert check_gradient(
        trace, Address("weights", model.network.weights[1].name, (0,) * len(model.network.weights[1].shape))
    ).agrees

    (path := tmp_path / "copy").write_bytes(native.to_bytes(model))
    copy = rnn_core.load(path)
    assert (copy.network, copy.interface, copy.card) == (model.network, model.interface, card)
    assert all(np.array_equal(copy.weights[each], weight) for each, weight in model.weights.items())


def test_the_shipped_weights_stay_under_14_mb():
    assert sum(path.stat().st_size for path in shipped.FOLDER.glob("*.safetensors")) < 14_000_000
    assert shipped.path_of("translator").stat().st_size < 6_000_000


@pytest.mark.parametrize(
    ("name", "text", "answer"),
    [
        ("sentiment", "a wonderful little film", "positive"),
        ("sentiment", ["Awful", "SERVICE"], "negative"),
        ("entities", "weather in Norway tomorrow", ["O", "O", "B-country", "B-timeRange"]),
        ("translate", "Where is my car?", "où est ma voiture ?"),
        ("translator", "Where is my car?", "où est ma voiture ?"),
        ("reverse", "271828182845904", "409548281828172"),
        ("dates", "Monday, July 21, 1969", "lundi 21 juillet 1969"),
        ("counter", "aabbb", ["a", "a", "a", "even", "b"]),
        ("brackets", "())(", "unbalanced"),
        ("recall", "c3141592653", "c"),
    ],
)
def test_the_built_in_models_answer(name, text, answer):
    assert rnn_core.trace([text], model=built_in(name)).predictions == [answer]


def test_measurements_are_given_in_their_own_units():
    trace = rnn_core.trace(inputs=[[[47, 14.8, 218, 5100]]], model=built_in("penguins"))
    assert trace.predictions == ["Gentoo"]
    assert np.abs(trace.values["x"]).max() < 2


def rewritten(change):
    with safe_open(VERSION_1, "numpy") as file:
        metadata = file.metadata()
    described, weights = json.loads(metadata["model"]), load_file(VERSION_1)
    change(metadata, described, weights)
    return save(weights, metadata | {"model": json.dumps(described)})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda metadata, *_: metadata.update(version="3"), "newer RNN Lens"),
        (lambda metadata, *_: metadata.pop("format"), "no weights of an nn.RNN"),
        (lambda _, described, __: described["layers"][1].update(type="os.system"), "damaged"),
        (lambda _, described, __: described["layers"][1].update(inputs=99), "do not fit"),
        (lambda _, described, __: described["interface"]["vocabulary"].update(far=10**6), "do not fit"),
        (lambda *parts: parts[2].pop("head.b"), "lacks head.b"),
        (lambda *parts: parts[2].update({"head.b": parts[2]["head.b"] * np.nan}), "NaN"),
    ],
)
def test_a_wrong_file_is_told_why(change, cause, tmp_path):
    (path := tmp_path / "model").write_bytes(rewritten(change))
    with pytest.raises(InputError, match=cause):
        rnn_core.load(path)


def test_any_wrong_field_is_refused_or_harmless(tmp_path):
    random, outcomes = Random(0), set()

    def spoil(_, described, __):
        part = random.choice([*described["layers"], described["interface"], described["card"], described])
        part[random.choice(list(part))] = random.choice(
            [None, 0, -1, 3, 10**30, "", "final", "feedback", "decoder", [], {}, True]
        )

    for _ in range(400):
        (path := tmp_path / "model").write_bytes(rewritten(spoil))
        try:
            outcomes.add(len(rnn_core.trace(["good night"], model=rnn_core.load(path)).predictions))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {1, "refused"}


def test_a_stored_model_keeps_its_design_but_takes_another_batch():
    model = built_in("recall")
    assert rnn_core.trace(["a1", "b"], model=model, padding="pre").mask[1].tolist() == [False, True]
    with pytest.raises(InputError, match="its own units"):
        rnn_core.trace(["a1"], model=model, units=3)


def test_the_ranking_is_what_silencing_each_unit_does():
    model, texts = built_in("entities"), ["snow in Norway"]
    ranking = rank_units(rnn_core.trace(texts, model=model), "rnn0_back", 0, 2)
    assert ranking.answer == "B-country"
    assert [each.without for each in ranking.units] == sorted(each.without for each in ranking.units)
    for each in ranking.units[:3]:
        silent = rnn_core.trace(texts, model=model, edits=[Edit("rnn0_back.h", (None, None, each.unit), 0)])
        assert each.without == pytest.approx(
            silent.values["y"][0, 2, model.interface.labels.index("B-country")], abs=1e-5
        )


def test_a_unit_of_the_counter_follows_the_count():
    text = "aaaaaabbbbbbbbaa"
    trace = rnn_core.trace([text], model=built_in("counter"))
    count = np.cumsum([1 if letter == "a" else -1 for letter in text])
    painted = [search_units(trace, None, "rnn0.c", unit, 0, None, 0.3).rows[0].values for unit in (0, 1)]
    assert max(abs(np.corrcoef(count, values)[0, 1]) for values in painted) > 0.98


@pytest.mark.parametrize("name", ["rnn0.h", "rnn0_back.h"])
def test_a_span_finds_passages_of_its_kind(name):
    model = built_in("entities")
    model = replace(
        model, card=replace(model.card, passages=["is it hot here", "will it rain in Kenya now", "at 5 pm"])
    )
    trace = rnn_core.trace(["will it snow in Norway today"], model=model)
    best = search_units(trace, passages_plan(trace.plan), name, 0, 0, (4, 5), 0.3).passages[0]
    assert best.tokens[slice(*best.span)] == ["kenya"]
