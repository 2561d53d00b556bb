"""A lane's units all together: which move alike over the cloud, and how much each gate is shut or open."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core.analysis.states.cloud import Source
from rnn_core.analysis.states.view import Look, View
from rnn_core.arrays import Array
from rnn_core.tracing.record import Trace

SHUT, OPEN = 0.1, 0.9  # as in Karpathy, Johnson and Fei-Fei (2015)
MOST_ORDERED = 512


@dataclass(frozen=True)
class GateUse:
    name: str
    shut: list[float]  # for each unit, its share of the steps below SHUT
    open: list[float]


@dataclass(frozen=True)
class Population:
    name: str
    source: Source
    steps: int  # in the cloud
    order: list[
        int
    ]  # of the units, so that neighbours move alike. Past MOST_ORDERED, they keep their places.
    gates: list[GateUse]

    def figure(self) -> Any:
        """A Plotly figure with a dot for each gate of each unit."""
        from rnn_core.analysis.states.figures import gate_figure  # late: Plotly is slow to import

        return gate_figure(self)


@np.errstate(all="ignore")
def survey(trace: Trace, look: Look) -> Population:
    view = View(trace, look)

    def make() -> Population:
        steps = len(view.states)
        gates = [
            GateUse(
                f"{view.lane}.{name}",
                *((it.sum(axis=0) / max(1, steps)).tolist() for it in (gate < SHUT, gate > OPEN)),
            )
            for name, gate in view.cloud.visits.gates.items()
        ]
        order = by_likeness(view.states[:: 1 + steps // 3000, :MOST_ORDERED])
        return Population(
            view.name, view.cloud.source, steps, [*order, *range(len(order), view.entries)], gates
        )

    return view.cloud.derived(("population", view.state), make)


def by_likeness(states: Array) -> list[int]:
    """Average linkage: the two groups whose units correlate most are joined, until there is one."""
    units = states.shape[1]
    if len(states) < 2:
        return list(range(units))
    alike = np.nan_to_num(np.corrcoef(states.T).reshape(units, units), nan=0, posinf=0, neginf=0)
    between, groups = alike.copy(), {unit: [unit] for unit in range(units)}
    np.fill_diagonal(between, -np.inf)
    while len(groups) > 1:
        a, b = sorted(divmod(int(between.argmax()), units))
        first, second = groups[a], groups.pop(b)
        # Either may be turned round, so that the two units that meet are as alike as can be.
        ways = [(one, other) for one in (first, first[::-1]) for other in (second, second[::-1])]
        one, other = max(ways, key=lambda way: alike[way[0][-1], way[1][0]])
        groups[a] = one + other
        between[a] = between[:, a] = (len(one) * between[a] + len(other) * between[b]) / len(groups[a])
        between[b] = between[:, b] = -np.inf
    return groups[0]
