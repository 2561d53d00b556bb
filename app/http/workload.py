"""Keeps heavy requests from stalling light ones, or from filling the memory together."""

from collections.abc import Callable
from typing import TypeVar

import anyio
from anyio import to_thread

from .errors import Refusal

Result = TypeVar("Result")

_HEAVY_WORK = 2_500_000_000  # multiplications; some tens of milliseconds
SMALL_BODY = 200_000  # bytes


def busy(message: str = "The server is busy with other requests. Try again in a moment.") -> Refusal:
    return Refusal(429, message, "busy", headers={"Retry-After": "2"})


class Lane:
    def __init__(self, running: int, waiting: int) -> None:
        self._limiter = anyio.CapacityLimiter(running)
        self._room = running + waiting

    async def run(self, job: Callable[[], Result]) -> Result:
        if self._room == 0:
            raise busy()
        self._room -= 1
        try:
            return await to_thread.run_sync(job, limiter=self._limiter)
        finally:
            self._room += 1


class Workload:
    def __init__(self) -> None:
        self.light = Lane(running=2, waiting=1024)
        self.heavy = Lane(running=1, waiting=16)
        self.files = Lane(running=1, waiting=128)
        self.large_files = Lane(running=1, waiting=16)

    def for_work(self, work: int) -> Lane:
        return self.heavy if work > _HEAVY_WORK else self.light

    def for_body(self, body: bytes) -> Lane:
        return self.heavy if len(body) > SMALL_BODY else self.light

    def for_file(self, is_large: bool) -> Lane:
        return self.large_files if is_large else self.files
