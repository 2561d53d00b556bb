"""A server that is left running: what it stores, who may change that, and how much it takes on."""

import asyncio
import json
import re
import signal
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from app.main import create_app
from app.workers import runs
from scripts.live_server import running, serving
from tests.app.test_models import FILE
from tests.app.test_training import ENDLESS, PETS, until

pytestmark = pytest.mark.anyio

LARGE_TABLE = b"text,label\n" + b"some words,1\nother words,0\n" * 200_000


def client_with(monkeypatch, root="", **config):
    for name, value in config.items():
        monkeypatch.setenv(f"RNN_LENS_{name.upper()}", str(value))
    transport = httpx.ASGITransport(create_app(), root_path=root)
    return httpx.AsyncClient(transport=transport, base_url=f"http://localhost{root}")


def routes(app, **ids):
    for path, methods in app.openapi()["paths"].items():
        yield from (
            (method, re.sub(r"{(\w+)}", lambda name: ids.get(name[1], "0"), path)) for method in methods
        )


PAGES = ["/", "/train", "/models", "/docs", "/learn", "/learn/batch", "/worksheet?seed=1"]


async def test_every_route_and_page_refuses_another_website(app, client):
    for method, path in [
        *routes(app),
        *(("get", page) for page in [*PAGES, "/static/any/icon.svg", "/openapi.json"]),
    ]:
        for headers in ({"Origin": "https://else.example"}, {"Host": "else.example"}):
            reply = await client.request(method, path, headers=headers)
            assert (reply.status_code, "content-security-policy" in reply.headers) == (403, True), path


@pytest.mark.parametrize("page", PAGES)
async def test_a_page_under_a_sub_path_has_its_policy_and_files_that_are_cached(monkeypatch, page):
    client = client_with(monkeypatch, "/lens")
    reply = await client.get(page)
    assert "default-src 'self'" in reply.headers["content-security-policy"]
    assert ('<base href="/lens/">' in reply.text, re.findall(r'(?:href|src)="/(?!lens/)', reply.text)) == (
        True,
        [],
    )
    for address in re.findall(r'"(static/\S+)"', reply.text)[:8]:
        headers = (await client.get(address)).headers
        assert address.endswith("/") or (headers["content-encoding"], headers["cache-control"][-9:]) == (
            "gzip",
            "immutable",
        )


async def test_an_id_never_becomes_a_path(app, client, data_folder):
    (secret := data_folder / "secret.safetensors").write_bytes(FILE)
    for wrong in ("..%2Fsecret", "..%5Csecret", str(secret.with_suffix("")).replace("/", "%2F"), "%00"):
        for method, path in routes(app, model_id=wrong, dataset_id=wrong, name=wrong):
            if wrong in path:
                assert (await client.request(method, path, json={})).status_code in (404, 405, 422), path
    assert (
        await client.post("/api/v1/trace", json={"model": "../secret", "texts": ["a"]})
    ).status_code == 404
    assert (await client.get("/static/any/..%2Fpyproject.toml")).status_code == 404


async def test_stored_bytes_have_a_cap(monkeypatch, tmp_path):
    client = client_with(monkeypatch, data=tmp_path, max_stored=1)
    files = [PETS + f"{letter} purrs,cat\n" * 35_000 for letter in "ab"]
    first, second = [await client.post("/api/v1/datasets", files={"file": each}) for each in files]
    assert (first.status_code, second.status_code, "--max-stored" in second.text) == (201, 507, True)
    asked = {"dataset": "names", "model": {"units": 300}}
    assert (await client.post("/api/v1/train", json=asked)).status_code == 507  # before the work is done
    await client.delete(f"/api/v1/datasets/{first.json()['id']}")
    assert (await client.post("/api/v1/datasets", files={"file": files[1]})).status_code == 201


async def test_in_a_classroom_nothing_stored_changes_yet_everyone_trains(monkeypatch, app, tmp_path):
    teacher = client_with(monkeypatch, data=tmp_path)
    dataset = (await teacher.post("/api/v1/datasets", files={"file": PETS})).json()["id"]
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "mine.safetensors").write_bytes(FILE)
    stored = {path: path.read_bytes() for path in tmp_path.glob("*/*")}
    pupil, refused = client_with(monkeypatch, classroom=1), 0
    for method, path in routes(app, model_id="mine", dataset_id=dataset):
        if path.startswith(("/api/v1/models", "/api/v1/datasets")) and method != "get":
            refused += (
                status := (await pupil.request(method, path, files={"file": FILE})).status_code
            ) == 403
            assert status == 403, path
    assert refused == 7
    assert (await pupil.post("/api/v1/train", json={"dataset": dataset})).status_code == 403
    assert (
        await pupil.post("/api/v1/train", json={"dataset": "names", "model": {"units": 400}})
    ).status_code == 413

    reply = await pupil.post("/api/v1/train", json=ENDLESS | {"max_steps": 2})
    start, *_, done = map(json.loads, reply.text.splitlines())
    assert start["recipe"]["max_seconds"] == 5
    assert (await pupil.post("/api/v1/generate", json={"model": done["model"]})).is_success
    assert done["model"] not in (await pupil.get("/api/v1/models")).text
    assert {
        path: path.read_bytes() for name in ("models", "datasets") for path in tmp_path.glob(f"{name}/*")
    } == stored


