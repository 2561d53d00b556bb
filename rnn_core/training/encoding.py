"""From a data set to mini-batches. Vocabularies and scaling are fitted on the training part alone."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data import subwords, text
from rnn_core.data.media.medium import Line, Medium
from rnn_core.data.media.series import changes, wanted_outputs
from rnn_core.data.padding import Padding
from rnn_core.data.sets.dataset import LONGEST, Dataset, Example
from rnn_core.data.sets.series import windows
from rnn_core.errors import InputError
from rnn_core.model.trained import Feature, Interface, ReadoutName
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.losses import Objective
from rnn_core.network.seeding import generator
from rnn_core.tracing.reading import scaled
from rnn_core.tracing.task import END_ID, START_ID
from rnn_core.training import streams

_MOST_HELD_OUT = 2000
_POOL = 32  # batches' worth of examples that are sorted by length together


def split(dataset: Dataset, share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Examples with the same source stay together, or the held-out score would measure memory."""
    if dataset.line and dataset.medium:
        return _split_by_time(dataset.line, dataset.medium, share)
    if dataset.task == "stream":
        return streams.divided(dataset.examples, share)[:2]
    keys: Sequence[object] = dataset.groups or [
        source.tobytes() if isinstance(source, np.ndarray) else dataset.written(source).casefold()
        for source, _ in dataset.examples
    ]
    distinct = list(dict.fromkeys(keys))
    if len(distinct) < 4:
        raise InputError(
            "Training needs at least 4 different examples, to hold some out. Add more.", "dataset"
        )
    count = min(max(1, round(share * len(distinct))), _MOST_HELD_OUT)
    drawn = [distinct[at] for at in generator(seed, "split").permutation(len(distinct))]
    if dataset.medium and not dataset.groups:  # such sets are small, and by chance a label could be left out
        labels = {key: str(example.answer) for key, example in zip(keys, dataset.examples, strict=True)}
        sizes, met = Counter(labels.values()), defaultdict[str, Iterator[int]](itertools.count)
        drawn.sort(key=lambda key: (next(met[labels[key]]) + 0.5) / sizes[labels[key]])
    held = set(drawn[:count])
    pairs = list(zip(dataset.examples, keys, strict=True))
    return [each for each, key in pairs if key not in held], [each for each, key in pairs if key in held]


def _split_by_time(line: Line, medium: Medium, share: float) -> tuple[list[Example], list[Example]]:
    """The latest of the training part are held out. The rows after that are left for the test."""
    examples = windows(line, medium, stop=line.unseen_from)
    held = min(max(1, round(share * len(examples))), _MOST_HELD_OUT)
    # Windows that share an answer with a held-out one are dropped.
    return examples[: max(1, len(examples) - held - medium.horizon + 1)], examples[-held:]


def _fit_features(dataset: Dataset, sources: Sequence[Array]) -> list[Feature]:
    medium = dataset.medium or Medium("sensors")
    if medium.kind in ("images", "video"):  # one scale for all, or a pixel that is seldom lit would shout
        return [Feature(name, 0, medium.brightest) for name in dataset.features]
    first = int(medium.change != "none" and medium.window > 1)  # the first step has no change
    steps = np.concatenate([changes(np.asarray(source), medium.change)[first:] for source in sources])
    means, scales = {
        "z-score": (steps.mean(axis=0), steps.std(axis=0)),
        "min-max": (steps.min(axis=0), np.ptp(steps, axis=0)),
        "none": (np.zeros(steps.shape[1]), np.ones(steps.shape[1])),
    }[medium.scaling]
    spread = zip(dataset.features, means.tolist(), scales.tolist(), strict=True)
    return [
        Feature(name, mean, scale if scale > 1e-9 * abs(mean) + 1e-30 else 1) for name, mean, scale in spread
    ]


def tokens_of(part: Any, tokenizer: text.TokenizerName, vocabulary: Container[str] = ()) -> list[str]:
    if isinstance(part, str):
        return text.split(part, tokenizer, vocabulary if tokenizer == "subwords" else ())[:LONGEST]
    return [token.lower() if tokenizer == "words" else token for token in part[:LONGEST]]


