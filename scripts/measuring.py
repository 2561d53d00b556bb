"""What the server's benchmarks share."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from statistics import median, quantiles
from typing import Any, NamedTuple

import orjson
import psutil


class Answer(NamedTuple):
    status: int
    seconds: float
    content: bytes


def ask(port: int, route: str, body: Any, **form: str) -> Answer:
    """POSTs JSON or, given bytes, a form with that file. httpx would take as long as the server."""
    headers = {"Content-Type": "application/json"}
    if isinstance(body, bytes):
        headers = {"Content-Type": "multipart/form-data; boundary=EDGE"}
        head = '--EDGE\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n'
        fields = "".join(f"{head.format(name, '')}{value}\r\n" for name, value in form.items())
        body = (fields + head.format("file", '; filename="file"')).encode() + body + b"\r\n--EDGE--\r\n"
    else:
        body = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
    connection, start = HTTPConnection("127.0.0.1", port, timeout=600), time.perf_counter()
    with suppress(ConnectionError):  # a refusal may come before all is sent
        connection.request("POST", f"/api/v1/{route}", body, headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return Answer(response.status, time.perf_counter() - start, content)


def resident(process: int) -> float:
    """In MiB, with its children."""
    total, parent = 0, psutil.Process(process)
    for each in (parent, *parent.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_info().rss
    return total / 2**20


@contextmanager
def watching_memory(process: int) -> Iterator[list[float]]:
    samples, ended = [resident(process)], threading.Event()

    def watch() -> None:
        while not ended.wait(0.01):
            samples.append(resident(process))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        ended.set()
        watcher.join()


def spread(seconds: Sequence[float]) -> str:
    """Two cells of a table: the median, and what 95% are within."""
    return f"{1000 * median(seconds):,.0f} ms | {1000 * quantiles(seconds, n=20)[-1]:,.0f} ms"
