"""Model files."""

from os import PathLike
from pathlib import Path

from rnn_core.model import Model


def load(path: str | PathLike[str]) -> Model:
    """Open a model file, for `trace(texts, model=…)`. Raises `InputError` if it is not one."""
    from rnn_core.formats import native  # late, so that importing the core loads little but NumPy

    return native.read(Path(path))
