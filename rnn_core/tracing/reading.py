"""Reads texts, ids or vectors into a padded batch, and remembers the words."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import are_padded, counted, numbers, some
from rnn_core.data import text
from rnn_core.data.media.medium import Medium
from rnn_core.data.media.series import changes
from rnn_core.data.padding import Padding
from rnn_core.errors import InputError, Notice
from rnn_core.model.trained import Feature, Interface, Model
from rnn_core.network.feed import Batch
from rnn_core.tracing.settings import Settings, Texts

_UNKNOWN_SPELLINGS = (text.UNKNOWN, "<unk>", "<UNK>", "<OOV>", "<oov>")


@dataclass(frozen=True)
class Reading:
    batch: Batch
    padding: Padding
    lengths: list[int]  # before truncation
    vocabulary: Mapping[str, int] = field(default_factory=dict)
    rows: list[list[str]] | None = None  # the tokens, before truncation
    words: int = 0  # how many embedding rows the ids need
    notices: tuple[Notice, ...] = ()
    dropped: int = 0  # unknown words, where the vocabulary has no stand-in
    swaps: Mapping[tuple[int, int], str] = field(default_factory=dict)  # by row and padded step
    names: list[list[str]] | None = None  # of steps that are no words

    def unknown_words(self) -> list[str]:
        """Those that are read as the vocabulary's stand-in."""
        stand_ins = {self.vocabulary[word] for word in _UNKNOWN_SPELLINGS if word in self.vocabulary}
        present = dict.fromkeys(word for row in self.rows or () for word in row)
        return [word for word in present if self.vocabulary[word] in stand_ins]

    def tokens(self) -> list[list[str]] | None:
        if self.rows is not None:
            padded = self.padding.lists(self.rows, text.PADDING)
            for (row, step), word in self.swaps.items():
                padded[row][step] = word
            return padded
        if self.batch.ids is None:
            return None if self.names is None else self.padding.lists(self.names, text.PADDING)
        names = dict.fromkeys(self.batch.ids[~self.batch.mask].tolist() or [0], text.PADDING)
        names |= text.words_by_id(self.vocabulary)
        return [[names.get(number, str(number)) for number in row] for row in self.batch.ids.tolist()]


def read(settings: Settings, more_words: Sequence[list[str]] = ()) -> Reading:
    """`more_words` join the vocabulary without being read."""
    if settings.model and settings.model.card.capture:
        return _captured(settings.model, settings.dtype)
    if settings.ids is not None:
        reading = read_ids(settings.ids, "ids", settings)
        reading = replace(reading, vocabulary=_checked(settings.vocabulary or {}))
        reading = replace(reading, words=max(reading.words, _words_needed(reading.vocabulary)))
    elif settings.model and settings.model.interface.medium:
        reading = _read_medium(settings, settings.model.interface.medium)
    elif settings.texts is not None:
        rows, vocabulary, notices, dropped = _tokens(settings, more_words)
        reading = replace(
            read_tokens(rows, vocabulary, _padding([row or [""] for row in rows], "texts", settings)),
            notices=notices,
            dropped=dropped,
        )
        if settings.inputs is not None:
            is_padded = are_padded(settings.inputs, reading.lengths, reading.padding, "inputs")
            padding = Padding(reading.padding.steps) if is_padded else reading.padding
            inputs = _vectors(settings.inputs, padding, settings.dtype)
            reading = replace(reading, batch=replace(reading.batch, inputs=inputs))
    else:
        assert settings.inputs is not None
        padding = _padding(settings.inputs, "inputs", settings)
        batch = Batch(
            padding.mask(settings.inputs), inputs=_vectors(settings.inputs, padding, settings.dtype)
        )
        reading = Reading(batch, padding, [len(row) for row in settings.inputs])
    if settings.model:
        reading = replace(reading, batch=_as_the_model_reads(reading, settings.model.interface))
    return replace(reading, notices=(*reading.notices, *_cut_off(reading)))


