"""Folders for files on their way in. What a killed server leaves behind, the next one clears."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import psutil

_PREFIX = "rnn-lens-upload-"


@contextmanager
def folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix=f"{_PREFIX}{os.getpid()}-") as made:
        yield Path(made)


def clear_abandoned() -> None:
    """A restarted container gives the server the same process id, and so far this one has made none."""
    try:
        found = list(Path(gettempdir()).glob(f"{_PREFIX}*"))
    except OSError:  # there is no temporary folder to write to
        return
    for path in found:
        owner = re.match(rf"{_PREFIX}(\d{{1,9}})-", path.name)
        if owner and (int(owner[1]) == os.getpid() or not psutil.pid_exists(int(owner[1]))):
            shutil.rmtree(path, ignore_errors=True)
