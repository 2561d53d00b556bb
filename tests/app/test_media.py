"""Series, sensors, pictures, sound and video over HTTP."""

import orjson
import pytest

from app.config import read_config
from app.questions import QUESTIONS
from app.schemas.training import Event, Job, TrainRequest
from app.workers.events import Session
from tests.core.test_media import MAKERS
from tests.core.test_series import recording
from tests.media import sales_csv, zipped

pytestmark = pytest.mark.anyio
AT = {"name": "rnn0.h", "index": [0, 1, 0]}
ASKED = {"explain": AT, "check": AT, "influence": AT}


@pytest.mark.parametrize("name", ["sunspots", "stocks", "activity", "digits", "spoken_digits", "motion"])
async def test_every_question_is_answered_about_each_kind(client, name):
    example = (await client.get(f"/api/v1/models/{name}")).json()["example"]
    assert (await client.get(f"/api/v1/models/{name}/inputs")).json()["inputs"] == example["inputs"]
    for question in [*QUESTIONS.keys() - {"parity", "surprise", "writing", "beams"}, "trace"]:
        reply = await client.post(f"/api/v1/{question}", json=example | ASKED.get(question, {}))
        assert reply.status_code == 200, (question, reply.text)
    assert isinstance(example["targets"][0], list) or reply.json()["predictions"] == example["targets"]


async def test_the_guess_so_far_is_the_answer_to_a_shorter_input(client, post):
    example = (await client.get("/api/v1/models/activity")).json()["example"]
    so_far = (await post(example | {"drawing": {}}))["drawing"]["so_far"]
    [y] = (await post({"model": "activity", "inputs": [example["inputs"][1][:3]]}))["values"]["y"]
    assert so_far[1][2] == [y.index(max(y)), pytest.approx(max(y), abs=1e-5)]


def own_set(kind):
    """A labelled set, one more input, and the answer to that."""
    if kind == "series":
        return sales_csv().encode(), sales_csv(119).encode(), [pytest.approx(3267, rel=0.05)]
    if kind == "sensors":
        return recording().encode(), "\n".join(recording(1).split("\n")[:41]).encode(), "Run"
    ending, make, _ = MAKERS[kind]
    files = {f"{name}/{at}{ending}": make(label, at) for label, name in enumerate("ab") for at in range(10)}
    return zipped(files), make(1, 11), "b"


@pytest.mark.parametrize("kind", ["series", "sensors", *MAKERS])
async def test_each_kind_is_uploaded_trained_on_and_given_a_file(client, kind):
    labelled, file, answer = own_set(kind)
    uploaded = (await client.post("/api/v1/datasets", files={"file": labelled})).json()
    assert uploaded["kind"] == kind
    stored = (await client.get(f"/api/v1/datasets/{uploaded['id']}")).json()
    assert stored.items() <= uploaded.items()

    asked = TrainRequest(dataset=uploaded["id"], max_steps=150)
    events = Session(Job(asked=asked, config=read_config(), markers=[kind])).events(lambda: False)
    *_, done = (Event.model_validate_json(orjson.dumps(each)).root for each in events)
    assert done.score.value < done.score.baseline if kind == "series" else done.score.value == 1
    reply = await client.post("/api/v1/inputs", data={"model": kind}, files={"file": file})
    assert reply.json()["predictions"][-1] == answer
    assert (await client.delete(f"/api/v1/models/{kind}")).status_code == 204
