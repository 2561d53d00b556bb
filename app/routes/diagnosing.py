"""Questions about somebody's own model, and the ways to give it their input."""

import io
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict, Field, Json

from app import bodies, openapi
from app.questions import question
from app.replies import json_response
from app.schemas.request import Count, Name, Run, StoredModel
from app.schemas.response import errors
from app.services import services
from rnn_core import InputError, limits
from rnn_core.analysis.diagnosis import Diagnosis, diagnose
from rnn_core.analysis.parity import MOST_TRIES, Parity, check_parity
from rnn_core.analysis.worst_rows import Evaluation, evaluate
from rnn_core.datasets.numbers import Numbers, read_numbers
from rnn_core.datasets.reading import Hints, read_dataset
from rnn_core.model import Model
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.run import run_plan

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


class FileForModel(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    file: bytes
    model: Annotated[Json[StoredModel] | Name, Field(union_mode="left_to_right")]
    """An id, or JSON with `id` and `assumptions`."""

    def opened(self, request: Request) -> Model:
        stored = StoredModel(id=self.model) if isinstance(self.model, str) else self.model
        return stored.opened(services(request).models.open)


class NumbersUpload(FileForModel):
    columns: Annotated[str, Field(max_length=2000)] = ""
    """Names or numbers, with commas between them. By default, every column of numbers."""
    steps: Count | None = None
    """Of each sequence that a table is cut into. By default, as the model declares."""


@router.post(
    "/inputs",
    summary="A table, a nested list or .npy as a model's inputs",
    response_model=Numbers,
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.form(NumbersUpload),
)
async def inputs(request: Request) -> Response:
    upload, _ = await bodies.read_form(request, NumbersUpload, limits.DATA_BYTES)

    def read() -> Response:
        model = upload.opened(request)
        if not model.interface.features:
            raise InputError("This model reads words or ids, not vectors. Type them as sentences.", "model")
        steps = (
            upload.steps or model.interface.max_len or (model.card.origin and model.card.origin.steps) or None
        )
        columns = [name for name in upload.columns.split(",") if name.strip()]
        return json_response(read_numbers(upload.file, len(model.interface.features), steps, columns))

    return await services(request).workload.for_body(upload.file).run(read)


@router.post(
    "/evaluate",
    summary="A model's worst rows of a labelled file",
    response_model=Evaluation,
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.form(FileForModel),
)
async def worst_rows(request: Request) -> Response:
    upload, filename = await bodies.read_form(request, FileForModel, limits.DATA_BYTES)

    def judge() -> Response:
        dataset, account = read_dataset(upload.file, filename, Hints("classify"))
        found = evaluate(upload.opened(request), dataset)
        skipped = [note.message for note in account.notes if note.code != "long"]
        return json_response(replace(found, notes=[*skipped, *found.notes]))

    return await services(request).workload.heavy.run(judge)
