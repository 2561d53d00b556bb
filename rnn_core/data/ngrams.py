"""The language model to beat: counts of which token followed the last few, in the text that was trained on.

Longer contexts are blended with shorter ones as Witten and Bell (1991) do it. The more different tokens have
followed a context, the more is left for one that has not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnn_core.arrays import Array

LONGEST, MOST_GRAMS = 5, 300_000


class _Tally(NamedTuple):
    keys: Array  # sorted
    counts: Array

    @classmethod
    def of(cls, keys: Array, counts: Array) -> "_Tally":
        distinct, where = np.unique(keys, return_inverse=True)
        return cls(distinct, np.bincount(where, counts))

    def __call__(self, keys: Array) -> Array:
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[at] == keys, self.counts[at], 0)


@dataclass(frozen=True, eq=False)
class NGrams:
    grams: Array  # each different run of n ids. Zeros stand for what lies before the start of a text.
    counts: Array
    words: int

    @classmethod
    def of(cls, texts: Sequence[Array], words: int) -> "NGrams":
        """The longest whose table stays small. A text's first id is only ever context."""
        for n in range(LONGEST, 0, -1):
            if words**n < 2**63:
                keys = np.concatenate([_keys(_runs(ids, n), words) for ids in texts])
                distinct, counts = np.unique(keys, return_counts=True)
                if len(distinct) <= MOST_GRAMS:
                    break
        grams = distinct[:, None] // _places(n, words) % words
        return cls(grams.astype(np.min_scalar_type(words)), counts.astype(np.uint32), words)

    def bits(self, ids: Array) -> Array:
        """For 1-grams up to n-grams, and for each id but the first: its surprise."""
        runs = _runs(ids, self.grams.shape[1])
        chance = np.full(len(runs), 1 / self.words)
        bits = []
        for n, (seen, contexts, followers) in enumerate(self._tallies, start=1):
            keys = _keys(runs[:, -n:], self.words)
            times, different = contexts(keys // self.words), followers(keys // self.words)
            blended = (seen(keys) + different * chance) / np.maximum(times + different, 1)
            chance = np.where(times > 0, blended, chance)
            bits.append(-np.log2(chance))
        return np.array(bits)

    @cached_property
    def _tallies(self) -> list[tuple[_Tally, _Tally, _Tally]]:
        tallies = []
        for n in range(1, self.grams.shape[1] + 1):
            seen = _Tally.of(_keys(self.grams[:, -n:], self.words), self.counts)
            contexts = seen.keys // self.words
            tallies.append((seen, _Tally.of(contexts, seen.counts), _Tally.of(contexts, seen.counts > 0)))
        return tallies


def _runs(ids: Array, n: int) -> Array:
    return sliding_window_view(np.pad(ids, (n - 1, 0)), n)[1:]


def _keys(runs: Array, words: int) -> Array:
    """Each run as one number, whose digits in base `words` are its ids."""
    keys = np.zeros(len(runs), np.int64)
    for column in runs.T:
        keys = keys * words + column
    return keys


def _places(n: int, words: int) -> Array:
    return np.array([words**power for power in reversed(range(n))])
