"""The two directions along which states are drawn, and what the head would answer anywhere between them."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from rnn_core.arrays import Array
from rnn_core.network.layers import Dense, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.record import Trace

AxesName: TypeAlias = Literal["components", "units", "head"]
_WIDEST_COVARIANCE, _MOST_REGIONS = 512, 64


@dataclass(frozen=True, eq=False)
class Plane:
    origin: Array
    directions: Array  # entries × 2: of length 1 and at a right angle, or zero where there is no second

    def project(self, states: Array) -> Array:
        return np.asarray((states - self.origin) @ self.directions)

    def shares(self, states: Array) -> list[float]:
        """Of the variance of these states, along each direction."""
        whole = states.var(axis=0, dtype=np.float64).sum() if len(states) else 0
        return list((self.project(states).var(axis=0) / whole).tolist()) if whole > 0 else [0.0, 0.0]


def of_units(entries: int, units: tuple[int, int]) -> Plane:
    directions = np.zeros((entries, 2))
    directions[units[0], 0] = 1
    directions[units[1], 1] = units[0] != units[1]
    return Plane(np.zeros(entries), directions)


def of_components(states: Array, first: Array | None = None) -> Plane:
    """Through the mean, along the directions in which the states vary most. Any `first` come before."""
    entries = states.shape[1]
    origin = states.mean(axis=0, dtype=np.float64) if len(states) else np.zeros(entries)
    given = np.zeros((entries, 0)) if first is None else first
    rest = states - origin
    rest -= rest @ given @ given.T
    if entries <= _WIDEST_COVARIANCE:
        found = np.linalg.eigh(rest.T @ rest).eigenvectors[:, ::-1][:, :2]
    else:
        found = np.linalg.svd(rest[:: 1 + len(rest) // 400], full_matrices=False).Vh[:2].T
    # A component's sign is arbitrary, so its largest entry is made positive.
    found = found * np.sign(found[np.abs(found).argmax(axis=0), np.arange(found.shape[1])])
    # Where the states do not vary at all, any direction will do, as long as the two are at a right angle.
    wanted = np.column_stack([given, found, np.eye(entries, min(2, entries))])[:, : min(2, entries)]
    directions = np.linalg.qr(wanted).Q
    directions *= np.where((directions * wanted).sum(axis=0) < 0, -1, 1)
    return Plane(origin, np.pad(directions, ((0, 0), (0, 2 - directions.shape[1]))))


@dataclass(frozen=True)
class Region:
    answer: str
    corners: list[list[float]]


@dataclass(frozen=True, eq=False)
class Head:
    """The part of a linear head that reads one lane's H."""

    W: Array  # a column for each answer
    b: Array
    answers: list[str]  # none if it gives numbers, and not a choice
    reads_nothing_else: bool

    @property
    def directions(self) -> Array:
        """The one or two along which the answer changes most. The last answer lies toward their far ends."""
        W = self.W - self.W.mean(axis=1, keepdims=True) if self.answers else self.W
        directions, sizes, _ = np.linalg.svd(W[:, :2000], full_matrices=False)
        directions = directions[:, :2][:, sizes[:2] > 1e-6 * sizes[0]]
        return np.asarray(directions * np.where(W[:, -1] @ directions < 0, -1, 1))

    def regions(self, plane: Plane, frame: list[float]) -> list[Region]:
        """Only where that is exact: nothing outside the plane may have a say in the answer."""
        if not (self.reads_nothing_else and 1 < len(self.answers) <= _MOST_REGIONS):
            return []
        W = self.W - self.W.mean(axis=1, keepdims=True)
        slopes, offsets = plane.directions.T @ W, plane.origin @ W + self.b
        if np.abs(W - plane.directions @ slopes).max() > 1e-9 * np.abs(W).max():
            return []
        left, right, bottom, top = frame
        regions = []
        for own, answer in enumerate(self.answers):
            corners = [np.array(it) for it in ((left, bottom), (right, bottom), (right, top), (left, top))]
            for rival in range(len(self.answers)):
                if rival != own:
                    corners = _cut(corners, slopes[:, own] - slopes[:, rival], offsets[own] - offsets[rival])
            if corners:
                regions.append(Region(answer, np.array(corners).tolist()))
        return regions


def _cut(corners: list[Array], slope: Array, offset: float) -> list[Array]:
    """The part of a polygon where `point @ slope + offset` is above 0."""
    kept = []
    for start, end in zip(corners, corners[1:] + corners[:1], strict=True):
        before, after = start @ slope + offset, end @ slope + offset
        if before > 0:
            kept.append(start)
        if (before > 0) != (after > 0):
            kept.append(start + (end - start) * before / (before - after))
    return kept


def head_on(trace: Trace, layer: Recurrent, lane: str) -> Head | None:
    """None unless the outputs come straight from this lane's H."""
    head, model = trace.network.layers[-1], trace.plan.settings.model
    if not isinstance(head, Dense) or head.activation != "linear" or (model and model.card.capture):
        return None
    readouts = {it.output: it.source for it in trace.network.layers if isinstance(it, Readout)}
    if readouts.get(head.source, head.source) != layer.output:
        return None
    W, b = (trace.weights[f"{head.name}.{name}"].astype(np.float64) for name in "Wb")
    if not (np.isfinite(W).all() and np.isfinite(b).all()):
        return None
    W = np.split(W, len(layer.lanes))[layer.lanes.index(lane)]
    names = trace.plan.task.answers.names
    if trace.network.output == "sigmoid" and len(b) == 1 and len(names) == 2:
        W, b = np.column_stack([0 * W, W]), np.append(0, b)
    elif trace.network.output != "softmax":
        return Head(W, b, [], len(layer.lanes) == 1)
    return Head(W, b, [str(names.get(at, f"#{at}")) for at in range(len(b))], len(layer.lanes) == 1)
