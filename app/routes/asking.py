"""What the routes that ask a question about a run have in common: a JSON body in, a JSON reply out."""

from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Request, Response

from app import bodies, openapi
from app.replies import json_response
from app.schemas.request import Run
from app.schemas.response import errors
from app.services import services
from rnn_core import limits
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.settings import Settings

Asked = TypeVar("Asked", bound=Run)


def described(asked: type[Run], reply: type) -> dict[str, Any]:
    """The keywords for `router.post`."""
    return {
        "responses": {200: {"content": openapi.json_of(reply)}, **errors(404, 413, 422, 429)},
        "response_class": Response,
        "openapi_extra": openapi.body(asked),
    }


async def ask(
    request: Request,
    schema: type[Asked],
    answer: Callable[[Asked, Plan], Any],
    *,
    work: Callable[[Asked, Plan], int] = lambda _, plan: plan.work,
) -> Response:
    """Plan the run, then reply with `answer(asked, plan)` from the lane that suits its size.

    Give `work`, in multiplications, if the answer costs more than one trace. It may raise `InputError`.
    """
    body = await bodies.read_body(request)
    workload, models = services(request).workload, services(request).models

    def prepare() -> tuple[Asked, Plan, int]:
        asked = bodies.read_json(body, schema)
        plan = make_plan(asked.settings(models.open))
        needed = work(asked, plan)
        limits.WORK.check(needed)
        return asked, plan, needed

    asked, plan, needed = await workload.for_body(body).run(prepare)
    return await workload.for_work(needed).run(lambda: json_response(answer(asked, plan)))


async def ask_unplanned(
    request: Request, schema: type[Asked], answer: Callable[[Asked, Settings], Any]
) -> Response:
    """For an answer that runs nothing, and so costs no more than reading the body."""
    body = await bodies.read_body(request)

    def reply() -> Response:
        asked = bodies.read_json(body, schema)
        return json_response(answer(asked, asked.settings(services(request).models.open)))

    return await services(request).workload.for_body(body).run(reply)
