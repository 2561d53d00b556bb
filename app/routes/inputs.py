"""A file as the input of a model that reads numbers, pictures, sound or video."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from rnn_core import limits, trace
from rnn_core.data.for_models.prepared import Material, own_material, read_material

from ..http import bodies, openapi
from ..replies.trace import json_response
from ..schemas.library import InputUpload
from ..schemas.response import errors
from ..services import services
from ..workers import large_tables

router = APIRouter(prefix="/api/v1", tags=["Beyond text"])


@dataclass(frozen=True)
class Prepared(Material):
    predictions: list[Any] = field(default_factory=list)


@router.post(
    "/inputs",
    summary="A table, a picture, a sound or a clip as a model's inputs",
    response_model=Prepared,
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.form(InputUpload),
)
async def inputs(request: Request) -> Response:
    """With the model's answers. To see inside it, send the reply's `inputs` to /api/v1/trace."""
    shared = services(request)
    upload, _ = await bodies.read_form(request, InputUpload, shared.file_limit(limits.DATA_BYTES))

    def read() -> Response:
        model = upload.opened(shared.models.open)
        job = partial(read_material, model, upload.file, upload.hints(), upload.steps)
        medium = model.interface.medium
        is_table = medium is None or medium.kind in ("series", "sensors")
        found = large_tables.reading(request, upload.file, job) if is_table else job()
        return json_response(
            Prepared(**vars(found), predictions=trace(inputs=found.inputs, model=model).predictions)
        )

    return await shared.workload.for_file(large_tables.is_large(upload.file, len(upload.file))).run(read)


@router.get(
    "/models/{model_id}/inputs",
    summary="The examples that such a model carries",
    response_model=Material,
    responses=errors(404, 413, 422, 429),
)
async def own_inputs(request: Request, model_id: str) -> Response:
    shared = services(request)
    return await shared.workload.light.run(lambda: json_response(own_material(shared.models.open(model_id))))