def test_runs_wait_in_line_and_one_who_leaves_makes_room():
    with serving() as port, httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=60) as api:

        def join(asked):
            reply = api.send(api.build_request("POST", "/train", json=asked), stream=True)
            return reply, map(json.loads, reply.iter_lines())

        running = [join(ENDLESS) for _ in range(runs.AT_ONCE)]
        (leaver, first), (_, second) = (join({"dataset": "recall", "max_steps": 1}) for _ in range(2))
        assert [next(first)["place"], next(second)["place"]] == [1, 2]
        leaver.close()
        assert next(second) == {"event": "waiting", "place": 1}
        running[0][0].close()
        assert [event["event"] for event in second][::3] == ["start", "done"]


async def test_too_much_work_is_refused_while_light_work_goes_on(monkeypatch):
    monkeypatch.setattr(runs, "MOST_WAITING", 0)
    client, held = client_with(monkeypatch), threading.Event()
    heavy = client._transport.app.state.services.workload.heavy
    blockers = [asyncio.ensure_future(heavy.run(held.wait)) for _ in range(17)]
    await asyncio.sleep(0)
    try:
        large = {"ids": [[1] * 50] * 32, "model": {"cell": "lstm", "units": 1024}, "include": []}
        for route, body in (("trace", large), ("train", ENDLESS)):
            reply = await client.post(f"/api/v1/{route}", json=body)
            assert (reply.status_code, reply.headers.get("retry-after")) == (429, "2")
        assert (await client.post("/api/v1/trace", content="a b")).is_success
    finally:
        held.set()
        await asyncio.gather(*blockers)


async def test_only_a_few_large_bodies_are_taken_at_once_and_a_promised_one_takes_no_room(client):
    finish = asyncio.Event()

    def slowly(size):
        async def body():
            yield b" " * size
            await finish.wait()

        return asyncio.ensure_future(client.post("/api/v1/trace", content=body()))

    waiting = [slowly(size) for size in [1] * 4 + [30 * 2**20] * 4]
    [refused], _ = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
    small = await client.post("/api/v1/trace", content="a")
    assert (refused.result().status_code, small.status_code) == (429, 200)
    finish.set()
    assert [reply.status_code for reply in await asyncio.gather(*waiting)].count(429) == 1


async def test_a_body_that_stops_arriving_is_given_up(client, monkeypatch):
    async def stalled():
        yield b"a"
        await asyncio.Event().wait()

    monkeypatch.setattr("app.http.admission._PATIENCE", 0.05)
    assert "stopped arriving" in (await client.post("/api/v1/trace", content=stalled())).text


@pytest.mark.thorough
def test_a_killed_server_leaves_no_worker_behind():
    with running("--workers", "2") as (port, process), ThreadPoolExecutor(1) as pool:
        upload = pool.submit(
            httpx.post, f"http://127.0.0.1:{port}/api/v1/datasets", files={"file": LARGE_TABLE}, timeout=60
        )
        server = psutil.Process(process)
        while not (upload.done() or any(each.children() for each in server.children())):
            time.sleep(0.05)
        workers = server.children(recursive=True)
        server.kill()
        _, left = psutil.wait_procs(workers, timeout=20)
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []


async def test_a_large_table_is_read_and_refused_as_a_small_one_is(client):
    async def read(rows, **fields):
        table = b"text,label\n" + b"".join(b"review %d,%d\n" % (at, at % 2) for at in range(rows))
        return await client.post("/api/v1/datasets", files={"file": table}, data={"store": "false", **fields})

    small, large = [(await read(rows)).json() for rows in (100, 20_000)]
    assert (large["examples"], large["preview"]) == (20_000, small["preview"])
    small, large = [await read(rows, answer_column="stars") for rows in (100, 20_000)]
    assert (large.status_code, large.json()) == (422, small.json())


async def test_a_browser_at_a_wrong_address_gets_a_page_that_leads_back(monkeypatch):
    reply = await client_with(monkeypatch, "/lens").get("/trian/x", headers={"Accept": "text/html"})
    assert (reply.status_code, "no page at this address" in reply.text) == (404, True)
    assert '<base href="/lens/">' in reply.text


def test_a_table_is_not_read_on_for_a_sender_who_has_left(capfd):
    with running() as (port, process), socket.create_connection(("127.0.0.1", port)) as sender:
        upload = httpx.Request("POST", "http://localhost/api/v1/datasets", files={"file": LARGE_TABLE})
        head = "".join(f"{name}: {value}\r\n" for name, value in upload.headers.items())
        sender.sendall(f"POST /api/v1/datasets HTTP/1.1\r\n{head}\r\n".encode() + upload.read())
        server = psutil.Process(process)
        until(server.children)
        [reader] = server.children()
        reader.suspend()  # so that it cannot end by finishing
        sender.close()
        until(lambda: not reader.is_running())
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl+C to one process")
@pytest.mark.thorough
def test_ctrl_c_in_the_middle_of_a_request_prints_no_traceback(capfd):
    with httpx.Client(timeout=60) as client, running() as (port, process):
        request = client.build_request("POST", f"http://127.0.0.1:{port}/api/v1/train", json=ENDLESS)
        lines = client.send(request, stream=True).iter_lines()
        assert json.loads(next(lines))["event"] == "start"
        server = psutil.Process(process)
        server.send_signal(signal.SIGINT)
        until(lambda: server.status() == psutil.STATUS_ZOMBIE)
    assert "Traceback" not in capfd.readouterr().err