def _captured(model: Model, dtype: str) -> Reading:
    assert model.card.capture
    recorded = {name: array.astype(dtype, copy=False) for name, array in model.recorded.items()}
    kept = {name: array for name, array in recorded.items() if name.startswith("kept_by_")}
    batch = Batch(recorded["mask"] > 0, inputs=recorded["inputs"], kept=kept)
    rows, steps = batch.mask.shape
    return Reading(batch, Padding(steps), [steps] * rows, names=model.card.capture.words or None)


def _read_medium(settings: Settings, medium: Medium) -> Reading:
    """Any `texts` only name the steps."""
    assert settings.inputs is not None
    padding = _padding(settings.inputs, "inputs", settings)
    lengths, rows = [len(row) for row in settings.inputs], settings.inputs
    if medium.kind == "series":
        levels = _vectors(rows, Padding(max(lengths)), "float64")
        rows = [changes(row[:size], medium.change) for row, size in zip(levels, lengths, strict=True)]
    names = [medium.step_names(size) for size in lengths]
    if settings.texts is not None:
        names = tokenize(settings.texts, "words", "texts")
        if list(map(len, names)) != lengths:
            raise InputError(
                "Here texts only name the steps. Give a name for each, or leave it out.", "texts"
            )
    batch = Batch(padding.mask(rows), inputs=_vectors(rows, padding, settings.dtype))
    return Reading(batch, padding, lengths, names=names)


def _tokens(
    settings: Settings, more_words: Sequence[list[str]]
) -> tuple[list[list[str]], Mapping[str, int], tuple[Notice, ...], int]:
    assert settings.texts is not None
    model, pinned = settings.model, settings.vocabulary
    if model is None or model.interface.features:
        rows = tokenize(settings.texts, settings.tokenizer, "texts")
        return rows, *vocabulary_for([*rows, *more_words], settings.tokenizer, pinned), 0
    if pinned is None:
        if any("[" in line for line in settings.texts if isinstance(line, str)):
            raise InputError("These are lists of ids. Give them as ids, and not as texts.", "texts")
        rows = _typed_ids(tokenize(settings.texts, "keras_tokenizer", "texts"), settings.vocab_size or 0)
        return rows, {word: int(word) for row in rows for word in row}, (), 0

    # A generator that was trained to begin from nothing needs a first token to read.
    start = [text.START] if model.interface.readout == "feedback" and text.START in pinned else []
    texts, is_imported = settings.texts, model.card.origin is not None
    if model.interface.is_stream:  # one text is not divided at its line breaks, and none is a new line
        texts = [each or "\n" for each in ([texts] if isinstance(texts, str) else texts)]
    rows = tokenize(texts, settings.tokenizer, "texts", pinned, start, splitter(model))
    notices: tuple[Notice, ...] = ()
    unknown = []
    if not any(word in pinned for word in _UNKNOWN_SPELLINGS):
        # With no stand-in, an unknown word is dropped, as Keras's Tokenizer drops it.
        unknown = [word for row in rows for word in row if word not in pinned]
        rows = [[word for word in row if word in pinned] for row in rows]
        notices = (
            Notice("unknown_words", f"Not in the vocabulary, and so dropped: {some(unknown)}."),
        ) * bool(unknown)
    if [] in rows:
        number = rows.index([])
        if not (is_imported and any(rows)):
            message = f"The model knows no word of sentence {number + 1}. Check its vocabulary and tokenizer."
            raise InputError(message, "texts", number)
        notices += (Notice("empty_row", f"No token is left of sentence {number + 1}, so it is all padding."),)
    vocabulary, more = vocabulary_for([*rows, *more_words], settings.tokenizer, pinned)
    return rows, vocabulary, (*notices, *more), len(unknown)


def splitter(model: Model | None) -> Callable[..., list[str]]:
    """Takes a text, a tokenizer and the known words."""
    if model and model.card.origin:
        return partial(text.split_as_imported, rules=model.interface.rules)
    return text.running if model and model.interface.is_stream else text.split


def _typed_ids(rows: list[list[str]], words: int) -> list[list[str]]:
    for number, row in enumerate(rows):
        if not all(word.isascii() and word.isdigit() and len(word) < 9 and int(word) < words for word in row):
            message = f"This model came without a vocabulary. Add one, or type ids from 0 to {words - 1}."
            raise InputError(message, "texts", number)
    return rows


