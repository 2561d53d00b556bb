"""What a unit means: where it fires, whether an answer needs it, and which others fire with it."""

from dataclasses import dataclass, replace
from math import prod

import numpy as np

from rnn_core.analysis.reruns import lasting_holds, passage_tokens
from rnn_core.arrays import Array, Side, as_vectors
from rnn_core.checks import known, within
from rnn_core.errors import InputError
from rnn_core.network import losses
from rnn_core.network.feed import Hold
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.stored import settings_for

TRIED = 16  # units that are silenced, each in a row of its own
_SHOWN, _SEARCHED_NUMBERS = 8, 4_000_000


@dataclass(frozen=True)
class Importance:
    unit: int
    without: float  # the answer's output when this unit is silenced
    answer_without: str  # the top guess then


@dataclass(frozen=True)
class Ranking:
    answer: str
    output: float
    step: int | None
    units: list[Importance]  # those whose loss lowers the output most come first


@np.errstate(all="ignore")
def rank_units(trace: Trace, lane: str, row: int, step: int | None) -> Ranking:
    """For the top guess at `step`, by default the last. Gradients pick suspects; silencing tries them."""
    known(lane, [name for _, name in trace.network.lanes()], "layer", "lane")
    within(row, len(trace.mask), "row")
    position: tuple[int, ...] = ()
    if trace.values["y"].ndim == 3:
        real = trace.feed.answered.mask[row]
        # The last thing that a generator says is that it has finished, so its first word is asked about.
        usual = (
            int(real.argmax())
            if trace.plan.settings.readout == "decoder"
            else len(real) - 1 - int(real[::-1].argmax())
        )
        position = (usual if step is None else step,)
        within(position[0], len(real), "step")
    y = _per_answer(trace, trace.values["y"][row, *position])
    if not np.isfinite(y).all():
        raise InputError("This answer has overflowed or is undefined, so units cannot be ranked.", "row")
    top, name = int(y.argmax()), f"{lane}.h"

    run = trace.network.forward(trace.feed.repeat_row(row, 1), trace.weights)
    start = np.zeros_like(run.values["logits"])
    start[0, *position] = -1 / len(y) if trace.network.output == "softmax" else 0
    if _is_yes_or_no(trace):
        start[0, *position] = 1 if top else -1
    else:
        start[0, *position, top] += 1
    gradient = trace.network.backward(run, {"logits": start}, of_weights=False).gradients[name]
    suspects = np.argsort(-(gradient * run.values[name])[0].sum(axis=0), kind="stable")[:TRIED].tolist()

    feed = trace.feed.repeat_row(row, len(suspects))
    silenced = [
        Hold(name, (slice(at, at + 1), slice(None), slice(unit, unit + 1)), 0)
        for at, unit in enumerate(suspects)
    ]
    logits = trace.network.forward(replace(feed, holds=[*feed.holds, *silenced]), trace.weights).values[
        "logits"
    ]
    outputs = losses.outputs(logits[:, position[0]] if position else logits, trace.network.output)

    def named(output: int) -> str:
        return trace.plan.task.answers.names.get(output, f"#{output}")

    tried = [
        Importance(unit, float(after[top]), named(int(after.argmax())))
        for unit, after in zip(suspects, _per_answer(trace, outputs), strict=True)
    ]
    return Ranking(
        named(top),
        float(y[top]),
        position[0] if position else None,
        sorted(tried, key=lambda each: each.without),
    )


def _is_yes_or_no(trace: Trace) -> bool:
    answers = trace.plan.task.answers
    return trace.network.output == "sigmoid" and answers.outputs == 1 and len(answers.names) == 2


def _per_answer(trace: Trace, y: Array) -> Array:
    """A lone sigmoid is the probability of the second of two labels, and leaves the rest to the first."""
    return np.concatenate([1 - y, y], axis=-1) if _is_yes_or_no(trace) else y


@dataclass(frozen=True)
class Passage:
    tokens: list[str]
    values: list[float]  # of the painted unit
    span: tuple[int, int] | None = None  # where the chosen span's units fire here
    likeness: float | None = None  # the share of units in common, of those that fire on either


@dataclass(frozen=True)
class Firing:
    unit: int
    sign: int  # −1 for a unit that fires by going below minus the threshold


@dataclass(frozen=True)
class UnitSearch:
    rows: list[Passage]  # the first few of the batch, from `row` on
    firing: list[Firing]
    passages: list[Passage]
    searched: int


