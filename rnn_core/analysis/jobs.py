"""Units with a job that has a name, as Karpathy, Johnson and Fei-Fei (2015) found them by eye.

Each job is a number for every character of a text. The unit that follows it best is chosen on half of the
model's passages, and its correlation is measured on the other half.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import prod
from weakref import WeakKeyDictionary

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data import text
from rnn_core.data.padding import Padding
from rnn_core.model.trained import Model
from rnn_core.network.feed import Batch, Feed
from rnn_core.tracing.reading import splitter

MOST_WORK = 3_000_000_000  # multiplications
_WEAKEST, _FEWEST_TOKENS, _LONGEST, _MOST_NUMBERS = 0.5, 30, 400, 4_000_000


@dataclass(frozen=True)
class Job:
    title: str
    name: str  # of the state
    unit: int
    correlation: float


@dataclass(frozen=True)
class Jobs:
    jobs: list[Job]
    tokens: int  # on which each correlation was measured


def _inside(pattern: str) -> Callable[[str], Array]:
    def measure(passage: str) -> Array:
        marked = np.zeros(len(passage))
        for found in re.finditer(pattern, passage):
            marked[found.start() : found.end()] = 1
        return marked

    return measure


def _place_in(pattern: str) -> Callable[[str], Array]:
    def measure(passage: str) -> Array:
        places = np.zeros(len(passage))
        for found in re.finditer(pattern, passage):
            places[found.start() : found.end()] = np.arange(1, len(found[0]) + 1)
        return places

    return measure


_JOBS = {
    "position in the line": _place_in(r".+"),
    "inside a speaker's name": _inside(r"(?<=\n\n).{1,30}(?=:\n)"),
    "position in the word": _place_in(r"[^\W\d]+"),
    "inside quotes": _inside(r'"[^"\n]*(?=")|“[^”]*'),
    "inside brackets": _inside(r"\([^()]*|\[[^\[\]]*"),
    "inside a question": _inside(r"[^.!?:\s][^.!?:]*(?=\?)"),
    "after a vowel": _inside(r"(?i)[aeiou]"),
}
_found = WeakKeyDictionary[Model, Jobs]()


def jobs_of(model: Model | None) -> Jobs:
    """Of its weights as they are stored."""
    if model is None or not model.is_language_model or text.UNKNOWN not in model.interface.vocabulary:
        return Jobs([], 0)
    if model not in _found:
        _found[model] = _search(model)
    return _found[model]


@np.errstate(all="ignore")
def _search(model: Model) -> Jobs:
    passages = _passages(model)
    if len(passages) < 2:
        return Jobs([], 0)
    (states, measures), (new_states, new_measures) = (_read(model, passages[half::2]) for half in (0, 1))
    jobs = []
    for title in _JOBS:
        if min(np.count_nonzero(each[title]) for each in (measures, new_measures)) < _FEWEST_TOKENS:
            continue
        fits = {name: np.abs(_correlations(state, measures[title])) for name, state in states.items()}
        name = max(fits, key=lambda each: fits[each].max())
        unit = int(fits[name].argmax())
        correlation = float(_correlations(new_states[name][:, [unit]], new_measures[title])[0])
        if abs(correlation) >= _WEAKEST:
            jobs.append(Job(title, name, unit, correlation))
    return Jobs(jobs, len(next(iter(new_measures.values()))))


def _passages(model: Model) -> list[list[str]]:
    """As many as are quick to read."""
    interface, passages = model.interface, []
    widest = max(prod(tensor.shape) for tensor in model.network.tensors.values())
    room = min(MOST_WORK // model.network.parameters, 2 * _MOST_NUMBERS // widest)
    for passage in model.card.passages[:1000]:
        passage = passage[: 10 * _LONGEST]
        if interface.is_stream:  # it begins somewhere in a line
            passage = passage[max(0, passage.find("\n")) :]
        tokens = splitter(model)(passage, interface.tokenizer, interface.vocabulary)[:_LONGEST]
        if tokens and (room := room - len(tokens)) >= 0:
            passages.append(tokens)
    return passages


def _read(model: Model, passages: list[list[str]]) -> tuple[dict[str, Array], dict[str, Array]]:
    """Each state, and each job's number, after every token."""
    interface, vocabulary = model.interface, model.interface.vocabulary
    start = [text.START] if text.START in vocabulary else []
    rows = [[vocabulary.get(token, vocabulary[text.UNKNOWN]) for token in start + row] for row in passages]
    names = [f"{lane}.{state}" for layer, lane in model.network.lanes() for state in layer.cell.states]
    states: dict[str, list[Array]] = {
        name: [] for name in names if len(model.network.tensors[name].shape) < 2
    }
    for first in range(0, len(rows), 8):
        padding = Padding(max(map(len, rows[first : first + 8])))
        real, ids = padding.mask(rows[first : first + 8]), padding.array(rows[first : first + 8], np.int64)
        values = model.network.forward(Feed(Batch(real, ids)), model.weights).values
        for name, parts in states.items():
            parts.append(values[name][:, len(start) :][real[:, len(start) :]])

    measures: dict[str, list[Array]] = {title: [] for title in _JOBS}
    for tokens in passages:
        written = interface.spacing.spaced(tokens, interface.tokenizer)
        ends = np.cumsum([len(piece) for piece in written]) - 1
        for title, measure in _JOBS.items():
            measures[title].append(measure("".join(written))[ends])
    joined = ({name: np.concatenate(parts) for name, parts in each.items()} for each in (states, measures))
    return next(joined), next(joined)


def _correlations(states: Array, measure: Array) -> Array:
    states, measure = states - states.mean(axis=0), measure - measure.mean()
    lengths = np.linalg.norm(measure) * np.linalg.norm(states, axis=0)
    return np.asarray(np.nan_to_num(measure @ states / lengths))