def _as_the_model_reads(reading: Reading, interface: Interface) -> Batch:
    batch = reading.batch
    if batch.inputs is None:
        assert batch.ids is not None
        placed = reading.padding.mask([range(size) for size in reading.lengths])
        ids = np.where(placed, batch.ids, interface.padding_id)
        return replace(
            batch, ids=ids, mask=ids != interface.padding_id if interface.zero_is_padding else placed
        )
    batch = scaled(batch, interface.features)
    if interface.mask_value is not None and batch.inputs is not None:
        batch = replace(batch, mask=batch.mask & (batch.inputs != interface.mask_value).any(axis=2))
    return batch


def scaled(batch: Batch, features: Sequence[Feature]) -> Batch:
    assert batch.inputs is not None
    if batch.inputs.shape[2] != len(features):
        raise InputError(
            f"This model reads {counted(len(features), 'number')} at each step "
            f"({some(feature.name for feature in features)}), but was given {batch.inputs.shape[2]}.",
            "inputs",
        )
    mean, scale = np.array([(each.mean, each.scale) for each in features], batch.inputs.dtype).T
    with np.errstate(all="ignore"):
        return replace(batch, inputs=np.where(batch.mask[..., None], (batch.inputs - mean) / scale, 0))


def tokenize(
    texts: Texts,
    tokenizer: text.TokenizerName,
    name: str,
    trained: Container[str] = (),
    start: Sequence[str] = (),
    split: Callable[..., list[str]] = text.split,
) -> list[list[str]]:
    sentences = text.lines(texts) if isinstance(texts, str) else texts
    limits.ROWS.check(len(sentences), name)
    noun = "Sentence" if name == "texts" else "The text to write for sentence"
    for number, sentence in enumerate(sentences):
        if not isinstance(sentence, Iterable) or not (
            isinstance(sentence, str) or all(isinstance(word, str) for word in sentence)
        ):
            message = f"{noun} {number + 1} is not text. Give token ids as ids=, and vectors as inputs=."
            raise InputError(message, name, number)
    limits.CHARACTERS.check(
        sum(len(s) if isinstance(s, str) else sum(map(len, s)) + len(s) for s in sentences), name
    )
    rows = [[*start, *(split(s, tokenizer, trained) if isinstance(s, str) else s)] for s in sentences]
    for number, (sentence, row) in enumerate(zip(sentences, rows, strict=True)):
        only_marks = tokenizer.startswith("keras") and isinstance(sentence, str) and sentence.strip()
        # Keras pads such a row, so an imported model is given it too.
        if not row and not (only_marks and split is not text.split and any(rows)):
            why = "has only punctuation, which Keras's tokenizers remove" if only_marks else "is empty"
            raise InputError(f"{noun} {number + 1} {why}. Type a word in it, or remove it.", name, number)
    return rows


def read_tokens(rows: list[list[str]], vocabulary: Mapping[str, int], padding: Padding) -> Reading:
    limits.STEPS.check(padding.steps, "texts")
    limits.POSITIONS.check(len(rows) * padding.steps, "texts")
    ids = padding.array([[vocabulary[token] for token in row] for row in rows], np.int64)
    lengths = [len(row) for row in rows]
    return Reading(Batch(ids != 0, ids), padding, lengths, vocabulary, rows, _words_needed(vocabulary))


def read_ids(rows: Sequence[Sequence[int]], name: str, settings: Settings) -> Reading:
    padding = _padding(rows, name, settings)
    arrays = [np.asarray(row) for row in rows]
    for number, row in enumerate(arrays):
        if row.ndim != 1 or row.dtype.kind not in "iu" or row.min() < 0:
            raise InputError("Each row of ids must be a list of whole numbers, 0 or more.", name, number)
    words = int(np.concatenate(arrays).max()) + 1
    limits.WORDS.check(words, name)
    ids = padding.array(arrays, np.int64)
    return Reading(Batch(ids != 0, ids), padding, [len(row) for row in rows], words=words)


