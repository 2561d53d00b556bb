"""Reads a large table in a process of its own: that is plain Python, and would hold up every thread."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from app.paths import ROOT
from rnn_core import InputError

Result = TypeVar("Result")

_WORTH_A_PROCESS = 200_000  # bytes; the size of a zip says nothing


def reading(content: bytes, read: Callable[[], Result]) -> Result:
    """`read` is a `partial` of a core function. Only the server's own objects are ever pickled."""
    if len(content) < _WORTH_A_PROCESS and not content.startswith(b"PK"):
        return read()
    command = [sys.executable, "-m", "app.apart"]
    done = subprocess.run(command, cwd=ROOT, input=pickle.dumps(read), stdout=subprocess.PIPE)
    if done.returncode:
        raise InputError("Reading this file failed, perhaps for lack of memory. Try a part of it.", "file")
    outcome: Result | InputError = pickle.loads(done.stdout)
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def give_way() -> None:
    """The pages come first."""
    if hasattr(os, "nice"):
        os.nice(10)


if __name__ == "__main__":
    give_way()
    try:
        answer: Any = pickle.load(sys.stdin.buffer)()
    except InputError as error:
        answer = error
    pickle.dump(answer, sys.stdout.buffer)
