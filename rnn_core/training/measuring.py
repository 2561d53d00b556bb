"""How good a network is on held-out examples, and how good a trivial rule is on the same ones."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.data import text
from rnn_core.data.media.series import PERSISTENCE, forecasts, rmse
from rnn_core.data.sets.dataset import Example
from rnn_core.model.trained import Measure
from rnn_core.network import losses
from rnn_core.network.graph import Network
from rnn_core.training.encoding import Encoded
from rnn_core.training.streams import Carry, Stream

FEW_EXAMPLES = 100  # a score that rests on fewer says so
_SHORTEST_STRETCH, _FEWEST_AT_A_LENGTH = 1000, 15


def is_an_error(measure: Measure) -> bool:
    """Whether less is better. The other scores are shares, from 0 to 1."""
    return measure.name.startswith(("bits", "RMSE"))


def gain(measure: Measure, over: float) -> float:
    """How much better the score is than another value of it. Below 0, it is worse."""
    return over - measure.value if is_an_error(measure) else measure.value - over


def score_text(measure: Measure, value: float | None = None) -> str:
    """The score, or another value of it, with the digits that the pages give it."""
    value = measure.value if value is None else value
    if measure.name == "RMSE":
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    if measure.name.startswith("bits") or measure.name.endswith("F1"):
        return f"{value:.2f}"
    return f"{value:.0%}" if measure.examples < FEW_EXAMPLES else f"{value:.1%}"


@dataclass(frozen=True)
class AtLength:
    shortest: int
    longest: int
    examples: int
    right: float  # the share of them


@dataclass(frozen=True)
class Verdict:
    loss: float
    measure: Measure
    marks: Array = field(repr=False, compare=False)  # one for each example; greater is better
    by_length: list[AtLength] = field(default_factory=list, repr=False)  # where an example is right or wrong

    @property
    def merit(self) -> tuple[float, float]:
        """Greater is better. A loss can rise through overconfidence while the answers still improve."""
        return (0 if is_an_error(self.measure) else self.measure.value, -self.loss)

    def is_perfect(self, most_loss: float) -> bool:
        return self.merit[0] == 1 and self.loss < most_loss


class Judge:
    def __init__(self, training: Encoded, held_out: Encoded, outputs: int) -> None:
        self.held_out, interface = held_out, held_out.interface
        self.has_entities = interface.readout == "each_step" and all(
            label == "O" or label.startswith(("B-", "I-")) for label in interface.labels
        )
        tokens = text.token_noun(interface.tokenizer)
        self.name, self.rule = {
            "final": ("accuracy", "always the commonest label"),
            "each_step": ("entity F1" if self.has_entities else "accuracy", "each word's commonest label"),
            "feedback": (f"bits a {tokens}", f"each {tokens} at its overall frequency"),
            "decoder": ("exact match", "always the commonest answer"),
        }[interface.readout]

        self.baseline_loss = _loss_by_frequency(training.targets, held_out.targets, outputs)
        self.baseline = self._score(self._trivial_guesses(training), self.baseline_loss)

    def __call__(self, network: Network, weights: Tensors, batch_size: int) -> Verdict:
        """A decoder is right under teacher forcing exactly when its free run is, so none is needed."""
        guesses, positions = list(self.held_out.targets), 0
        example_losses = np.zeros(len(guesses))
        for rows in self.held_out.batches(batch_size):
            feed, objective = self.held_out.take(rows)
            score = losses.score(network.forward(feed, weights).values, objective)
            example_losses[rows] = score.step_losses.reshape(len(rows), -1).sum(axis=1)
            positions += int(objective.counted.sum())
            for row, guess, counted in zip(rows, score.y.argmax(axis=-1), objective.counted, strict=True):
                guesses[row] = guess[counted]
        loss = float(example_losses.sum()) / positions
        measure = Measure(self.name, self._score(guesses, loss), self.baseline, self.rule, len(guesses))
        if is_an_error(measure):
            return Verdict(loss, measure, -example_losses)
        marks = self._marks(guesses)
        return Verdict(loss, measure, marks, self._by_length(marks))

    def _by_length(self, marks: Array) -> list[AtLength]:
        """Neighbouring lengths are put together until they have enough examples for a share."""
        if self.held_out.interface.readout == "each_step":
            return []
        lengths = np.array([len(source) for source in self.held_out.sources])
        enough = max(_FEWEST_AT_A_LENGTH, len(lengths) // 30)
        groups: list[AtLength] = []
        shortest = 0
        for longest in np.unique(lengths).tolist():
            chosen = (lengths > shortest) & (lengths <= longest)
            if chosen.sum() >= enough and not 0 < (lengths > longest).sum() < enough:
                right = float(marks[chosen].mean())
                groups.append(AtLength(int(lengths[chosen].min()), longest, int(chosen.sum()), right))
                shortest = longest
        return groups if len(groups) > 1 else []

    def _marks(self, guesses: list[Array]) -> Array:
        """How many of an example's answers are right. A decoder's whole text is one answer."""
        interface, pairs = self.held_out.interface, zip(guesses, self.held_out.targets, strict=True)
        if interface.readout != "decoder":
            return np.array([np.sum(guess == target) for guess, target in pairs], float)
        unknown = interface.decoder_vocabulary[text.UNKNOWN]  # saying so is not the right word
        return np.array([np.array_equal(a, b) and unknown not in b for a, b in pairs], float)

    def _score(self, guesses: list[Array], loss: float) -> float:
        interface, targets = self.held_out.interface, self.held_out.targets
        if interface.readout == "feedback":
            return loss / math.log(2)
        if interface.readout == "decoder":
            return float(self._marks(guesses).mean())
        if self.has_entities:
            return entity_f1(
                *([[interface.labels[at] for at in row] for row in rows] for rows in (guesses, targets))
            )
        return float(np.mean(np.hstack(guesses) == np.hstack(targets)))

    def _trivial_guesses(self, training: Encoded) -> list[Array]:
        if training.interface.readout != "each_step":
            [(answer, _)] = Counter(
                tuple(target.ravel().tolist()) for target in training.targets
            ).most_common(1)
            return [np.array(answer)] * len(self.held_out)
        labels = np.hstack(training.targets)
        seen: dict[int, Counter[int]] = defaultdict(Counter)
        for word, label in zip(np.hstack(training.sources).tolist(), labels.tolist(), strict=True):
            seen[word][label] += 1
        usual = int(np.bincount(labels).argmax())
        best = {word: counts.most_common(1)[0][0] for word, counts in seen.items()}
        return [np.array([best.get(word, usual) for word in row.tolist()]) for row in self.held_out.sources]


def _loss_by_frequency(trained: list[Array], held_out: list[Array], outputs: int) -> float:
    """Of a model that ignores its input. One is added so that no class is impossible."""
    counts = np.bincount(np.hstack(trained), minlength=outputs) + 1
    return float(-np.log(counts / counts.sum())[np.hstack(held_out)].mean())


class StreamJudge:
    """Each token but the first counts as an example."""

    def __init__(self, training: Stream, held_out: Stream, outputs: int) -> None:
        self.held_out = held_out
        self.baseline_loss = _loss_by_frequency(training.targets, held_out.targets, outputs)

    def __call__(self, network: Network, weights: Tensors, batch_size: int) -> Verdict:
        stream, carry = self.held_out, Carry()
        window_losses = np.zeros(len(stream))
        # Each row starts with no memory, so it is given a stretch that is long enough for that not to count.
        for rows in stream.batches(min(batch_size, len(stream.ids) // _SHORTEST_STRETCH + 1)):
            feed, objective = stream.take(rows)
            run = network.forward(carry.into(feed, rows), weights)
            window_losses[rows] = losses.score(run.values, objective).step_losses.sum(axis=1)
            carry = Carry(rows, network.final_states(run))
        tokens, noun = len(stream.ids) - 1, text.token_noun(stream.interface.tokenizer)
        loss = float(window_losses.sum()) / tokens
        bits, baseline = loss / math.log(2), self.baseline_loss / math.log(2)
        rule = f"each {noun} at its overall frequency"
        measure = Measure(f"bits a {noun}", bits, baseline, rule, tokens, noun)
        return Verdict(loss, measure, -window_losses)


class ForecastJudge:
    """In the series' own units, beside the forecast that nothing changes."""

    def __init__(self, training: Encoded, held_out: list[Example]) -> None:
        self.held_out = Encoded.of(held_out, training.interface)
        self.last = np.array([np.asarray(example.source)[-1, 0] for example in held_out])
        self.right = np.array([example.answer for example in held_out])
        self.baseline = rmse(self.last[:, None], self.right)
        errors = np.array(self.held_out.targets) - np.mean(training.targets, axis=0)
        self.baseline_loss = float((errors**2).sum(axis=1).mean())

    def __call__(self, network: Network, weights: Tensors, batch_size: int) -> Verdict:
        outputs = self.outputs(network, weights, batch_size)
        said = forecasts(self.last, outputs, self.held_out.interface)
        return Verdict(
            float(((outputs - self.held_out.targets) ** 2).sum(axis=1).mean()),
            Measure("RMSE", rmse(said, self.right), self.baseline, PERSISTENCE, len(outputs)),
            -((said - self.right) ** 2).sum(axis=1),
        )

    def outputs(self, network: Network, weights: Tensors, batch_size: int) -> Array:
        batches = (self.held_out.take(rows)[0] for rows in self.held_out.batches(batch_size))
        return np.concatenate([network.forward(feed, weights).values["logits"] for feed in batches])


def entity_f1(guesses: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]) -> float:
    """As CoNLL scores it: an entity counts only with its kind and both of its ends right."""
    found, wanted = _entities(guesses), _entities(targets)
    return 2 * len(found & wanted) / max(1, len(found) + len(wanted))


def _entities(rows: Sequence[Sequence[str]]) -> set[tuple[int, str, int, int]]:
    entities = set()
    for row, labels in enumerate(rows):
        kind, start = "", 0
        for step, label in enumerate([*labels, "O"]):
            if label != f"I-{kind}":
                if kind:
                    entities.add((row, kind, start, step))
                kind, start = label[2:], step
    return entities
