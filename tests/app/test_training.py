"""Uploading, training, stopping and generating, against live servers that share one data folder."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import numpy as np
import pytest

import rnn_core
from app import cli
from app.schemas.training import Event, Report
from scripts.live_server import ROOT, serving
from tests.support import sample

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
    assert middle[0]["map"]["points"] != middle[-1]["map"]["points"]
    assert api.post(f"/trace?model={last['model']}", content="a g barks").json()["predictions"] == ["dog"]
    assert api.delete(f"/datasets/{uploaded.json()['id']}").status_code == 204
    assert api.post("/train", json={"dataset": uploaded.json()["id"]}).status_code == 404


@pytest.mark.thorough
def test_typed_cells_are_trained_and_raced_with_the_tasks_own_settings(api):
    leaky = "h = 0.5 * h_prev + tanh(x @ W)"
    start, *_, done = train(api, dataset="negation", model={"equations": leaky}, max_steps=3, clip=None)
    assert [start["recipe"][name] for name in ("cell", "units", "clip")] == ["typed", 16, 1]
    assert "rnn0.W" in api.get(f"/models/{done['model']}").text

    events = train(api, dataset="negation", race=["slstm", {"equations": leaky}], max_steps=3)
    assert [event["title"] for event in events[:2]] == ["sLSTM", "Your cell"]
    refused = api.post("/train", json={"dataset": "negation", "race": ["gru", {"equations": "h = h"}]})
    [problem] = refused.json()["detail"]
    assert (problem["loc"], problem["msg"][:6]) == (["body", "race", 1, "equations"], "Line 1")
    both = {"dataset": "negation", "model": {"cell": "gru", "equations": leaky}}
    assert api.post("/train", json=both).status_code == 422


def test_the_terminal_trains_a_cell_from_a_file(tmp_path):
    (tmp_path / "mine.cell").write_bytes("h = tanh(x @ W + h_prev @ U)  # é\r\n".encode("utf-8-sig"))
    flags = ["--equations", tmp_path / "mine.cell", "--max-steps", 2, "--output", tmp_path / "m.safetensors"]
    cli.main(["train", "negation", *map(str, flags)])
    assert rnn_core.load(tmp_path / "m.safetensors").weights["rnn0.U"].shape == (16, 16)


def test_the_terminal_names_the_flag_for_a_tables_other_reading(tmp_path, capsys):
    days = np.datetime64("2020-01-01") + np.arange(120)
    rows = (f"{day},{at * 7 % 23},{['sun', 'rain'][at // 15 % 2]}\n" for at, day in enumerate(days))
    (tmp_path / "days.csv").write_text("date,wind,weather\n" + "".join(rows))
    command = ["train", str(tmp_path / "days.csv"), "--max-steps", "1", "--output"]
    cli.main([*command, str(tmp_path / "forecast")])
    assert "add --kind sensors" in capsys.readouterr().out
    cli.main([*command, str(tmp_path / "labels"), "--kind", "sensors"])
    assert rnn_core.load(tmp_path / "labels").card.score.name == "accuracy"


def test_the_sample_answers_and_the_score_are_of_the_step_that_is_saved(api):
    wild = {"optimizer": "sgd", "learning_rate": 30, "max_steps": 60}
    start, *_, last, done = train(api, dataset="negation", **wild)
    assert 0 < done["kept"]["step"] == done["best_step"] < last["step"]
    assert done["kept"]["score"] == done["score"]
    asked = {"model": done["model"], "texts": [text for text, _ in start["samples"]]}
    assert api.post("/trace", json=asked).json()["predictions"] == done["kept"]["predictions"]


@pytest.mark.thorough
def test_a_race_that_ends_on_time_is_fair_and_its_report_goes_with_its_model(api):
    asked = {"dataset": "recall", "distractors": 40, "race": ["lstm", "rnn"], "max_seconds": 0.3}
    events, again = train(api, **asked), train(api, **asked)
    *_, lstm, rnn, done, _, verdict = events
    assert events[0]["data"] == "Recall across 40 digits"
    assert (lstm["step"], done["ending"]) == (rnn["step"], "time")
    assert f"Each took {rnn['step']} step" in verdict["basis"]
    assert [done["name"], again[-3]["name"]] == [
        "Recall across 40 digits, LSTM(16)",
        "Recall across 40 digits, LSTM(16), run 2",
    ]
    report = Report.model_validate_json(api.get(f"/train/{done['model']}").text)
    assert report.model_dump() == {"finished": True, "events": events}
    api.delete(f"/models/{done['model']}")
    assert api.get(f"/train/{done['model']}").status_code == 404


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ({"dataset": "names", "model": {"bidirectional": True}}, 422, "cannot read backward"),
        ({"dataset": "names", "model": {"units": 5000}}, 413, "units"),
        ({"dataset": "names", "race": ["gru", "gru"]}, 422, "against itself"),
        ({"dataset": "names", "name": " "}, 422, "cannot be blank"),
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
    assert "on only 6 examples" in printed.out
    assert "accuracy 1.000" in printed.err  # the progress bar
    assert rnn_core.trace(["a g purrs"], model=rnn_core.load(output)).predictions == ["cat"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv"], "No such file"),
        (["names", "--output", __file__], "exists"),
        (["names", "--dropout", "2"], "^--dropout must be below 1"),
        (["names", "--name", " "], "^--name cannot be blank"),
    ],
)
def test_the_command_names_what_is_wrong(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        cli.main(["train", *arguments])


@contextmanager
def in_its_own_group(*arguments):
    # Tests that run in the background, or under nohup, would pass on their deafness to these signals.
    hearing = "from signal import *; signal(SIGINT, default_int_handler); signal(SIGHUP, SIG_DFL)"
    command = [sys.executable, "-c", f"{hearing}; from app.cli import main; main()", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups to signal")


@needs_signals
@pytest.mark.parametrize("name", sample(["SIGINT", "SIGTERM", "SIGHUP"], 1))
def test_the_command_saves_its_model_when_it_is_told_to_end(tmp_path, name):
    with in_its_own_group("train", "names", "--output", tmp_path / "m") as process:
        process.stderr.read(1)  # the bar has appeared
        if name == "SIGHUP":  # a closed terminal cannot be written to
            process.stdout.close()
            process.stderr.close()
        os.killpg(process.pid, getattr(signal, name))
        if name != "SIGHUP":
            assert b"Training was stopped" in process.communicate()[0]
        process.wait()
    assert rnn_core.load(tmp_path / "m").card.name == "Names, GRU(128)"


@needs_signals
@pytest.mark.parametrize("name", sample(["SIGTERM", "SIGHUP"], 1))
def test_a_run_is_saved_when_its_servers_whole_group_is_told_to_end(api, name):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with in_its_own_group("--no-browser", "--port", str(port)) as server, httpx.Client(timeout=60) as client:
        until(is_listening)
        request = client.build_request("POST", f"http://127.0.0.1:{port}/api/v1/train", json=ENDLESS)
        lines = client.send(request, stream=True).iter_lines()
        model = json.loads(next(lines))["model"]
        os.killpg(server.pid, getattr(signal, name))
        until(lambda: api.get(f"/train/{model}").json()["finished"])
    assert api.get(f"/train/{model}").json()["events"][-1]["ending"] == "stopped"
    assert api.get(f"/models/{model}").is_success
