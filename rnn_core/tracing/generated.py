"""What a network that generates has written, as whole texts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.data import text
from rnn_core.errors import InputError
from rnn_core.model.trained import Model
from rnn_core.network import beams
from rnn_core.network.generation import run_free
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.predictions import as_text
from rnn_core.tracing.run import prepared
from rnn_core.tracing.stored import settings_for

RUNNING_STEPS = 300  # how much a model writes that has no token for the end


@dataclass(frozen=True)
class Order:
    """What to write. `beams` is the width of a search for the likeliest texts, in place of drawing any."""

    prompt: str = ""
    count: int = 1
    temperature: float | None = None
    seed: int = 0
    max_steps: int | None = None
    top_k: int | None = None
    top_p: float | None = None
    beams: int | None = None


def writing_plan(model: Model, order: Order) -> Plan:
    is_decoder = model.interface.readout == "decoder"
    if not (is_decoder or model.is_language_model):
        raise InputError("This model labels what it reads, and writes nothing. Trace it instead.", "model")
    if is_decoder and not order.prompt.strip():
        raise InputError("An encoder-decoder needs something to answer. Give a prompt.", "prompt")
    limits.ROWS.check(order.count, "count")
    given: dict[str, Any] = {
        "max_steps": model.interface.max_steps or RUNNING_STEPS,
        "temperature": 0 if is_decoder and order.top_k is None and order.top_p is None else 0.8,
        "max_len": None,
    }
    for name in ("max_steps", "temperature", "top_k", "top_p"):
        if getattr(order, name) is not None:
            given[name] = getattr(order, name)
    if order.beams is not None:
        _check_search(order)
    texts = [order.prompt] * (order.beams or order.count)
    return make_plan(settings_for(model, texts=texts, seed=order.seed, **given))


def _check_search(order: Order) -> None:
    if not isinstance(order.beams, int) or order.beams < order.count:
        message = f"A search gives no more texts than it has beams. Set beams to {order.count} or more."
        raise InputError(message, "beams")
    limits.BEAMS.check(order.beams, "beams")
    for name in ("temperature", "top_k", "top_p"):
        if getattr(order, name):
            raise InputError(f"Beam search draws nothing at random. Leave out {name}, or else beams.", name)


@np.errstate(all="ignore")
def written(plan: Plan, order: Order | None = None) -> list[str]:
    """A decoder's answers, or each start followed by what was made of it."""
    free = plan.task.free
    assert free
    feed, weights, _ = prepared(plan)
    feed = feed.answering(free.prompt)
    if order and order.beams:
        best = beams.search(plan.network, weights, feed, free.sampling, order.beams)[-1].kept[: order.count]
        rows = [[branch.token for branch in last.path()] for last in best]
    else:
        read, chosen = run_free(plan.network, weights, feed, free.sampling)
        spans = zip(free.prompt.mask.sum(axis=1) - 1, read.mask.sum(axis=1), strict=True)
        rows = [row[first:last].tolist() for row, (first, last) in zip(chosen, spans, strict=True)]
    if plan.settings.readout == "decoder":
        return [as_text(plan, ids) for ids in rows]
    start, after = order.prompt if order else "", last_read(plan, 0)
    return [start + as_text(plan, ids, after) for ids in rows]


def last_read(plan: Plan, row: int) -> str:
    """The token that what is written follows, or nothing if it stands at the start."""
    free, tokens = plan.task.free, plan.task.source.tokens()
    if plan.task.decoder or not (free and tokens):
        return ""
    last = tokens[row][int(free.prompt.mask[row].sum()) - 1]
    return "" if last == text.START else last
