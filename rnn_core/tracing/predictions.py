"""The outputs as a person would state them."""

from typing import Any

from rnn_core.arrays import Array
from rnn_core.data.media.series import forecasts
from rnn_core.tracing.answers import last_values
from rnn_core.tracing.plan import Plan
from rnn_core.tracing.task import end_id


def predict(plan: Plan, y: Array, real: Array, chosen: Array | None) -> list[Any]:
    """One answer for each row: a label or vector, a list of those, or a sentence."""
    names, output = plan.task.answers.names, plan.network.output
    is_class = output == "softmax" or (output == "sigmoid" and y.shape[-1] == 1 and len(names) == 2)
    if chosen is not None:
        answers = chosen
    elif is_class:
        answers = y.argmax(axis=-1) if output == "softmax" else (y[..., 0] > 0.5).astype(int)
    elif (model := plan.settings.model) and model.interface.medium:
        answers = forecasts(last_values(plan.settings, plan.task.source), y, model.interface)
    else:
        answers = y

    def stated(entries: Array) -> list[Any]:
        return [names.get(entry, entry) for entry in entries.tolist()] if is_class else list(entries.tolist())

    if y.ndim == 2:
        return stated(answers)
    if not plan.settings.generates:
        return [stated(row[is_real]) for row, is_real in zip(answers, real, strict=True)]

    # What is said begins at the last step of the prompt.
    task = plan.task
    firsts = task.free.prompt.mask.sum(axis=1) - 1 if task.free else task.answers.counted.argmax(axis=1)
    said = [row[first:][is_real[first:]] for row, is_real, first in zip(answers, real, firsts, strict=True)]
    if not is_class:
        return [stated(row) for row in said]
    return [as_text(plan, row.tolist()) for row in said]


def as_text(plan: Plan, ids: list[int], after: str = "") -> str:
    """Up to the token that ends it."""
    end = end_id(plan.settings)
    return "".join(as_written(plan, ids[: ids.index(end)] if end is not None and end in ids else ids, after))


def as_written(plan: Plan, ids: list[int], after: str = "") -> list[str]:
    """Each output with any space that goes before it."""
    tokens = [str(plan.task.answers.names.get(number, number)) for number in ids]
    return plan.spacing.spaced(tokens, plan.settings.tokenizer, after)
