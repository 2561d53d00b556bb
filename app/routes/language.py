"""Questions about a model that reads and writes text. Each takes a trace request, with a few more fields."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from rnn_core.analysis.decoding import Tree, Writer, Writing, beam_tree, write
from rnn_core.analysis.jobs import MOST_WORK, Jobs, jobs_of
from rnn_core.analysis.surprise import Surprise, surprise
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.settings import Count, Settings, Whole

from ..questions import Prepared, Question, question, register
from ..schemas.request import Name, Run, Strict, Wholes

router = APIRouter(prefix="/api/v1", tags=["Language"])


class SurpriseRequest(Run):
    row: Whole = 0
    name: Name | None = None
    """A state or a gate, of which one unit is painted on the text."""
    unit: Whole = 0


@question(router, "surprise", "A text's bits and perplexity, token by token", SurpriseRequest, Surprise)
def read(asked: SurpriseRequest, plan: Plan) -> Surprise:
    return surprise(plan, asked.row, asked.name, asked.unit)


@question(router, "jobs", "Units that follow a thing with a name", Run, Jobs, work=lambda *_: MOST_WORK)
def jobs(_: Run, plan: Plan) -> Jobs:
    return jobs_of(plan.settings.model)


class Continued(Run):
    row: Whole = 0
    steps: Count = 20
    """The most tokens to write."""


class Draws(Strict):
    temperature: Annotated[float, Field(ge=0, le=1000)] = 0.8
    top_k: Count | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] = 1
    seed: Whole = 0


class WritingRequest(Continued):
    begun: Wholes = Field(default=[])
    """Outputs that are taken as said. The writing goes on after them."""
    draws: Draws = Draws()


def _prepare_writing(asked: WritingRequest, settings: Settings) -> Prepared:
    plan = make_plan(settings)
    writer = Writer(plan, asked.row, asked.steps)
    return plan.work + writer.plan.work, lambda: write(writer, asked.begun, **asked.draws.model_dump())


class BeamsRequest(Continued):
    width: Annotated[int, Field(ge=1, le=16)] = 3


def _prepare_beams(asked: BeamsRequest, settings: Settings) -> Prepared:
    plan = make_plan(settings)
    writer = Writer(plan, asked.row, asked.steps)
    rows = len(plan.task.source.lengths)
    return plan.work + writer.plan.work * (2 + asked.width // rows) // 2, lambda: beam_tree(
        writer, asked.width
    )


register(
    router, "writing", "Write, with every candidate", Question(WritingRequest, _prepare_writing), Writing
)
register(router, "beams", "Beam search, as a tree", Question(BeamsRequest, _prepare_beams), Tree)
