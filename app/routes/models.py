"""/api/v1/models, and generating with one."""

import re
import shutil
from collections.abc import Callable
from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse
from starlette.datastructures import UploadFile

from rnn_core import InputError, Model, limits
from rnn_core.importers.assumptions import Assumptions, assume
from rnn_core.importers.importing import with_scaler, with_vocabulary
from rnn_core.model import native
from rnn_core.tracing.generated import Order, writing_plan, written
from rnn_core.tracing.plan import Plan

from ..http import bodies, openapi
from ..replies.descriptions import details, summaries
from ..schemas.library import FileUpload, ModelChange, ModelDetails, ModelList, ModelUpload
from ..schemas.response import errors
from ..schemas.training import Generated, GenerateRequest
from ..services import CHANGES_WHAT_IS_STORED, services
from ..storage import scratch
from ..storage.folder import new_id
from ..workers.imports import import_apart

router = APIRouter(prefix="/api/v1", tags=["Models"])


@router.get("/models", summary="List the built-in and the stored models")
def list_models(request: Request) -> ModelList:
    return ModelList(models=summaries(services(request).models))


@router.post(
    "/models",
    summary="Add a model file",
    dependencies=CHANGES_WHAT_IS_STORED,
    status_code=201,
    responses=errors(403, 413, 422, 429, 507),
    openapi_extra=openapi.form(ModelUpload),
)
async def add_model(request: Request) -> ModelDetails:
    """Keras, PyTorch, safetensors, ONNX or our own. Nothing in the file is run."""
    shared = services(request)
    async with bodies.form(request, limits.MODEL_BYTES) as fields:
        files = {name: part for name, part in fields.items() if isinstance(part, UploadFile)}
        upload = bodies.validate(ModelUpload, {**fields, **dict.fromkeys(files, b"")})
        if typed := next(
            (
                name
                for name in ("vocabulary", "architecture", "scaler", "data")
                if name in fields.keys() - files
            ),
            None,
        ):
            raise InputError(f"Send {typed} as a file, as in: -F {typed}=@NAME", typed)

        def add() -> ModelDetails:
            with scratch.folder() as folder:
                for name, part in files.items():
                    with (folder / name).open("wb") as copy:
                        shutil.copyfileobj(part.file, copy)
                if upload.equations:
                    (folder / "equations").write_text(upload.equations, "utf-8", "replace")
                model = native.read(import_apart(folder, files["file"].filename or ""))
            shared.models.save(model_id := new_id(), assume(model, upload.assumptions or Assumptions()))
            return details(shared.models, model_id)

        return await shared.workload.heavy.run(add)


@router.post(
    "/models/{model_id}/vocabulary",
    summary="Give an imported model its vocabulary",
    dependencies=CHANGES_WHAT_IS_STORED,
    responses=errors(403, 404, 413, 422, 429, 507),
    openapi_extra=openapi.form(FileUpload),
)
async def add_vocabulary(request: Request, model_id: str) -> ModelDetails:
    return await _add_to(request, model_id, with_vocabulary)


@router.post(
    "/models/{model_id}/scaler",
    summary="Give an imported model its scaler",
    dependencies=CHANGES_WHAT_IS_STORED,
    responses=errors(403, 404, 413, 422, 429, 507),
    openapi_extra=openapi.form(FileUpload),
)
async def add_scaler(request: Request, model_id: str) -> ModelDetails:
    return await _add_to(request, model_id, with_scaler)


async def _add_to(request: Request, model_id: str, joined: Callable[[Model, bytes], Model]) -> ModelDetails:
    upload, _ = await bodies.read_form(request, FileUpload, limits.BODY_BYTES)
    models = services(request).models

    def add() -> ModelDetails:
        models.change(model_id, lambda model: joined(model, upload.file))
        return details(models, model_id)

    return await services(request).workload.heavy.run(add)


@router.get("/models/{model_id}", summary="Say what a model's file holds", responses=errors(404, 422))
def describe_model(request: Request, model_id: str) -> ModelDetails:
    return details(services(request).models, model_id)


@router.patch(
    "/models/{model_id}",
    summary="Rename a model, or keep assumptions about it",
    dependencies=CHANGES_WHAT_IS_STORED,
    responses=errors(403, 404, 413, 422, 429, 507),
    openapi_extra=openapi.body(ModelChange),
)
async def change_model(request: Request, model_id: str) -> ModelDetails:
    body, shared = await bodies.read_body(request), services(request)

    def change() -> ModelDetails:
        asked = bodies.read_json(body, ModelChange)

        def changed(model: Model) -> Model:
            card = replace(model.card, name=(asked.name or model.card.name).strip())
            return assume(replace(model, card=card), asked.assumptions)

        shared.models.change(model_id, changed)
        return details(shared.models, model_id)

    return await shared.workload.heavy.run(change)


@router.delete(
    "/models/{model_id}",
    summary="Delete a model",
    dependencies=CHANGES_WHAT_IS_STORED,
    status_code=204,
    responses=errors(403, 404, 507),
)
def delete_model(request: Request, model_id: str) -> None:
    services(request).models.delete(model_id)


@router.get(
    "/models/{model_id}/file",
    summary="Download a model",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}}}, **errors(404)},
)
def download_model(request: Request, model_id: str) -> Response:
    models = services(request).models
    try:
        name = re.sub(r"\W+", "-", models.outline(model_id).card.name).strip("-")[:80]
    except InputError:  # a damaged file is still its owner's
        name = ""
    return FileResponse(
        models.path(model_id),
        media_type="application/octet-stream",
        filename=f"{name or model_id}.safetensors",
    )


@router.post(
    "/generate",
    summary="Let a model write",
    responses=errors(404, 413, 422, 429),
    openapi_extra=openapi.body(GenerateRequest),
)
async def generate(request: Request) -> Generated:
    body, shared = await bodies.read_body(request), services(request)

    def prepare() -> tuple[Plan, Order]:
        asked = bodies.read_json(body, GenerateRequest)
        order = Order(**asked.model_dump(exclude={"model"}))
        return writing_plan(shared.models.open(asked.model), order), order

    plan, order = await shared.workload.for_body(body).run(prepare)
    return Generated(texts=await shared.workload.for_work(plan.work).run(lambda: written(plan, order)))
