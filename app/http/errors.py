"""Every error leaves as {"detail": [{loc, msg, type}]}, and none repeats the input back."""

import errno
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from rnn_core import InputError, TooLargeError

from ..schemas.request import location
from . import faults

_MOST_PROBLEMS = 10
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
_MAPPINGS = ("vocabulary", "weights", "initial_state", "slices")


class Refusal(Exception):
    def __init__(
        self, status: int, message: str, kind: str, *loc: str | int, headers: Mapping[str, str] | None = None
    ) -> None:
        self.status, self.headers = status, headers
        self.problem = {"loc": list(loc), "msg": message, "type": kind}

    def response(self) -> JSONResponse:
        return JSONResponse({"detail": [self.problem]}, self.status, self.headers)


def refusal_for(error: InputError) -> Refusal:
    status, kind = (413, "too_large") if isinstance(error, TooLargeError) else (422, "value_error")
    return Refusal(status, str(error), kind, "body", *location(error.where))


def install(app: FastAPI, missing_page: Callable[[Request], Response]) -> None:
    """A browser that follows a wrong address gets `missing_page` instead."""

    @app.exception_handler(Refusal)
    async def refused(_: Request, refusal: Refusal) -> JSONResponse:
        return refusal.response()

    @app.exception_handler(InputError)
    async def wrong_input(_: Request, error: InputError) -> JSONResponse:
        return refusal_for(error).response()

    @app.exception_handler(OSError)
    async def without_room(_: Request, error: OSError) -> JSONResponse:
        if error.errno not in _NO_ROOM and "No usable temporary directory" not in str(error):
            raise error
        message = "The server's temporary folder is full, or cannot be written to. Nothing was changed."
        return Refusal(
            507, f"{message} Free some space, or set TMPDIR to another folder.", "storage"
        ).response()

    @app.exception_handler(RequestValidationError)
    async def wrong_type(_: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": problems_in(error.errors())}, 422)

    @app.exception_handler(HTTPException)
    async def unroutable(request: Request, error: HTTPException) -> Response:
        if error.status_code == 404 and "text/html" in request.headers.get("accept", ""):
            return missing_page(request)
        root = request.scope.get("root_path", "")
        message = f"{error.detail}. The routes and their methods are listed at {root}/docs."
        return Refusal(error.status_code, message, "http_error", headers=error.headers).response()


def problems_in(errors: Sequence[Any]) -> list[dict[str, Any]]:
    """A value that fits no member of a union fails once for each. Keep the member that got furthest."""
    furthest: dict[tuple[Any, ...], dict[str, Any]] = {}
    for error in errors[: 20 * _MOST_PROBLEMS]:
        loc = error["loc"]
        chosen_by_sender = {at + 1 for at, part in enumerate(loc) if part in _MAPPINGS}
        if error["type"] == "extra_forbidden":
            chosen_by_sender.add(len(loc) - 1)
        members = [at for at, part in enumerate(loc) if at not in chosen_by_sender and _names_a_type(part)]
        path = [
            part[:60] if isinstance(part, str) else part for at, part in enumerate(loc) if at not in members
        ]
        union = tuple(loc[: members[0]] if members else loc)
        problem = {"loc": path, "msg": faults.sentence(error), "type": error["type"]}
        if error["type"] == "list_type" and path[:2] == ["body", "inputs"]:
            problem["msg"] = "inputs is rows of steps of features, three lists deep, as in [[[0.1], [0.4]]]."
        if union not in furthest or _depth(problem) > _depth(furthest[union]):
            furthest[union] = problem
    return list(furthest.values())[:_MOST_PROBLEMS]


def _depth(problem: dict[str, Any]) -> tuple[int, bool]:
    return len(problem["loc"]), not problem["type"].endswith(("_type", "missing", "forbidden"))


def _names_a_type(part: str | int) -> bool:
    return isinstance(part, str) and (
        "[" in part
        or part in ("str", "int", "float", "constrained-int", "constrained-str")
        or part[:1].isupper()
    )
