"""Scripts and styles, compressed once and kept by the browser until one of them changes."""

import gzip
import mimetypes
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from fastapi import APIRouter, HTTPException, Request, Response

from ..paths import STATIC

_VENDORED = {
    "plotly.min.js": ("plotly", "package_data"),
    "swagger-ui.css": ("fastapi_swagger", "resources"),
    "swagger-ui-bundle.js": ("fastapi_swagger", "resources"),
}
_OWN = {path.relative_to(STATIC).as_posix(): path for path in sorted(STATIC.rglob("*.*"))}

# A part of every address, so that an upgrade never leaves old and new modules mixed.
STAMP = sha256(
    b"".join(path.read_bytes() for path in _OWN.values())
    + " ".join(version(package) for package, _ in _VENDORED.values()).encode()
).hexdigest()[:10]

router = APIRouter()


def address(name: str) -> str:
    return f"static/{STAMP}/{name}"


def media_type(name: str) -> str:
    # Some Windows registries call .js text/plain, and browsers then refuse to load the modules.
    certain = {".js": "text/javascript", ".webp": "image/webp"}
    return certain.get(Path(name).suffix) or mimetypes.guess_type(name)[0] or "text/plain"


def content(name: str) -> bytes:
    """Only a listed name leads to a file."""
    if name in _VENDORED:
        package, folder = _VENDORED[name]
        return Path(str(files(package)), folder, name).read_bytes()
    if name not in _OWN:
        raise HTTPException(404)
    return _OWN[name].read_bytes()


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(content(name), 5, mtime=0)


@router.api_route("/static/{stamp}/{name:path}", methods=["GET", "HEAD"], include_in_schema=False)
def asset(request: Request, stamp: str, name: str) -> Response:
    """Another stamp is answered too, since servers of two versions may stand behind one proxy."""
    headers = {"Vary": "Accept-Encoding"}
    if stamp == STAMP:
        headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(_compressed(name), 200, headers | {"Content-Encoding": "gzip"}, media_type(name))
    return Response(content(name), 200, headers, media_type(name))
