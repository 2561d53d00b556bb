"""A data set, in its own words and units. Training turns it into ids, or scales it."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data.media.medium import Kind, Line, Medium

TaskName: TypeAlias = Literal["classify", "tag", "generate", "stream", "translate", "forecast"]
Tokens: TypeAlias = Literal["words", "characters", "subwords"]
Part: TypeAlias = str | list[str] | Array

LONGEST = 200  # tokens of one example that training reads


class Example(NamedTuple):
    """classify: a text (or vectors) and its label. tag: tokens and a label for each.

    translate: a text and another. generate: a text alone. forecast: a window and the values after it.
    stream: the next line of one running text, with its line break.
    """

    source: Part
    answer: Part | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    task: TaskName
    examples: list[Example] = field(repr=False)
    tokenizer: Tokens = "words"
    features: list[str] = field(default_factory=list)  # the names of a vector's numbers
    credit: str = ""
    medium: Medium | None = None
    line: Line | None = field(default=None, repr=False)  # the series that the windows were cut from
    groups: list[str] = field(default_factory=list, repr=False)  # by example; a group is held out whole
    sounds: dict[int, str] = field(default_factory=dict, repr=False)  # a few examples, as WAV in base64

    @property
    def kind(self) -> Kind | None:
        return self.medium.kind if self.medium else None

    def written(self, part: Part | None) -> str:
        """A source or an answer, as one line."""
        if isinstance(part, np.ndarray) and part.ndim == 2:
            return " × ".join(map(str, part.shape))
        if isinstance(part, np.ndarray):
            return " ".join(f"{value:.6g}" for value in part[:6])
        return " ".join(part) if isinstance(part, list) else part or ""
