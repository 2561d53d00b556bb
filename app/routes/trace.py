"""POST /api/v1/trace"""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict

from rnn_core import limits
from rnn_core.cells import CellName
from rnn_core.data.text import lines
from rnn_core.errors import Notice
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.run import run_plan
from rnn_core.tracing.settings import Count

from ..http import bodies, openapi
from ..http.errors import Refusal
from ..replies.drawing import drawing
from ..replies.selection import Selection, select
from ..replies.trace import LONGEST_LINK, json_response, trace_reply, view_url
from ..schemas.request import Name, TraceRequest
from ..schemas.response import TraceReply, errors
from ..services import services

router = APIRouter()

# Windows's command prompt keeps the single quotes around a body, and strips the double ones inside it.
_LIKE_JSON = re.compile(r"""\s*'?(?:\{\s*(?:["'}]|\w+\s*:)|\[\s*["\[{])""")


class TextOptions(BaseModel):
    """The settings of a plain-text body."""

    model_config = ConfigDict(extra="forbid")

    model: Name | None = None
    cell: CellName | None = None
    units: Count | None = None
    max_len: Count | None = None


@router.post(
    "/api/v1/trace",
    summary="Trace one forward and one backward pass",
    response_model=TraceReply,
    responses=errors(404, 413, 422, 429),
    openapi_extra={
        "requestBody": {
            "required": True,
            "content": openapi.json_of(TraceRequest)
            | {"text/plain": {"schema": {"type": "string"}, "example": "hello my name is\nslim shady"}},
        }
    },
)
async def trace(request: Request, options: Annotated[TextOptions, Query()]) -> Response:
    """Send a JSON request, or plain text with a sentence a line. The query parameters go with plain text.

    Nothing is stored, and the same request always gets the same answer.
    """
    body = await bodies.read_body(request)
    workload, models = services(request).workload, services(request).models

    def prepare() -> tuple[TraceRequest, list[Notice], Plan, Selection]:
        content, notices = _content(bodies.decode(body), bodies.is_declared_json(request), options)
        asked = bodies.validate(TraceRequest, content)
        plan = make_plan(asked.settings(models.open))
        return asked, notices, plan, select(asked, plan)

    asked, notices, plan, selection = await workload.for_body(body).run(prepare)

    def answer() -> Response:
        traced = run_plan(plan)
        reply = trace_reply(traced, selection)
        reply["warnings"] = [*notices, *reply["warnings"]]
        if len(body) <= 8 * LONGEST_LINK:
            reply["view_url"] = view_url(str(request.base_url), asked)
        if asked.drawing:
            reply["drawing"] = drawing(traced, asked.drawing)
        return json_response(reply)

    return await workload.for_work(plan.work).run(answer)


def _content(text: str, is_json: bool, options: TextOptions) -> tuple[Any, list[Notice]]:
    notices = []
    if is_json or _LIKE_JSON.match(text):
        try:
            content = bodies.parse_json(text)
        except Refusal as refusal:
            if is_json:
                raise
            notices.append(Notice("read_as_text", f"Read as plain text. {refusal.problem['msg']}"))
        else:
            if options.model_fields_set:
                message = "Query parameters go with plain text only. Put these settings in the JSON body."
                raise Refusal(422, message, "value_error", "query")
            return content, []

    limits.CHARACTERS.check(len(text))
    if "\0" in text:
        raise Refusal(
            422, "The body holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.", "encoding", "body"
        )
    model = options.model_dump(exclude_none=True)
    batch = {"max_len": model.pop("max_len")} if "max_len" in model else {}
    if "model" in model:
        if len(model) > 1:
            raise Refusal(
                422, "A stored model brings its own cell and units. Leave them out.", "value_error", "query"
            )
        model = {"id": model["model"]}
    return {"texts": lines(text), "model": model, "batch": batch}, notices
