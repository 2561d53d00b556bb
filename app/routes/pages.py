"""The HTML pages, and the health check."""

import json
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from app.paths import STATIC, TEMPLATES
from app.security import IMPORT_MAP
from rnn_core import limits

router = APIRouter()
_templates = Jinja2Templates(TEMPLATES)


@cache
def examples() -> list[dict[str, Any]]:
    """A file's name is its place in the list, a dash, and its id."""
    paths = sorted((STATIC / "examples").glob("*.json"))
    return [{"id": path.stem.partition("-")[2], **json.loads(path.read_bytes())} for path in paths]


@cache
def _modules() -> list[str]:
    """Named up front, or the browser would discover them one round trip at a time."""
    paths = (path.relative_to(STATIC).as_posix() for path in (STATIC / "js").rglob("*.js"))
    return sorted(path for path in paths if path not in ("js/theme.js", "js/api-docs.js"))


def page(request: Request, template: str, **context: Any) -> Response:
    shared = {"root": request.scope.get("root_path", ""), "import_map": IMPORT_MAP}
    return _templates.TemplateResponse(request, template, shared | context)


@router.get("/", include_in_schema=False)
async def workbench(request: Request) -> Response:
    return page(request, "workbench.html", examples=examples(), modules=_modules(), limits=limits)


@router.get("/docs", include_in_schema=False)
async def api_docs(request: Request) -> Response:
    return page(request, "api.html")


@router.get("/healthz", summary="Say that the server is up")
async def health() -> dict[str, str]:
    return {"status": "ok"}
