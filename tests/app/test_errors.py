"""Every refusal says where the fault is and why, and never repeats the input."""

import json
import threading

import anyio
import pytest

from app.http.workload import Lane
from app.schemas.response import ErrorReply
from rnn_core import limits

pytestmark = pytest.mark.anyio

TEXT = {"texts": ["a b"]}
SECRET = "not-to-be-repeated"


def only_problem(reply):
    (problem,) = ErrorReply.model_validate(reply).detail
    return problem


@pytest.mark.parametrize(
    ("body", "loc", "cause"),
    [
        ({"text": ["a"]}, ["text"], "no such field"),
        (TEXT | {"model": {"Units": 3}}, ["model", "Units"], "no such field"),
        (TEXT | {"model": {"units": 0}}, ["model", "units"], "1 or more"),
        (TEXT | {"model": {"units": True}}, ["model", "units"], "whole number"),
        (TEXT | {"model": {"cell": "cnn"}}, ["model", "cell"], "'rnn', 'lstm', 'gru'"),
        (TEXT | {"model": {"vocab_size": 2}}, ["model", "vocab_size"], "3 or more"),
        (TEXT | {"loss": {"steps": [2]}}, ["loss", "steps"], "from 0 to 1"),
        (TEXT | {"vocabulary": {"Paris": -1}}, ["vocabulary", "Paris"], "0 or more"),
        (TEXT | {"vocabulary": {"[UNK]": "1"}}, ["vocabulary", "[UNK]"], "whole number"),
        ({"texts": "a b"}, ["texts"], "list"),
        ({"texts": ["a", ""]}, ["texts", 1], "is empty"),
        ({"ids": [[1, -1]]}, ["ids", 0, 1], "0 or more"),
        ({"ids": [[1], []]}, ["ids", 1], "at least one step"),
        ({"inputs": [[1, 2]]}, ["inputs", 0, 0], "list"),
        ({"inputs": [[[1], [1, 2]]]}, ["inputs", 0], "same length"),
        ({"inputs": [[[1]], [[1, 2]]]}, ["inputs", 1], "2 features"),
        ({"inputs": [[[1e39]]]}, ["inputs", 0, 0, 0], "too large for float32"),
        (TEXT | {"weights": {"rnn0.W_h": [[1, 2]]}}, ["weights", "rnn0.W_h"], "must be 4×4"),
        (TEXT | {"weights": {"rnn0.W_h": [[1, "2"]]}}, ["weights", "rnn0.W_h", 0, 1], "number"),
        (TEXT | {"weights": {"Wh": [1]}}, ["weights"], "It has: embedding, rnn0.W_x"),
        (TEXT | {"initial_state": {"rnn0.h": [[0]]}}, ["initial_state", "rnn0.h"], "must be 1×4"),
        (TEXT | {"targets": [[0, 1, 1]]}, ["targets", 0], "2 tokens"),
        (TEXT | {"targets": [[0, 2]], "model": {"outputs": 2}}, ["targets"], "up to class 2"),
        (TEXT | {"targets": [["a", "c"]], "labels": ["a", "b"]}, ["targets"], "one of: “a”, “b”"),
        (TEXT | {"model": {"dropout": 1}}, ["model", "dropout"], "below 1."),
        (TEXT | {"edits": [{"steps": 0}]}, ["edits", 0, "steps"], "1 or more"),
        (TEXT | {"include": ["values.x", "values.h"]}, ["include", 1], "matches no tensor"),
        (TEXT | {"slices": {"rnn0.h": [1]}}, ["slices", "rnn0.h"], "axis 0 runs from 0 to 0"),
    ],
)
async def test_a_wrong_request_is_located_and_explained(post, body, loc, cause):
    problem = only_problem(await post(body, 422))
    assert problem.loc == ["body", *loc]
    assert cause in problem.msg


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
@pytest.mark.parametrize(
    "field",
    [
        '"inputs": [[[#], [0]]]',
        '"weights": {"rnn0.b": [#]}',
        '"targets": [[#, 0]]',
        '"temperature": #',
        '"edits": [{"tensor": "x", "value": #}]',
    ],
)
async def test_a_number_that_is_not_finite_is_refused(post, field, number):
    problem = only_problem(await post('{"texts": ["a b"], ' + field.replace("#", number) + "}", 422))
    assert problem.loc[1] == field.split('"')[1]
    assert "NaN or infinite" in problem.msg


