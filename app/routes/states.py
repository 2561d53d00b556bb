"""Questions about the space of states."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from rnn_core.analysis.states import cloud, fixed_points
from rnn_core.analysis.states.cloud import Among
from rnn_core.analysis.states.fixed_points import FixedPoints, find_fixed_points
from rnn_core.analysis.states.mapping import StateMap, map_states
from rnn_core.analysis.states.plane import AxesName
from rnn_core.analysis.states.population import Population, survey
from rnn_core.analysis.states.probe import Probe, fit_probe
from rnn_core.analysis.states.view import Look, View
from rnn_core.checks import within
from rnn_core.tracing.plan import Plan
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.settings import Whole

from ..questions import question
from ..schemas.request import Name, Pair, Run

router = APIRouter(prefix="/api/v1", tags=["States"])


class StateRequest(Run):
    name: Name | None = None
    """A state, such as rnn0.c. By default, what the first layer remembers."""
    among: Among = "examples"
    """The cloud: the examples that the model carries, or the rows of this batch."""

    def look(self) -> Look:
        return Look(self.name, among=self.among)


class PlaneRequest(StateRequest):
    row: Whole = 0
    axes: AxesName | None = None
    """By default the units themselves if there are two at most, and else the principal components."""
    units: Pair = Field(default=[0, 1])
    word: Annotated[str, Field(max_length=1000)] | None = None
    """The token that a step reads. Without it, the input is held at zero."""

    def look(self) -> Look:
        return Look(self.name, self.row, self.axes, (self.units[0], self.units[1]), self.among, self.word)


def _values(plan: Plan) -> Trace:
    return run_plan(plan, sends_back=False)


def _with_cloud(_: Run, plan: Plan) -> int:
    return min(plan.work + cloud.MOST_WORK, max(plan.work, fixed_points.MOST_WORK))


class MapRequest(PlaneRequest):
    flow: bool = False
    """Also where one step takes each point of a grid."""


@question(router, "state-map", "A row's path through the space of states", MapRequest, StateMap)
def state_map(asked: MapRequest, plan: Plan) -> StateMap:
    return map_states(_values(plan), asked.look(), with_flow=asked.flow or asked.word is not None)


@question(
    router,
    "fixed-points",
    "The states that a step leaves where they are",
    PlaneRequest,
    FixedPoints,
    lambda _, plan: max(plan.work, fixed_points.MOST_WORK),
)
def fixed(asked: PlaneRequest, plan: Plan) -> FixedPoints:
    return find_fixed_points(_values(plan), asked.look())


@question(
    router, "population", "Units by likeness, and the use of each gate", StateRequest, Population, _with_cloud
)
def population(asked: StateRequest, plan: Plan) -> Population:
    return survey(_values(plan), asked.look())


Value = Annotated[str, Field(max_length=200)] | float | None


class ProbeRequest(StateRequest):
    target: (
        Literal["label", "step"]
        | Annotated[dict[str, float], Field(max_length=100)]
        | list[Value | list[Value]]
    ) = "step"
    """Or what each of some tokens adds to a running count. Or, for each row of the batch, a label or a
    number, or a list with one for each token."""


@question(router, "probe", "What a linear probe can read from the state", ProbeRequest, Probe, _with_cloud)
def probe(asked: ProbeRequest, plan: Plan) -> Probe:
    return fit_probe(_values(plan), asked.look(), asked.target)


class ExampleRequest(StateRequest):
    example: Whole = 0
    """A row of the cloud."""


@dataclass(frozen=True)
class Example:
    """As a request gives one row. Both are null where the cloud is not of the model's own examples."""

    texts: list[Any] | None = None
    inputs: list[Any] | None = None


@question(router, "example", "One of the examples in the cloud", ExampleRequest, Example)
def example(asked: ExampleRequest, plan: Plan) -> Example:
    rows = View(_values(plan), asked.look()).cloud.rows or [{}]
    within(asked.example, len(rows), "example")
    return Example(**rows[asked.example])
