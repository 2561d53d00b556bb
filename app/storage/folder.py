"""Files by id, written so that a crash or a full disk never harms what was there."""

import os
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

from ..http.errors import Refusal

MODELS, DATASETS = "models", "datasets"
_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_COPIED, _PRIVATE = "file-", 0o600
_ABANDONED_AFTER = 3600  # seconds


def new_id() -> str:
    return secrets.token_hex(6)


class Folder:
    def __init__(self, path: Path, suffix: str, most_stored: int | None = None) -> None:
        """`most_stored` is the cap in MiB on all of the data folder's models and data sets."""
        self.path, self.suffix, self._most_stored = path, suffix, most_stored

    def find(self, file_id: str) -> Path | None:
        """Only an id of our own form becomes part of a path."""
        if not _ID.fullmatch(file_id):
            return None
        path = self.path / f"{file_id}{self.suffix}"
        if os.path.isfile(path):  # noqa: PTH113, never raises
            return path
        return self._files().get(file_id) if file_id.startswith(_COPIED) else None

    def ids(self) -> list[str]:
        """Newest first."""
        dated = []
        for file_id, path in self._files().items():
            with suppress(OSError):  # another process may have just deleted it
                dated.append((path.stat().st_mtime, file_id))
        return [file_id for _, file_id in sorted(dated, reverse=True)]

    def _files(self) -> dict[str, Path]:
        """A file that somebody copied in may have any name, and then gets an id that is made from it."""
        found = {}
        for path in self.path.glob(f"[!.]*{self.suffix}"):
            stem = path.name.removesuffix(self.suffix)
            made = f"{_COPIED}{sha256(os.fsencode(stem)).hexdigest()[:12]}"
            if os.path.isfile(path):  # noqa: PTH113
                found[stem if _ID.fullmatch(stem) else made] = path
        return found

    def version(self) -> int:
        """It changes whenever a file is added, replaced or deleted."""
        with suppress(OSError):
            return self.path.stat().st_mtime_ns
        return 0

    def write(self, file_id: str, content: bytes, *, is_capped: bool = True) -> None:
        assert _ID.fullmatch(file_id)
        replaced = self.find(file_id)
        if is_capped:
            self.check_room(len(content) - (_size(replaced) if replaced else 0))
        with self._writing():
            write_whole(replaced or self.path / f"{file_id}{self.suffix}", content, _PRIVATE)

    def try_writing(self, size: int) -> None:
        """Only writing tells of a full disk, a quota and a missing permission alike."""
        self.check_room(size)
        with self._writing(), TemporaryFile(dir=self.path) as file:
            file.write(bytes(size))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with suppress(OSError):  # on a shared volume it may be somebody else's
                self.path.chmod(self.path.stat().st_mode & 0o700)  # which hides older files too
            self._clear_abandoned()
            yield
        except OSError as error:
            message = f"The data folder cannot be written to: {error.strerror}. Nothing in it was changed."
            raise Refusal(507, f"{message} Free some space, or set RNN_LENS_DATA.", "storage") from None

    def check_room(self, more: int) -> None:
        if self._most_stored is None or more <= 0:
            return
        stored = sum(
            _size(path) for name in (MODELS, DATASETS) for path in (self.path.parent / name).glob("*")
        )
        if stored + more > self._most_stored * 2**20:
            message = f"This would pass the cap on what is stored, {self._most_stored:,} MiB."
            raise Refusal(507, f"{message} Delete some, or start with a larger --max-stored.", "storage")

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


def _size(path: Path) -> int:
    with suppress(OSError):  # another process may have just deleted it
        return path.stat().st_size
    return 0


def write_whole(path: Path, content: bytes, mode: int = 0o666) -> None:
    """The file takes its name in one step, and only once all of it is on the disk."""
    partial = path.with_name(f".{new_id()}.partial")
    try:
        partial.touch(mode, exist_ok=False)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
