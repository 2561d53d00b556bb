"""Every question can be asked about an imported graph. It is answered, or refused with a reason."""

import pytest

from app.questions import QUESTIONS
from tests.imported import CASES, FOLDER, WHOLE, model_of
from tests.support import sample

pytestmark = pytest.mark.anyio
ALWAYS_ANSWERED = {
    "trace",
    "diagnose",
    "parity",
    "explain",
    "check",
    "summary",
    "code",
    "influence",
    "shares",
}


async def ask_everything(client, model_id, given):
    """The refusals, by question."""
    run = {"model": model_id, **given}
    trace = (await client.post("/api/v1/trace", json=run | {"drawing": {"row": 0}})).json()
    first = [0] * len(trace["drawing"]["about"]["y"]["axes"])
    more = {
        "explain": {"name": "y", "index": first},
        "check": {"kind": "gradients", "name": "rnn0.h", "index": [0, 0, 0]},
        "influence": {"index": first},
        "parity": {"expected": "[0.123456]"},
        "code": {"framework": "numpy"},
    }
    refusals = {}
    for name in QUESTIONS:
        response = await client.post(f"/api/v1/{name}", json=run | more.get(name, {}))
        assert response.status_code in (200, 422), (name, response.text[:300])
        if response.status_code == 422:
            refusals[name] = response.text
    return refusals


@pytest.mark.parametrize("name", sample(WHOLE, 8))
async def test_every_question_has_an_answer_or_a_reason(client, app, name):
    app.state.services.models.save(model_id := f"{WHOLE.index(name):012x}", model_of(name))
    refusals = await ask_everything(client, model_id, CASES[name].given)
    await client.delete(f"/api/v1/models/{model_id}")
    assert not ALWAYS_ANSWERED & refusals.keys(), refusals


async def test_a_scaler_comes_with_its_model_or_after_it(client):
    file, scaler = ((FOLDER / "forecaster" / name).read_bytes() for name in ("prices.keras", "scaler.joblib"))
    together = (await client.post("/api/v1/models", files={"file": file, "scaler": scaler})).json()
    alone = (await client.post("/api/v1/models", files={"file": file})).json()
    after = (await client.post(f"/api/v1/models/{alone['id']}/scaler", files={"file": scaler})).json()
    assert (alone["assumptions"]["forecast"], after["assumptions"]["forecast"]) == (0, 1)
    assert together["assumptions"] == after["assumptions"]
    for model in (together, alone):
        await client.delete(f"/api/v1/models/{model['id']}")
