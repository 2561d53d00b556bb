"""The routes that ask about a run: each answers for every wiring, and refuses as `trace` does."""

import numpy as np
import pytest

from rnn_core import cells
from tests.random_cells import random_cell
from tests.support import CELLS, FOUR_SENTENCES

pytestmark = pytest.mark.anyio

SAYING = {"texts": ["a b c", "d"], "target_texts": ["b d", "c a b"]}
DEEP = {"layers": 2, "bidirectional": True, "dropout": 0.2, "recurrent_dropout": 0.2}
WIRINGS = {
    "aligned": {"texts": FOUR_SENTENCES},
    "one_to_one": {"texts": ["a"], "targets": ["yes"], "model": {"readout": "final"}},
    "unscored": {"texts": FOUR_SENTENCES, "model": DEEP | {"readout": "last_step"}},
    "series": {"inputs": [[[0.1], [0.4], [0.9]], [[0.5]]], "targets": [[0.3, 0.2, None], [1.5]]},
    "feedback": SAYING | {"model": {"readout": "feedback"}, "temperature": 1},
    "decoder": SAYING | {"model": DEEP | {"readout": "decoder"}},
    "dropout": {"texts": FOUR_SENTENCES, "model": {"dropout": 0.3}},
    "carried": {
        "texts": FOUR_SENTENCES,
        "batch": {"padding": "pre"},
        "model": {"mask": False},
        "initial_state": {"rnn0.h": 0.5},
        "loss": {"chunk": 2},
        "stateful": False,
        "edits": [{"tensor": "x", "index": [None, 3], "value": 1}],
    },
    "edited": {
        "texts": FOUR_SENTENCES,
        "loss": {"chunk": 2},
        "edits": [{"swap": [0, 0], "word": "is"}, {"steps": 2}],
    },
}
STATE = {"name": "rnn0.h", "index": [0, 0, 1]}
QUESTIONS = {
    **{
        route: {}
        for route in ("summary", "returns", "padding", "chunks", "code", "bptt", "shares", "vanishing")
    },
    "diagnose": {},
    "state-map": {"flow": True},
    "population": {},
    **dict.fromkeys(("explain", "check", "influence"), STATE),
}


@pytest.fixture
def ask(client):
    async def ask(route, request, status=200):
        response = await client.post(f"/api/v1/{route}", json=QUESTIONS.get(route, {}) | request)
        assert response.status_code == status, (route, response.text[:1000])
        return response.json()

    return ask


@pytest.mark.parametrize("wiring", WIRINGS)
@pytest.mark.parametrize("cell", CELLS)
async def test_every_question_is_about_the_same_run_as_the_trace(ask, cell, wiring):
    request = WIRINGS[wiring] | {"dtype": "float64"}
    request["model"] = request.get("model", {}) | {"cell": cell}
    trace = await ask("trace", request)
    has_no_program = wiring == "carried"  # it holds a value
    answers = {
        route: await ask(route, request, 422 if route == "code" and has_no_program else 200)
        for route in QUESTIONS
    }

    assert answers["summary"]["page"]["parameters"] == trace["parameters"]
    assert answers["explain"]["entry"]["value"] == trace["values"]["rnn0.h"][0][0][1]
    assert answers["check"]["computed"] == trace["gradients"]["rnn0.h"][0][0][1]
    assert answers["check"]["agrees"] or wiring == "edited"
    whole = np.array(trace["gradients"][answers["bptt"]["name"]])[0, :, 0]
    assert np.sum(answers["bptt"]["entries"], axis=0) == pytest.approx(whole, abs=1e-12)
    assert sum(answers["shares"]["entries"]) == pytest.approx(
        trace["weight_gradients"]["rnn0.W_h"][0][0], abs=1e-12
    )
    assert [curve["lengths"][0] for curve in answers["vanishing"]["curves"] if curve["state"] == "h"] == (
        pytest.approx([1, 1, 1])
    )
    assert all(each["distance"] < 1e-12 for each in answers["padding"]["variants"] if each["mask"])


ANY_CELL = {
    **{name: {"cell": name} for name in cells.CELLS if name not in cells.CLASSIC},
    **{f"random {seed}": {"equations": random_cell(seed)} for seed in range(6)},
    "one number": {
        "equations": "s = sigmoid(s_prev + sum(x))\nM = sigmoid(M_prev + outer(b, x @ W))\nh = s * b"
    },
    "no weights, and a pole": {"equations": "h = log(h_prev + sum(x))"},
}


