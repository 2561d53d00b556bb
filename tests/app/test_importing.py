"""Somebody's own model, over HTTP and in the terminal."""

import io
import json
from random import Random

import numpy as np
import pytest

from app import cli
from tests.support import MODEL_CASES, MODEL_FILES, input_of

pytestmark = pytest.mark.anyio


async def imported(client, name, form=None, **more):
    files = {part: (each, MODEL_FILES[each]) for part, each in {"file": name, **more}.items()}
    reply = await client.post("/api/v1/models", files=files, data=form)
    assert reply.status_code == 201, reply.text
    return reply.json()


async def ask(client, route, **request):
    reply = await client.post(f"/api/v1/{route}", json=request)
    assert reply.is_success, (route, reply.text)
    return reply.json()


@pytest.mark.parametrize("name", ["mixed3.keras", "flattened2.h5", "masked2.h5"])
async def test_every_question_is_answered_of_an_imported_model(client, name):
    example = (await imported(client, name))["example"]
    for route in (
        "summary",
        "returns",
        "padding",
        "chunks",
        "bptt",
        "shares",
        "vanishing",
        "ranking",
        "units",
        "diagnose",
    ):
        await ask(client, route, **example)
    assert (await ask(client, "trace", **example, drawing={}))["drawing"]["lanes"]
    npz = np.load(io.BytesIO((await client.post("/api/v1/npz", json=example)).content))
    assert npz["values.y"].tolist() == pytest.approx(
        np.array((await ask(client, "trace", **example))["values"]["y"])
    )


async def test_parity_finds_the_assumptions_which_can_then_be_kept(client):
    model = await imported(client, "last.pt")
    rows = ",\n".join(str(np.round(row, 4).tolist()) for row in MODEL_CASES["last.pt"]["y"])
    asked = input_of("last.pt") | {"expected": f"tensor([{rows}], device='cuda:0', grad_fn=<AddmmBackward0>)"}
    found = await ask(client, "parity", model=model["id"], **asked)
    assert (found["matches"], found["changes"]) == (False, MODEL_CASES["last.pt"]["assumptions"])
    assert (await ask(client, "parity", model={"id": model["id"], "assumptions": found["changes"]}, **asked))[
        "matches"
    ]
    await client.patch(f"/api/v1/models/{model['id']}", json={"assumptions": found["changes"]})
    assert (await ask(client, "parity", model=model["id"], **asked))["matches"]
    assert (await ask(client, "parity", model=model["id"], **asked | {"expected": "1 2 3 4 5 6"}))[
        "changes"
    ] is None


@pytest.mark.parametrize(
    "wrong",
    [
        {"readout": "first"},
        {"colour": 1},
        {"labels": ["one"]},
        {"scaling": {"mean": [0], "scale": [1]}},
        {"max_len": -1},
        3,
    ],
)
async def test_a_wrong_assumption_is_refused(client, post, wrong):
    model = await imported(client, "state.safetensors")
    reply = await post({"ids": [[1]], "model": {"id": model["id"], "assumptions": wrong}}, 422)
    assert "assumptions" in reply["detail"][0]["loc"]


async def test_a_labelled_file_gives_its_worst_rows_beside_correct_ones(client):
    rows = "text,label\nawful,0\nwonderful,1\ngreat,0\nexcellent film,1\npoor,0\nlovely,1"
    found = (await client.post("/api/v1/evaluate", files={"file": rows}, data={"model": "sentiment"})).json()
    assert ([row["text"] for row in found["worst"]], found["accuracy"]) == (["great"], 5 / 6)
    assert [row["label"] for row in found["correct"]] == ["negative"]
    assert "0 → negative" in found["notes"][0]


async def test_labels_that_are_longer_than_their_texts_are_still_the_labels(client):
    rows = "great\tnegative\nawful\tnegative\nlovely\tpositive"
    found = (await client.post("/api/v1/evaluate", files={"file": rows}, data={"model": "sentiment"})).json()
    assert [row["text"] for row in found["worst"]] == ["great"]


async def test_a_vocabulary_and_assumptions_come_with_the_upload(client, post):
    model = await imported(
        client,
        "plain2-weights.h5",
        {"assumptions": json.dumps({"labels": ["x", "y", "z"]})},
        vocabulary="tokenizer.pickle",
    )
    reply = await post({"texts": ["the cat"], "targets": ["z"], "model": model["id"]})
    assert (reply["ids"], reply["targets"]) == ([[2, 5]], [2])


@pytest.mark.thorough
async def test_mutated_hdf5_is_opened_or_refused(client):
    random, statuses = Random(0), set()
    for count in (1, 1, 1, 30, 30, 300):
        content = bytearray(MODEL_FILES["plain2.h5"])
        for _ in range(count):
            content[random.randrange(8, len(content))] = random.randrange(256)
        statuses.add((await client.post("/api/v1/models", files={"file": bytes(content)})).status_code)
    assert statuses == {201, 422}


def test_inspect_prints_the_weights_the_assumptions_and_the_findings(tmp_path, capsys):
    (model := tmp_path / "model").write_bytes(MODEL_FILES["nested2.h5"])
    (table := tmp_path / "prices.csv").write_text("open,close\n" + "410,415\n" * 6)
    cli.main(["inspect", str(model), "--inputs", str(table), "--assume", "mask=true"])
    printed = capsys.readouterr().out
    assert all(
        part in printed
        for part in ("GRU(3) → LSTM(2)", "rnn1.W_h", "mask = True", "The inputs look unscaled")
    )
    assert all(part in printed for part in ("(probability 0.", "scaling = none", "? padding = pre"))
    with pytest.raises(SystemExit, match="not a model"):
        cli.main(["inspect", str(table)])
