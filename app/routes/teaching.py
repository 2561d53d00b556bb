"""For teachers: an address that a class can reach, its QR code, a run as one file, and the worksheet."""

import ipaddress
import os
import secrets
from dataclasses import dataclass, field
from typing import Annotated, Any

import ifaddr
import segno
from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from rnn_core import InputError
from rnn_core.tracing.plan import make_plan
from rnn_core.tracing.run import run_plan

from ..http import bodies, openapi
from ..pages import page, standalone_workbench
from ..replies.descriptions import summaries
from ..replies.drawing import drawing
from ..replies.trace import json_response, trace_reply, view_url
from ..schemas.request import DrawingOptions, Name, Run, Strict
from ..schemas.response import errors
from ..services import services
from ..worksheet import worksheet_for

router = APIRouter(tags=["Teaching"])


@dataclass(frozen=True)
class Addresses:
    hosts: list[str]  # of this machine, on which the server listens and others may reach it
    in_container: bool  # then the addresses that others need are unknown here
    token: str = ""  # which a shared link needs. Only those who have it can ask.
    embedders: list[str] = field(default_factory=list)


@router.get("/api/v1/addresses", summary="Where other machines can reach this server")
def addresses(request: Request) -> Addresses:
    config = services(request).config
    listening, shared = config.listening, (config.token, config.embedders)
    if any(map(os.path.exists, ("/.dockerenv", "/run/.containerenv"))) and listening == "0.0.0.0":
        return Addresses([], True, *shared)
    own = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if isinstance(each.ip, str)]
    reachable = [
        host
        for host in own
        if listening in ("0.0.0.0", host)
        and not (ipaddress.ip_address(host).is_loopback or ipaddress.ip_address(host).is_link_local)
    ]
    # 172.x is most often a virtual network inside this machine.
    return Addresses(sorted(reachable, key=lambda host: host.startswith("172.")), False, *shared)


class QrRequest(Strict):
    text: Annotated[str, Field(min_length=1)]


@dataclass(frozen=True)
class QrCode:
    rows: list[str]  # 1 for a dark square


@router.post(
    "/api/v1/qr",
    summary="A link as a QR code",
    responses=errors(413, 422, 429),
    openapi_extra=openapi.body(QrRequest),
)
async def qr(request: Request) -> QrCode:
    body = await bodies.read_body(request)

    def encode() -> QrCode:
        text = bodies.read_json(body, QrRequest).text.encode()
        if len(text) > 2953:  # all that the largest code holds
            raise InputError(
                "This link is too long for a QR code. Send it as text, or use shorter sentences.", "text"
            )
        return QrCode(["".join(map(str, row)) for row in segno.make_qr(text, error="l", mode="byte").matrix])

    return await services(request).workload.for_body(body).run(encode)


class PageRequest(Strict):
    request: dict[str, Any]
    """A trace request."""
    view: dict[Name, Name | bool | Annotated[int, Field(ge=-1, le=2**53)] | float] = Field(default={})
    """What is being looked at, as in a link, but without a question."""


@router.post(
    "/api/v1/page",
    summary="A run as one HTML file that needs no server",
    response_class=Response,
    responses={200: {"content": {"text/html": {}}}, **errors(404, 413, 422, 429)},
    openapi_extra=openapi.body(PageRequest),
)
async def standalone(request: Request) -> Response:
    body, shared = await bodies.read_body(request), services(request)

    def build() -> Response:
        asked = bodies.read_json(body, PageRequest)
        run, row = bodies.validate(Run, asked.request), asked.view.get("row")

        def reply(of: Run) -> dict[str, Any]:
            trace = run_plan(make_plan(of.settings(shared.models.open)))
            return trace_reply(trace, {}) | {
                "drawing": drawing(trace, DrawingOptions(row=max(0, row) if isinstance(row, int) else 0))
            }

        replies = {"edited": run.edits and reply(run), "plain": reply(run.model_copy(update={"edits": []}))}
        model_id = run.model if isinstance(run.model, str) else getattr(run.model, "id", None)
        # The example is left out: for a model of one's own it holds texts that are not on screen.
        models: list[dict[str, Any]] = [
            each.model_dump() | {"example": {}, "latest": None}
            for each in summaries(shared.models)
            if each.id == model_id
        ]
        content = {
            "request": run.model_dump(exclude_unset=True, exclude_none=True),
            "view": asked.view,
            **replies,
        }
        return standalone_workbench(request, models, bytes(json_response(content).body).decode())

    response = await shared.workload.heavy.run(build)
    response.headers["Content-Disposition"] = 'attachment; filename="rnn-lens.html"'
    return response


@router.get("/worksheet", include_in_schema=False)
def worksheet(request: Request, seed: Annotated[int | None, Query(ge=0, le=10**9)] = None) -> Response:
    if seed is None:
        return RedirectResponse(f"worksheet?seed={secrets.randbelow(10_000)}")
    run, trace = worksheet_for(seed)
    return page(request, "worksheet.html", seed=seed, trace=trace, link=view_url("./", run))
