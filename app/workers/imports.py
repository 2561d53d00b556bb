"""Imports a stranger's model file in a process of its own.

HDF5 is parsed by C code, which a damaged file can crash or keep busy. Only our own format comes back.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from rnn_core import InputError, TooLargeError
from rnn_core.importers.importing import Companions, import_model
from rnn_core.model import native

from ..paths import IMPORT_ROOT, PACKAGE

_SECONDS, _BYTES = 20, 900 * 2**20  # and more for a large file


def import_apart(folder: Path, name: str) -> Path:
    """`folder` holds `file`, and its companions under their names. Gives the model in our format."""
    seconds = _seconds(folder)
    command = [sys.executable, "-m", f"{PACKAGE}.workers.imports", str(folder), json.dumps(name[-200:])]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "TMPDIR": str(folder)}
    with suppress(subprocess.TimeoutExpired):
        done = subprocess.run(command, cwd=IMPORT_ROOT, env=environment, capture_output=True, timeout=seconds)
        if done.returncode == 0 and not done.stdout:
            return folder / "model"
        if done.returncode == 0:
            is_large, message, where = json.loads(done.stdout)
            raise (TooLargeError if is_large else InputError)(message, *where)
    raise InputError(
        f"Reading this file failed, or took over {seconds} s or too much memory. If it opens in its "
        "framework, bring it in another format.",
        "file",
    )


def _seconds(folder: Path) -> int:
    return _SECONDS + _size(folder) // 5_000_000


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.iterdir())


def main(folder: Path, name: str) -> None:
    if sys.platform == "linux":
        import resource

        most = _BYTES + 5 * _size(folder)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        # The server's timeout dies with the server.
        resource.setrlimit(resource.RLIMIT_CPU, (_seconds(folder), _seconds(folder)))
    files: dict[str, Any] = {path.name: path for path in folder.iterdir() if path.name != "file"}
    files = {part: path if part == "data" else path.read_bytes() for part, path in files.items()}
    if "equations" in files:
        files["equations"] = files["equations"].decode()
    try:
        (folder / "model").write_bytes(
            native.to_bytes(import_model(folder / "file", name, Companions(**files)))
        )
    except InputError as error:
        print(json.dumps([isinstance(error, TooLargeError), str(error), error.where]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), json.loads(sys.argv[2]))
