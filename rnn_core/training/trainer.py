"""The training loop: forward, backward, clip, step; and now and then a look at the held-out examples."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from rnn_core import limits, optimizers, seeding
from rnn_core.arrays import Array, Tensors
from rnn_core.data import text
from rnn_core.datasets.dataset import Dataset
from rnn_core.datasets.series import windows
from rnn_core.errors import TooLargeError
from rnn_core.feed import Batch, Feed
from rnn_core.layers import Embedding, Input
from rnn_core.model import Card, Model
from rnn_core.network import Network, OutputName
from rnn_core.tracing.design import build_network
from rnn_core.tracing.plan import check_size
from rnn_core.tracing.run import differentiate
from rnn_core.training.cards import card_for
from rnn_core.training.encoding import Encoded, fit_interface, split
from rnn_core.training.measuring import ForecastJudge, Judge, Verdict
from rnn_core.training.recipe import Recipe

Ending: TypeAlias = Literal["solved", "no_progress", "time", "steps", "stopped", "overflow"]
ENDINGS: dict[Ending, str] = {
    "solved": "Every held-out example is right.",
    "no_progress": "The held-out score stopped improving.",
    "time": "The time ran out.",
    "steps": "The last step was taken.",
    "stopped": "Training was stopped.",
    "overflow": "The numbers overflowed. Lower the learning rate, or clip the gradient.",
}

_SHORTEST_EPOCH = 250  # steps. On a small data set, a few real epochs are too few to judge patience by.


@dataclass(frozen=True)
class Progress:
    step: int
    epoch: float
    seconds: float
    loss: float | None  # these two are means over the steps since the last look
    gradient_norm: float | None  # before clipping
    held_out: Verdict


class Trainer:
    """The same data set and recipe give the same weights at every step."""

    def __init__(self, dataset: Dataset, recipe: Recipe, parameters: limits.Limit = limits.TRAINED) -> None:
        self.dataset, self.recipe = dataset, recipe
        design = recipe.design(dataset.task)
        self.examples, self.held_out = split(dataset, recipe.validation, recipe.seed)
        self.interface = interface = fit_interface(dataset, self.examples, design.readout, recipe.max_words)
        first = (
            Input(len(interface.features))
            if interface.features
            else Embedding(len(interface.vocabulary) + 1, recipe.embed_dim)
        )
        outputs = len(interface.labels) or len(interface.decoder_vocabulary or interface.vocabulary) + 1
        output: OutputName = "softmax"
        if dataset.line and dataset.medium:
            outputs, output = dataset.medium.horizon, "linear"
        self.network = build_network(replace(design, dropout=0, recurrent_dropout=0), first, outputs, output)
        parameters.check(self.network.parameters, "units")
        self._dropping = build_network(design, first, outputs, output, training=True)
        self._training = Encoded.of(self.examples, interface)
        self.batch_size = self._fitting_batch_size()
        self.judge = (
            ForecastJudge(self._training, self.held_out)
            if dataset.line
            else Judge(self._training, Encoded.of(self.held_out, interface), outputs)
        )

        self.weights = starting_weights(self.network, recipe)
        self._adam = optimizers.Adam()
        self._random = seeding.generator(recipe.seed, "training")
        self._hiding = self._chances_of_hiding()
        self._best: tuple[Verdict, Tensors] | None = None
        self.best_step = 0
        self.ending: Ending | None = None

    def run(self, is_stopped: Callable[[], bool] = lambda: False) -> Iterator[Progress]:
        """Trains until there is an `ending`, and reports at each look, the first before any step."""
        recipe, started = self.recipe, time.monotonic()
        epoch = math.ceil(len(self._training) / self.batch_size)
        usual_gap = max(25, 3 * len(self.held_out) // self.batch_size)  # looking takes a tenth of the time
        batches = self._endless_batches()
        step, rate, lowered_at = 0, recipe.learning_rate, 0
        recent: list[tuple[float, float]] = []
        while True:
            with np.errstate(all="ignore"):
                verdict = self.judge(self.network, self.weights, self.batch_size)
            if self._best is None or (math.isfinite(verdict.loss) and verdict.merit > self._best[0].merit):
                self._best = verdict, {name: weight.copy() for name, weight in self.weights.items()}
                self.best_step = step
            if verdict.merit[0] == 1 and verdict.loss < 0.005:
                self.ending = self.ending or "solved"
            if step - self.best_step > recipe.patience * max(epoch, _SHORTEST_EPOCH):
                self.ending = self.ending or "no_progress"
            if step - max(self.best_step, lowered_at) > recipe.patience * max(epoch, _SHORTEST_EPOCH) / 3:
                rate, lowered_at = rate / 2, step
            loss, norm = np.mean(recent, axis=0).tolist() if recent else (None, None)
            yield Progress(step, step / epoch, time.monotonic() - started, loss, norm, verdict)
            if self.ending:
                return

            recent = []
            while not self.ending and len(recent) < min(usual_gap, 2 + step // 3):
                recent.append(self._step(next(batches), rate))
                step += 1
                endings: dict[Ending, bool] = {
                    "overflow": not math.isfinite(sum(recent[-1])),
                    "stopped": is_stopped(),
                    "steps": step == recipe.max_steps,
                    "time": time.monotonic() - started >= recipe.max_seconds,
                }
                self.ending = next((name for name, has_come in endings.items() if has_come), None)

    def current_model(self) -> Model:
        return Model(self.network, self.weights, self.interface, Card(self.dataset.name))

    def best_model(self) -> Model:
        assert self._best is not None, "Run first."
        (verdict, weights), dataset = self._best, self.dataset
        if dataset.line and dataset.medium:
            # A baseline this close is easily beaten by luck, so the score is on rows that chose nothing.
            test = windows(dataset.line, dataset.medium, dataset.line.unseen_from)
            verdict = ForecastJudge(self._training, test)(self.network, weights, self.batch_size)
        card = replace(
            card_for(dataset, self.examples, self.held_out, verdict.measure),
            name=f"{dataset.name}, {self.recipe.cell.upper()}({self.recipe.units})",
            recipe=vars(self.recipe) | {"batch_size": self.batch_size, "best_step": self.best_step},
        )
        return Model(self.network, weights, self.interface, card)

    @np.errstate(all="ignore")
    def _step(self, rows: Array, rate: float) -> tuple[float, float]:
        feed, objective = self._training.take(rows)
        score, back = differentiate(self._dropping, self.weights, self._for_training(feed), objective)
        gradients = back.weight_gradients
        assert gradients is not None
        norm = optimizers.norm(gradients)
        if (factor := optimizers.clipping_factor(norm, self.recipe.clip)) < 1:
            for gradient in gradients.values():
                gradient *= factor
        if self.recipe.optimizer == "adam":
            self._adam.step(self.weights, gradients, rate)
        else:
            self.weights = optimizers.descend(self.weights, gradients, rate)
        return score.loss, norm

    def _for_training(self, feed: Feed) -> Feed:
        batch, chunk = feed.batch, self.recipe.chunk
        if batch.ids is not None:
            hidden = self._random.random(batch.ids.shape) < self._hiding[batch.ids]
            batch = Batch(batch.mask, np.where(hidden, self.interface.vocabulary[text.UNKNOWN], batch.ids))
        steps = max(batch.mask.shape[1], feed.on("decoder").mask.shape[1])
        masks = seeding.dropout_masks(
            self._dropping, len(batch.mask), int(self._random.integers(2**62)), np.float32
        )
        return replace(
            feed, batch=batch, dropout_masks=masks, cuts=range(chunk, steps, chunk) if chunk else ()
        )

    def _chances_of_hiding(self) -> Array:
        """A rare word is often read as [UNK], or that row of the embedding would never be trained."""
        if self.interface.features:
            return np.zeros(0)
        counts = np.bincount(np.hstack(self._training.sources))
        return np.where((counts > 0) & (counts < 10), 1 / (1 + counts), 0)

    def _endless_batches(self) -> Iterator[Array]:
        while True:
            yield from self._training.batches(self.batch_size, self._random)

    def _fitting_batch_size(self) -> int:
        """Fewer rows than were asked for, if a batch of the longest would pass a limit."""
        steps = [
            max(len(np.atleast_1d(row)) for row in part)
            for part in (self._training.sources, self._training.targets)
        ]
        rows = self.recipe.batch_size
        while True:
            try:
                check_size(self._dropping, self._dropping.value_layouts(rows, *steps), "float32")
            except TooLargeError:
                if rows == 1:
                    raise
                rows //= 2
            else:
                return rows


def starting_weights(network: Network, recipe: Recipe) -> Tensors:
    weights = {}
    for name, layout in network.weight_layouts.items():
        if layout.axes[0] == "word":
            # Among many words most are rare, and keep their starting noise. It had better be faint.
            reach = min(1, 10 / math.sqrt(layout.shape[0]))
            weights[name] = (
                seeding.generator(recipe.seed, name).uniform(-reach, reach, layout.shape).astype(np.float32)
            )
        else:
            weights[name] = seeding.starting_weight(name, layout.shape, recipe.seed, np.float32).copy()
    for layer, lane in network.lanes():
        if gate := {"lstm": "f", "gru": "z"}.get(layer.kind):
            usual = 1 if gate == "f" else 0  # as in Keras
            blocks = np.split(weights[f"{lane}.b"], len(layer.cell.gates))
            blocks[layer.cell.gates.index(gate)][:] = usual if recipe.gate_bias is None else recipe.gate_bias
    return weights
