"""Many people on one server: what is sent, what is shared, and who is let in."""

import asyncio
from base64 import b64decode

import numpy as np
import pytest

import rnn_core
from app.config import read_config
from app.routes import trace as trace_route
from app.storage.models import BUILT_IN
from tests.app.test_classroom import PAGES, client_with, routes
from tests.app.test_models import FILE

pytestmark = pytest.mark.anyio

TRANSLATE = {"model": "translate", "texts": ["I am happy.", "He is tired."]}
TOKEN = "a-long&odd=token"


def numbers(packed):
    return np.frombuffer(b64decode(packed["data"]), packed["dtype"])


@pytest.fixture
def runs(monkeypatch):
    """The plans that were really run."""
    plans, run_plan = [], trace_route.run_plan
    monkeypatch.setattr(trace_route, "run_plan", lambda plan: (plans.append(plan), run_plan(plan))[1])
    return plans


async def test_a_tensor_comes_when_it_is_wanted_and_is_the_apis(post):
    first = (await post(TRANSLATE | {"drawing": {"wanted": {}}}))["drawing"]["tensors"]
    assert "data" in first["values"]["rnn0.h"]
    assert (
        numbers(first["weights_sample"]["rnn0.W_h"])[0]
        == rnn_core.load("translate").weights["rnn0.W_h"][0, 0]
    )
    assert "data" not in first["weights"]["rnn0.W_h"] | first["weight_gradients"]["rnn0.W_h"]

    wanted = {"gradients/rnn0.h": 1, "weight_gradients/rnn0.b": None}
    later = (await post(TRANSLATE | {"drawing": {"wanted": wanted, "only": True}}))["drawing"]["tensors"]
    whole = await post(TRANSLATE | {"include": ["gradients.rnn0.h", "weight_gradients.rnn0.b"]})
    assert np.allclose(numbers(later["gradients"]["rnn0.h"]), np.ravel(whole["gradients"]["rnn0.h"][1]))
    assert np.allclose(numbers(later["weight_gradients"]["rnn0.b"]), whole["weight_gradients"]["rnn0.b"])
    assert "data" not in later["values"]["rnn0.h"]


async def test_a_weight_is_sent_again_only_once_it_has_changed(post):
    async def weight(known, **more):
        drawing = {"wanted": {"weights/rnn0.W_h": None}, "known": known}
        return (await post(TRANSLATE | more | {"drawing": drawing}))["drawing"]["tensors"]["weights"][
            "rnn0.W_h"
        ]

    known = {"rnn0.W_h": (await weight({}))["key"]}
    assert "data" not in await weight(known, texts=["Go."])
    assert not numbers(await weight(known, edits=[{"tensor": "rnn0.W_h", "value": 0}])).any()


@pytest.mark.parametrize("model", BUILT_IN)
async def test_a_models_first_reply_is_small(app, client, model):
    asked = app.state.services.models.example(model) | {"drawing": {"wanted": {}}}
    reply = await client.post("/api/v1/trace", json=asked)
    assert (reply.status_code, reply.headers["content-encoding"]) == (200, "gzip")
    assert reply.num_bytes_downloaded <= (100_000 if model in ("opinion", "sentiment") else 250_000)


async def test_what_many_ask_alike_is_computed_once(client, runs):
    asked = {"texts": ["the very same words"]}
    replies = await asyncio.gather(*(client.post("/api/v1/trace", json=asked) for _ in range(20)))
    plain = await client.post("/api/v1/trace", json=asked, headers={"Accept-Encoding": "identity"})
    assert ({reply.text for reply in replies}, "content-encoding" in plain.headers) == ({plain.text}, False)
    assert len(runs) == 2


async def test_a_shared_answer_ends_with_its_model_or_its_lesson(monkeypatch, tmp_path):
    client = client_with(monkeypatch, data=tmp_path)
    added = (await client.post("/api/v1/models", files={"file": FILE})).json()["id"]
    asked = {"model": added, "texts": ["good night"]}
    assert (await client.post("/api/v1/trace", json=asked)).is_success
    assert added in (await client.get("/")).text
    (tmp_path / "models" / f"{added}.safetensors").unlink()  # as another process would
    assert (await client.post("/api/v1/trace", json=asked)).status_code == 404
    assert added not in (await client.get("/")).text

    (tmp_path / "lessons").mkdir()
    for title in ("One title", "Another title"):
        (tmp_path / "lessons" / "mine.yaml").write_text(f"title: {title}\nsummary: S\nsteps: [say: Hello]\n")
        assert title in (await client.get("/learn")).text


async def test_a_token_guards_everything_but_the_health_check(app, monkeypatch):
    client = client_with(monkeypatch, token=TOKEN)
    assert (
        await client.get("/", headers={"Authorization": f"Bearer {TOKEN}"})
    ).is_success  # and is now cached
    for method, path in [*routes(app), *(("get", page) for page in [*PAGES, "/static/any/icon.svg"])]:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            reply = await client.request(method, path, headers=headers)
            assert reply.status_code == (200 if path == "/healthz" else 401), path
    assert "Authorization: Bearer" in (await client.post("/api/v1/trace", content="a")).text


@pytest.mark.parametrize("root", ["", "/lens"])
async def test_a_links_token_becomes_a_cookie_and_leaves_the_address(monkeypatch, root):
    client = client_with(monkeypatch, root, token=TOKEN)
    refused = await client.get("/worksheet?token=wrong", headers={"Accept": "text/html"})
    assert (refused.status_code, "<form>" in refused.text) == (401, True)
    reply = await client.get("/worksheet", params={"seed": 3, "token": TOKEN}, follow_redirects=True)
    assert (reply.status_code, str(reply.url)) == (200, f"http://localhost{root}/worksheet?seed=3")
    assert (await client.post("/api/v1/trace", content="a")).is_success
    assert TOKEN not in reply.history[0].headers["set-cookie"]


async def test_only_the_named_sites_may_embed_the_page(client, monkeypatch):
    framed = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"}
    assert (await client.get("/", headers=framed)).status_code == 403
    open_to = client_with(monkeypatch, embed_in="https://course.example/,http://localhost:1")
    policy = (await open_to.get("/", headers=framed)).headers["content-security-policy"]
    assert policy.endswith("frame-ancestors https://course.example http://localhost:1")
    assert (await open_to.post("/api/v1/trace", content="a", headers=framed)).status_code == 403


@pytest.mark.parametrize(
    ("name", "value", "fix"), [("TOKEN", "short", "8 to 200"), ("EMBED_IN", "a.example; x", "without a path")]
)
def test_a_wrong_setting_is_named(monkeypatch, name, value, fix):
    monkeypatch.setenv(f"RNN_LENS_{name}", value)
    with pytest.raises(SystemExit, match=f"RNN_LENS_{name}.*{fix}"):
        read_config()
