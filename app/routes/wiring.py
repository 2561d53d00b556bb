"""Questions about how a model is wired. Each takes a trace request, with a few fields of its own."""

from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import Field

from app.routes.asking import ask, ask_unplanned, described
from app.schemas.request import Count, Run, Whole
from rnn_core.analysis.comparisons import ChunkComparison, PaddingComparison, compare_chunks, compare_padding
from rnn_core.analysis.returns import Returns, returns
from rnn_core.export.program import Framework, Program, export
from rnn_core.export.summary import Summary, summarize
from rnn_core.tracing.run import run_plan

router = APIRouter(prefix="/api/v1", tags=["wiring"])


class SummaryRequest(Run):
    reset_after: bool = True
    """False counts Keras's older GRU, which has one bias."""


@router.post("/summary", summary="Shapes and parameters, at any size", **described(SummaryRequest, Summary))
async def summary(request: Request) -> Response:
    return await ask_unplanned(
        request, SummaryRequest, lambda asked, settings: summarize(settings, reset_after=asked.reset_after)
    )


class ReturnsRequest(Run):
    row: Whole = 0
    return_sequences: bool = False
    return_state: bool = False


@router.post("/returns", summary="What Keras and PyTorch hand back", **described(ReturnsRequest, Returns))
async def returned(request: Request) -> Response:
    return await ask(
        request,
        ReturnsRequest,
        lambda asked, plan: returns(
            run_plan(plan),
            asked.row,
            return_sequences=asked.return_sequences,
            return_state=asked.return_state,
        ),
    )


class PaddingRequest(Run):
    row: Whole = 0
    pad: Annotated[int, Field(ge=1, le=100)] = 2
    """How many padded steps to add."""


@router.post(
    "/padding", summary="One row, padded in every way", **described(PaddingRequest, PaddingComparison)
)
async def padding(request: Request) -> Response:
    return await ask(
        request,
        PaddingRequest,
        lambda asked, plan: compare_padding(run_plan(plan), asked.row, asked.pad),
        work=lambda asked, plan: plan.work + 3 * plan.work_for(rows=1, more_steps=asked.pad),
    )


class ChunksRequest(Run):
    row: Whole = 0
    length: Count = 2
    """Steps in a chunk."""


@router.post("/chunks", summary="One row, whole and in chunks", **described(ChunksRequest, ChunkComparison))
async def chunks(request: Request) -> Response:
    return await ask(
        request,
        ChunksRequest,
        lambda asked, plan: compare_chunks(run_plan(plan), asked.row, asked.length),
        work=lambda _, plan: plan.work + 3 * plan.work_for(rows=1),
    )


class CodeRequest(Run):
    framework: Framework = "numpy"


@router.post("/code", summary="The model as a runnable program", **described(CodeRequest, Program))
async def code(request: Request) -> Response:
    return await ask(request, CodeRequest, lambda asked, plan: export(plan, asked.framework))
