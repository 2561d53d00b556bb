"""Scripts and styles, compressed once and kept by the browser until one of them changes."""

import gzip
import mimetypes
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from anyio import to_thread
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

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

# Each request less is a round trip less on a first visit.
_JOINED = {
    "workbench.css": "panels pictures inspector tools units states language cards gallery lessons teaching "
    "media cell-switch editor",
}


def address(name: str) -> str:
    return f"static/{STAMP}/{name}"


def media_type(name: str) -> str:
    # Some Windows registries call .js text/plain, and browsers then refuse to load the modules.
    certain = {".js": "text/javascript", ".webp": "image/webp"}
    return certain.get(Path(name).suffix) or mimetypes.guess_type(name)[0] or "text/plain"


def content(name: str) -> bytes:
    """Only a listed name leads to a file."""
    if name in _JOINED:
        return b"\n".join(content(f"css/{sheet}.css") for sheet in _JOINED[name].split())
    if name in _VENDORED:
        package, folder = _VENDORED[name]
        return Path(str(files(package)), folder, name).read_bytes()
    return _OWN[name].read_bytes()


class Assets:
    """A first visit asks for over a hundred, so they are answered before any route is looked for."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        _, folder, stamp, name = [*path.split("/", 3), "", "", ""][:4]
        if (
            folder != "static"
            or scope["method"] not in ("GET", "HEAD")
            or not (name in _OWN or name in _VENDORED or name in _JOINED)
        ):
            return await self.app(scope, receive, send)
        # Another stamp is answered too, since servers of two versions may stand behind one proxy.
        asked = name, stamp == STAMP, "gzip" in Headers(scope=scope).get("accept-encoding", "")
        body, headers = await to_thread.run_sync(_ready, *asked) if name in _VENDORED else _ready(*asked)
        await send({"type": "http.response.start", "status": 200, "headers": list(headers)})
        await send({"type": "http.response.body", "body": body})


@cache
def _ready(name: str, is_current: bool, takes_gzip: bool) -> tuple[bytes, list[tuple[bytes, bytes]]]:
    body, headers = content(name), {"Vary": "Accept-Encoding"}
    if is_current:
        headers["Cache-Control"] = "public, max-age=31536000, immutable"
    if takes_gzip:
        body, headers["Content-Encoding"] = gzip.compress(body, 5, mtime=0), "gzip"
    return body, Response(body, 200, headers, media_type(name)).raw_headers
