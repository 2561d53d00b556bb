"""With --token, only those who have it may use the server."""

from hashlib import sha256
from hmac import compare_digest
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .errors import Refusal

_A_TERM = 200 * 86400  # seconds
_FORM = """<!doctype html>
<html lang="en"><meta name="viewport" content="width=device-width"><title>RNN Lens</title>
<body style="font: 16px system-ui, sans-serif; max-width: 26em; margin: 15vh auto; padding: 0 1em">
<h1>RNN Lens</h1><p>{said} Whoever runs this server has it, and so does the link that they shared.</p>
<form><label>Token <input name="token" type="password" autofocus required></label>
<button>Enter</button></form>
"""


class TokenRequired:
    """A link's token becomes a cookie, so that it leaves the address bar and is needed only once."""

    def __init__(self, app: ASGIApp, token: str, is_embedded: bool) -> None:
        self.app, self._digest, self._is_embedded = app, _digest(token), is_embedded
        self._cookie = f"rnn-lens-{_digest(self._digest)[:8]}"  # servers on other ports share the cookies

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = self._instead(Request(scope)) if scope["type"] == "http" else None
        await (response or self.app)(scope, receive, send)

    def _instead(self, request: Request) -> Response | None:
        if request.scope["path"].removeprefix(request.scope.get("root_path", "")) == "/healthz":
            return None
        linked = request.query_params.get("token") if request.method == "GET" else None
        if linked is not None and self._fits(_digest(linked)):
            return self._admitted(request)
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if self._fits(request.cookies.get(self._cookie, "")) or (
            scheme.lower() == "bearer" and self._fits(_digest(bearer.strip()))
        ):
            return None
        said = "That is not this server's token." if linked or bearer else "This server needs a token."
        headers = {"WWW-Authenticate": "Bearer"}
        if "text/html" in request.headers.get("accept", ""):
            return HTMLResponse(_FORM.format(said=said), 401, headers)
        fix = "Open the link that you were given again, or send the header Authorization: Bearer TOKEN."
        return Refusal(401, f"{said} {fix}", "token", "header", "authorization", headers=headers).response()

    def _fits(self, digest: str) -> bool:
        return compare_digest(digest.encode(), self._digest.encode())

    def _admitted(self, request: Request) -> Response:
        """The browser keeps the part of the link after the #, which holds the run."""
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        page = quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"./{page}{'?' * bool(rest)}{rest}", 303)
        is_https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        # Inside another site's page, a browser sends only a cookie that says this, and only over HTTPS.
        where = "SameSite=None; Partitioned" if self._is_embedded and is_https else "SameSite=Lax"
        cookie = f"{self._cookie}={self._digest}; Max-Age={_A_TERM}; Path=/; HttpOnly; {where}"
        response.headers["Set-Cookie"] = cookie + "; Secure" * is_https
        return response


def _digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()
