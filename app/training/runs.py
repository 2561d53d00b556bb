"""Starts and stops the workers. A run goes on while its marker file exists, so any server can stop it."""

import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from pathlib import Path

import orjson
from anyio import to_thread

from app.errors import Refusal
from app.paths import ROOT
from app.schemas.training import Job, TrainRequest
from app.storage.folder import Folder, new_id

MOST_AT_ONCE = 4  # a race takes three
_DIED = Refusal(507, "The training process ended, perhaps for lack of memory. Try a smaller model.", "worker")


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        command = [sys.executable, "-m", "app.training.worker"]
        self.process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin
        self.process.stdin.write(job.model_dump_json(exclude_unset=True).encode() + b"\n")
        self.process.stdin.flush()
        self._has_ended = False

    async def next_event(self) -> bytes:
        """A line of JSON, or nothing after the last."""
        assert self.process.stdout
        if self._has_ended:
            return b""
        line: bytes = await to_thread.run_sync(self.process.stdout.readline, abandon_on_cancel=True)
        if not line.endswith(b"\n"):
            line = orjson.dumps({"event": "error", "status": _DIED.status, "detail": [_DIED.problem]}) + b"\n"
        self._has_ended = line.startswith((b'{"event":"done"', b'{"event":"error"'))
        return line

    async def events(self, first: bytes) -> AsyncIterator[bytes]:
        yield first
        while line := await self.next_event():
            yield line

    def release(self) -> None:
        """Nobody listens any more. The worker saves its model, and a thread waits for it to do so."""

        def finish() -> None:
            assert self.process.stdin
            assert self.process.stdout
            self.process.stdin.close()
            with self.process.stdout as unheard:
                unheard.read()
            self.process.wait()
            self.job.marker.unlink(missing_ok=True)

        threading.Thread(target=finish).start()


class Runs:
    def __init__(self, data: Path) -> None:
        self._data, self._markers = data, Folder(data / "runs", ".running")
        self._started: list[Run] = []

    def start(self, asked: TrainRequest) -> Run:
        self._started = [run for run in self._started if run.process.poll() is None]
        if len(self._started) >= MOST_AT_ONCE:
            message = f"{MOST_AT_ONCE} models are in training already. Wait for one to finish, or stop it."
            raise Refusal(429, message, "busy", headers={"Retry-After": "5"})
        self._markers.write(model_id := new_id(), b"")
        marker = self._markers.find(model_id)
        assert marker is not None
        self._started.append(Run(Job(asked=asked, model=model_id, data=self._data, marker=marker)))
        return self._started[-1]

    def stop(self, model_id: str) -> bool:
        """Whether there was such a run."""
        is_running = self._markers.find(model_id) is not None
        self._markers.delete(model_id)
        return is_running
