"""Whether the framework's output is ours and, if it is not, which assumptions would make it so."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, shape_text
from rnn_core.errors import InputError
from rnn_core.importers.assumptions import Assumptions, assume, assumptions_of
from rnn_core.importers.caveats import partial_import
from rnn_core.model.trained import Model
from rnn_core.network import losses
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.graph import OutputName
from rnn_core.tracing.plan import Plan

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:\d+\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?")
_NOT_NUMBERS = re.compile(
    r"shape=\([^)]{0,80}\)|device='[^']{0,20}'|grad_fn=<[^>]{0,80}>|^.*/step.*$", re.MULTILINE
)
_CHOICES: dict[str, list[Any]] = {
    "readout": ["final", "last_step", "each_step", "mean", "max"],
    "mask": [False, True],
    "activation": ["tanh", "relu"],
    "gate_activation": ["sigmoid", "keras2_hard_sigmoid", "hard_sigmoid"],
    "hidden_activation": ["relu", "linear", "tanh", "sigmoid"],
    "before_head": ["linear", "relu", "tanh"],
    "before_cells": ["relu", "linear", "tanh"],
    "normalize_first": [False, True],
    "padding": ["pre", "post"],
    "truncating": ["pre", "post"],
    "id_offset": [0, 1, -1, 2, 3],
}
_OUTPUTS: list[OutputName] = ["linear", "softmax", "sigmoid"]
MOST_TRIES = 450
_USUAL_LENGTHS = (
    10,
    16,
    20,
    25,
    30,
    32,
    40,
    50,
    60,
    64,
    80,
    100,
    120,
    128,
    150,
    200,
    250,
    256,
    300,
    400,
    500,
)
_MOST_GROWTH = 100  # of the work, with a longer max_len
_MOST_CHANCE = 0.01  # that a change which is offered matches by luck


@dataclass(frozen=True)
class Parity:
    matches: bool
    gap: float | None  # the largest difference as things stand; null if the counts of numbers differ
    tolerance: float
    changes: dict[str, Any] | None  # the fewest assumptions that make it match
    tried: int
    message: str


@np.errstate(all="ignore")
def check_parity(plan: Plan, pasted: str, plan_for: Callable[[Model], Plan], most_tries: int) -> Parity:
    """`plan_for` plans the same request on a changed model."""
    model = plan.settings.model
    if model is None or plan.settings.generates:
        raise InputError("Parity is checked for an imported model. Give its id as model.", "model")
    theirs, rounding = _read(pasted)
    peak = float(np.abs(theirs).max())
    # The probabilities of a large softmax are all under 1e-4.
    tolerance = max(min(1e-4 * max(1, peak), 0.01 * peak), rounding)

    def gap(logits: Array, output: OutputName) -> float | None:
        ours = losses.outputs(logits, output)
        if ours.size != theirs.size:
            return None
        forms = [ours]
        if output == "softmax" and (theirs <= 0).all():  # PyTorch's log_softmax
            forms.append(np.log(ours))
        return min(float(np.abs(each.ravel() - theirs).max()) for each in forms)

    logits = _logits(plan)
    first = gap(logits, model.network.output)

    def verdict(matches: bool, changes: dict[str, Any] | None, tried: int, *message: str) -> Parity:
        return Parity(matches, first, tolerance, changes, tried, " ".join([*message, *partial_import(model)]))

    if tolerance > peak / 4:
        advice = "Print output.tolist(), or try another input."
        return verdict(False, None, 1, "These numbers are too near 0 for their digits to tell.", advice)
    if first is not None and first <= tolerance:
        return verdict(True, None, 1, "They match.")
    for others in _with_rows_as_steps(plan, plan_for):
        if (found := gap(others, model.network.output)) is not None and found <= tolerance:
            advice = (
                "In PyTorch, batch_first=True is missing: the cell runs across your rows, and mixes them."
            )
            return verdict(False, None, 1, "They differ, but match if rows and steps are swapped.", advice)
    tried, compared, doubt = 0, 0, ""
    for changes in islice(_alternatives(model, plan), most_tries if model.card.origin else 0):
        tried += 1
        try:
            changed = plan_for(assume(model, Assumptions(**changes)))
            if changed.work > _MOST_GROWTH * plan.work:
                continue
            others = _logits(changed)
        except InputError:
            continue
        for output in dict.fromkeys([model.network.output, *_OUTPUTS]):
            compared += (found := gap(others, output)) is not None
            if found is None or not found <= tolerance:
                continue
            needed = changes | ({"output": output} if output != model.network.output else {})
            said = " and ".join(f"{name} is {str(value).lower()}" for name, value in needed.items())
            sums = others.size // others.shape[-1] if output == "softmax" else 0
            if compared * _chance(theirs, max(found, rounding), sums) <= _MOST_CHANCE:
                more = ["A longer max_len may match as well."] * ("max_len" in needed)
                return verdict(False, needed, tried, f"They differ, but match if {said}.", *more)
            doubt = doubt or f"They would match if {said}, but with so few digits that may be luck."
    if doubt:
        return verdict(False, None, tried, "They differ.", doubt, "Paste the outputs of several inputs.")
    why = (
        f"We give {shape_text(logits.shape)} numbers, and you pasted {theirs.size}."
        if first is None
        else "They differ."
    )
    if partial_import(model) or not model.card.origin:  # one of our own has no assumptions to try
        return verdict(False, None, tried, why)
    return verdict(
        False,
        None,
        tried,
        f"{why} No change of up to three assumptions that was tried helps.",
        "Check that the input is the very same, and that the framework ran at inference (model.eval()).",
        *(model.card.origin.notes if model.card.origin else ()),
    )


def _chance(theirs: Array, gap: float, sums: int) -> float:
    """That a wrong variant comes this near. Variants of one model often lie within a tenth of each other.

    Each of the `sums` that come to 1 takes away one number's freedom.
    """
    free = max(1, len(np.unique(theirs)) - sums)
    return float(min(1, 2 * gap / (0.1 * np.abs(theirs).max())) ** free)


def _logits(plan: Plan) -> Array:
    decoder = plan.task.decoder
    feed = Feed(plan.task.source.batch, decoder.batch if decoder else None)
    return plan.network.forward(feed, plan.weights).values["logits"]


def _with_rows_as_steps(plan: Plan, plan_for: Callable[[Model], Plan]) -> Iterator[Array]:
    """From a cell that takes rows for steps: what the code then takes as [:, -1], and all of it."""
    model, batch = plan.settings.model, plan.task.source.batch
    assert model
    if not model.card.origin or "readout" not in model.card.origin.guessed:
        return
    with suppress(InputError):
        network = plan_for(assume(model, Assumptions(readout="each_step"))).network
        ids, inputs = (None if it is None else it.swapaxes(0, 1) for it in (batch.ids, batch.inputs))
        feed = Feed(Batch(np.ones(batch.mask.T.shape, bool), ids, inputs))
        logits = network.forward(feed, plan.weights).values["logits"].swapaxes(0, 1)
        yield from (logits[:, -1], logits)


def _read(pasted: str) -> tuple[Array, float]:
    """As NumPy, PyTorch or TensorFlow print them. With how far the printed digits may be off."""
    limits.CHARACTERS.check(len(pasted), "expected")
    if "..." in pasted:
        raise InputError("This output is shortened with “...”. Print output.tolist() instead.", "expected")
    written = _NUMBER.findall(_NOT_NUMBERS.sub(" ", pasted.replace("−", "-")))
    numbers = np.array(written, float)
    if not written or not np.isfinite(numbers).all():
        raise InputError(
            "No output was found here. Paste what the framework printed, such as [[0.12, 0.88]].", "expected"
        )
    last_digit = min(int(Decimal(each).as_tuple().exponent) for each in written)
    return numbers, 0.6 * 10.0 ** min(-2, last_digit)


def _alternatives(model: Model, plan: Plan) -> Iterator[dict[str, Any]]:
    """No change, then every single one, then every pair, and so on. Other lengths come after the singles."""
    now = assumptions_of(model)
    names = [name for name in _CHOICES if name in now]
    for count in range(4):
        if count == 2:
            yield from _other_lengths(now, plan)
        for chosen in combinations(names, count):
            for values in product(
                *([each for each in _CHOICES[name] if each != now[name]] for name in chosen)
            ):
                yield dict(zip(chosen, values, strict=True))


def _other_lengths(now: dict[str, Any], plan: Plan) -> Iterator[dict[str, Any]]:
    """Without a mask, a model that was trained on another length has read more padding, or fewer words."""
    if plan.task.source.batch.ids is None:
        return
    for length, end in product(_USUAL_LENGTHS, ("pre", "post")):
        is_cut = length < max(plan.task.source.lengths)
        wanted = {"max_len": length, "padding": end} | ({"truncating": end} if is_cut else {})
        yield {name: value for name, value in wanted.items() if value != now[name]}
