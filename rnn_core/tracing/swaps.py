"""Puts other words into a batch that has been read, so that nothing else about the run changes."""

from dataclasses import replace

from rnn_core import limits
from rnn_core.checks import some
from rnn_core.data import text
from rnn_core.errors import InputError, Notice
from rnn_core.network.feed import Batch
from rnn_core.tracing.edits import Swap
from rnn_core.tracing.reading import vocabulary_for
from rnn_core.tracing.settings import Settings
from rnn_core.tracing.task import Task


def swapped(task: Task, settings: Settings) -> Task:
    swaps = {number: edit for number, edit in enumerate(settings.edits) if isinstance(edit, Swap)}
    if not swaps:
        return task
    # A network that feeds itself reads only its start words from the batch.
    free = task.free if task.decoder is None else None
    read = free.prompt if free else task.source.batch
    last_at = {}
    for number, edit in swaps.items():
        row, step = edit.swap
        if not (0 <= row < len(read.mask) and 0 <= step < read.mask.shape[1] and read.mask[row, step]):
            raise InputError(
                f"Sentence {row + 1} has no word to swap at step {step}. Choose another, or undo the swap.",
                *("edits", number, "swap"),
            )
        last_at[row, step] = number

    words = {}
    for position, number in last_at.items():
        where = ("edits", number, "word")
        words[position] = _token(swaps[number].word, task, settings, *where)
        task = _knowing(words[position], task, settings, *where)
    source = task.source

    def with_words(batch: Batch) -> Batch:
        assert batch.ids is not None
        ids = batch.ids.copy()
        for position, word in words.items():
            ids[position] = source.vocabulary[word]
        return replace(batch, ids=ids)

    task = replace(task, source=replace(source, batch=with_words(source.batch), swaps=words))
    return replace(task, free=replace(free, prompt=with_words(free.prompt))) if free else task


def _token(word: str, task: Task, settings: Settings, *where: str | int) -> str:
    """`word`, as it would be read if it were typed in a sentence."""
    if task.source.batch.inputs is not None:
        raise InputError("This run reads vectors, so it has no word to swap. Change a vector.", *where)
    if word in task.source.vocabulary:
        return word
    limits.CHARACTERS.check(len(word), *where)
    tokens = text.split(word, settings.tokenizer, task.source.vocabulary)
    if len(tokens) != 1:
        noun = text.token_noun(settings.tokenizer)
        raise InputError(f"{some([word])} is read as {len(tokens)} {noun}s. Swap in one {noun}.", *where)
    return tokens[0]


def _knowing(word: str, task: Task, settings: Settings, *where: str | int) -> Task:
    """The task with an id for `word`. No other word's id changes, and no output is added."""
    source = task.source
    if source.vocabulary.get(word):
        return task

    def with_id(number: int, outcome: str = "") -> Task:
        notices = [Notice("swapped_word", f"{some([word])} {outcome}")] if outcome else []
        vocabulary = {**source.vocabulary, word: number}
        known = replace(source, vocabulary=vocabulary, notices=(*source.notices, *notices))
        return replace(task, source=known, words=max(task.words, number + 1))

    if word in source.vocabulary:
        raise InputError(f"{some([word])} stands for padding. Swap in a word.", *where)
    if settings.vocabulary:
        number = vocabulary_for([[word]], settings.tokenizer, settings.vocabulary)[0][word]
        if stand_in := text.words_by_id(settings.vocabulary).get(number):
            return with_id(
                number, f"is swapped in, but it is not in the vocabulary, so it is read as {stand_in}."
            )
    elif (settings.model or settings.ids) and word.isdecimal() and 0 < int(word[:18]) < task.words:
        return with_id(int(word[:18]))
    if settings.model or "embedding" in settings.weights:
        raise InputError(
            f"{some([word])} has no row in the embedding, and this model has no stand-in for unknown words. "
            "Swap in a word that it knows.",
            *where,
        )
    limits.WORDS.check(task.words + 1, *where)
    return with_id(
        task.words,
        "is swapped in with a new embedding row, drawn from the seed. Other weights and the targets stay.",
    )
