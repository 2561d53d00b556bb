"""What the page can do, for Python. Each function imports its work late, so that the import is quick."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rnn_core.errors import InputError
from rnn_core.model.trained import Model
from rnn_core.tracing.generated import Order, writing_plan, written
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import trace as run
from rnn_core.tracing.stored import settings_for

if TYPE_CHECKING:
    from rnn_core.analysis.diagnosis import Diagnosis
    from rnn_core.analysis.influence import Influence
    from rnn_core.analysis.moments import Comparison
    from rnn_core.analysis.parity import Parity
    from rnn_core.analysis.states.cloud import Among
    from rnn_core.analysis.states.fixed_points import FixedPoints
    from rnn_core.analysis.states.mapping import StateMap
    from rnn_core.analysis.states.plane import AxesName
    from rnn_core.analysis.states.population import Population
    from rnn_core.analysis.states.probe import Probe, Target


def diagnose(trace: Trace) -> "Diagnosis":
    """What may be wrong with the model, on this input. Each finding has its evidence, and what to try."""
    from rnn_core.analysis import diagnosis

    return diagnosis.diagnose(_checked(trace))


def parity(trace: Trace, expected: Any) -> "Parity":
    """Whether the framework's output, as an array or as it printed it, is ours; if not, what would help."""
    from rnn_core.analysis.parity import MOST_TRIES, check_parity

    settings = _checked(trace).plan.settings
    given = {name: getattr(settings, name) for name in ("texts", "ids", "inputs", "decoder_ids", "dtype")}

    def plan_for(model: Model) -> Plan:
        return make_plan(settings_for(model, **given))

    numbers = expected.tolist() if hasattr(expected, "tolist") else expected
    return check_parity(trace.plan, str(numbers), plan_for, MOST_TRIES)


def influence(trace: Trace, name: str = "y", index: Sequence[int] | None = None) -> "Influence":
    """How strongly each step's input acts on one output or state. By default, on the first row's answer."""
    from rnn_core.analysis import influence

    if index is None:
        if name not in _checked(trace).values:
            raise InputError(
                f"There is no value {name}. Choose y, logits or a state, such as rnn0.h.", "name"
            )
        row = trace.values[name][0]
        steps = np.flatnonzero(trace.feed.on(trace.layouts[name].side).mask[0])[-1:].tolist() * (row.ndim > 1)
        index = [0, *steps, int(row[*steps].argmax())]
    return influence.influence(trace, name, tuple(index))


def compare(moments: Mapping[Any, Trace | Model], **given: Any) -> "Comparison":
    """One layer or model at several moments of training, by name. A `Model` is traced on `given`."""
    from rnn_core.analysis.moments import compared

    traces = {
        str(name): run(model=it, **given) if isinstance(it, Model) else _checked(it)
        for name, it in moments.items()
    }
    return compared(traces)


def state_map(
    trace: Trace,
    name: str | None = None,
    *,
    row: int = 0,
    axes: "AxesName | None" = None,
    units: tuple[int, int] = (0, 1),
    among: "Among" = "examples",
    flow: bool = False,
    word: str | None = None,
) -> "StateMap":
    """One row's path through the space of a state, over the model's other examples. Draw it with `.figure()`.

    With `flow` or a `word`, it also has where one step takes each point of a grid.
    """
    from rnn_core.analysis.states.mapping import map_states
    from rnn_core.analysis.states.view import Look

    look = Look(name, row, axes, units, among, word)
    return map_states(_checked(trace), look, with_flow=flow or word is not None)


def fixed_points(
    trace: Trace,
    name: str | None = None,
    *,
    row: int = 0,
    axes: "AxesName | None" = None,
    units: tuple[int, int] = (0, 1),
    among: "Among" = "examples",
    word: str | None = None,
) -> "FixedPoints":
    """The states that a step leaves where they are, while it reads `word`, or else zeros."""
    from rnn_core.analysis.states.fixed_points import find_fixed_points
    from rnn_core.analysis.states.view import Look

    return find_fixed_points(_checked(trace), Look(name, row, axes, units, among, word))


def population(trace: Trace, name: str | None = None, *, among: "Among" = "examples") -> "Population":
    """The units in order of likeness, and each gate's share of the steps shut and open."""
    from rnn_core.analysis.states.population import survey
    from rnn_core.analysis.states.view import Look

    return survey(_checked(trace), Look(name, among=among))


def probe(trace: Trace, target: "Target", name: str | None = None, *, among: "Among" = "examples") -> "Probe":
    """How well a weighted sum of the state tells `target`, on held-out rows and beside a shuffled control.

    It is "label", "step", a running count such as {"(": 1, ")": -1}, or a list with an entry for each row.
    """
    from rnn_core.analysis.states.probe import fit_probe
    from rnn_core.analysis.states.view import Look

    return fit_probe(_checked(trace), Look(name, among=among), target)


def generate(
    model: Model,
    prompt: str = "",
    *,
    count: int = 1,
    temperature: float | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    top_k: int | None = None,
    top_p: float | None = None,
    beams: int | None = None,
) -> list[str]:
    """What a language model writes after `prompt`, or what an encoder-decoder answers to it.

    With `beams`, these are the likeliest texts that a search of that width finds.
    """
    order = Order(prompt, count, temperature, seed, max_steps, top_k, top_p, beams)
    return written(writing_plan(model, order), order)


def train(data: str | PathLike[str], *, name: str | None = None, **choices: Any) -> Model:
    """Train on a data file, or a built-in task. The keywords are the flags of `rnn-lens train`.

    The model's `card.score` is its score on the examples that were held out.
    """
    from rnn_core.training.starting import trainer_for

    trainer = trainer_for(data, choices)
    for _ in trainer.run(lambda: False):
        pass
    model = trainer.best_model()
    return replace(model, card=replace(model.card, name=name)) if name else model


def save(model: Model, path: str | PathLike[str]) -> None:
    """As one .safetensors file, which `load` and `rnn-lens FILE` open."""
    from rnn_core.model import native

    Path(path).write_bytes(native.to_bytes(model))


def _checked(trace: Any) -> Trace:
    if not isinstance(trace, Trace):
        raise InputError(
            'Give a Trace: what rnn_core.trace returns, or traces["name"] after a capture.', "trace"
        )
    return trace
