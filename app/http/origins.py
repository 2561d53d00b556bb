"""Keeps other websites, open in the same browser, away from this server.

A page elsewhere can send requests here, and the browser then says so in Origin or Sec-Fetch-Site. It can
also point its own domain name at this machine; the request then has that name as its Host.
"""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from .errors import Refusal

# Nobody on the internet can register a name that ends in one of these, or one without a dot.
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".home.arpa")


class SameOriginOnly:
    def __init__(self, app: ASGIApp, hosts: Collection[str], listening: str, may_be_embedded: bool) -> None:
        # Which sites may do so is for the browser to enforce, by the policy in security.py.
        self._places = ("document", "iframe") if may_be_embedded else ("document",)
        self.app, self.proxies = app, {host.strip().lower() for host in hosts} - {""}
        self.hosts = {_name(f"//{host}") for host in (*self.proxies, listening)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal.response() if refusal else self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Refusal | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "localhost"), headers.get("origin")
        if not self._is_ours(_name(f"//{host}")):
            message = "This server does not answer to that name. Start it with --allow-host NAME to add one."
            return Refusal(403, message, "host", "header", "host")

        is_a_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") in self._places
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_a_link
        if origin is not None:
            # Behind a proxy, the page's name is not the one that the request arrives under.
            is_foreign |= origin.partition("://")[2].lower() not in (host.lower(), *self.proxies)
        message = "Another website may not use this server. Call it from its own pages, or from a program."
        return Refusal(403, message, "origin", "header", "origin") if is_foreign else None

    def _is_ours(self, name: str) -> bool:
        with suppress(ValueError):
            return bool(ipaddress.ip_address(name))
        return bool(name) and ("." not in name or name.endswith(_LOCAL_ENDINGS) or name in self.hosts)


def _name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
