"""The built-in models, and those in the data folder."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from app.errors import Refusal
from app.paths import BUILT_IN_MODELS
from app.storage.folder import Folder
from rnn_core import InputError, Model
from rnn_core.formats import native
from rnn_core.formats.examples import example_of

BUILT_IN = (
    "sentiment",
    "entities",
    "translate",
    "dates",
    "names",
    "penguins",
    "counter",
    "counter_gru",
    "brackets",
    "recall",
    "sunspots",
    "stocks",
    "activity",
    "digits",
    "spoken_digits",
    "motion",
)


class Models:
    def __init__(self, data: Path) -> None:
        self._own = Folder(data / "models", ".safetensors")
        self._built_in = Folder(BUILT_IN_MODELS, ".safetensors")

    def ids(self) -> list[str]:
        return [*BUILT_IN, *(model_id for model_id in self._own.ids() if model_id not in BUILT_IN)]

    def has(self, model_id: str) -> bool:
        return model_id in BUILT_IN or self._own.find(model_id) is not None

    def path(self, model_id: str) -> Path:
        if path := (self._built_in if model_id in BUILT_IN else self._own).find(model_id):
            return path
        message = "There is no model with this id here. The Models page and GET /api/v1/models list them."
        raise Refusal(404, message, "not_found", "model")

    def open(self, model_id: str) -> Model:
        is_large = self.path(model_id).stat().st_size > 32 * 2**20
        return self._read(model_id, _large if is_large else _whole)

    def outline(self, model_id: str) -> Model:
        """Without its weights."""
        return self._read(model_id, _outline)

    def example(self, model_id: str) -> dict[str, Any]:
        """A trace request to try the model with."""
        return {"model": {"id": model_id}, **example_of(self.outline(model_id))}

    def save(self, model_id: str, model: Model) -> None:
        self._own.write(model_id, native.to_bytes(model))

    def change(self, model_id: str, change: Callable[[Model], Model]) -> None:
        self._refuse_built_in(model_id)
        self.save(model_id, change(self.open(model_id)))

    def delete(self, model_id: str) -> None:
        self._refuse_built_in(model_id)
        self.path(model_id)
        self._own.delete(model_id)

    def _read(self, model_id: str, cached: Callable[[Path, tuple[int, ...]], Model]) -> Model:
        path = self.path(model_id)
        try:
            status = path.stat()
            return cached(path, (status.st_ino, status.st_mtime_ns, status.st_size))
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


# The version is part of the key, so a file that another process has replaced is read again.


def _read_whole(path: Path, version: tuple[int, ...]) -> Model:
    return native.read(path)


_whole, _large = lru_cache(maxsize=12)(_read_whole), lru_cache(maxsize=1)(_read_whole)


@lru_cache(maxsize=128)
def _outline(path: Path, version: tuple[int, ...]) -> Model:
    return native.read_outline(path)
