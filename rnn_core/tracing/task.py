"""What is read and what should be said, for each of the wirings."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rnn_core import limits
from rnn_core.checks import one_for_each_row
from rnn_core.data import text
from rnn_core.data.padding import Padding
from rnn_core.errors import InputError
from rnn_core.network.branches import ClearPadding
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.generation import Sampling
from rnn_core.network.graph import Network
from rnn_core.tracing.answers import (
    Answers,
    next_token_answers,
    next_token_names,
    next_tokens,
    read_answers,
    word_names,
)
from rnn_core.tracing.reading import Reading, read, read_ids, read_tokens, splitter, tokenize, vocabulary_for
from rnn_core.tracing.settings import Settings

START_ID, END_ID = 1, 2
FREE_STEPS = 20  # how far a network runs free when nothing says where to stop


@dataclass(frozen=True)
class FreeRun:
    prompt: Batch
    sampling: Sampling

    @property
    def most_steps(self) -> int:
        return int((self.prompt.mask.sum(axis=1) - 1 + self.sampling.most).max())


@dataclass(frozen=True)
class Task:
    """As under teacher forcing. If there is a `free` run, it takes the place of the last of the batches."""

    source: Reading
    answers: Answers
    words: int  # embedding rows
    decoder: Reading | None = None
    free: FreeRun | None = None


def read_task(settings: Settings) -> Task:
    if settings.readout == "feedback":
        return _feedback(settings)
    source = read(settings)
    words = _words(settings, source)
    if settings.readout == "decoder":
        return _decoder(settings, source, words)
    if settings.model:
        return _of_a_graph(settings, settings.model.network, source, words)
    return Task(source, read_answers(settings, source, words), words)


def _of_a_graph(settings: Settings, network: Network, source: Reading, words: int) -> Task:
    """An imported model may read a second input, and may answer on a time axis of its own."""
    decoder = _second_input(settings, network, len(source.lengths)) if network.has_decoder else None
    logits, answered = network.tensors["logits"], source
    if logits.has_steps and logits.side != "encoder":
        network.value_layouts(1, source.padding.steps, decoder.padding.steps if decoder else 0)
        mask = Feed(source.batch, decoder.batch if decoder else None, axes=network.axes).on(logits.side).mask
        answered = Reading(Batch(mask), Padding(mask.shape[1]), [mask.shape[1]] * len(mask))
    return Task(source, read_answers(settings, answered, words), words, decoder)


def _second_input(settings: Settings, network: Network, rows: int) -> Reading:
    """The file does not say which id starts an answer, so the decoder reads only what it is given."""
    given = settings.decoder_ids
    if given is None:
        message = (
            "This model has a second input. Give what its decoder reads as decoder_ids, such as [[1, 4, 2]]."
        )
        raise InputError(message, "decoder_ids")
    given = [*given] * rows if len(given) == 1 else given
    one_for_each_row(given, rows, "decoder_ids")
    reading, (words, _) = (
        read_ids(given, "decoder_ids", Settings()),
        network.weight_layouts["decoder_embedding"].shape,
    )
    if reading.words > words:
        raise InputError(f"The decoder's ids run from 0 to {words - 1}. Choose among those.", "decoder_ids")
    on_its_axis = (layer for layer in network.layers if network.tensors[layer.output].side == "decoder")
    if any(isinstance(layer, ClearPadding) or getattr(layer, "mask", False) for layer in on_its_axis):
        return reading
    return replace(reading, batch=replace(reading.batch, mask=reading.padding.mask(given)))


def _words(settings: Settings, source: Reading) -> int:
    words = settings.vocab_size or source.words
    limits.WORDS.check(words, "vocab_size")
    if words < source.words and settings.model:
        raise InputError(
            f"This model's ids run from 0 to {words - 1}, but these reach {source.words - 1}.", "ids"
        )
    if words < source.words:
        raise InputError(
            f"The ids go up to {source.words - 1}, but vocab_size gives the embedding {words} rows, counted "
            f"from 0. Set it to {source.words} or more, or leave it out.",
            "vocab_size",
        )
    return words


def _decoder(settings: Settings, source: Reading, words: int) -> Task:
    rows = len(source.lengths)
    start = Batch(np.ones((rows, 1), bool), np.full((rows, 1), START_ID))
    trained = settings.model.interface.decoder_vocabulary if settings.model else {}
    if settings.target_texts is not None:
        sentences = _to_write(settings, trained)
        one_for_each_row(sentences, rows, "target_texts")
        vocabulary, notices = (
            vocabulary_for(sentences, settings.tokenizer, trained)
            if trained
            else (text.build_vocabulary(sentences, "words", reserved=(text.START, text.END)), ())
        )
        source = replace(source, notices=(*source.notices, *notices))
        inputs = [[text.START, *sentence] for sentence in sentences]
        decoder = read_tokens(inputs, vocabulary, Padding(max(map(len, inputs))))
        assert decoder.batch.ids is not None
        targets = next_tokens(decoder.batch.ids, decoder.batch.mask, END_ID)
        outputs = _at_least(settings, decoder.words)
        answers = Answers(outputs, targets, decoder.batch.mask, word_names(vocabulary, text.PADDING))
    elif settings.decoder_ids is not None:
        one_for_each_row(settings.decoder_ids, rows, "decoder_ids")
        decoder = read_ids(settings.decoder_ids, "decoder_ids", Settings())
        answers = read_answers(settings, decoder, decoder.words)
        answers = replace(answers, outputs=settings.outputs or max(answers.outputs, decoder.words))
        if trained:
            decoder = replace(decoder, vocabulary=trained)
            answers = replace(
                answers, outputs=_at_least(settings, decoder.words), names=word_names(trained, text.PADDING)
            )
        assert decoder.batch.ids is not None
        start = Batch(start.mask, decoder.batch.ids[:, :1])
    else:
        vocabulary = trained or {text.START: START_ID, text.END: END_ID}
        decoder = Reading(start, Padding(1), [1] * rows, vocabulary, words=END_ID + 1)
        outputs = _at_least(settings, decoder.words) if settings.outputs else max(words, decoder.words)
        answers = Answers(outputs, None, start.mask, word_names(vocabulary, text.PADDING))
    return Task(source, answers, words, decoder, _free_run(settings, start, answers))


def _feedback(settings: Settings) -> Task:
    """The texts are start words. The network carries on from them, to say `target_texts` if all goes well."""
    endings = _to_write(settings, settings.vocabulary or {})
    source = read(settings, endings)
    prompt, words = source.batch, _words(settings, source)
    width = words if prompt.inputs is None else prompt.inputs.shape[2]
    if settings.outputs not in (None, width):
        raise InputError(
            f"Each output becomes the next input, so outputs must be {width}. Leave it out.", "outputs"
        )
    if (prompt.mask[:, 1:] & ~prompt.mask[:, :-1]).any() or not prompt.mask[:, 0].all():
        raise InputError("The start of a row cannot hold padding. Remove the zeros.", "ids")
    names = next_token_names(settings, source.vocabulary) if prompt.inputs is None else {}
    answers = Answers(width, None, prompt.mask, names)

    if settings.target_texts is not None:
        assert source.rows is not None
        one_for_each_row(endings, len(source.rows), "target_texts")
        starts = [row[source.padding.kept(len(row))] for row in source.rows]
        whole = [start + ending for start, ending in zip(starts, endings, strict=True)]
        source = replace(
            read_tokens(whole, source.vocabulary, Padding(max(map(len, whole)))), notices=source.notices
        )
        assert source.batch.ids is not None
        generated = np.arange(source.padding.steps) >= prompt.mask.sum(axis=1, keepdims=True) - 1
        answers = next_token_answers(settings, source, width)
        answers = replace(answers, counted=answers.counted & generated)
    return Task(source, answers, words, free=_free_run(settings, prompt, answers))


def _to_write(settings: Settings, vocabulary: Mapping[str, int]) -> list[list[str]]:
    if settings.target_texts is None:
        return []
    pieces = vocabulary if settings.tokenizer == "subwords" else {}
    split = splitter(settings.model)
    return tokenize(settings.target_texts, settings.tokenizer, "target_texts", pieces, split=split)


def end_id(settings: Settings) -> int | None:
    """The output that says that the text is over. Running text has none."""
    if settings.readout == "decoder":
        return END_ID
    return None if settings.model and settings.model.interface.readout != "feedback" else 0


def _free_run(settings: Settings, prompt: Batch, answers: Answers) -> FreeRun | None:
    if not settings.runs_free:
        return None
    most = np.full(len(prompt.mask), settings.max_steps or FREE_STEPS)
    if answers.targets is not None and not settings.max_steps:
        most = np.maximum(answers.counted.sum(axis=1), 1)
    end, model = end_id(settings), settings.model
    padding = (
        model.interface.padding_id if model and end is None and model.interface.zero_is_padding else None
    )
    sampling = Sampling(
        most, end, settings.temperature, settings.seed, settings.top_k, settings.top_p, padding
    )
    free = FreeRun(prompt, sampling)
    limits.STEPS.check(free.most_steps, "max_steps")
    limits.POSITIONS.check(len(most) * free.most_steps, "max_steps")
    return free


def _at_least(settings: Settings, words: int) -> int:
    if (settings.outputs or words) < words:
        raise InputError(
            f"The decoder chooses among {words} tokens. Set outputs to that or more, or leave it out.",
            "outputs",
        )
    return settings.outputs or words
