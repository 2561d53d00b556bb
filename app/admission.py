"""Bounds the memory that large request bodies take while they wait for their turn."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.workload import SMALL_BODY, busy
from rnn_core import limits

# A model file waits on the disk, and counts as one full body.
_BUDGET = 3 * limits.BODY_BYTES.most


class Admission:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self._taken = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        stated = headers.get("content-length", "0")
        is_known = stated.isdecimal() and "transfer-encoding" not in headers
        size = min(int(stated[:20]), limits.BODY_BYTES.most) if is_known else limits.BODY_BYTES.most
        size *= size > SMALL_BODY
        if size and self._taken + size > _BUDGET:
            return await busy().response()(scope, receive, send)
        self._taken += size
        try:
            await self.app(scope, receive, send)
        finally:
            self._taken -= size
