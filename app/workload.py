"""Keeps heavy requests from stalling light ones, or from filling the memory together."""

from collections.abc import Callable
from typing import TypeVar

import anyio
from anyio import to_thread

from app.errors import Refusal

Result = TypeVar("Result")

_HEAVY_WORK = 500_000_000  # multiplications; some tens of milliseconds


class Lane:
    def __init__(self, running: int, waiting: int) -> None:
        self._limiter = anyio.CapacityLimiter(running)
        self._room = running + waiting

    async def run(self, job: Callable[[], Result]) -> Result:
        if self._room == 0:
            message = "The server is busy with other requests. Try again in a moment."
            raise Refusal(429, message, "busy", headers={"Retry-After": "2"})
        self._room -= 1
        try:
            return await to_thread.run_sync(job, limiter=self._limiter)
        finally:
            self._room += 1


class Workload:
    def __init__(self) -> None:
        self.light = Lane(running=2, waiting=256)
        self.heavy = Lane(running=1, waiting=8)

    def for_work(self, work: int) -> Lane:
        return self.heavy if work > _HEAVY_WORK else self.light

    def for_body(self, body: bytes) -> Lane:
        return self.heavy if len(body) > 200_000 else self.light

    def for_file(self, content: bytes) -> Lane:
        """A small archive can hold much."""
        return self.heavy if content.startswith(b"PK") else self.for_body(content)
