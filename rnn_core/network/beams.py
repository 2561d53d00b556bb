"""Beam search: keep the few likeliest beginnings, extend each by every token, and keep the likeliest again.

With a width of 1 it is greedy decoding. A score is the log of the whole answer's probability, with no
allowance for its length.
"""

from dataclasses import dataclass

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.errors import InputError
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.generation import Sampling
from rnn_core.network.graph import Network
from rnn_core.network.stepping import Stepper

_NEAR_MISSES = 3  # of all that are pruned at a step, how many are recorded


@dataclass(frozen=True, eq=False)
class Branch:
    """A beginning of an answer: that of its parent, and one more token."""

    parent: "Branch | None"
    token: int
    score: float
    has_ended: bool = False

    def path(self) -> list["Branch"]:
        """From its first token on."""
        branches, branch = [], self
        while branch.parent:
            branches.append(branch)
            branch = branch.parent
        return branches[::-1]


@dataclass(frozen=True)
class Round:
    """One step of the search. Both lists have the likeliest first."""

    kept: list[Branch]
    pruned: list[Branch]
    candidates: int


def search(network: Network, weights: Tensors, feed: Feed, sampling: Sampling, width: int) -> list[Round]:
    """`feed` has one row. The answers are what the last round keeps."""
    stepper = Stepper(network, weights, feed.repeat_row(0, width))
    assert stepper.prompt.ids is not None
    *given, last = stepper.prompt.ids[0, stepper.prompt.mask[0]].tolist()
    state = stepper.first_state
    for step, token in enumerate(given):
        _, state = stepper.step(step, _reading([token], width), state)

    rounds: list[Round] = []
    beam = [Branch(None, last, 0.0)]
    for step in range(len(given), len(given) + int(sampling.most[0])):
        logits, state = stepper.step(step, _reading([branch.token for branch in beam], width), state)
        scores = sampling.possible(_log_softmax(logits[: len(beam)]))
        for row, branch in enumerate(beam):
            if branch.has_ended:  # it stays in the race as it is
                scores[row] = np.where(np.arange(scores.shape[1]) == branch.token, 0, -np.inf)
            scores[row] += branch.score

        rows, best = [], []
        for row, token in _greatest(scores, width + _NEAR_MISSES):
            longer = Branch(beam[row], token, float(scores[row, token]), token == sampling.end_id)
            best.append(beam[row] if beam[row].has_ended else longer)
            rows.append(row)
        if not best:
            raise InputError(
                "The outputs have overflowed or are undefined, so nothing can be chosen.", "edits"
            )
        beam = best[:width]
        rounds.append(Round(beam, best[width:], int(np.isfinite(scores).sum())))
        if all(branch.has_ended for branch in beam):
            break
        state = {name: value[np.resize(rows[:width], width)] for name, value in state.items()}
    return rounds


def _reading(tokens: list[int], rows: int) -> Batch:
    """Spare rows repeat the others, and are not looked at."""
    return Batch(np.ones((rows, 1), bool), np.resize(tokens, (rows, 1)))


def _log_softmax(logits: Array) -> Array:
    logits = logits.astype(float)
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def _greatest(scores: Array, count: int) -> list[tuple[int, int]]:
    flat = scores.ravel()
    places = np.sort(np.argpartition(-flat, min(count, flat.size) - 1)[:count])
    ranked = places[np.argsort(-flat[places], kind="stable")]
    return [divmod(place, scores.shape[1]) for place in ranked.tolist() if np.isfinite(flat[place])]
