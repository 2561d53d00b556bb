"""Questions about one run's numbers. Each takes a trace request, with a few fields of its own."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from app.routes.asking import ask, described
from app.schemas.request import Name, Run, Strict, Whole
from rnn_core import limits
from rnn_core.analysis import bptt, vanishing
from rnn_core.analysis.addresses import Address
from rnn_core.analysis.explain import Explanation, explain
from rnn_core.analysis.influence import Influence, influence
from rnn_core.analysis.nudging import GradientCheck, check_gradient
from rnn_core.analysis.terms import Source
from rnn_core.tracing.run import run_plan

router = APIRouter(prefix="/api/v1", tags=["explaining"])
Index = Annotated[list[Whole], Field(max_length=3)]


class AddressRequest(Run):
    kind: Source = "values"
    name: Name
    """A tensor's name, or step_losses, or loss."""
    index: Index = Field(default=[])
    """One position on each axis."""

    def address(self) -> Address:
        return Address(self.kind, self.name, tuple(self.index))


class ExplainRequest(AddressRequest):
    top: Annotated[int, Field(ge=1, le=1000)] = 6
    """How many products of a long sum to list."""


@router.post("/explain", summary="The sum that made one number", **described(ExplainRequest, Explanation))
async def explained(request: Request) -> Response:
    return await ask(
        request, ExplainRequest, lambda asked, plan: explain(run_plan(plan), asked.address(), asked.top)
    )


class CheckRequest(AddressRequest):
    nudge: Annotated[float, Field(ge=1e-9, le=1)] = 1e-5


@router.post(
    "/check", summary="A gradient beside its measured slope", **described(CheckRequest, GradientCheck)
)
async def check(request: Request) -> Response:
    return await ask(
        request,
        CheckRequest,
        lambda asked, plan: check_gradient(run_plan(plan), asked.address(), asked.nudge),
        work=lambda _, plan: (
            plan.work + 2 * plan.work_for(rows=len(plan.task.source.lengths), dtype="float64")
        ),
    )


class TriangleRequest(Run):
    row: Whole = 0
    name: Name | None = None
    """A state. By default, H of the layer nearest to the output."""
    unit: Whole = 0


@router.post(
    "/bptt", summary="What each loss sends to each state", **described(TriangleRequest, bptt.Triangle)
)
async def triangle(request: Request) -> Response:
    return await ask(
        request,
        TriangleRequest,
        lambda asked, plan: bptt.triangle(run_plan(plan), asked.row, asked.name, asked.unit),
        work=lambda asked, plan: bptt.triangle_work(plan, asked.row),
    )


class SharesRequest(Run):
    name: Name = "rnn0.W_h"
    index: Index = Field(default=[])
    """The entry to follow. By default, the first."""


@router.post(
    "/shares", summary="Each step's share of a weight's gradient", **described(SharesRequest, bptt.Shares)
)
async def shares(request: Request) -> Response:
    return await ask(
        request,
        SharesRequest,
        lambda asked, plan: bptt.shares(run_plan(plan), asked.name, tuple(asked.index)),
        work=lambda asked, plan: bptt.shares_work(plan, asked.name),
    )


class ConditionOptions(Strict):
    steps: Annotated[int, Field(ge=2, le=limits.STEPS.most)] = 50
    weight_scale: Annotated[float, Field(ge=0, le=100)] = 1
    """Multiplies W_h."""
    gate_bias: Annotated[float, Field(ge=-100, le=100)] = 1
    """Of the LSTM's forget gate and the GRU's update gate."""
    activation: Literal["tanh", "relu"] = "tanh"
    clip: Annotated[float, Field(gt=0)] | None = None
    """The greatest length of the weights' gradients, taken as one vector."""


class VanishingRequest(Run):
    row: Whole = 0
    conditions: ConditionOptions = ConditionOptions()

    def chosen(self) -> vanishing.Conditions:
        return vanishing.Conditions(**dict(self.conditions))


@router.post(
    "/vanishing", summary="Gradient against distance", **described(VanishingRequest, vanishing.Fading)
)
async def fading(request: Request) -> Response:
    return await ask(
        request,
        VanishingRequest,
        lambda asked, plan: vanishing.fading(run_plan(plan), asked.row, asked.chosen()),
        work=lambda asked, plan: vanishing.fading_work(plan, asked.chosen()),
    )


class InfluenceRequest(Run):
    name: Name = "y"
    """Or logits, step_losses, or a state."""
    index: Index


@router.post(
    "/influence", summary="How each word acts on one output", **described(InfluenceRequest, Influence)
)
async def influences(request: Request) -> Response:
    return await ask(
        request,
        InfluenceRequest,
        lambda asked, plan: influence(run_plan(plan), asked.name, tuple(asked.index)),
        work=lambda _, plan: plan.work + plan.work_for(rows=1),
    )
