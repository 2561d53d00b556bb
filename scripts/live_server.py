"""Runs this checkout's `rnn-lens` command for as long as a script or a test needs it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@contextmanager
def serving(*flags: str) -> Iterator[int]:
    """Gives the port on 127.0.0.1, a free one, once the server listens on it."""
    with running(*flags) as (port, _):
        yield port


@contextmanager
def running(*flags: str) -> Iterator[tuple[int, int]]:
    """With the id of the process."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from app.cli import main; main()", "--no-browser", "--port", str(port)]
    with subprocess.Popen([*command, *flags], cwd=ROOT, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while not _is_listening(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("The server did not start.")
                time.sleep(0.02)
            yield port, server.pid
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
