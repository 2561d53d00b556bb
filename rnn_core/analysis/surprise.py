"""A text as a language model reads it: how surprising each token was, and what it expects next."""

import math
from dataclasses import dataclass
from math import prod

import numpy as np

from rnn_core.arrays import Array, as_vectors
from rnn_core.checks import known, within
from rnn_core.data import text
from rnn_core.errors import InputError
from rnn_core.network.losses import outputs
from rnn_core.tracing.plan import Plan
from rnn_core.tracing.run import prepared

_NEXT_GUESSES = 8


@dataclass(frozen=True)
class Expected:
    token: str
    probability: float


@dataclass(frozen=True)
class ReadToken:
    written: str  # with any space before it
    step: int
    bits: float | None  # −log₂ of the probability that it had. Nothing came before the first to guess it by.
    expected: Expected | None  # the top guess in its place
    is_unknown: bool  # if so, the bits are those of the stand-in
    value: float | None  # of the painted unit, once the token is read


@dataclass(frozen=True)
class Rival:
    title: str
    bits: float
    perplexity: float


@dataclass(frozen=True)
class Surprise:
    tokens: list[ReadToken]
    next: list[Expected]
    scored: int  # how many tokens
    rivals: list[Rival]  # the network first, and then simpler models on the same tokens


def require_language_model(plan: Plan) -> None:
    if not plan.is_language_model:
        raise InputError(
            "This question is for a language model: one that reads in one direction, and guesses the next "
            "token at each step. Try the model shakespeare.",
            "model",
        )


@np.errstate(all="ignore")
def surprise(plan: Plan, row: int, name: str | None = None, unit: int = 0) -> Surprise:
    """`name` and `unit` choose a value to paint on the text."""
    require_language_model(plan)
    source, names = plan.task.source, plan.task.answers.names
    within(row, len(source.lengths), "row")
    feed, weights, _ = prepared(plan)
    values = plan.network.forward(feed.repeat_row(row, 1), weights).values
    steps = np.flatnonzero(source.batch.mask[row])
    if len(steps) == 0:
        raise InputError("No token is left of this sentence. Type a word that the model knows.", "texts")
    assert source.batch.ids is not None
    ids, logits = source.batch.ids[row, steps], values["logits"][0, steps].astype(float)
    y = outputs(logits, "softmax")
    bits = (np.logaddexp.reduce(logits[:-1], axis=1) - logits[np.arange(len(ids) - 1), ids[1:]]) / math.log(2)

    def guess(at: int, output: int) -> Expected:
        return Expected(names.get(output, f"#{output}"), float(y[at, output]))

    painted = None if name is None else _unit(plan, values, name, unit)[steps].tolist()
    words = np.array((source.tokens() or [])[row], object)[steps].tolist()
    unknown, written = set(source.unknown_words()), plan.spacing.spaced(words, plan.settings.tokenizer)
    tokens = [
        ReadToken(
            written[at],
            int(steps[at]),
            float(bits[at - 1]) if at else None,
            guess(at - 1, int(y[at - 1].argmax())) if at else None,
            word in unknown,
            painted[at] if painted else None,
        )
        for at, word in enumerate(words)
        if at or word != text.START
    ]
    guesses = [guess(-1, output) for output in np.argsort(-y[-1], kind="stable")[:_NEXT_GUESSES].tolist()]
    return Surprise(tokens, guesses, len(bits), _rivals(plan, ids, bits) if len(bits) else [])


def _unit(plan: Plan, values: dict[str, Array], name: str, unit: int) -> Array:
    lanes = {lane for _, lane in plan.network.lanes()}
    in_cells = [each for each in plan.layouts if each.partition(".")[0] in lanes and each in values]
    known(name, [each for each in in_cells if "time" in plan.layouts[each].axes], "value of a cell", "name")
    within(unit, prod(values[name].shape[2:]), "unit")
    return as_vectors(values[name])[0, :, unit]


def _rivals(plan: Plan, ids: Array, bits: Array) -> list[Rival]:
    means = {"This network": float(bits.mean())}
    if (model := plan.settings.model) and model.ngrams:
        for n, each in reversed(list(enumerate(model.ngrams.bits(ids), start=1))):
            means[f"{n}-gram"] = float(each.mean())
    means["Blind guess"] = math.log2(plan.task.answers.outputs)
    return [Rival(title, mean, float(np.exp2(mean))) for title, mean in means.items()]
