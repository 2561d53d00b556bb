"""Whether the framework's output is ours and, if it is not, which assumptions would make it so."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product
from typing import Any

import numpy as np

from rnn_core import limits, losses
from rnn_core.arrays import Array, shape_text
from rnn_core.errors import InputError
from rnn_core.feed import Feed
from rnn_core.formats.assumptions import Assumptions, assume, assumptions_of
from rnn_core.model import Model
from rnn_core.network import OutputName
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
    "padding": ["pre", "post"],
    "truncating": ["pre", "post"],
    "id_offset": [0, 1, -1, 2, 3],
}
_OUTPUTS: list[OutputName] = ["linear", "softmax", "sigmoid"]
MOST_TRIES = 400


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
    theirs, tolerance = _read(pasted)

    def gap(logits: Array, output: OutputName) -> float | None:
        ours = losses.outputs(logits, output)
        if ours.size != theirs.size:
            return None
        as_logs = [np.log(ours)] * (
            output == "softmax" and bool((theirs <= 0).all())
        )  # PyTorch's log_softmax
        return min(float(np.abs(each.ravel() - theirs).max()) for each in [ours, *as_logs])

    logits = _logits(plan)
    first = gap(logits, model.network.output)
    if first is not None and first <= tolerance:
        return Parity(True, first, tolerance, None, 1, "They match.")
    tried = 0
    for changes in _alternatives(model) if model.card.origin else ():
        if (tried := tried + 1) > most_tries:
            break
        try:
            others = _logits(plan_for(assume(model, Assumptions(**changes))))
        except InputError:
            continue
        for output in dict.fromkeys([model.network.output, *_OUTPUTS]):
            if (found := gap(others, output)) is not None and found <= tolerance:
                changes |= {"output": output} if output != model.network.output else {}
                said = " and ".join(f"{name} is {str(value).lower()}" for name, value in changes.items())
                return Parity(False, first, tolerance, changes, tried, f"They differ, but match if {said}.")
    why = (
        f"We give {shape_text(logits.shape)} numbers, and you pasted {theirs.size}."
        if first is None
        else "They differ."
    )
    advice = "Check that the input is the very same, and that the framework ran at inference (model.eval())."
    return Parity(
        False,
        first,
        tolerance,
        None,
        min(tried, most_tries),
        f"{why} No change of up to three assumptions that was tried helps. {advice}",
    )


def _logits(plan: Plan) -> Array:
    return plan.network.forward(Feed(plan.task.source.batch), plan.weights).values["logits"]


def _read(pasted: str) -> tuple[Array, float]:
    """As NumPy, PyTorch or TensorFlow print them. The digits that they print set the tolerance."""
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
    return numbers, max(1e-4 * max(1, float(np.abs(numbers).max())), 0.6 * 10.0 ** min(-2, last_digit))


def _alternatives(model: Model) -> Iterator[dict[str, Any]]:
    """No change, then every single one, then every pair, and so on."""
    now = assumptions_of(model)
    names = [name for name in _CHOICES if name in now]
    for count in range(4):
        for chosen in combinations(names, count):
            for values in product(
                *([each for each in _CHOICES[name] if each != now[name]] for name in chosen)
            ):
                yield dict(zip(chosen, values, strict=True))
