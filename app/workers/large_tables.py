"""Reads a large table in a process of its own: that is plain Python, and would hold up every thread."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from anyio import from_thread
from starlette.requests import Request

from rnn_core import InputError, limits
from rnn_core.data.tables.files import is_packed

from ..paths import IMPORT_ROOT, PACKAGE

Result = TypeVar("Result")

_WORTH_A_PROCESS = 200_000  # bytes


def is_large(start: bytes, size: int) -> bool:
    return size >= _WORTH_A_PROCESS or is_packed(start)


def reading(request: Request, content: bytes, read: Callable[[], Result]) -> Result:
    return apart(request, read) if is_large(content, len(content)) else read()


def apart(request: Request, read: Callable[[], Result]) -> Result:
    """`read` is a `partial` of a plain function. Only the server's own objects are ever pickled."""
    command = [sys.executable, "-m", f"{PACKAGE}.workers.large_tables"]
    with (
        subprocess.Popen(command, cwd=IMPORT_ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader,
        ThreadPoolExecutor(1) as pool,
    ):
        answer = pool.submit(_exchange, reader, read)
        try:
            while not wait([answer], timeout=0.1).done:
                if from_thread.run(request.is_disconnected):
                    raise InputError("The sender left before the file was read.", "file")
        except BaseException:
            reader.kill()
            raise
    if reader.returncode:
        raise InputError("Reading this file failed, perhaps for lack of memory. Try a part of it.", "file")
    outcome: Result | InputError = pickle.loads(answer.result())
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _exchange(reader: subprocess.Popen[bytes], read: Callable[[], object]) -> bytes:
    assert reader.stdin
    assert reader.stdout
    pickle.dump((read, limits.DATA_BYTES.most // 2**20), reader.stdin)
    reader.stdin.flush()
    return reader.stdout.read()


def give_way() -> None:
    """The pages come first."""
    if hasattr(os, "nice"):
        os.nice(10)


def _end_with_the_server() -> None:
    os.read(0, 1)  # returns once the server's end is closed
    os._exit(1)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C needs no traceback from here
    give_way()
    read, mebibytes = pickle.load(sys.stdin.buffer)
    limits.allow_data(mebibytes)
    gc.disable()  # it would go through millions of rows again and again, and this process is brief
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    try:
        outcome = read()
    except InputError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
    sys.stdout.buffer.flush()
    os._exit(0)  # freeing every row first would only keep the server waiting


if __name__ == "__main__":
    main()
