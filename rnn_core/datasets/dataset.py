"""A data set, as text and labels. Training turns it into ids."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

TaskName: TypeAlias = Literal["classify", "tag", "generate", "translate"]
Tokens: TypeAlias = Literal["words", "characters"]

LONGEST = 200  # tokens of one example that training reads


class Example(NamedTuple):
    """classify: a text (or vectors) and its label. tag: tokens and a label for each.

    translate: a text and another. generate: a text alone.
    """

    source: str | list[str] | list[list[float]]
    answer: str | list[str] | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    task: TaskName
    examples: list[Example] = field(repr=False)
    tokenizer: Tokens = "words"
    features: list[str] = field(default_factory=list)  # the names of a vector's numbers
    credit: str = ""

    def written(self, part: str | list[str] | list[list[float]] | None) -> str:
        """A source or an answer, as one line."""
        return " ".join(map(str, part)) if isinstance(part, list) else part or ""