@pytest.mark.parametrize(
    "body",
    [r'{"texts": ["a \ud800"]}', r'{"\udc00": 1}', '{"texts": ' + "[" * 5000 + "]" * 5000 + "}"],
    ids=["lone_surrogate", "lone_surrogate_in_a_name", "deep_nesting"],
)
async def test_json_that_cannot_be_read_is_refused(post, body):
    problem = only_problem(await post(body, 422, content_type="application/json"))
    assert problem.type == "json_invalid"
    assert "line 1" in problem.msg


@pytest.mark.parametrize(
    "body",
    [
        {"texts": SECRET},
        TEXT | {"extra": SECRET},
        TEXT | {"model": {"cell": SECRET}},
        TEXT | {"include": [SECRET]},
        TEXT | {"weights": {SECRET: [1]}},
        TEXT | {"targets": [[SECRET, "x"]], "labels": ["x"]},
        TEXT | {"edits": [{"tensor": SECRET, "value": 0}]},
    ],
)
async def test_the_input_is_not_repeated(post, body):
    assert SECRET not in only_problem(await post(body, 422)).model_dump_json()


@pytest.mark.parametrize(
    "body",
    [{"ids": [["x"] * 10_000]}, {f"{number}" * 500: 0 for number in range(200)}],
    ids=["entries", "fields"],
)
async def test_many_faults_make_a_short_reply(post, body):
    assert len(json.dumps(await post(body, 422))) < 3000


TOO_LARGE = {
    "rows": "a\n" * 1025,
    "steps": "a " * 4097,
    "characters": "a" * 1_000_001,
    "units": TEXT | {"model": {"units": 2049}},
    "embedding rows": {"ids": [[2_000_000_000]]},
    "edits": TEXT | {"edits": [{"steps": 1}] * 257},
    "values in one request": '{"ids": [[' + "1," * 3_000_000 + "1]]}",
    "lists, objects and fields": '{"ids": [' + "[1]," * 400_000 + "[1]]}",
    "numbers in the reply": TEXT | {"model": {"cell": "lstm", "units": 1024}},
    "characters in the reply": {"ids": [[1] * 4000], "vocabulary": {"a" * 10_000: 1}},
}


@pytest.mark.parametrize("what", TOO_LARGE)
async def test_past_a_limit_is_413(post, what):
    problem = only_problem(await post(TOO_LARGE[what], 413))
    assert problem.type == "too_large"
    assert what in problem.msg


async def test_include_and_slices_bring_a_reply_within_its_limit(post):
    body = {"ids": [[1] * 100], "model": {"vocab_size": 30_000}, "include": ["*.logits"]}
    await post(body, 413)
    assert len((await post(body | {"slices": {"logits": [0, 0, [0, 5]]}}))["values"]["logits"][0][0]) == 5


@pytest.mark.parametrize("declared", [True, False], ids=["declared", "chunked"])
async def test_reading_stops_at_the_limit_on_a_body(client, declared):
    megabytes = 0

    async def upload():
        nonlocal megabytes
        while megabytes < 100:
            megabytes += 1
            yield b"a" * 2**20

    headers = {"content-length": str(100 * 2**20)} if declared else {}
    response = await client.post("/api/v1/trace", content=upload(), headers=headers)
    assert response.status_code == 413
    assert megabytes == (0 if declared else limits.BODY_BYTES.most // 2**20 + 1)


async def test_a_full_lane_answers_429_while_the_other_still_serves(app, client, post, monkeypatch):
    lane, release = Lane(running=1, waiting=0), threading.Event()
    monkeypatch.setattr(app.state.services.workload, "heavy", lane)
    monkeypatch.setattr("app.http.workload._HEAVY_WORK", 10**8)
    heavy = {"ids": [[1] * 1500], "include": []}

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(lane.run, release.wait)
        try:
            await anyio.wait_all_tasks_blocked()
            busy = await client.post("/api/v1/trace", json=heavy)
            await post(TEXT)
        finally:
            release.set()

    assert (busy.status_code, only_problem(busy.json()).type) == (429, "busy")
    assert int(busy.headers["retry-after"]) > 0
    await post(heavy | {"loss": {"steps": [9999]}}, 422)  # a job that fails gives its place back too
    await post(heavy)


@pytest.mark.parametrize(("path", "status"), [("/nowhere", 404), ("/api/v1/trace", 405)])
async def test_a_wrong_route_has_the_same_shape(client, path, status):
    response = await client.get(path)
    assert response.status_code == status
    assert "/docs" in only_problem(response.json()).msg
