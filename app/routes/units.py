"""Questions about single units."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from rnn_core.analysis.units import TRIED, Ranking, UnitSearch, passages_plan, rank_units, search_units
from rnn_core.tracing.plan import Plan
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.settings import Whole

from ..questions import question
from ..schemas.request import Name, Pair, Run

router = APIRouter(prefix="/api/v1", tags=["Models"])


class RankingRequest(Run):
    lane: Name = "rnn0"
    row: Whole = 0
    step: Whole | None = None
    """Where the answer stands. By default the last word, or a decoder's first."""


@question(
    router,
    "ranking",
    "The units that one answer needs most",
    RankingRequest,
    Ranking,
    work=lambda _, plan: plan.work + plan.work_for(rows=TRIED),
)
def ranking(asked: RankingRequest, plan: Plan) -> Ranking:
    return rank_units(run_plan(plan), asked.lane, asked.row, asked.step)


class UnitsRequest(Run):
    name: Name = "rnn0.h"
    """A state or a gate."""
    unit: Whole = 0
    row: Whole = 0
    span: Pair | None = None
    """[start, stop] among the row's tokens, without padding."""
    threshold: Annotated[float, Field(gt=0, le=1)] = 0.3
    """A unit is on from this share of its own peak over all the texts."""


def _search_work(_: UnitsRequest, plan: Plan) -> int:
    more = passages_plan(plan)
    return plan.work + (more.work if more else 0)


@question(
    router,
    "units",
    "A unit painted on text, and passages like a span",
    UnitsRequest,
    UnitSearch,
    _search_work,
)
def units(asked: UnitsRequest, plan: Plan) -> UnitSearch:
    span = (asked.span[0], asked.span[1]) if asked.span else None
    return search_units(
        run_plan(plan), passages_plan(plan), asked.name, asked.unit, asked.row, span, asked.threshold
    )
