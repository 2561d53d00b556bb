"""What is looked at: one state of one lane, its cloud, and the plane on which they are drawn."""

from dataclasses import dataclass
from functools import cached_property

from rnn_core.analysis.states import plane
from rnn_core.analysis.states.cloud import Among, cloud_of
from rnn_core.analysis.states.plane import AxesName, Head, Plane
from rnn_core.analysis.states.step import Step, input_for
from rnn_core.analysis.states.visits import state_called
from rnn_core.checks import within
from rnn_core.errors import InputError
from rnn_core.tracing.record import Trace


@dataclass(frozen=True)
class Look:
    name: str | None = None  # a state, such as rnn0.c
    row: int = 0
    axes: AxesName | None = None  # by default the units themselves if there are two at most
    units: tuple[int, int] = (0, 1)
    among: Among = "examples"
    word: str | None = None  # the input that a step reads. None is an input of zeros.


class View:
    def __init__(self, trace: Trace, look: Look) -> None:
        within(look.row, len(trace.mask), "row")
        if look.axes not in (None, "components", "units", "head"):
            raise InputError("axes must be components, units or head.", "axes")
        self.trace, self.look = trace, look
        self.layer, self.lane, self.state = state_called(trace, look.name)
        self.name = f"{self.lane}.{self.state}"
        self.cloud = cloud_of(trace, self.layer, self.lane, look.among)
        self.states = self.cloud.visits.states[self.state]
        self.entries = self.states.shape[1]

    @cached_property
    def head(self) -> Head | None:
        return plane.head_on(self.trace, self.layer, self.lane) if self.state == "h" else None

    @cached_property
    def axes(self) -> AxesName:
        if self.look.axes is None or (self.look.axes == "head" and not self.head):
            return "units" if self.entries <= 2 else "components"
        return self.look.axes

    @cached_property
    def units(self) -> tuple[int, int]:
        if self.entries == 1:
            return 0, 0
        if len(self.look.units) != 2 or not all(0 <= unit < self.entries for unit in self.look.units):
            raise InputError(f"Give two units, from 0 to {self.entries - 1}.", "units")
        return self.look.units

    @cached_property
    def plane(self) -> Plane:
        if self.axes == "units":
            return plane.of_units(self.entries, self.units)
        first = self.head.directions if self.head and self.axes == "head" else None
        what = (self.state, None if first is None else first.tobytes())
        return self.cloud.derived(what, lambda: plane.of_components(self.states, first))

    @cached_property
    def step(self) -> Step:
        x = input_for(self.trace, self.layer, self.look.row, self.look.word)
        return Step(self.trace, self.layer, self.lane, x)