def _padding(rows: Sequence[Any], name: str, settings: Settings) -> Padding:
    if len(rows) == 0:
        raise InputError(
            f"There is nothing to read. Give at least one {'sentence' if name == 'texts' else 'row'}.", name
        )
    limits.ROWS.check(len(rows), name)
    for number, row in enumerate(rows):
        if not hasattr(row, "__len__") or len(row) == 0:
            raise InputError(
                f"Row {number + 1} must be a list with at least one step. Fill or remove it.", name, number
            )
    steps = settings.max_len or max(map(len, rows))
    limits.STEPS.check(steps, name)
    limits.POSITIONS.check(len(rows) * steps, name)
    return Padding(steps, settings.padding, settings.truncating)


def _vectors(rows: Sequence[Any], padding: Padding, dtype: str) -> Array:
    arrays = [numbers(row, dtype, "inputs", number) for number, row in enumerate(rows)]
    for number, row in enumerate(arrays):
        if row.ndim != 2 or row.shape[1] == 0:
            raise InputError("Each step must be a list of features, as in [[0.5], [0.7]].", "inputs", number)
        if row.shape[1] != arrays[0].shape[1]:
            raise InputError(
                f"Row {number + 1} has {counted(row.shape[1], 'feature')} at each step, but the first has "
                f"{arrays[0].shape[1]}. Every step needs the same number.",
                "inputs",
                number,
            )
    features = arrays[0].shape[1]
    limits.FEATURES.check(features, "inputs")
    limits.KEPT_BYTES.check(len(rows) * padding.steps * features * arrays[0].itemsize, "inputs")
    return padding.array(arrays, dtype, features)


def vocabulary_for(
    rows: list[list[str]], tokenizer: text.TokenizerName, pinned: Mapping[str, int] | None
) -> tuple[Mapping[str, int], tuple[Notice, ...]]:
    """An id for every token of `rows`."""
    seen = text.build_vocabulary(rows, tokenizer)
    notices = []
    if tokenizer != "characters" and any(map(text.is_unspaced, seen)):
        message = "This script puts no spaces between words, so a whole run became one token."
        notices.append(Notice("unspaced_script", f"{message} Try the characters tokenizer."))
    if pinned is None:
        return seen, tuple(notices)

    vocabulary = dict(_checked(pinned))
    if tokenizer == "words" and text.UNKNOWN in pinned:  # tokens given as a list keep their capitals
        vocabulary |= {
            word: pinned[word.lower()] for word in seen if word not in pinned and word.lower() in pinned
        }
    if unknown := [word for word in seen if word not in vocabulary and word != text.UNKNOWN]:
        stand_in = next((word for word in _UNKNOWN_SPELLINGS if word in vocabulary), None)
        for number, word in enumerate(unknown, start=_words_needed(pinned)):
            vocabulary[word] = vocabulary[stand_in] if stand_in else number
        outcome = f"read as {stand_in}" if stand_in else "given new ids"
        notices.append(Notice("unknown_words", f"Not in the vocabulary, and so {outcome}: {some(unknown)}."))
    if text.UNKNOWN in seen:
        vocabulary.setdefault(text.UNKNOWN, _words_needed(vocabulary))
    return vocabulary, tuple(notices)


def _checked(vocabulary: Mapping[str, int]) -> Mapping[str, int]:
    if text.id_bounds(vocabulary)[0] < 0:
        raise InputError("Ids in the vocabulary must be 0 (padding) or more.", "vocabulary")
    limits.WORDS.check(_words_needed(vocabulary), "vocabulary")
    return vocabulary


def _words_needed(vocabulary: Mapping[str, int]) -> int:
    return text.id_bounds(vocabulary)[1] + 1


def _cut_off(reading: Reading) -> list[Notice]:
    steps = reading.padding.steps
    lost = sum(max(0, length - steps) for length in reading.lengths)
    if not lost:
        return []
    message = f"max_len {steps} cuts off {counted(lost, 'token' if reading.rows else 'step')}"
    if reading.rows:
        ends = (row[steps:] if reading.padding.truncating == "post" else row[:-steps] for row in reading.rows)
        message += f": {some(word for end in ends for word in end)}"
    return [Notice("truncated", f"{message}.")]
