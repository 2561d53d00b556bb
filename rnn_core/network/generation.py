"""Running free: each output is fed back as the next input.

This only chooses the tokens. The run is then traced as if they had been given, since no gradient
passes through a choice.
"""

from dataclasses import dataclass

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.graph import Network
from rnn_core.network.losses import outputs
from rnn_core.network.seeding import generator
from rnn_core.network.stepping import Stepper


@dataclass(frozen=True)
class Sampling:
    most: Array  # for each row, how many outputs to choose at most
    end_id: int | None = 0
    temperature: float = 0.0  # 0 always takes the top guess
    seed: int = 0
    top_k: int | None = None  # only so many of the likeliest may be drawn
    top_p: float = 1.0  # and only the likeliest that together reach this probability
    padding_id: int | None = None  # is never chosen

    def possible(self, logits: Array) -> Array:
        if self.padding_id is None:
            return logits
        return np.where(np.arange(logits.shape[-1]) == self.padding_id, -np.inf, logits)

    def narrowed(self, logits: Array) -> Array:
        """With −∞ for what cannot be drawn. The temperature acts first, then top-k, then top-p."""
        logits = self.possible(logits)
        if not self.temperature or (self.top_k is None and self.top_p == 1):
            return logits
        order = np.argsort(-logits, axis=-1, kind="stable")
        ranked = np.take_along_axis(logits, order, -1)
        if self.top_k is not None:
            ranked[..., self.top_k :] = -np.inf
        if self.top_p < 1:
            shares = self._shares(ranked)
            ranked[shares.cumsum(axis=-1) - shares >= self.top_p] = -np.inf
        return np.take_along_axis(ranked, np.argsort(order, axis=-1), -1)

    def chances(self, logits: Array) -> Array:
        """Of each output to be the one that is chosen."""
        logits = self.narrowed(logits)
        if self.temperature:
            return self._shares(logits)
        return np.asarray(np.arange(logits.shape[-1]) == logits.argmax(axis=-1)[..., None], float)

    def _shares(self, logits: Array) -> Array:
        below_the_top = logits.astype(float) - logits.max(axis=-1, keepdims=True)
        return outputs(below_the_top / self.temperature, "softmax")


def run_free(network: Network, weights: Tensors, feed: Feed, sampling: Sampling) -> tuple[Batch, Array]:
    """Continue each row of the prompt (the decoder's batch, if there is one), which is padded at the end.

    Gives what was read, and what was chosen at each of those steps.
    """
    stepper = Stepper(network, weights, feed)
    prompt, state = stepper.prompt, stepper.first_state
    given = prompt.ids if prompt.ids is not None else prompt.inputs
    assert given is not None
    lengths = prompt.mask.sum(axis=1)
    alive = np.ones(len(given), bool)
    randoms = (
        [generator(sampling.seed, f"row {row}") for row in range(len(given))] if sampling.temperature else []
    )
    read, real, chosen = [], [], [given[:, 0]]

    for step in range(int((lengths - 1 + sampling.most).max())):
        current = chosen[-1].copy()
        if step < given.shape[1]:
            current[step < lengths] = given[step < lengths, step]
        current[~alive] = 0
        logits, state = stepper.step(step, _batch(prompt, alive[:, None], current[:, None]), state)
        read.append(current)
        real.append(alive)

        alive = alive & (step + 1 < lengths - 1 + sampling.most)
        if prompt.ids is None:
            chosen.append(outputs(logits, network.output))
        else:
            chosen.append(_choose(sampling.narrowed(logits), sampling.temperature, randoms))
            alive &= (step + 1 < lengths) | (chosen[-1] != sampling.end_id)
        if not alive.any():
            break
    return _batch(prompt, np.stack(real, axis=1), np.stack(read, axis=1)), np.stack(chosen[1:], axis=1)


def _choose(logits: Array, temperature: float, randoms: list[np.random.Generator]) -> Array:
    """Adding Gumbel noise and taking the largest draws from softmax(logits / temperature)."""
    if temperature:
        logits = logits + temperature * np.stack([random.gumbel(size=logits.shape[1]) for random in randoms])
    return logits.argmax(axis=1)  # type: ignore[no-any-return]


def _batch(like: Batch, mask: Array, content: Array) -> Batch:
    return Batch(mask, inputs=content) if like.ids is None else Batch(mask, ids=content)