def passages_plan(plan: Plan) -> Plan | None:
    """A run over the texts that a stored model carries, or as many of them as are quick."""
    model = plan.settings.model
    if model is None or model.interface.features:
        return None
    rows = [row for row in passage_tokens(model) if row]
    widest = max(prod(tensor.shape) for tensor in plan.network.tensors.values())
    most = _SEARCHED_NUMBERS // (widest * max(map(len, rows), default=1))
    if not rows or most == 0:
        return None
    reading = {"max_steps": 1} if plan.settings.generates else {}
    return make_plan(settings_for(model, texts=rows[:most], **reading))


@np.errstate(all="ignore")
def search_units(
    trace: Trace,
    more: Plan | None,
    name: str,
    unit: int,
    row: int,
    span: tuple[int, int] | None,
    threshold: float,
) -> UnitSearch:
    """Without a `span`, the passages where `unit` is strongest. With one, those where the same units fire."""
    lanes = {lane for _, lane in trace.network.lanes()}
    in_cells = [each for each in trace.values if each.partition(".")[0] in lanes]
    known(name, [each for each in in_cells if "time" in trace.layouts[each].axes], "value of a cell", "name")
    side = trace.layouts[name].side
    within(row, len(trace.mask), "row")
    within(unit, prod(trace.values[name].shape[2:]), "unit")
    own = _texts(trace, name, side)
    own = own[row:] + own[:row]
    others = own[1:]
    if more and side == "encoder":
        alike = replace(more, weights=trace.weights, holds=lasting_holds(trace, more.layouts))
        others = others + _texts(run_plan(alike, sends_back=False), name, side)
    others = list(
        {
            tuple(tokens): (tokens, values) for tokens, values in others if tokens and tokens != own[0][0]
        }.values()
    )

    def painted(
        tokens: list[str], values: Array, span: tuple[int, int] | None = None, likeness: float | None = None
    ) -> Passage:
        return Passage(tokens, values[:, unit].tolist(), span, likeness)

    rows = [painted(*each) for each in own[:_SHOWN]]
    if span is None:
        shown = {tuple(each.tokens) for each in rows}
        ranked = sorted(
            (each for each in others if tuple(each[0]) not in shown),
            key=lambda each: -np.ptp(each[1][:, unit]),
        )
        return UnitSearch(rows, [], [painted(*each) for each in ranked[:_SHOWN]], len(others))

    start, stop = span
    if not 0 <= start < stop <= len(own[0][0]):
        raise InputError(
            f"A span is [start, stop] among this row's {len(own[0][0])} tokens, without padding.", "span"
        )
    is_backward = name.partition(".")[0].endswith("_back")
    levels = threshold * np.abs(np.concatenate([values for _, values in [own[0], *others]])).max(axis=0)
    wanted = _switching_on(own[0][1], stop - start, levels, is_backward)[start]
    matches = []
    for tokens, values in others:
        if wanted.any() and len(tokens) >= stop - start:
            firing = _switching_on(values, stop - start, levels, is_backward)
            likeness = (firing & wanted).sum(axis=1) / (firing | wanted).sum(axis=1)
            if likeness[best := int(likeness.argmax())] > 0:
                matches.append(painted(tokens, values, (best, best + stop - start), float(likeness[best])))
    units = own[0][1].shape[1]
    found = [Firing(at % units, 1 if at < units else -1) for at in np.flatnonzero(wanted).tolist()]
    return UnitSearch(
        rows, found, sorted(matches, key=lambda each: -(each.likeness or 0))[:_SHOWN], len(others)
    )


def _texts(trace: Trace, name: str, side: Side) -> list[tuple[list[str], Array]]:
    """Each row's real tokens, with the tensor's values at them."""
    mask = trace.feed.on(side).mask
    tokens = trace.step_names(side) or [list(map(str, range(mask.shape[1])))] * len(mask)
    return [
        ([word for word, is_real in zip(words, real, strict=True) if is_real], values[real])
        for words, values, real in zip(tokens, as_vectors(trace.values[name]), mask, strict=True)
    ]


def _switching_on(values: Array, length: int, levels: Array, is_backward: bool) -> Array:
    """For each window of `length` steps, the units that are on all through it, and were off just before.

    Each unit counts twice: above its level, and below minus its level.
    """
    on = np.concatenate([values > levels, values < -levels], axis=1)
    on = on[::-1] if is_backward else on
    counts = np.insert(on.cumsum(axis=0), 0, 0, axis=0)
    before = np.insert(on[: len(on) - length], 0, False, axis=0)
    firing: Array = (counts[length:] - counts[:-length] == length) & ~before
    return firing[::-1] if is_backward else firing
