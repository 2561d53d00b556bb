"""The HTML pages, and the health check."""

import json
import re
from functools import cache
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates

from app.paths import STATIC, TEMPLATES
from app.routes.models import summaries
from app.security import IMPORT_MAP
from app.services import services
from rnn_core import limits
from rnn_core.datasets.builtin import DISTRACTORS

router = APIRouter()
_templates = Jinja2Templates(TEMPLATES)


@cache
def examples() -> list[dict[str, Any]]:
    """A file's name is its place in the list, a dash, and its id."""
    paths = sorted((STATIC / "examples").glob("*.json"))
    return [{"id": path.stem.partition("-")[2], **json.loads(path.read_bytes())} for path in paths]


@cache
def _modules() -> list[str]:
    """All that the workbench imports, or the browser would discover them one round trip at a time."""
    found = ["workbench.js"]
    for name in found:
        imported = re.findall(
            r'^import [^;]*"lens/(.+)";', (STATIC / "js" / name).read_text("utf-8"), re.MULTILINE
        )
        found += [each for each in imported if each not in found]
    return [f"js/{name}" for name in found]


def page(request: Request, template: str, **context: Any) -> Response:
    shared = {"root": request.scope.get("root_path", ""), "import_map": IMPORT_MAP}
    return _templates.TemplateResponse(request, template, shared | context)


@router.get("/", include_in_schema=False)
def workbench(request: Request) -> Response:
    models = [summary.model_dump() for summary in summaries(services(request).models)]
    return page(
        request, "workbench.html", examples=examples(), models=models, modules=_modules(), limits=limits
    )


@router.get("/train", include_in_schema=False)
async def train(request: Request) -> Response:
    return page(request, "train.html", limits=limits, distractors=DISTRACTORS)


@router.get("/models", include_in_schema=False)
async def library(request: Request) -> Response:
    return page(request, "models.html")


@router.get("/docs", include_in_schema=False)
async def api_docs(request: Request) -> Response:
    return page(request, "api.html")


@router.get("/healthz", summary="Say that the server is up")
async def health() -> dict[str, str]:
    return {"status": "ok"}
