"""Compresses replies, and computes once what many people ask alike, such as a lesson's step."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple

from anyio import to_thread
from isal import igzip
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LONGEST_QUESTION = 65_536  # bytes
_WORTH_COMPRESSING, _WORTH_A_THREAD = 1000, 500_000
_ROOM, _LARGEST_KEPT = 64 * 2**20, 4 * 2**20
_KEPT_FOR = 60  # seconds; no version tells of a model's file that was overwritten in place


class Compression:
    """Only JSON that comes in one piece. A training run's events must not wait for each other."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or "gzip" not in Headers(scope=scope).get("accept-encoding", ""):
            return await self.app(scope, receive, send)
        held: list[Message] = []

        async def compressing(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = Headers(raw=message["headers"])
                if headers.get("content-type") == "application/json" and "content-encoding" not in headers:
                    return held.append(message)
            elif held:
                start, body = held.pop(), message.get("body", b"")
                if len(body) >= _WORTH_COMPRESSING and not message.get("more_body"):
                    is_long = len(body) >= _WORTH_A_THREAD
                    body = (
                        await to_thread.run_sync(igzip.compress, body, 1)
                        if is_long
                        else igzip.compress(body, 1)
                    )
                    MutableHeaders(scope=start).update(
                        {
                            "Content-Encoding": "gzip",
                            "Content-Length": str(len(body)),
                            "Vary": "Accept-Encoding",
                        }
                    )
                await send(start)
                message = {**message, "body": body}
            await send(message)

        await self.app(scope, receive, compressing)


class _Answer(NamedTuple):
    until: float
    headers: list[tuple[bytes, bytes]]
    body: bytes


class SharedAnswers:
    """`version_of` says what else than the request a reply depends on, or None if it is never shared."""

    def __init__(self, app: ASGIApp, version_of: Callable[[str, str], Hashable | None]) -> None:
        self.app, self._version_of = app, version_of
        self._kept = OrderedDict[Hashable, _Answer]()
        self._size = 0
        self._under_way: dict[Hashable, asyncio.Event] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers, path = Headers(scope=scope), scope["path"].removeprefix(scope.get("root_path", ""))
        length = int(headers.get("content-length", 0))
        is_short = length <= _LONGEST_QUESTION and "transfer-encoding" not in headers
        if not is_short or (version := self._version_of(scope["method"], path)) is None:
            return await self.app(scope, receive, send)

        arrived = [await receive()]
        while arrived[-1].get("more_body"):
            arrived.append(await receive())
        body = b"".join(message.get("body", b"") for message in arrived)
        alike = (headers.get(name) for name in ("host", "content-type", "accept-encoding"))
        key = (version, scope["scheme"], scope["method"], path, scope["query_string"], body, *alike)

        if other := self._under_way.get(key):
            await other.wait()
        answer = self._kept.get(key)
        if answer and answer.until > time.monotonic():
            self._kept.move_to_end(key)
            await send({"type": "http.response.start", "status": 200, "headers": list(answer.headers)})
            return await send({"type": "http.response.body", "body": answer.body})

        async def again() -> Message:
            return arrived.pop(0) if arrived else await receive()

        await self._answer(key, scope, again, send)

    async def _answer(self, key: Hashable, scope: Scope, receive: Receive, send: Send) -> None:
        """It is sent only after the others have been woken, so that a slow reader holds up nobody."""
        sent: list[Message] = []

        async def collect(message: Message) -> None:
            sent.append(message)

        done = self._under_way[key] = asyncio.Event()
        try:
            await self.app(scope, receive, collect)
            if len(sent) == 2 and sent[0]["status"] == 200 and len(sent[1]["body"]) <= _LARGEST_KEPT:
                self._keep(
                    key, _Answer(time.monotonic() + _KEPT_FOR, list(sent[0]["headers"]), sent[1]["body"])
                )
        finally:
            self._under_way.pop(key, None)
            done.set()
        for message in sent:
            await send(message)

    def _keep(self, key: Hashable, answer: _Answer) -> None:
        if key in self._kept:
            self._size -= _cost(self._kept.pop(key))
        self._kept[key] = answer
        self._size += _cost(answer)
        while self._size > _ROOM:
            self._size -= _cost(self._kept.popitem(last=False)[1])


def _cost(answer: _Answer) -> int:
    return len(answer.body) + _LONGEST_QUESTION // 4  # with something for its key
