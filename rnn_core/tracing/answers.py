"""What the network should say: the targets, and so the number and the names of its outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, shape_text
from rnn_core.checks import are_padded, counted, numbers, one_for_each_row, some
from rnn_core.data import text
from rnn_core.data.media.series import wanted_outputs
from rnn_core.errors import InputError
from rnn_core.tracing.reading import Reading
from rnn_core.tracing.settings import Settings


@dataclass(frozen=True)
class Answers:
    outputs: int
    targets: Array | None
    counted: Array  # B×T or B: the positions that are scored
    names: Mapping[int, str] = field(default_factory=dict)


def next_tokens(ids: Array, real: Array, last: int = 0) -> Array:
    """At each real token, the row's next real token, and `last` after the end."""
    targets = np.zeros_like(ids)
    for target, row, is_real in zip(targets, ids, real, strict=True):
        target[is_real] = np.append(row[is_real][1:], last)[: is_real.sum()]
    return targets


def word_names(vocabulary: Mapping[str, int], zero: str) -> dict[int, str]:
    return text.words_by_id(vocabulary) | {0: zero}


def next_token_names(settings: Settings, vocabulary: Mapping[str, int]) -> dict[int, str]:
    interface = settings.model.interface if settings.model else None
    if interface and not interface.zero_is_padding and 0 in vocabulary.values():
        return text.words_by_id(vocabulary)
    return word_names(vocabulary, text.PADDING if interface and interface.is_stream else text.END)


def next_token_answers(settings: Settings, reading: Reading, outputs: int) -> Answers:
    """Running text has no end to guess, so its last step is not scored."""
    ids, real = reading.batch.ids, reading.batch.mask
    assert ids is not None
    targets = next_tokens(ids, real)
    scored = real & (targets != 0) if settings.model and settings.model.interface.is_stream else real
    return Answers(outputs, targets, scored, next_token_names(settings, reading.vocabulary))


def read_answers(settings: Settings, reading: Reading, words: int) -> Answers:
    """`reading` is the batch that the outputs stand over, and `words` the size of its vocabulary."""
    real, output = reading.batch.mask, settings.output_function
    each_step = settings.readout not in ("final", "last_step")
    scored = real if each_step else real.max(axis=1)
    labels = list(settings.labels or ())
    if len(set(labels)) < len(labels):
        raise InputError("A label is listed twice. List each once.", "labels")
    if output == "softmax" and settings.outputs and len(labels) > settings.outputs:
        raise InputError(
            f"There are {len(labels)} labels, but the model has {counted(settings.outputs, 'output')}. "
            "Give it one for each, or leave outputs out.",
            "labels",
        )

    if settings.targets is None:
        could_predict_words = (
            each_step and output == "softmax" and reading.batch.ids is not None and not labels
        )
        usual = words if could_predict_words else max(2, len(labels)) if output == "softmax" else 1
        outputs = settings.outputs or usual
        if could_predict_words and outputs == words and settings.readout == "each_step":
            return next_token_answers(settings, reading, outputs)
        return Answers(outputs, None, scored, dict(enumerate(labels)))

    entries = _entries(settings.targets, reading, each_step)
    scored = scored & np.array([entry is not None for entry in entries]).reshape(scored.shape)
    wanted = list(compress(entries, scored.ravel().tolist()))
    if any(issubclass(kind, str) for kind in set(map(type, wanted))):  # many targets, few types
        wanted, labels = _number_labels(wanted, labels, output)
    if output == "softmax":
        values = _classes(wanted, settings.outputs)
        # Ids at padded positions are never scored, but they do tell how many classes there are.
        ids = (int(entry) for entry in entries if isinstance(entry, int | np.integer))
        outputs = settings.outputs or max(len(labels), max(1, int(values.max(initial=0)), *ids) + 1)
    else:
        values = _vectors(wanted, settings)
        outputs = values.shape[1]
        if settings.model and settings.model.interface.medium:
            last = last_values(settings, reading)[scored]
            values = wanted_outputs(
                last, numbers(wanted, float, "targets").reshape(values.shape), settings.model.interface
            ).astype(values.dtype)
    limits.WORDS.check(outputs, "targets")
    limits.KEPT_BYTES.check(scored.size * outputs * 4, "targets")
    targets = np.zeros(scored.shape + values.shape[1:], values.dtype)
    targets[scored] = values
    return Answers(outputs, targets, scored, dict(enumerate(labels)))


def last_values(settings: Settings, reading: Reading) -> Array:
    """Of a series: where each row's window ends, in its own units."""
    assert settings.inputs is not None
    column = (
        settings.model.interface.medium.column if settings.model and settings.model.interface.medium else 0
    )
    return np.array([row[reading.padding.kept(len(row))][-1][column] for row in settings.inputs], float)


def _entries(targets: Sequence[Any], reading: Reading, each_step: bool) -> list[Any]:
    """One target for each position, row after row. None means that the position is not scored."""
    if not each_step:
        one_for_each_row(targets, len(reading.lengths), "targets")
        return list(targets)
    if not are_padded(targets, reading.lengths, reading.padding, "targets"):
        targets = reading.padding.lists([list(row) for row in targets], None)
    return [entry for row in targets for entry in row]


def _number_labels(wanted: list[Any], labels: list[str], output: str) -> tuple[list[int], list[str]]:
    if not all(isinstance(entry, str) for entry in wanted):
        raise InputError("These targets mix label names with numbers. Use one or the other.", "targets")
    labels = labels or list(dict.fromkeys(wanted))
    if output == "linear" or (output == "sigmoid" and len(labels) > 2):
        raise InputError("Label names need a softmax output, or a sigmoid if there are only two.", "targets")
    number = {label: position for position, label in enumerate(labels)}
    if any(entry not in number for entry in wanted):
        raise InputError(
            f"A label is not one that the model can give. Use one of: {some(labels, 20)}.", "targets"
        )
    return [number[entry] for entry in wanted], labels


def _classes(wanted: list[Any], outputs: int | None) -> Array:
    classes = numbers(wanted, np.float64, "targets")
    if classes.ndim != 1 or (classes < 0).any() or (classes != classes.round()).any():
        raise InputError(
            "A softmax output takes one class id (a whole number from 0) or label name at each position. "
            "For vectors, set output to linear or sigmoid.",
            "targets",
        )
    top = int(classes.max(initial=0))
    limits.WORDS.check(min(top + 1, 10**18), "targets")
    if outputs and top >= outputs:
        raise InputError(
            f"The targets go up to class {top}, but the model has {counted(outputs, 'output')}, "
            f"counted from 0. Set outputs to {top + 1} or more.",
            "targets",
        )
    return classes.astype(np.int64)


def _vectors(wanted: list[Any], settings: Settings) -> Array:
    if not wanted:
        return np.zeros((0, settings.outputs or 1), settings.dtype)
    vectors = numbers(wanted, settings.dtype, "targets")
    vectors = vectors[:, None] if vectors.ndim == 1 else vectors
    if vectors.ndim != 2 or vectors.shape[1] == 0 or settings.outputs not in (None, vectors.shape[1]):
        size = counted(settings.outputs, "number") if settings.outputs else "numbers"
        raise InputError(
            f"Each target must be a list of {size}, but they are {shape_text(vectors.shape[1:])}.", "targets"
        )
    if settings.output_function == "sigmoid" and ((vectors < 0) | (vectors > 1)).any():
        raise InputError("A sigmoid gives probabilities, so its targets must lie between 0 and 1.", "targets")
    return vectors
