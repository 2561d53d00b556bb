"""Questions about somebody's own model."""

import io
from dataclasses import replace
from functools import partial

from fastapi import APIRouter, Request, Response

from rnn_core import limits
from rnn_core.analysis.diagnosis import Diagnosis, diagnose
from rnn_core.analysis.parity import MOST_TRIES, Parity, check_parity
from rnn_core.analysis.worst_rows import Evaluation, evaluate, read_labelled
from rnn_core.model.trained import Model
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.run import run_plan

from ..http import bodies, openapi
from ..questions import question
from ..replies.trace import json_response
from ..schemas.library import FileForModel
from ..schemas.request import Run
from ..schemas.response import errors
from ..services import services
from ..workers import large_tables

router = APIRouter(prefix="/api/v1", tags=["Your own model"])


@question(
    router,
    "diagnose",
    "What may be wrong with a model, on this input",
    Run,
    Diagnosis,
    lambda _, plan: plan.work + 2 * plan.work_for(rows=1),
)
def diagnosis(_: Run, plan: Plan) -> Diagnosis:
    return diagnose(run_plan(plan))


class ParityRequest(Run):
    expected: str
    """The framework's output for the same input, as it printed it."""


def _tries(plan: Plan) -> int:
    """Each is a forward pass, which is about a third of a trace."""
    return min(MOST_TRIES, 3 * limits.WORK.most // plan.work)


@question(
    router,
    "parity",
    "Whether the framework's output matches, or what would make it",
    ParityRequest,
    Parity,
    lambda _, plan: _tries(plan) * plan.work // 3,
)
def parity(asked: ParityRequest, plan: Plan) -> Parity:
    # The plan's model has the request's assumptions already.
    bare = asked.model_copy(update={"model": "", "targets": None, "edits": []})

    def plan_for(model: Model) -> Plan:
        return make_plan(bare.settings(lambda _: model))

    return check_parity(plan, asked.expected, plan_for, _tries(plan))


@router.post(
    "/npz",
    summary="Every tensor of a trace, as NumPy's .npz",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}, **errors(404, 413, 422, 429)},
    openapi_extra=openapi.body(Run),
)
async def npz(request: Request) -> Response:
    body, shared = await bodies.read_body(request), services(request)

    def pack() -> Response:
        file = io.BytesIO()
        run_plan(make_plan(bodies.read_json(body, Run).settings(shared.models.open))).save(file)
        disposition = {"Content-Disposition": 'attachment; filename="trace.npz"'}
        return Response(file.getbuffer(), media_type="application/octet-stream", headers=disposition)

    return await shared.workload.heavy.run(pack)


@router.post(
    "/evaluate",
    summary="A model's worst rows of a labelled file",
    response_model=Evaluation,
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.form(FileForModel),
)
async def worst_rows(request: Request) -> Response:
    limit = services(request).file_limit(limits.DATA_BYTES)
    upload, filename = await bodies.read_form(request, FileForModel, limit)

    def judge() -> Response:
        model = upload.opened(services(request).models.open)
        job = partial(read_labelled, model, upload.file, filename, upload.encoding)
        dataset, account = large_tables.reading(request, upload.file, job)
        found = evaluate(model, dataset)
        skipped = [note.message for note in account.notes if note.code != "long"]
        return json_response(replace(found, notes=[*skipped, *found.notes]))

    return await services(request).workload.heavy.run(judge)
