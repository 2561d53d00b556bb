"""Records what Chromium requests, and sends it again without a browser."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import Page, Request

from scripts.live_page import wait_until_drawn

_CONNECTIONS = 6  # as a browser has


class Sent(NamedTuple):
    after: float  # seconds since the first request of its action
    method: str
    path: str
    body: bytes
    size: int  # of the request and the reply, as they travelled


class Timed(NamedTuple):
    sent: Sent
    status: int
    seconds: float


def recorded(page: Page, act: Callable[[], object]) -> list[Sent]:
    requests: list[Request] = []

    def note(request: Request) -> None:
        if request.url.startswith("http"):
            requests.append(request)

    page.on("requestfinished", note)
    act()
    wait_until_drawn(page)
    page.remove_listener("requestfinished", note)
    first = min((request.timing["startTime"] for request in requests), default=0)
    return [
        Sent(
            (request.timing["startTime"] - first) / 1000,
            request.method,
            urlsplit(request.url)._replace(scheme="", netloc="", fragment="").geturl(),
            request.post_data_buffer or b"",
            sum(max(0, size) for size in request.sizes().values() if isinstance(size, int)),
        )
        for request in requests
    ]


class Visitor:
    """Speaks HTTP itself, since httpx would take more of the two cores than the server does."""

    def __init__(self, port: int) -> None:
        self._port, self._cached = port, set[str]()
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []
        self._free = asyncio.Semaphore(_CONNECTIONS)

    async def replay(self, action: list[Sent]) -> list[Timed]:
        """Each request goes when it is due, and is timed from then, so a slow answer excuses no other."""
        start = time.perf_counter()
        needed = [sent for sent in action if sent.path not in self._cached]
        self._cached |= {sent.path for sent in needed if sent.path.startswith("/static/")}

        async def timed(sent: Sent) -> Timed:
            await asyncio.sleep(start + sent.after - time.perf_counter())
            async with self._free:
                return Timed(sent, await self._send(sent), time.perf_counter() - start - sent.after)

        return await asyncio.gather(*map(timed, needed))

    async def _send(self, sent: Sent) -> int:
        while self._idle:
            # The server may close an idle connection at any moment. A browser then takes another, too.
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                return await self._exchange(sent, *self._idle.pop())
        return await self._exchange(sent, *await asyncio.open_connection("127.0.0.1", self._port))

    async def _exchange(self, sent: Sent, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> int:
        writer.write(
            f"{sent.method} {sent.path} HTTP/1.1\r\nHost: 127.0.0.1:{self._port}\r\nAccept-Encoding: gzip\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(sent.body)}\r\n\r\n".encode()
            + sent.body
        )
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length: ")[2].split()[0]))
        self._idle.append((reader, writer))
        return int(head.split()[1])

    def leave(self) -> None:
        for _, writer in self._idle:
            writer.close()
