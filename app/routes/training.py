"""POST /api/v1/train, and stopping a run."""

import anyio
import orjson
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from starlette.types import Receive, Scope, Send

from app import bodies, openapi
from app.errors import Refusal
from app.schemas.response import errors
from app.schemas.training import Event, Stopped, TrainRequest
from app.services import services
from app.training.runs import Run

router = APIRouter(prefix="/api/v1", tags=["Training"])

_LINES = "application/x-ndjson"


class _EventStream(StreamingResponse):
    def __init__(self, run: Run, first: bytes) -> None:
        # The header asks a proxy to pass each line on at once.
        super().__init__(run.events(first), media_type=_LINES, headers={"X-Accel-Buffering": "no"})
        self.run = run

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.run.release()


@router.post(
    "/train",
    summary="Train a model, and stream its progress",
    response_class=Response,
    responses={
        200: {"content": {_LINES: openapi.json_of(Event)["application/json"]}},
        **errors(404, 413, 422, 429, 507),
    },
    openapi_extra=openapi.body(TrainRequest),
)
async def train(request: Request) -> Response:
    """One JSON object a line: `start`, any number of `progress`, then `done` or `error`.

    Closing the connection stops the run, and keeps its best model.
    """
    body, shared = await bodies.read_body(request), services(request)
    asked = await shared.workload.for_body(body).run(lambda: bodies.read_json(body, TrainRequest))
    run = shared.runs.start(asked)
    try:
        first = await run.next_event()
    except BaseException:
        run.release()
        raise
    if (event := orjson.loads(first))["event"] == "error":
        run.release()
        return JSONResponse({"detail": event["detail"]}, event["status"])
    return _EventStream(run, first)


@router.post(
    "/train/{model_id}/stop", summary="End a run, and keep its best model", responses=errors(404, 507)
)
async def stop(request: Request, model_id: str) -> Stopped:
    """Answers once the model is saved, or after ten seconds."""
    shared = services(request)
    if not shared.runs.stop(model_id) and not shared.models.has(model_id):
        raise Refusal(404, "No run has this id. It is `model` in the run's first line.", "not_found", "path")
    with anyio.move_on_after(10):
        while not shared.models.has(model_id):
            await anyio.sleep(0.03)
    return Stopped(model=model_id, saved=shared.models.has(model_id))
