"""The format of a stored data set.

A file has two lines of JSON: its version and description, then the content. Listing reads only the first.
Version 2 differs from 1 only in packing sequences of vectors, and is written only where there are some.
"""

import os
from base64 import b64decode, b64encode
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import orjson
from pydantic import TypeAdapter

from rnn_core import InputError
from rnn_core.data.media.medium import Kind, Line, Medium
from rnn_core.data.sets.dataset import Dataset, Example, TaskName, Tokens
from rnn_core.data.sets.series import series_dataset

DAMAGED = "This stored data set is damaged. Delete it, and upload its file again."


@dataclass(frozen=True)
class Heading:
    version: Literal[1, 2]
    name: str
    task: TaskName
    tokenizer: Tokens
    examples: int
    kind: Kind | None = None


@dataclass(frozen=True)
class _Packed:
    """All the examples' steps, one after another, in base64."""

    labels: list[str]
    lengths: list[int]
    dtype: Literal["|u1", "<f8"]
    numbers: str


@dataclass(frozen=True)
class _Measurements:
    """The content of a set that is not text. A series keeps its line, from which its windows are cut anew."""

    medium: Medium
    features: list[str]
    line: Line | None
    examples: list[tuple[list[list[float]], str]] | _Packed
    groups: list[str]
    sounds: list[tuple[int, str]]


_HEADING, _MEASUREMENTS = TypeAdapter(Heading), TypeAdapter(_Measurements)
_TEXTS = TypeAdapter(list[tuple[str | list[str], str | list[str] | None]])


def to_bytes(dataset: Dataset) -> bytes:
    version: Literal[1, 2] = 2 if dataset.medium and not dataset.line else 1
    heading = Heading(
        version, dataset.name, dataset.task, dataset.tokenizer, len(dataset.examples), dataset.kind
    )
    body: Any
    if dataset.medium:
        examples: Any = [] if dataset.line else _packed(dataset.examples)
        sounds = [*dataset.sounds.items()]
        body = _Measurements(dataset.medium, dataset.features, dataset.line, examples, dataset.groups, sounds)
    else:
        body = list(map(tuple, dataset.examples))
    return b"%b\n%b\n" % (orjson.dumps(heading), orjson.dumps(body))


def heading_of(path: Path) -> tuple[Heading, bool]:
    """With whether the file is whole. Only its last byte is a line break, besides the heading's."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        heading, after = _HEADING.validate_json(file.readline()), file.tell()
        return heading, file.seek(-1, os.SEEK_END) >= after and file.read() == b"\n"
    return Heading(1, path.name, "classify", "words", 0), False


def read(path: Path) -> Dataset:
    try:
        first, _, rest = path.read_bytes().partition(b"\n")
        heading = _HEADING.validate_json(first)
        if heading.kind:
            return _measured(heading, _MEASUREMENTS.validate_json(rest))
        examples = [Example(*pair) for pair in _TEXTS.validate_json(rest)]
    except (OSError, ValueError):
        raise InputError(DAMAGED, "dataset") from None
    return Dataset(heading.name, heading.task, examples, heading.tokenizer)


def _packed(examples: list[Example]) -> _Packed:
    sources: list[Any] = [source for source, _ in examples]
    steps = np.concatenate(sources)
    small = steps.clip(0, 255).astype("|u1")
    are_pixels = np.array_equal(small, steps)
    numbers = b64encode((small if are_pixels else steps.astype("<f8")).tobytes()).decode()
    labels = [str(label) for _, label in examples]
    return _Packed(labels, list(map(len, sources)), "|u1" if are_pixels else "<f8", numbers)


def _measured(heading: Heading, stored: _Measurements) -> Dataset:
    if stored.line:
        return series_dataset(heading.name, stored.line, stored.features, stored.medium)
    if isinstance(packed := stored.examples, _Packed):
        steps = np.frombuffer(b64decode(packed.numbers), packed.dtype).astype(float)
        sources = np.split(steps.reshape(sum(packed.lengths), -1), np.cumsum(packed.lengths)[:-1])
        examples = [Example(*pair) for pair in zip(sources, packed.labels, strict=True)]
    else:
        examples = [Example(np.array(source), label) for source, label in packed]
    return Dataset(
        heading.name,
        heading.task,
        examples,
        features=stored.features,
        medium=stored.medium,
        groups=stored.groups,
        sounds=dict(stored.sounds),
    )
