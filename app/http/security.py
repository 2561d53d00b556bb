"""The headers that keep a page to this server's own files."""

import json
from base64 import b64encode
from hashlib import sha256

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from . import assets

# The page's only inline script. Modules import each other by bare names, which it resolves.
IMPORT_MAP = json.dumps({"imports": {"lens/": f"./{assets.address('js/')}"}})

_POLICY = "; ".join(
    [
        "default-src 'self'",
        f"script-src 'self' 'sha256-{b64encode(sha256(IMPORT_MAP.encode()).digest()).decode()}'",
        "style-src 'self' 'unsafe-inline'",  # Plotly writes inline styles
        "img-src 'self' data: blob:",
        "media-src blob:",  # a dropped video is decoded by the browser
        "object-src 'none'",
        "base-uri 'self'",
        "form-action 'self'",
    ]
)


class SecurityHeaders:
    def __init__(self, app: ASGIApp, embedders: list[str]) -> None:
        ancestors = " ".join(embedders) or "'none'"
        self.app, self._policy = app, f"{_POLICY}; frame-ancestors {ancestors}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = self._policy
                headers["X-Content-Type-Options"] = "nosniff"
                headers.setdefault("Cache-Control", "no-cache")
            await send(message)

        await self.app(scope, receive, send_with_headers)
