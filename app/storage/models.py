"""The built-in models, and those in the data folder."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from math import inf
from pathlib import Path
from tempfile import mkstemp
from typing import Any

from rnn_core import InputError, Model
from rnn_core.importers.examples import example_of
from rnn_core.model import native, shipped

from ..config import Config
from ..http.errors import Refusal
from .folder import MODELS, Folder
from .reports import Reports

BUILT_IN = shipped.IDS
_MOST_PASSING = 500
_AROUND_THE_WEIGHTS = 4096  # bytes, at the least


class Models:
    def __init__(self, config: Config) -> None:
        self._own = Folder(config.folder / MODELS, ".safetensors", config.max_stored)
        # What a class trains is opened by its id alone, and is not kept for long.
        self._passing = Folder(config.folder / "classroom", ".safetensors")
        self._for_trained = self._passing if config.classroom else self._own
        self._built_in = Folder(shipped.FOLDER, ".safetensors")
        self._reports = Reports(config)

    def ids(self) -> list[str]:
        return [*BUILT_IN, *(model_id for model_id in self._own.ids() if model_id not in BUILT_IN)]

    def version(self) -> int:
        return self._own.version()

    def stamp(self, model_id: str) -> tuple[int, ...]:
        """It changes with the model's file."""
        status = self.path(model_id).stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def has(self, model_id: str) -> bool:
        return self._find(model_id) is not None

    def path(self, model_id: str) -> Path:
        if path := self._find(model_id):
            return path
        message = "There is no model with this id here. The Models page and GET /api/v1/models list them."
        raise Refusal(404, message, "not_found", "model")

    def open(self, model_id: str) -> Model:
        size = self.path(model_id).stat().st_size
        return self._read(model_id, next(cached for most, cached in _CACHES if size <= most))

    def outline(self, model_id: str) -> Model:
        """Without its weights."""
        return self._read(model_id, _outline)

    def example(self, model_id: str) -> dict[str, Any]:
        """A trace request to try the model with."""
        return {"model": {"id": model_id}, **example_of(self.outline(model_id))}

    def save(self, model_id: str, model: Model) -> None:
        self._own.write(model_id, native.to_bytes(model))

    def check_room_to_train(self, parameters: int) -> None:
        self._for_trained.try_writing(4 * parameters + _AROUND_THE_WEIGHTS)

    def unused_name(self, name: str) -> str:
        """For a newly trained model: `name`, with the number of its run if another has it already."""
        runs = [0]
        for model_id in self._for_trained.ids():
            with suppress(InputError, Refusal):  # damaged, or deleted a moment ago
                taken = self.outline(model_id).card.name
                if alike := re.fullmatch(rf"{re.escape(name)}(?:, run (\d+))?", taken):
                    runs.append(int(alike[1] or 1))
        return f"{name}, run {max(runs) + 1}" if max(runs) else name

    def save_trained(self, model_id: str, model: Model) -> None:
        """A finished model is never thrown away: it may pass the cap, and if need be goes elsewhere."""
        content = native.to_bytes(model)
        try:
            self._for_trained.write(model_id, content, is_capped=False)
        except Refusal as refusal:
            raise rescued(content, refusal.problem["msg"]) from None
        for old in self._passing.ids()[_MOST_PASSING:]:
            self._passing.delete(old)

    def change(self, model_id: str, change: Callable[[Model], Model]) -> None:
        self._refuse_built_in(model_id)
        self.save(model_id, change(self.open(model_id)))

    def delete(self, model_id: str) -> None:
        self._refuse_built_in(model_id)
        self.path(model_id)
        for folder in (self._own, self._passing):
            folder.delete(model_id)
        self._reports.delete(model_id)

    def _find(self, model_id: str) -> Path | None:
        if model_id in BUILT_IN:
            return self._built_in.find(model_id)
        return self._own.find(model_id) or self._passing.find(model_id)

    def _read(self, model_id: str, cached: Callable[[Path, tuple[int, ...]], Model]) -> Model:
        path = self.path(model_id)
        try:
            return cached(path, self.stamp(model_id))
        except InputError as error:
            raise InputError(f"This stored model cannot be opened. {error}", "model") from None
        except OSError:
            raise InputError("This model's file cannot be read. Check its permissions.", "model") from None

    @staticmethod
    def _refuse_built_in(model_id: str) -> None:
        if model_id in BUILT_IN:
            message = (
                "A built-in model cannot be changed. Download it and add it again, for a copy of your own."
            )
            raise Refusal(403, message, "built_in", "model")


def rescued(content: bytes, why: object) -> Refusal:
    """Saves a model wherever there is room, and gives the error that says where."""
    for folder in (Path.home(), None):  # the second is the temporary one
        with suppress(OSError):
            handle, name = mkstemp(".safetensors", "rnn-lens-", folder)
            os.close(handle)
            try:
                Path(name).write_bytes(content)
            except OSError:
                Path(name).unlink()
                continue
            message = f"The model is saved as {name} instead. Add it on the Models page once there is room."
            return Refusal(507, f"{why} {message}", "storage")
    return Refusal(507, f"{why} No other folder had room for the model either.", "storage")


# The version is part of the key, so a file that another process has replaced is read again.


def _read_whole(path: Path, version: tuple[int, ...]) -> Model:
    return native.read(path)


# By size in bytes: a whole class's models stay in memory, but only one large one.
_CACHES = [(most, lru_cache(count)(_read_whole)) for most, count in ((2**20, 128), (2**24, 12), (inf, 1))]


@lru_cache(maxsize=128)
def _outline(path: Path, version: tuple[int, ...]) -> Model:
    return native.read_outline(path)
