"""BLEU and chrF: how much of a translation its references have too. Both are as sacrebleu computes them.

Each is a share from 0 to 1, over the whole corpus, and ignores case. Papers print them times 100.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rnn_core.arrays import Array

# The usual tokens for BLEU, called 13a. A mark stands alone, but for ' and -, and for . and , in a number.
_STANDS_ALONE = re.compile(r"""[!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~]|(?<![0-9])[.,]|[.,](?![0-9])|(?<=[0-9])-""")


def bleu(answers: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Papineni et al. 2002: the geometric mean of the precisions of runs of 1 to 4 words."""
    found, made = [0] * 4, [0] * 4
    length = wanted_length = 0
    for answer, wanted in zip(answers, references, strict=True):
        said, *right = (_STANDS_ALONE.sub(r" \g<0> ", each.lower()).split() for each in (answer, *wanted))
        length += len(said)
        wanted_length += min(sorted(map(len, right)), key=lambda size: abs(size - len(said)))
        for n in range(4):
            allowed = Counter[tuple[str, ...]]()
            for reference in right:
                allowed |= _runs(reference, n + 1)
            found[n] += (_runs(said, n + 1) & allowed).total()
            made[n] += _runs(said, n + 1).total()
    if not any(found) or not all(made):
        return 0.0
    logs, stand_in = 0.0, 1.0
    for matches, runs in zip(found, made, strict=True):
        if not matches:  # then it counts as ½, the next such as ¼, and so on
            stand_in /= 2
        logs += math.log((matches or stand_in) / runs)
    for_brevity = min(0, 1 - wanted_length / length)
    return math.exp(logs / 4 + for_brevity)


def chrf(answers: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Popović 2015: an F-score of runs of 1 to 6 characters, in which recall counts double."""
    totals = np.zeros((6, 3))
    for answer, wanted in zip(answers, references, strict=True):
        totals += max((_shared_characters(answer, reference) for reference in wanted), key=_f_score)
    return _f_score(totals)


def _shared_characters(answer: str, reference: str) -> Array:
    """For each length of run: how many the answer has, how many the reference, and how many both."""
    rows = []
    for n in range(1, 7):
        said, right = (_runs("".join(each.lower().split()), n) for each in (answer, reference))
        rows.append((said.total() if right else 0, right.total(), (said & right).total()))
    return np.array(rows)


def _f_score(counts: Array) -> float:
    said, right, shared = counts[counts[:, :2].all(axis=1)].T
    if not shared.any():
        return 0.0
    precision, recall = (shared / said).mean(), (shared / right).mean()
    return float(5 * precision * recall / (4 * precision + recall))


def _runs(tokens: Sequence[str], n: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(tokens[at : at + n]) for at in range(len(tokens) - n + 1))
