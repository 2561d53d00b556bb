"""A linear probe: how well a weighted sum of the state tells something, on rows that it was not fitted on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from rnn_core.analysis.states.cloud import Source
from rnn_core.analysis.states.view import Look, View
from rnn_core.arrays import Array
from rnn_core.checks import counted, one_for_each_row, some
from rnn_core.errors import InputError
from rnn_core.limits import LABELS, PROBED_ENTRIES
from rnn_core.tracing.record import Trace

# A word, a count for each of some tokens, or for each row of the batch its value or a list of them.
Target: TypeAlias = Literal["label", "step"] | Mapping[str, float] | Sequence[Any]

FOLDS = 4
_RIDGE = 1.0  # on entries that are scaled to a variance of 1
_MOST_POINTS, _MOST_DRAWN = 6000, 600


@dataclass(frozen=True)
class Probe:
    name: str
    source: Source
    measure: Literal["accuracy", "R²"]
    score: float
    control: float  # the score with the targets shuffled
    baseline: float  # of the commonest label, or of the mean
    rows: int
    points: int
    true: list[float]  # of some of the points, for a number
    read: list[float]  # what the probe read there

    def figure(self) -> Any:
        """A Plotly figure: what was read against the truth or, for labels, the scores."""
        from rnn_core.analysis.states.figures import probe_figure  # late: Plotly is slow to import

        return probe_figure(self)


@np.errstate(all="ignore")
def fit_probe(trace: Trace, look: Look, target: Target) -> Probe:
    is_given = not isinstance(target, str | Mapping)
    view = View(trace, replace(look, among="batch") if is_given else look)
    PROBED_ENTRIES.check(view.entries, "name")
    visits = view.cloud.visits
    known = _targets(view, target)
    points = np.array([at for at, each in enumerate(known) if each not in (None, "")], int)
    points = points[:: 1 + len(points) // _MOST_POINTS]
    wanted = [known[at] for at in points]
    groups = visits.originals[points]  # a copy of a row would let the probe know its answer
    rows = len(set(groups.tolist()))
    if rows < FOLDS:
        raise InputError(
            f"A probe is scored on rows that it was not fitted on, so it needs {FOLDS} different ones at "
            f"least, and has {rows}. Give more.",
            "target",
        )
    if len(set(wanted)) < 2:
        raise InputError("The target is the same everywhere, so there is nothing to tell apart.", "target")

    is_number = all(isinstance(each, Real) for each in wanted)
    if is_number:
        y = np.array(wanted, np.float64)[:, None]
    else:
        names, classes = np.unique(list(map(str, wanted)), return_inverse=True)
        LABELS.check(len(names), "target")
        y = np.eye(len(names))[classes]
    random = np.random.default_rng(0)
    shuffled = random.permutation(y)
    folds = random.permutation(rows)[np.unique(groups, return_inverse=True)[1]] % FOLDS
    read, read_shuffled = np.split(
        _held_out(view.states[points], np.column_stack([y, shuffled]), folds), 2, axis=1
    )

    def scored(said: Array, right: Array) -> float:
        if is_number:
            return float(1 - ((said - right) ** 2).mean() / right.var())
        return float((said.argmax(axis=1) == right.argmax(axis=1)).mean())

    drawn = slice(None if is_number else 0, None if is_number else 0, 1 + len(y) // _MOST_DRAWN)
    return Probe(
        view.name,
        view.cloud.source,
        "R²" if is_number else "accuracy",
        scored(read, y),
        scored(read_shuffled, shuffled),
        0.0 if is_number else float(y.mean(axis=0).max()),
        rows,
        len(y),
        y[drawn, 0].tolist(),
        read[drawn, 0].tolist(),
    )


def _held_out(states: Array, y: Array, folds: Array) -> Array:
    """Each fold's answers, by a ridge regression on the other folds."""
    read = np.empty_like(y)
    for fold in range(FOLDS):
        fitted = folds != fold
        mean, spread = (
            states[fitted].mean(axis=0, dtype=np.float64),
            states[fitted].std(axis=0, dtype=np.float64),
        )
        x = (states - mean) / np.where(spread > 1e-9, spread, np.inf)
        offset = y[fitted].mean(axis=0)
        square = x[fitted].T @ x[fitted] + _RIDGE * np.eye(len(mean))
        read[~fitted] = x[~fitted] @ np.linalg.solve(square, x[fitted].T @ (y[fitted] - offset)) + offset
    return read


def _targets(view: View, target: Target) -> list[Any]:
    """One for each point, or None. What holds for a whole row is read from its final state."""
    visits = view.cloud.visits
    if isinstance(target, Mapping):
        return _counts(view, target)
    if not isinstance(target, str):
        return _given(view, target)
    if target == "step":
        return list(visits.places.tolist())
    if target != "label":
        raise InputError(
            "The target is label, step, a count for some tokens, or a list for the rows.", "target"
        )
    if not visits.labels:
        raise InputError("These examples have no labels. Give a target of your own for each row.", "target")
    if view.trace.values["y"].ndim == 3:
        return list(visits.labels)
    return [
        label if is_final else None for label, is_final in zip(visits.labels, visits.is_final, strict=True)
    ]


def _counts(view: View, amounts: Mapping[str, float]) -> list[float]:
    """The running total, in the order in which the lane reads."""
    visits = view.cloud.visits
    if absent := [token for token in amounts if token not in set(visits.tokens)]:
        raise InputError(f"No example has the token {some(absent)}. Count others.", "target")
    totals, running = [0.0] * len(visits.rows), dict[int, float]()
    points = range(len(totals))
    for at in reversed(points) if view.layer.reads_backward(view.lane) else points:
        row = int(visits.rows[at])
        totals[at] = running[row] = running.get(row, 0) + amounts.get(visits.tokens[at], 0)
    return totals


def _given(view: View, target: Sequence[Any]) -> list[Any]:
    visits, lengths = view.cloud.visits, view.trace.feed.on(view.layer.side).mask.sum(axis=1)
    one_for_each_row(target, len(lengths), "target")
    rows = [each.tolist() if isinstance(each, np.ndarray | np.generic) else each for each in target]
    for row, (each, size) in enumerate(zip(rows, lengths.tolist(), strict=True)):
        if isinstance(each, list | tuple) and len(each) != size:
            raise InputError(
                f"Row {row + 1} has {counted(size, 'step')}, but {counted(len(each), 'value')}. Give it one "
                "value, or one for each step.",
                "target",
                row,
            )
        values = each if isinstance(each, list | tuple) else [each]
        if not all(
            it is None or isinstance(it, str) or (isinstance(it, Real) and abs(float(it)) < 1e30)
            for it in values
        ):
            raise InputError(
                f"Row {row + 1} has a value that is neither a label nor a number.", "target", row
            )
    return [
        rows[row][place] if isinstance(rows[row], list | tuple) else rows[row] if is_final else None
        for row, place, is_final in zip(visits.rows, visits.places, visits.is_final, strict=True)
    ]