def fit_interface(
    dataset: Dataset, examples: list[Example], readout: ReadoutName, max_words: int
) -> Interface:
    def vocabulary(parts: Sequence[Any], *reserved: str) -> dict[str, int]:
        if dataset.task == "stream":
            counts = Counter(text.running("".join(parts), dataset.tokenizer))
        else:
            counts = Counter(token for part in parts for token in tokens_of(part, dataset.tokenizer))
        common = [word for word, _ in counts.most_common(max_words)]
        if dataset.tokenizer == "subwords":
            common = subwords.learned(counts, max_words)
        words = dict.fromkeys([*reserved, text.UNKNOWN, *common])
        return {word: number for number, word in enumerate(words, start=1)}

    if dataset.task == "tag" and dataset.tokenizer == "subwords":
        raise InputError("Each word has its own tag, so it cannot be divided. Read by words.", "tokenizer")
    sources, answers = zip(*examples, strict=True)
    interface = Interface(readout, dataset.tokenizer)
    if dataset.features:
        interface = replace(interface, features=_fit_features(dataset, sources), medium=dataset.medium)
    else:
        interface = replace(
            interface, vocabulary=vocabulary(sources, *[text.START] * (readout == "feedback"))
        )

    if dataset.task == "forecast":
        return replace(interface, truncating="pre")
    if dataset.task in ("classify", "tag"):
        given: list[Any] = [example.answer for example in dataset.examples]
        return replace(
            interface, labels=sorted(set(itertools.chain(*given) if dataset.task == "tag" else given))
        )
    said = answers if dataset.task == "translate" else sources
    interface = replace(interface, spacing=text.Spacing.of(said))
    if dataset.task == "stream":
        return replace(interface, is_stream=True)
    if dataset.task == "translate":
        interface = replace(interface, decoder_vocabulary=vocabulary(said, text.START, text.END))
    words = interface.decoder_vocabulary or interface.vocabulary
    return replace(
        interface, max_steps=max(len(tokens_of(part, dataset.tokenizer, words)) for part in said) + 1
    )


@dataclass(frozen=True)
class Encoded:
    interface: Interface
    sources: list[Array]  # ids, or vectors
    targets: list[Array]  # a class, one for each step, or a forecast

    @classmethod
    def of(cls, examples: list[Example], interface: Interface) -> "Encoded":
        labels = {label: number for number, label in enumerate(interface.labels)}

        def ids(part: Any, vocabulary: dict[str, int]) -> list[int]:
            unknown = vocabulary[text.UNKNOWN]
            return [
                vocabulary.get(token, unknown) for token in tokens_of(part, interface.tokenizer, vocabulary)
            ]

        def encode(source: Any, answer: Any) -> tuple[Any, Any]:
            if interface.medium and interface.medium.kind == "series":
                [wanted] = wanted_outputs(source[-1:, 0], answer[None], interface)
                return changes(source, interface.medium.change), wanted.astype(np.float32)
            read = source if interface.features else ids(source, interface.vocabulary)
            if interface.readout == "feedback":
                return [interface.vocabulary[text.START], *read], [*read, 0]
            if interface.readout == "decoder":
                return read, [*ids(answer, interface.decoder_vocabulary), END_ID]
            if interface.readout == "each_step":
                return read, [labels[label] for label in answer[:LONGEST]]
            return read, labels[answer]

        sources, targets = zip(*(encode(*example) for example in examples), strict=True)
        return cls(interface, list(map(np.array, sources)), list(map(np.array, targets)))

    def __len__(self) -> int:
        return len(self.sources)

    @property
    def most_steps(self) -> tuple[int, int]:
        return max(map(len, self.sources)), max(target.size for target in self.targets)

    def batches(self, size: int, random: np.random.Generator | None = None) -> Iterator[Array]:
        """Every row once. Rows of like length go together, since padding is wasted work."""
        lengths = np.array([len(a) + b.size for a, b in zip(self.sources, self.targets, strict=True)])
        order = random.permutation(len(self)) if random else np.arange(len(self))
        pools = np.split(order, range(size * _POOL, len(self), size * _POOL))
        order = np.concatenate([pool[np.argsort(lengths[pool], kind="stable")] for pool in pools])
        batches = np.split(order, range(size, len(self), size))
        return (batches[at] for at in (random.permutation(len(batches)) if random else range(len(batches))))

    def take(self, rows: Array) -> tuple[Feed, Objective]:
        """The loss is the mean over the positions that are scored."""
        sources, targets = ([part[row] for row in rows.tolist()] for part in (self.sources, self.targets))
        padding, features = Padding(max(map(len, sources))), self.interface.features
        if features:
            inputs = padding.array(sources, np.float32, len(features))
            feed = Feed(scaled(Batch(padding.mask(sources), inputs=inputs), features))
        else:
            ids = padding.array(sources, np.int64)
            feed = Feed(Batch(ids != 0, ids))

        if targets[0].dtype.kind == "f":
            return feed, Objective("linear", np.array(targets), np.ones(len(rows), bool), 1 / len(rows))
        if targets[0].ndim == 0:
            return feed, Objective("softmax", np.array(targets), np.ones(len(rows), bool), 1 / len(rows))
        wanted = Padding(max(map(len, targets))).array(targets, np.int64)
        if self.interface.readout == "decoder":
            # Teacher forcing: each step reads the right word of the step before.
            forced = np.where(wanted != 0, np.insert(wanted[:, :-1], 0, START_ID, axis=1), 0)
            feed = replace(feed, decoder=Batch(wanted != 0, forced))
        counted = feed.on("decoder").mask
        return feed, Objective("softmax", wanted, counted, 1 / int(counted.sum()))
