"""The states that a step leaves where they are, and how it moves those nearby (Sussillo and Barak 2013)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from rnn_core.analysis.states.descent import MOST_ROUNDS, Descent
from rnn_core.analysis.states.keeping import fingerprint, remembered
from rnn_core.analysis.states.step import Step
from rnn_core.analysis.states.view import Look, View
from rnn_core.arrays import Array, length
from rnn_core.checks import counted
from rnn_core.tracing.record import Trace

Kind: TypeAlias = Literal["stable", "saddle", "source", "marginal"]

MOST_WORK = 16_000_000_000  # multiplications, or their worth in time
STARTS, MOST_POINTS, _MOST_SLOW = 512, 128, 24
_USUAL_ROUNDS, _SETTLING_STEPS = 12, 200
_SAME = 0.01  # two points are one if no entry differs by more
_SLOW, _APART = 0.02, 0.15  # of the cloud's radius: a slow point's speed, and its distance from any other
_ON_THE_CIRCLE = 1e-5


@dataclass(frozen=True)
class Point:
    state: list[float]  # all the cell's states side by side
    at: list[float]  # on the map
    kind: Kind
    unstable: int  # the eigenvalues outside the unit circle
    speed: float  # how far one step moves it
    distance: float  # from the nearest state of the cloud
    eigenvalues: list[list[float]]  # the real and the imaginary part of each, the largest first
    times: list[float | None]  # for each, the steps in which a nudge shrinks or grows e-fold


@dataclass(frozen=True)
class FixedPoints:
    name: str
    word: str | None
    states: dict[str, int]  # the parts of a point's `state` in order, and their sizes
    points: list[Point]
    slow: list[Point]
    starts: int
    radius: float  # of the cloud: the root of its variance
    left_out: list[str]

    def figure(self, point: int = 0) -> Any:
        """A Plotly figure of one point's eigenvalues. The slow points count on from the fixed ones."""
        from rnn_core.analysis.states.figures import eigenvalue_figure  # late: Plotly is slow to import

        return eigenvalue_figure(self, point)


@dataclass(frozen=True, eq=False)
class _Found:
    fixed: list[tuple[Array, Array]]  # each with its eigenvalues
    slow: list[tuple[Array, Array]]
    starts: int
    left_out: list[str]


