"""The training loop: forward, backward, clip, step; and now and then a look at the held-out examples."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, Tensors
from rnn_core.cells import title_of
from rnn_core.checks import counted
from rnn_core.data.sets.dataset import Dataset
from rnn_core.errors import InputError, TooLargeError
from rnn_core.model.trained import Card, Model
from rnn_core.network import optimizers, seeding
from rnn_core.network.feed import Feed
from rnn_core.network.graph import Network, OutputName
from rnn_core.network.layers import Embedding, Input
from rnn_core.tracing.design import build_network
from rnn_core.tracing.plan import check_size
from rnn_core.training import translations
from rnn_core.training.cards import card_for
from rnn_core.training.lookup import Shortcut
from rnn_core.training.measuring import Verdict
from rnn_core.training.noise import Noise
from rnn_core.training.parts import Parts
from rnn_core.training.recipe import Recipe
from rnn_core.training.streams import Carry
from rnn_core.training.symptoms import Symptoms, symptoms

Ending: TypeAlias = Literal[
    "solved", "outrun", "fitted", "no_progress", "time", "steps", "stopped", "overflow"
]
ENDINGS: dict[Ending, str] = {
    "solved": "Every held-out example is right.",
    "outrun": "The race ended when another network had every held-out example right, and was sure.",
    "fitted": "It has learned what it can from the examples that it trains on.",
    "no_progress": "The held-out score stopped improving.",
    "time": "The time ran out.",
    "steps": "The last step was taken.",
    "stopped": "Training was stopped.",
    "overflow": "The numbers overflowed. Lower the learning rate, or clip the gradient.",
}
_AT_A_POLE = (
    "The numbers became infinite or undefined. Where the cell divides, or takes a log or a root, keep that "
    "number above 0. If it is, lower the learning rate."
)

_SHORTEST_EPOCH = 250  # steps. On a small data set, a few real epochs are too few to judge patience by.


@dataclass(frozen=True)
class Progress:
    step: int
    epoch: float
    seconds: float
    loss: float | None  # these two are means over the steps since the last look
    gradient_norm: float | None  # before clipping
    held_out: Verdict


class Kept(NamedTuple):
    look: Progress
    weights: Tensors


class Trainer:
    """The same data set and recipe give the same weights at every step."""

    def __init__(self, dataset: Dataset, recipe: Recipe, parameters: limits.Limit = limits.TRAINED) -> None:
        self.dataset, self.recipe = dataset, recipe
        design = recipe.design(dataset.task)
        self.parts = parts = Parts(dataset, recipe, design.readout)
        self.examples, self.held_out, self.interface = parts.examples, parts.held_out, parts.interface
        interface, outputs = parts.interface, parts.outputs
        first = (
            Input(len(interface.features))
            if interface.features
            else Embedding(len(interface.vocabulary) + 1, recipe.embed_dim)
        )
        output: OutputName = "linear" if dataset.line else "softmax"
        self.network = build_network(replace(design, dropout=0, recurrent_dropout=0), first, outputs, output)
        parameters.check(self.network.parameters, "units")
        self._training, self._own_judge = parts.training, parts.own_judge
        dropping = build_network(design, first, outputs, output, training=True)
        self._noise = Noise(dropping, self._training, recipe.output_dropout)
        self._shortcut, self._carry = Shortcut(self._noise.network), Carry()
        self.batch_size = self._fitting_batch_size()
        self.keeps_last = recipe.keep == "last" or (recipe.keep == "auto" and self._own_judge is not None)

        self.weights = starting_weights(self.network, recipe)
        self._adam, self._rate = optimizers.Adam(), recipe.learning_rate
        self._random = seeding.generator(recipe.seed, "training")
        self._batches = self._endless_batches()
        self._recent: list[tuple[float, float]] = []  # loss and gradient length, since the last look
        self._kept: Kept | None = None
        self._tested: tuple[Kept, Verdict] | None = None
        self._record = (-math.inf, -math.inf)  # the greatest merit so far
        self.steps = self.improved_at = self._lowered_at = 0
        self.looks: list[Progress] = []
        self.settled: Ending | None = None  # why more steps would be of no use
        self.ending: Ending | None = None

    def run(self, is_stopped: Callable[[], bool] = lambda: False) -> Iterator[Progress]:
        """Trains until there is an `ending`, and reports at each look, the first before any step."""
        for _ in train_together([self], is_stopped):
            yield self.looks[-1]

    def take_step(self) -> None:
        rate, recipe = self._rate, self.recipe
        if recipe.cooldown and recipe.max_steps:
            rate *= min(1, (1 - self.steps / recipe.max_steps) / recipe.cooldown)
        self._recent.append(self._step(next(self._batches), rate))
        self.steps += 1

    @property
    def has_overflowed(self) -> bool:
        return bool(self._recent) and not math.isfinite(sum(self._recent[-1]))

    @np.errstate(all="ignore")
    def look(self, seconds: float) -> None:
        """Scores the weights as they are, and keeps them if they are the ones to keep."""
        verdict = self.parts.judge(self.network, self.weights, self.batch_size)
        loss, norm = np.mean(self._recent, axis=0).tolist() if self._recent else (None, None)
        self.looks.append(Progress(self.steps, self.steps / self._epoch, seconds, loss, norm, verdict))
        if self.steps == 0:
            return  # whatever untrained weights score is luck
        if self.has_overflowed or not math.isfinite(verdict.loss):
            self.ending = "overflow"
            return
        self._recent = []
        if self.keeps_last or self._kept is None or verdict.merit > self._kept.look.held_out.merit:
            self._kept = Kept(self.looks[-1], {name: weight.copy() for name, weight in self.weights.items()})
        self._steer(verdict)

    @property
    def kept(self) -> Kept:
        if self._kept is None:
            raise InputError(f"No trained weights could be kept. {self._said('overflow')}", "learning_rate")
        return self._kept

    @property
    def has_weights_to_keep(self) -> bool:
        return self._kept is not None

    @property
    def best_step(self) -> int:
        return self.kept.look.step

    def final_verdict(self) -> Verdict:
        """On the weights that are kept."""
        if not self.parts.test:
            return self.kept.look.held_out
        if self._tested is None or self._tested[0] is not self.kept:
            verdict = self.parts.judge_of(self.parts.test)(self.network, self.kept.weights, self.batch_size)
            self._tested = self.kept, verdict
        return self._tested[1]

    def current_model(self) -> Model:
        return Model(self.network, self.weights, self.interface, Card(self.dataset.name))

    def best_model(self) -> Model:
        """With the weights that are kept: those that scored best, or the last."""
        weights, score = self.kept.weights, self.final_verdict().measure
        own = self._own_judge(self.network, weights, self.batch_size).measure if self._own_judge else None
        attending = "" if self.recipe.attention == "none" else f" with {self.recipe.attention} attention"
        held_out_chose = not (self.keeps_last or self.parts.test)
        card = replace(
            card_for(self.dataset, self.examples, self.held_out, score, own, held_out_chose),
            name=f"{self.dataset.name}, {title_of(self.recipe.kind)}({self.recipe.units}){attending}",
            recipe=self.recipe.described() | {"batch_size": self.batch_size, "best_step": self.best_step},
        )
        model = Model(self.network, weights, self.interface, card, ngrams=self.parts.ngrams())
        if self.dataset.task == "translate" and self.dataset.tokenizer != "characters":
            answers = translations.translated(model, self.held_out, max(1, self.batch_size // 4))
            return replace(model, card=replace(card, overlap=translations.overlap(*answers)))
        return model

    def account(self) -> str:
        """Why the run ended, and which weights it kept."""
        assert self.ending is not None
        if self.best_step == self.steps:
            which = f"The last weights are kept, after {counted(self.steps, 'step')}."
        else:
            why = "the last that were sound" if self.keeps_last else "which did best on what is held out"
            which = f"Of {self.steps:,} steps, the weights of step {self.best_step:,} are kept, {why}."
        return f"{self._said(self.ending)} {which}"

    def _said(self, ending: Ending) -> str:
        if ending == "overflow" and any(layer.cell.has_poles for layer, _ in self.network.lanes()):
            return _AT_A_POLE
        return ENDINGS[ending]

    def symptoms_with(self, weights: Tensors) -> Symptoms:
        feed, objective = self._training.take(np.arange(min(self.batch_size, len(self._training))))
        return symptoms(self.network, weights, replace(feed, cuts=self._cuts(feed)), objective)

    @property
    def _epoch(self) -> int:
        return math.ceil(len(self._training) / self.batch_size)

    def _steer(self, verdict: Verdict) -> None:
        """Lowers the rate while nothing improves, and notices when there is no more to gain."""
        if self._own_judge:
            own = self._own_judge(self.network, self.weights, self.batch_size)
            # The loss on what is trained on never quite stops falling, so only a clear fall counts.
            if (own.merit[0], -own.loss - 0.01) > self._record:
                self._record, self.improved_at = own.merit, self.steps
        elif verdict.merit > self._record:
            self._record, self.improved_at = verdict.merit, self.steps

        patience = self.recipe.patience * max(self._epoch, _SHORTEST_EPOCH)
        if self.steps - max(self.improved_at, self._lowered_at) > patience / 3:
            self._rate, self._lowered_at = self._rate / 2, self.steps
        is_stuck = self.steps - self.improved_at > patience
        if self._own_judge:
            self.settled = "fitted" if is_stuck or own.is_perfect(0.02) else None
        elif self.kept.look.held_out.is_perfect(0.005):
            self.settled = "solved"
        else:
            self.settled = "no_progress" if is_stuck else None

    @np.errstate(all="ignore")
    def _step(self, rows: Array, rate: float) -> tuple[float, float]:
        feed, objective = self._training.take(rows)
        feed = self._carry.into(
            replace(self._noise.added_to(feed, self._random), cuts=self._cuts(feed)), rows
        )
        objective = replace(objective, smoothing=self.recipe.smoothing)
        score, back = self._shortcut.differentiate(self.weights, feed, objective)
        if self.interface.is_stream:
            self._carry = Carry(rows, self.network.final_states(back.forward))
        gradients = back.weight_gradients
        assert gradients is not None
        norm = optimizers.norm(gradients)
        if (factor := optimizers.clipping_factor(norm, self.recipe.clip)) < 1:
            for gradient in gradients.values():
                gradient *= factor
        if self.recipe.weight_decay:
            optimizers.decay(self.weights, rate * self.recipe.weight_decay)
        if self.recipe.optimizer == "adam":
            self._adam.step(self.weights, gradients, rate)
        else:
            self.weights = optimizers.descend(self.weights, gradients, rate)
        return score.loss, norm

    def _cuts(self, feed: Feed) -> Sequence[int]:
        chunk = self.recipe.chunk
        steps = max(feed.batch.mask.shape[1], feed.on("decoder").mask.shape[1])
        return range(chunk, steps, chunk) if chunk else ()

    def _endless_batches(self) -> Iterator[Array]:
        while True:
            yield from self._training.batches(self.batch_size, self._random)

    def _fitting_batch_size(self) -> int:
        """Fewer rows than were asked for, if a batch of the longest would pass a limit."""
        network, steps = self._noise.network, self._training.most_steps
        rows = self.recipe.batch_size
        while True:
            try:
                check_size(network, network.value_layouts(rows, *steps), "float32")
            except TooLargeError:
                if rows == 1:
                    raise
                rows //= 2
            else:
                return rows


def train_together(trainers: Sequence[Trainer], is_stopped: Callable[[], bool]) -> Iterator[list[Trainer]]:
    """Step for step, until one has solved the task, all are settled, or a limit is met.

    The trainers differ in their networks alone, so each gets the same batches, and as many of them. After
    each look, this yields those that took part in it.
    """
    batch_size = min(trainer.batch_size for trainer in trainers)
    for trainer in trainers:
        trainer.batch_size = batch_size
    recipe, started = trainers[0].recipe, time.monotonic()
    held_out = len(trainers[0].parts.judge.held_out)
    usual_gap = max(25, 3 * held_out // batch_size)  # looking takes a tenth of the time
    running, step = list(trainers), 0
    limit: Ending | None = None
    while True:
        for trainer in running:
            trainer.look(time.monotonic() - started)
        sound = [trainer for trainer in running if not trainer.ending]
        is_solved = any(trainer.settled == "solved" for trainer in sound)
        if limit or is_solved or all(trainer.settled for trainer in sound):
            for trainer in sound:
                trainer.ending = limit or trainer.settled or "outrun"
        yield running
        running = [trainer for trainer in running if not trainer.ending]
        if not running:
            return

        next_look = step + min(usual_gap, 2 + step // 3)
        while step < next_look and not limit and not any(trainer.has_overflowed for trainer in running):
            for trainer in running:
                trainer.take_step()
            step += 1
            if is_stopped():
                limit = "stopped"
            elif step == recipe.max_steps:
                limit = "steps"
            elif time.monotonic() - started >= recipe.max_seconds:
                limit = "time"


def starting_weights(network: Network, recipe: Recipe) -> Tensors:
    weights = {}
    for weight in network.weights:
        if weight.start == "embedding":
            # Among many words most are rare, and keep their starting noise. It had better be faint.
            reach = min(1, 10 / math.sqrt(weight.shape[0]))
            noise = seeding.generator(recipe.seed, weight.name).uniform(-reach, reach, weight.shape)
            weights[weight.name] = noise.astype(np.float32)
        else:
            weights[weight.name] = seeding.starting_weight(weight, recipe.seed, np.float32).copy()
    if recipe.gate_bias is not None:
        seeding.set_keeping_biases(network, weights, recipe.gate_bias)
    return weights
