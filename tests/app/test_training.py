"""Uploading, training, stopping and generating, against live servers that share one data folder."""

import json
import signal
import subprocess
import sys
import time

import httpx
import pytest

import rnn_core
from app import cli
from app.schemas.training import Event
from scripts.live_server import ROOT, serving

PETS = "text,label\n" + "".join(
    f"{a} {b} {sound},{pet}\n"
    for pet, sound in (("cat", "purrs"), ("dog", "barks"))
    for a in "abcdef"
    for b in "ghijk"
)
ENDLESS = {"dataset": "names", "max_seconds": 600, "patience": 1000}


@pytest.fixture(scope="module")
def api():
    with serving() as port, httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=60) as client:
        yield client


def train(api, **asked):
    reply = api.post("/train", json=asked)
    assert reply.status_code == 200, reply.text
    return [Event.model_validate_json(line).model_dump() for line in reply.text.splitlines()]


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_upload_is_trained_on_and_the_model_answers(api):
    uploaded = api.post("/datasets", files={"file": ("pets.csv", PETS)}, data={"task": "classify"})
    assert (uploaded.status_code, uploaded.json()["examples"]) == (201, 60)
    first, *middle, last = train(api, dataset=uploaded.json()["id"], model={"units": 3}, probe="a cat purrs")
    assert (first["event"], last["event"], last["model"], last["score"]["value"]) == (
        "start",
        "done",
        first["model"],
        1,
    )
    assert middle[0]["probe_tokens"] == ["a", "cat", "purrs"]
    assert middle[0]["probe_states"] != middle[-1]["probe_states"]
    assert api.post(f"/trace?model={last['model']}", content="a g barks").json()["predictions"] == ["dog"]
    assert api.delete(f"/datasets/{uploaded.json()['id']}").status_code == 204
    assert api.post("/train", json={"dataset": uploaded.json()["id"]}).status_code == 404


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ({"dataset": "names", "model": {"bidirectional": True}}, 422, "cannot read backward"),
        ({"dataset": "names", "model": {"units": 5000}}, 413, "units"),
        ({"dataset": "names", "epochs": 3}, 422, "no such field"),
    ],
)
def test_a_run_that_cannot_start_is_refused_and_leaves_nothing(api, data_folder, asked, status, cause):
    reply = api.post("/train", json=asked)
    assert (reply.status_code, cause in reply.text) == (status, True)
    until(lambda: not list(data_folder.glob("runs/*")))


def test_another_server_stops_a_run_and_its_best_model_is_kept(api):
    with serving() as other, api.stream("POST", "/train", json=ENDLESS) as reply:
        events = map(json.loads, reply.iter_lines())
        model = next(events)["model"]
        assert httpx.post(f"http://127.0.0.1:{other}/api/v1/train/{model}/stop", timeout=60).json()["saved"]
        assert list(events)[-1]["ending"] == "stopped"
    assert len(api.post("/generate", json={"model": model, "count": 2}).json()["texts"]) == 2


@pytest.mark.parametrize("who", ["client", "server"])
def test_a_run_ends_and_is_saved_when_somebody_goes_away(api, data_folder, who):
    with httpx.Client(timeout=60) as client:
        with serving() as port:
            request = client.build_request("POST", f"http://127.0.0.1:{port}/api/v1/train", json=ENDLESS)
            reply = client.send(request, stream=True)
            lines = reply.iter_lines()
            model = json.loads(next(lines))["model"]
            if who == "client":
                reply.close()
                until(lambda: api.get(f"/models/{model}").is_success)
        until(lambda: api.get(f"/models/{model}").is_success and not list(data_folder.glob("runs/*")))


def test_the_command_trains_on_a_file(tmp_path, capsys):
    (file := tmp_path / "pets.csv").write_text(PETS)
    cli.main(
        [
            "train",
            str(file),
            "--cell",
            "lstm",
            "--units",
            "3",
            "--output",
            str(output := tmp_path / "pets.safetensors"),
        ]
    )
    printed = capsys.readouterr()
    assert "Read 60 examples to classify" in printed.out
    assert "accuracy 1.000" in printed.err  # the progress bar
    assert rnn_core.trace(["a g purrs"], model=rnn_core.load(output)).predictions == ["cat"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "No such file"),
        (["names", "--output", __file__], "exists"),
        (["names", "--dropout", "2"], "--dropout"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        cli.main(["train", *arguments])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
def test_ctrl_c_keeps_the_best_model(tmp_path):
    command = [
        sys.executable,
        "-c",
        "from app.cli import main; main()",
        "train",
        "names",
        "--output",
        tmp_path / "m",
    ]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.read(1)  # the bar has appeared
        process.send_signal(signal.SIGINT)
        assert b"Training was stopped" in process.communicate()[0]
    assert rnn_core.load(tmp_path / "m").card.name == "Names, GRU(128)"
