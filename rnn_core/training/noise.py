"""What makes a training step harder, so that a network does not learn its examples by heart."""

from dataclasses import replace

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data import text
from rnn_core.errors import InputError
from rnn_core.network import seeding
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.graph import Network
from rnn_core.network.imported_layers import Dropped
from rnn_core.training.encoding import Encoded
from rnn_core.training.streams import Stream


class Noise:
    """`network` is the one to train. It has the weights of the one that was given, and drops some values."""

    def __init__(self, network: Network, training: Encoded | Stream, output_dropout: float) -> None:
        self.network, self._output_dropout = network, output_dropout
        *layers, head = network.layers
        self._under_head = network.tensors[head.source]
        if output_dropout and not self._under_head.has_steps:
            message = "output_dropout is for a network that answers at each step. Use dropout instead."
            raise InputError(message, "output_dropout")
        if output_dropout:
            drop = Dropped("drop", source=head.source)
            self.network = replace(network, layers=(*layers, drop, replace(head, source=drop.output)))
        self._hiding, self._unknown = (
            _chances_of_hiding(training),
            training.interface.vocabulary.get(text.UNKNOWN),
        )

    def added_to(self, feed: Feed, random: np.random.Generator) -> Feed:
        batch = feed.batch
        if batch.ids is not None and self._unknown:
            hidden = random.random(batch.ids.shape) < self._hiding[batch.ids]
            batch = Batch(batch.mask, np.where(hidden, self._unknown, batch.ids))
        masks = seeding.dropout_masks(self.network, len(batch.mask), int(random.integers(2**62)), np.float32)
        if rate := self._output_dropout:
            kept = random.random((*feed.answered.mask.shape, *self._under_head.shape), np.float32) >= rate
            batch = replace(batch, kept={"kept_by_drop": kept / np.float32(1 - rate)})
        return replace(feed, batch=batch, dropout_masks=masks)


def _chances_of_hiding(training: Encoded | Stream) -> Array:
    """A rare word is often read as [UNK], or that row of the embedding would never be trained."""
    if training.interface.features:
        return np.zeros(0)
    counts = np.bincount(np.hstack(training.sources), minlength=len(training.interface.vocabulary) + 1)
    return np.where((counts > 0) & (counts < 10), 1 / (1 + counts), 0)
