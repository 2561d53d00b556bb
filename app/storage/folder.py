"""Files by id, written so that a crash or a full disk never harms what was there."""

import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from app.errors import Refusal

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_ABANDONED_AFTER = 3600  # seconds


def data_folder() -> Path:
    return (
        Path(os.environ.get("RNN_LENS_DATA") or user_data_path("rnn-lens", appauthor=False))
        .expanduser()
        .absolute()
    )


def new_id() -> str:
    return secrets.token_hex(6)


class Folder:
    def __init__(self, path: Path, suffix: str) -> None:
        self.path, self.suffix = path, suffix

    def find(self, file_id: str) -> Path | None:
        """Only an id of our own form becomes part of a path."""
        path = self.path / f"{file_id}{self.suffix}"
        return path if _ID.fullmatch(file_id) and os.path.isfile(path) else None  # noqa: PTH113, never raises

    def ids(self) -> list[str]:
        """Newest first."""
        dated = []
        for path in self.path.glob(f"*{self.suffix}"):
            with suppress(OSError):  # another process may have just deleted it
                if self.find(file_id := path.name.removesuffix(self.suffix)):
                    dated.append((path.stat().st_mtime, file_id))
        return [file_id for _, file_id in sorted(dated, reverse=True)]

    def write(self, file_id: str, content: bytes) -> None:
        assert _ID.fullmatch(file_id)
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._clear_abandoned()
            write_whole(self.path / f"{file_id}{self.suffix}", content)
        except OSError as error:
            message = f"The data folder cannot be written to: {error.strerror}. Nothing in it was changed."
            raise Refusal(507, f"{message} Free some space, or set RNN_LENS_DATA.", "storage") from None

    def delete(self, file_id: str) -> None:
        if path := self.find(file_id):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                message = (
                    f"The file cannot be deleted: {error.strerror}. Check the data folder's permissions."
                )
                raise Refusal(507, message, "storage") from None

    def _clear_abandoned(self) -> None:
        for path in self.path.glob(".*.partial"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_AFTER:
                    path.unlink()


def write_whole(path: Path, content: bytes) -> None:
    """The file takes its name in one step, and only once all of it is on the disk."""
    partial = path.with_name(f".{new_id()}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
