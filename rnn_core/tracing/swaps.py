"""Puts other words into a batch that has been read, so that nothing else about the run changes."""

from dataclasses import replace

from rnn_core.checks import some
from rnn_core.errors import InputError
from rnn_core.feed import Batch
from rnn_core.tracing.edits import Swap
from rnn_core.tracing.settings import Settings
from rnn_core.tracing.task import Task


def swapped(task: Task, settings: Settings) -> Task:
    swaps = {number: edit for number, edit in enumerate(settings.edits) if isinstance(edit, Swap)}
    if not swaps:
        return task
    source = task.source
    # A network that feeds itself reads only its start words from the batch.
    free = task.free if task.decoder is None else None
    read = free.prompt if free else source.batch
    words: dict[tuple[int, int], str] = {}
    for number, edit in swaps.items():
        row, step = edit.swap
        if read.ids is None or not source.vocabulary.get(edit.word):
            raise InputError(
                f"{some([edit.word])} has no row in the embedding, so it cannot be swapped in. Use a word "
                "from the texts, or list it in vocabulary.",
                *("edits", number, "word"),
            )
        if not (0 <= row < len(read.mask) and 0 <= step < read.mask.shape[1] and read.mask[row, step]):
            raise InputError(
                f"Row {row} has no word to swap at step {step}. Choose another, or undo the swap.",
                *("edits", number, "swap"),
            )
        words[row, step] = edit.word

    def with_words(batch: Batch) -> Batch:
        assert batch.ids is not None
        ids = batch.ids.copy()
        for position, word in words.items():
            ids[position] = source.vocabulary[word]
        return replace(batch, ids=ids)

    task = replace(task, source=replace(source, batch=with_words(source.batch), swaps=words))
    return replace(task, free=replace(free, prompt=with_words(free.prompt))) if free else task
