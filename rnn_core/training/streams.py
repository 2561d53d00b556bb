"""Running text, for training. Each row of a batch reads a stretch of its own, a window at a time.

A row starts a window with the state in which it ended the one before, but no gradient goes back there.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.data import text
from rnn_core.data.sets import running
from rnn_core.data.sets.dataset import Example
from rnn_core.errors import InputError
from rnn_core.model.trained import Interface
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.losses import Objective

WINDOW = 64
_MOST_HELD_OUT, _FEWEST = 16_000, 100  # characters


def divided(lines: list[Example], share: float) -> tuple[list[Example], list[Example], list[Example]]:
    """To train on, to choose the weights by, and the last tenth, which only gives the score."""
    whole = running.joined(lines)
    if len(whole) < _FEWEST:
        raise InputError(f"A running text needs {_FEWEST} characters at least. Add more.", "dataset")
    tested_from = int(0.9 * len(whole))
    held_from = tested_from - min(max(10, round(share * tested_from)), _MOST_HELD_OUT)
    parts = whole[:held_from], whole[held_from:tested_from], whole[tested_from:]
    trained, held_out, tested = map(running.as_lines, parts)
    return trained, held_out, tested


@dataclass(frozen=True)
class Stream:
    """Its rows are its windows, in the order of the text."""

    interface: Interface
    ids: Array
    window: int

    @classmethod
    def of(cls, lines: list[Example], interface: Interface, window: int | None) -> "Stream":
        vocabulary = interface.vocabulary
        tokens = text.running(running.joined(lines), interface.tokenizer, vocabulary)
        if len(tokens) < 2:
            message = "The end of this text has too few tokens to be held out and scored. Add more text."
            raise InputError(message, "dataset")
        ids = np.array([vocabulary.get(token, vocabulary[text.UNKNOWN]) for token in tokens])
        return cls(interface, ids, min(window or WINDOW, len(ids) - 1))

    @property
    def sources(self) -> list[Array]:
        return [self.ids[:-1]]

    @property
    def targets(self) -> list[Array]:
        return [self.ids[1:]]

    @property
    def most_steps(self) -> tuple[int, int]:
        return self.window, self.window

    def __len__(self) -> int:
        return math.ceil((len(self.ids) - 1) / self.window)

    def batches(self, size: int, random: np.random.Generator | None = None) -> Iterator[Array]:
        """Every window once, and each batch goes on where the one before stopped."""
        stretch = math.ceil(len(self) / size)
        first = random.integers(len(self)) if random else 0
        return ((np.arange(at, len(self), stretch) + first) % len(self) for at in range(stretch))

    def take(self, rows: Array) -> tuple[Feed, Objective]:
        places = rows[:, None] * self.window + np.arange(self.window)
        real = places < len(self.ids) - 1
        ids, wanted = (self.ids.take(at, mode="clip") * real for at in (places, places + 1))
        return Feed(Batch(real, ids)), Objective("softmax", wanted, real, 1 / int(real.sum()))


@dataclass
class Carry:
    """The states in which a batch of windows ended."""

    rows: Array = field(default_factory=lambda: np.zeros(0, int))
    states: Tensors = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.states = {name: state.copy() for name, state in self.states.items()}  # or the whole pass stays

    def into(self, feed: Feed, rows: Array) -> Feed:
        """A row that does not go on from its last window starts from zero."""
        if len(rows) > len(self.rows):
            return feed
        goes_on = rows == self.rows[: len(rows)] + 1
        first = {name: state[: len(rows)] for name, state in self.states.items()}
        for state in first.values():
            state[~goes_on] = 0
        return replace(feed, initial_state=first)
