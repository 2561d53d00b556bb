"""Stored models over HTTP, and who may reach them."""

import errno
import os
from pathlib import Path

import pytest

from app.main import create_app
from app.storage.models import BUILT_IN

pytestmark = pytest.mark.anyio

FILE = (Path(__file__).parents[1] / "fixtures" / "version-1.safetensors").read_bytes()
MODELS = "/api/v1/models"


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("RNN_LENS_DATA", str(tmp_path))
    monkeypatch.setenv("RNN_LENS_HOSTS", "lens.example")
    return create_app()


@pytest.fixture
async def added(client):
    reply = await client.post(MODELS, files={"file": FILE})
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


async def own(client):
    return {
        model["id"]: model for model in (await client.get(MODELS)).json()["models"] if not model["built_in"]
    }


async def test_a_model_is_renamed_downloaded_added_again_and_deleted(client, post, added):
    name = '<b>"x"\r\n/é'
    assert (await client.patch(f"{MODELS}/{added}", json={"name": name})).json()["name"] == name
    download = await client.get(f"{MODELS}/{added}/file")
    assert download.headers["content-disposition"].endswith("b-x-%C3%A9.safetensors")
    copy = (await client.post(MODELS, files={"file": download.content})).json()
    assert copy["name"] == name
    assert (await post("good night", model=copy["id"]))["values"] == (await post("good night", model=added))[
        "values"
    ]
    assert (await client.delete(f"{MODELS}/{added}")).status_code == 204
    assert list(await own(client)) == [copy["id"]]
    await post("good night", 404, model=added)


async def test_a_damaged_file_hides_no_other_and_can_be_deleted(client, post, added, tmp_path):
    (tmp_path / "models" / "torn.safetensors").write_bytes(FILE[:-9])
    listed = await own(client)
    assert (listed[added]["problem"], "cut short" in listed["torn"]["problem"]) == (None, True)
    assert (await client.get("/")).is_success
    await post("a", 422, model="torn")
    assert (await client.delete(f"{MODELS}/torn")).status_code == 204


async def test_a_full_disk_loses_nothing(client, added, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = [path.read_bytes() for path in (tmp_path / "models").iterdir()]
    monkeypatch.setattr(os, "fsync", full)
    reply = await client.patch(f"{MODELS}/{added}", json={"name": "new"})
    assert (reply.status_code, "No space left" in reply.text) == (507, True)
    assert [path.read_bytes() for path in (tmp_path / "models").iterdir()] == before


async def test_a_save_that_was_killed_leaves_the_old_file_and_is_cleared_later(client, added, tmp_path):
    (partial := tmp_path / "models" / ".abc.partial").write_bytes(FILE[:100])
    os.utime(partial, (0, 0))
    assert list(await own(client)) == [added]
    await client.patch(f"{MODELS}/{added}", json={"name": "new"})
    assert not partial.exists()


async def test_a_file_that_is_no_model_is_not_stored(client):
    assert (await client.post(MODELS, files={"file": b"hello"})).status_code == 422
    assert (await client.post(MODELS, json={})).status_code == 422
    assert await own(client) == {}


async def test_a_built_in_model_cannot_be_changed(client):
    assert (await client.delete(f"{MODELS}/names")).status_code == 403
    assert (await client.patch(f"{MODELS}/names", json={"name": "x"})).status_code == 403


@pytest.mark.parametrize("model_id", ["../outside", "/etc/x", "a\0b", "x" * 200, ""])
async def test_an_id_never_becomes_a_path(post, tmp_path, added, model_id):
    (tmp_path / "outside.safetensors").write_bytes(FILE)
    await post({"texts": ["a"], "model": model_id}, 404)


async def test_a_trace_leaves_out_stored_weights_and_marks_unknown_words(post):
    reply = await post({"texts": ["a qqq film"], "model": "sentiment"})
    assert (reply["weights"], reply["unknown_words"], reply["labels"]) == (
        {},
        ["qqq"],
        ["negative", "positive"],
    )
    assert reply["warnings"][0]["code"] == "unknown_words"
    asked = {"texts": ["a"], "model": {"id": "sentiment"}, "include": ["weights.head.b"]}
    assert list((await post(asked))["weights"]) == ["head.b"]


@pytest.mark.parametrize("model_id", BUILT_IN)
async def test_every_question_is_answered_of_a_built_in_model(client, model_id):
    example = (await client.get(f"{MODELS}/{model_id}")).json()["example"]
    address = {"kind": "gradients", "name": "rnn0.h", "index": [0, 0, 0]}
    routes = ["trace", "summary", "returns", "padding", "chunks", "bptt", "shares", "ranking", "units"]
    for route, more in [*((route, {}) for route in routes), ("explain", address), ("check", address)]:
        reply = await client.post(f"/api/v1/{route}", json=example | more)
        assert reply.is_success, (route, reply.text)


async def test_generating_is_seeded_and_begins_with_the_prompt(client):
    async def generate(**asked):
        return (await client.post("/api/v1/generate", json={"model": "names", "count": 6} | asked)).json()

    names = (await generate(prompt="ma"))["texts"]
    assert all(name.startswith("ma") for name in names)
    assert len(set(names)) > 3
    assert names == (await generate(prompt="ma"))["texts"] != (await generate(prompt="ma", seed=1))["texts"]
    assert all((await generate())["texts"])
    assert "writes nothing" in (await generate(model="sentiment"))["detail"][0]["msg"]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://elsewhere.example"},
        {"origin": "http://lens.localhost:3000"},
        {"host": "lens.example", "origin": "http://lens.example:3000"},
        {"origin": "http://127.0.0.1:3000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
        {"host": "rebound.example:8000", "origin": "http://rebound.example:8000"},
    ],
)
async def test_another_website_can_neither_read_nor_change(client, added, headers):
    for method, path in [
        ("GET", "models"),
        ("DELETE", f"models/{added}"),
        ("POST", "train"),
        ("POST", "datasets"),
    ]:
        assert (await client.request(method, f"/api/v1/{path}", headers=headers)).status_code == 403
    assert list(await own(client)) == [added]


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://lens.localhost", "sec-fetch-site": "same-origin"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"},
        {"host": "192.168.1.5:8000", "origin": "http://192.168.1.5:8000"},
        {"host": "[::1]:8000"},
        {"host": "container:8000", "origin": "https://lens.example"},
        {"host": "Lens.Example"},
    ],
)
async def test_our_own_pages_links_and_programs_are_let_in(client, headers):
    reply = await client.get("/models", headers=headers)
    assert reply.is_success
    assert "default-src 'self'" in reply.headers["content-security-policy"]