@np.errstate(all="ignore")
def find_fixed_points(trace: Trace, look: Look) -> FixedPoints:
    view = View(trace, look)
    step, visited = view.step, view.cloud.visits.whole
    visited = visited[:: 1 + len(visited) // 3000] if len(visited) else np.zeros((1, step.entries))
    radius = float(np.sqrt(visited.var(axis=0).sum()))
    key = (step.key, view.cloud.key or fingerprint([visited]))
    found = remembered(key, lambda: _search(step, visited, radius))

    def described(pairs: list[tuple[Array, Array]]) -> list[Point]:
        if not pairs:
            return []
        states = np.array([state for state, _ in pairs])
        places = view.plane.project(states[:, step.spans[view.state]])
        squares = (states**2).sum(axis=1)[:, None] - 2 * states @ visited.T + (visited**2).sum(axis=1)
        distances, speeds = np.sqrt(np.maximum(squares.min(axis=1), 0)), length(step(states) - states)
        points = map(_point, *zip(*pairs, strict=True), places, speeds.tolist(), distances.tolist())
        return sorted(points, key=lambda point: (point.unstable, *np.round(point.at, 6)))

    sizes = {state: span.stop - span.start for state, span in step.spans.items()}
    return FixedPoints(
        view.name,
        look.word,
        sizes,
        described(found.fixed),
        described(found.slow),
        found.starts,
        radius,
        found.left_out,
    )


def _point(state: Array, eigenvalues: Array, at: Array, speed: float, distance: float) -> Point:
    sizes = np.abs(eigenvalues)
    is_on = np.abs(sizes - 1) <= _ON_THE_CIRCLE
    unstable = int(((sizes > 1) & ~is_on).sum())
    kind: Kind = "marginal" if is_on.any() else "stable"
    if unstable:
        kind = "source" if unstable == len(sizes) else "saddle"
    times = [None if on else float(1 / abs(np.log(size))) for size, on in zip(sizes, is_on, strict=True)]
    pairs = np.column_stack([eigenvalues.real, eigenvalues.imag]).tolist()
    return Point(state.tolist(), at.tolist(), kind, unstable, speed, distance, pairs, times)


def _search(step: Step, visited: Array, radius: float) -> _Found:
    """Its work is counted and not timed, so the same question always gets the same answer."""
    n = step.entries
    one_step = step.parameters + 25 * step.numbers
    jacobian = 3 * n * one_step
    newton, spectrum = jacobian + 2 * n**3, jacobian + 14 * n**3 + 40_000 * n
    rounds, spectra = int(0.65 * MOST_WORK / newton), int(0.3 * MOST_WORK / spectrum)
    if rounds < 3 or spectra < 1:
        reason = f"A state of {n:,} numbers is too large to search, so nothing was. Try fewer units."
        return _Found([], [], 0, [reason])

    starts = _starts(visited)
    settling = min(32, int(0.05 * MOST_WORK / (_SETTLING_STEPS * one_step)))
    starts = np.concatenate([_settled(step, starts[:settling]), starts])
    descent, tried = Descent(step, rounds, _SLOW * radius), 0
    # A few starts that are followed to their end find more than many that are all cut short.
    while tried < STARTS and (descent.rounds >= _USUAL_ROUNDS or tried == 0):
        wave = starts[tried : min(STARTS, tried + max(1, descent.rounds // MOST_ROUNDS))]
        descent.follow(wave.copy())
        tried += len(wave)

    fixed = _distinct(descent.fixed, lambda gaps: np.abs(gaps).max(axis=1) < _SAME)
    slow = _distinct([*fixed, *descent.slow], lambda gaps: length(gaps) <= _APART * radius, len(fixed))
    kept = fixed[: min(MOST_POINTS, spectra)]
    kept_slow = slow[: min(_MOST_SLOW, spectra - len(kept))]
    left_out = []
    if tried < STARTS:
        left_out.append(
            f"With {n:,} numbers in the state, there was time for {tried} of the usual {STARTS} starts."
        )
    if descent.unfinished:
        left_out.append(f"{descent.unfinished:,} of its starts had not come to rest when they were given up.")
    if len(kept) < len(fixed):
        left_out.append(f"It found {len(fixed):,} fixed points, and lists {len(kept)}.")
    if len(kept_slow) < len(slow):
        left_out.append(f"It found {counted(len(slow), 'slow point')}, and lists {len(kept_slow)}.")
    return _Found(_with_spectra(step, kept), _with_spectra(step, kept_slow), tried, left_out)


def _starts(visited: Array) -> Array:
    """Blends of visited states, since a saddle lies between those that it parts. Every fourth is anywhere."""
    random = np.random.default_rng(0)
    one, other = (visited[random.integers(len(visited), size=STARTS)] for _ in range(2))
    starts = one + random.uniform(size=(STARTS, 1)) ** 2 * (other - one)
    reach = np.maximum(1, np.abs(visited).max(axis=0))
    starts[3::4] = random.uniform(-reach, reach, starts[3::4].shape)
    return np.asarray(starts)


def _settled(step: Step, points: Array) -> Array:
    """Running on is far cheaper than Newton's method, and comes close to the stable points."""
    for _ in range(_SETTLING_STEPS if len(points) else 0):
        points = step(points)
    ends = _distinct(
        list(points[np.isfinite(points).all(axis=1)]), lambda gaps: np.abs(gaps).max(axis=1) < 0.1
    )
    return np.array(ends).reshape(-1, step.entries)


def _distinct(points: list[Array], are_near: Callable[[Array], Array], taken: int = 0) -> list[Array]:
    """Without those near an earlier one. The first `taken` only keep others away."""
    kept = points[:taken]
    for point in points[taken:]:
        if not kept or not are_near(np.array(kept) - point).any():
            kept.append(point)
    return kept[taken:]


def _with_spectra(step: Step, points: list[Array]) -> list[tuple[Array, Array]]:
    pairs = []
    for point in points:
        [jacobian] = step.jacobians(point[None])
        eigenvalues = np.linalg.eigvals(np.nan_to_num(jacobian[np.ix_(step.remembered, step.remembered)]))
        pairs.append((point, eigenvalues[np.argsort(-np.abs(eigenvalues), kind="stable")]))
    return pairs
