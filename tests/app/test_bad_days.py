"""Full disks, killed servers, damaged files and other accounts."""

import errno
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import rnn_core
from app import cli
from app.config import Config
from app.http.errors import Refusal
from app.main import create_app
from app.storage.models import Models
from tests.app.test_models import FILE, MODELS, own
from tests.app.test_training import PETS

pytestmark = pytest.mark.anyio


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("RNN_LENS_DATA", str(tmp_path))
    return create_app()


def full(*_, **__):
    raise OSError(errno.ENOSPC, "No space left on device")


async def test_a_full_temporary_folder_is_named(client, monkeypatch):
    monkeypatch.setattr(tempfile, "mkdtemp", full)
    for route in ("models", "datasets"):
        reply = await client.post(f"/api/v1/{route}", files={"file": PETS})
        assert (reply.status_code, "TMPDIR" in reply.text) == (507, True)


async def test_training_does_not_start_without_room(client, tmp_path, monkeypatch):
    (tmp_path / "models").touch()  # so that nothing can be written there, in any process
    reply = await client.post("/api/v1/train", json={"dataset": "recall"})
    assert (reply.status_code, "cannot be written to" in reply.text) == (507, True)
    (tmp_path / "models").unlink()
    monkeypatch.setattr("app.storage.folder.TemporaryFile", full)
    with pytest.raises(SystemExit, match="No space left"):
        cli.main(["train", "recall"])


def test_a_finished_model_is_never_thrown_away(tmp_path, monkeypatch):
    model, models = rnn_core.load("counter"), Models(Config(data=tmp_path / "data", max_stored=0))
    models.save_trained("past-the-cap", model)
    assert models.has("past-the-cap")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    with pytest.raises(Refusal) as refused:
        models.save_trained("no-room", model)
    [rescued] = tmp_path.glob("*.safetensors")
    assert str(rescued) in refused.value.problem["msg"]
    assert rnn_core.load(rescued).weights.keys() == model.weights.keys()


def test_what_a_killed_server_left_is_cleared_and_a_living_ones_is_not(tmp_path, monkeypatch):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    left, used = (tmp_path / f"rnn-lens-upload-{process}-a" for process in (ended.pid, os.getppid()))
    for folder in (left, used):
        folder.mkdir()
        (folder / "file").write_bytes(FILE)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    create_app()
    assert (left.exists(), used.exists()) == (False, True)


def test_zeroed_bytes_in_a_model_are_noticed(tmp_path):
    rnn_core.save(rnn_core.load("names"), path := tmp_path / "names.safetensors")
    content = path.read_bytes()
    middle = len(content) // 2
    path.write_bytes(content[:middle] + bytes(4000) + content[middle + 4000 :])
    with pytest.raises(rnn_core.InputError, match="checksum"):
        rnn_core.load(path)


async def test_a_model_that_is_copied_in_under_any_name_opens(client, post, tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "My Model (2).safetensors").write_bytes(FILE)
    [model_id] = await own(client)
    assert (await post("good night", model=model_id))["predictions"]
    assert (await client.patch(f"{MODELS}/{model_id}", json={"name": "new"})).is_success
    assert [each["name"] for each in (await own(client)).values()] == ["new"]
    await client.delete(f"{MODELS}/{model_id}")
    assert list((tmp_path / "models").iterdir()) == []


@pytest.mark.parametrize("kept", [0, 20, -10])
async def test_a_truncated_data_set_is_listed_as_damaged_and_can_be_deleted(client, tmp_path, kept):
    await client.post("/api/v1/datasets", files={"file": PETS})
    [path] = (tmp_path / "datasets").iterdir()
    path.write_bytes(path.read_bytes()[:kept])
    [damaged] = [
        each for each in (await client.get("/api/v1/datasets")).json()["datasets"] if each["problem"]
    ]
    assert "damaged" in (await client.get(f"/api/v1/datasets/{damaged['id']}")).text
    assert (await client.delete(f"/api/v1/datasets/{damaged['id']}")).is_success


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes.")
async def test_what_is_stored_is_private_to_the_account(client, tmp_path):
    (tmp_path / "models").mkdir(0o755)  # as an earlier version made it
    await client.post(MODELS, files={"file": FILE})
    await client.post("/api/v1/datasets", files={"file": PETS})
    stored = list(tmp_path.rglob("*"))
    assert (len(stored), {path.stat().st_mode & 0o077 for path in stored}) == (4, {0})
