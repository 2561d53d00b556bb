"""The states of a model's other examples. They are the same whatever is typed, so the map stays put."""

import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, fields, replace
from math import prod
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np

from rnn_core.analysis.reruns import lasting_holds, passage_tokens
from rnn_core.analysis.states.keeping import fingerprint, remembered
from rnn_core.analysis.states.visits import Visits, given_labels, visits_of
from rnn_core.data.media.medium import Line, Medium
from rnn_core.errors import InputError
from rnn_core.model.trained import Model
from rnn_core.network.graph import Network
from rnn_core.network.layers import Embedding
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.settings import Design, Settings
from rnn_core.tracing.stored import settings_for

Among: TypeAlias = Literal["examples", "batch"]
Source: TypeAlias = Literal["examples", "random", "batch"]
Result = TypeVar("Result")

MOST_WORK = 1_000_000_000  # multiplications
_MOST_STEPS, _MOST_NUMBERS = 3000, 3_000_000
_RANDOM_ROWS, _RANDOM_STEPS, _RANDOM_WORDS = 60, 12, 200
_BY_VOCABULARY = ("embedding", "decoder_embedding", "head.W", "head.b")


@dataclass(frozen=True, eq=False)
class Cloud:
    visits: Visits
    source: Source
    rows: list[dict[str, Any]]  # the model's examples, each as the fields of a request for it alone
    key: Hashable = None

    def derived(self, what: Hashable, make: Callable[[], Result]) -> Result:
        """What follows from this cloud alone is worked out once."""
        return make() if self.key is None else remembered((self.key, what), make)


def cloud_of(trace: Trace, layer: Recurrent, lane: str, among: Among = "examples") -> Cloud:
    """Without examples, it is random words. Vectors cannot be made up, so then it is the batch itself."""
    if among not in ("examples", "batch"):
        raise InputError("among must be examples or batch.", "among")
    settings, model = trace.plan.settings, trace.plan.settings.model
    others = None
    if among == "examples" and model and not model.card.capture:
        others = _of_a_model(trace, model, layer, lane)
    elif (
        among == "examples" and not model and settings.inputs is None and "embedding" not in settings.weights
    ):
        others = _of_a_design(trace, layer, lane)
    return others or Cloud(visits_of(trace, layer, lane, given_labels(trace, layer)), "batch", [])


def _of_a_model(trace: Trace, model: Model, layer: Recurrent, lane: str) -> Cloud | None:
    edited = {name: it for name, it in trace.weights.items() if it is not model.weights[name]}
    second_input = trace.plan.settings.decoder_ids if model.card.origin else None
    key = (weakref.ref(model), lane, *edited, fingerprint(edited.values()), _holds(trace), repr(second_input))

    def make() -> Cloud | None:
        field, rows, labels = _carried(model)
        if not rows:
            return None
        given: dict[str, Any] = {"decoder_ids": second_input[:1]} if second_input else {}
        if model.interface.readout in ("feedback", "decoder") and layer.side != "decoder":
            given["max_steps"] = 1  # what it would write is not looked at
        steps = [model.interface.max_len or len(row) for row in rows]
        rows = rows[: affordable(model.network, steps)]
        plan = make_plan(settings_for(model, **{field: rows}, **given))
        visits = visits_of(_run_like(trace, plan, trace.weights), layer, lane, labels)
        if field == "ids":
            return Cloud(visits, "random", [], key)
        return Cloud(visits, "examples", [_as_asked(model, at, row) for at, row in enumerate(rows)], key)

    return remembered(key, make)


def _carried(model: Model) -> tuple[str, list[Any], list[list[str]]]:
    """The field of a request that they go in, the rows, and any labels."""
    card, medium, first = model.card, model.interface.medium, model.network.layers[0]
    if card.line and medium:
        values = np.array(card.line.columns).T
        return "inputs", [values[window].tolist() for window in _windows(card.line, medium)], []
    if not isinstance(first, Embedding):
        if card.sequences or card.origin:
            return "inputs", card.sequences, card.example_labels
        return "inputs", card.inputs, [[answer] for answer in card.answers]
    passages = {at: tokens for at, tokens in enumerate(passage_tokens(model)) if tokens}
    if passages:
        labels = [card.example_labels[at] for at in passages if at < len(card.example_labels)]
        return "texts", list(passages.values()), labels
    return "ids", _random_rows(first.words) if first.words > 1 else [], []


def _windows(line: Line, medium: Medium) -> list[slice]:
    """Evenly spread over the series."""
    starts = max(1, len(line.times) - medium.window + 1)
    every = 1 + starts * medium.window // _MOST_STEPS
    return [slice(start, start + medium.window) for start in range(0, starts, every)]


def _as_asked(model: Model, at: int, row: list[Any]) -> dict[str, Any]:
    line, interface = model.card.line, model.interface
    if line and interface.medium:
        return {"inputs": [row], "texts": [line.times[_windows(line, interface.medium)[at]]]}
    if interface.features:
        return {"inputs": [row]}
    return {"texts": ["".join(interface.spacing.spaced(row, interface.tokenizer))]}


def _of_a_design(trace: Trace, layer: Recurrent, lane: str) -> Cloud:
    """An untrained word's vector is random, so made-up words stand for all that could be typed."""
    design = {each.name: getattr(trace.plan.settings, each.name) for each in fields(Design)}
    design |= {"vocab_size": None, "outputs": None}
    weights = {name: it for name, it in trace.weights.items() if name not in _BY_VOCABULARY}
    key = (repr(design), lane, fingerprint(weights.values()), _holds(trace))

    def make() -> Cloud:
        texts = [[f"word {number}" for number in row] for row in _random_rows(_RANDOM_WORDS)]
        texts = texts[: affordable(trace.network, list(map(len, texts)), _BY_VOCABULARY)]
        written = _RANDOM_STEPS if layer.side == "decoder" else 1
        settings = Settings(**design, texts=texts, training=False)
        plan = make_plan(replace(settings, max_steps=written) if settings.generates else settings)
        visits = visits_of(_run_like(trace, plan, weights), layer, lane)
        return Cloud(replace(visits, tokens=[], guesses=[]), "random", [], key)

    return remembered(key, make)


def _random_rows(words: int) -> list[list[int]]:
    return list(np.random.default_rng(0).integers(1, words, (_RANDOM_ROWS, _RANDOM_STEPS)).tolist())


def affordable(
    network: Network, steps: list[int], ignored: tuple[str, ...] = _BY_VOCABULARY[:2], work: int = MOST_WORK
) -> int:
    """How many rows, of these lengths, are quick to read. One at least."""
    each_step = sum(it.size for name, it in network.weight_layouts.items() if name not in ignored)
    widest = max(prod(tensor.shape) for name, tensor in network.tensors.items() if name != "logits")
    most = min(work // max(1, each_step), _MOST_NUMBERS // widest)
    padded = np.arange(1, len(steps) + 1) * np.maximum.accumulate(steps)
    return max(1, int(((padded <= most) & (np.cumsum(steps) <= _MOST_STEPS)).sum()))


def _holds(trace: Trace) -> str:
    holds = lasting_holds(trace, trace.plan.layouts)
    return repr([(hold.name, hold.region[2:], hold.value) for hold in holds])


def _run_like(trace: Trace, plan: Plan, weights: dict[str, Any]) -> Trace:
    weights = {name: weight.astype(plan.settings.dtype, copy=False) for name, weight in weights.items()}
    alike = replace(plan, weights=weights, holds=lasting_holds(trace, plan.layouts))
    return run_plan(alike, sends_back=False)