@pytest.mark.parametrize("cell", ANY_CELL)
async def test_every_question_is_answered_of_any_cell(ask, cell):
    wiring = [{"bidirectional": True}, {"readout": "decoder", "dropout": 0.2}, {"layers": 2, "mask": False}]
    model = ANY_CELL[cell] | wiring[list(ANY_CELL).index(cell) % 3]
    request = {"texts": ["a b c d e f g h i j k", "b a", "c"], "model": model, "dtype": "float64"}
    if "readout" in model:
        request["target_texts"] = ["b d", "c a b", "a"]
    trace = await ask("trace", request)
    states = [name for name in trace["final"] if name.startswith("rnn0.")]

    for framework, status in (("numpy", 200), ("pytorch", 200), ("keras", 422)):
        await ask("code", request | {"framework": framework}, status)
    assert (await ask("summary", request))["page"]["parameters"] == trace["parameters"]
    own = (await ask("vanishing", request))["curves"][4:]
    assert set() < {f"rnn0.{curve['state']}" for curve in own} <= set(states)
    returned = (await ask("returns", request | {"return_state": True}))["keras"]
    shapes = [list(np.shape(trace["final"][name])) for name in states]
    assert [each["shape"] for each in returned[1 : 1 + len(states)]] == shapes
    await ask("parity", request | {"expected": "[0.5]"}, 422)
    weight = next(name for name in trace["weights"] if "." in name)
    await ask("shares", request | {"name": weight})

    for name in states:
        value = np.array(trace["values"][name], float)
        last = [size - 1 for size in value.shape[2:]]
        entry = {"name": name, "unit": value[0, 0].size - 1}
        triangle = await ask("bptt", request | entry)
        gradient = np.array(trace["gradients"][name], float)[0, :, *last]
        if np.isfinite(gradient).all():
            assert triangle["summed_entries"] == pytest.approx(gradient, rel=1e-6, abs=1e-9)
        painted = await ask("units", request | entry | {"span": [1, 2]})
        np.testing.assert_array_equal(np.array(painted["rows"][0]["values"], float), value[0, :, *last])
        await ask("influence", request | {"name": name, "index": [0, 2, *last]})

    holds = [
        {"tensor": tensor, "index": [None, 0], "value": 0.5}
        for name in states
        for tensor in (name, f"{name}0")
    ]
    for route in ("padding", "chunks", "diagnose"):
        await ask(route, request | {"edits": [*holds, {"steps": 1}]})
    await ask("ranking", request, 422 if "pole" in cell else 200)


async def test_the_gradient_is_followed_along_a_state_that_the_next_step_reads(ask):
    request = {"texts": ["a b c d e"], "model": {"equations": "S = S_prev + outer(b, x @ W)\nh = b @ S"}}
    assert not (await ask("bptt", request))["is_remembered"]
    chunks = await ask("chunks", request)
    assert chunks["followed"] == "rnn0.S"
    reached = [np.count_nonzero(each["gradient_norms"]) for each in chunks["variants"]]
    assert reached == [5, 1, 1]  # the last chunk has one step
    assert (await ask("vanishing", request))["without_effect"] == ["weight_scale", "gate_bias", "activation"]


async def test_every_question_is_in_the_schema_with_its_reply(client, ask):
    schema = (await client.get("/openapi.json")).json()
    for route in QUESTIONS:
        reply = schema["paths"][f"/api/v1/{route}"]["post"]["responses"]["200"]["content"]["application/json"]
        fields = schema["components"]["schemas"][reply["schema"]["$ref"].rpartition("/")[2]]["properties"]
        assert fields.keys() == (await ask(route, {"texts": ["a b"]})).keys()


@pytest.mark.parametrize("route", QUESTIONS)
async def test_every_question_refuses_bad_and_oversized_runs(ask, route):
    [fault] = (await ask(route, {"texts": ["a", ""]}, 422))["detail"]
    assert fault["loc"] == ["body", "texts", 1]
    await ask(route, {"texts": ["a"], "colour": "red"}, 422)
    await ask(route, {"texts": ["a"] * 1025}, 413)


@pytest.mark.parametrize(
    ("route", "fields", "status", "said"),
    [
        *((route, {"row": 4}, 422, "row") for route in ("returns", "padding", "chunks", "bptt", "vanishing")),
        ("explain", {"name": "rnn0.c"}, 422, "It has: x, "),
        ("explain", {"index": [0, 9, 0]}, 422, "rnn0.h is 4×4×4"),
        ("check", {"name": "y"}, 422, "Choose a weight"),
        ("bptt", {"unit": 4}, 422, "unit"),
        ("shares", {"name": "embedding"}, 422, "every step"),
        ("influence", {"name": "x"}, 422, "output or state"),
        ("code", {"edits": [{"tensor": "rnn0.h", "value": 0}]}, 422, "Undo that edit"),
        ("code", {"model": {"units": 1024}}, 413, "1,000,000"),
        ("bptt", {"texts": ["a " * 3000]}, 413, "5,000,000"),
        ("vanishing", {"model": {"units": 2048}, "conditions": {"steps": 4096}}, 413, ""),
        ("trace", {"edits": [{"tensor": "rnn0.W_h"}]}, 422, "value"),
        ("trace", {"edits": [{"swap": [0, 0], "word": "a zebra"}]}, 422, "zebra"),
        ("trace", {"model": {"readout": "feedback", "bidirectional": True}}, 422, "direction"),
    ],
)
async def test_a_question_that_cannot_be_answered_says_why(ask, route, fields, status, said):
    [fault] = (await ask(route, {"texts": FOUR_SENTENCES} | fields, status))["detail"]
    assert said in fault["msg"]
