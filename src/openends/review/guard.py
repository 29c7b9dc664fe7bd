"""Keeps other users of this machine, and other sites, away from a study.

The token is the first part of every path. A cookie would not do: browsers send it to every
port of 127.0.0.1, so to any other user's server too.
"""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from typing import TYPE_CHECKING

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

if TYPE_CHECKING:
    from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Serves `app` under `/token/`, to pages of this server only."""

    def __init__(self, app: WSGIApplication, token: str) -> None:
        self.app, self.token = app, token

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        token, slash, path = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if refusal := self._refusal(Request(environ, shallow=True), token):
            response = Response(refusal, 403)
        elif not slash:
            response = redirect(f"/{token}/")
        else:
            inner = environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{path}"}
            response = Response.from_app(self.app, inner)
        response.headers.update(HEADERS)
        return response(environ, start)

    def _refusal(self, request: Request, token: str) -> str | None:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        if host not in (f"127.0.0.1:{port}", f"localhost:{port}"):
            return f"openends answers only at 127.0.0.1:{port}."
        # Browsers leave the origin out only when a page reads from its own server.
        unstated = f"http://{host}" if request.method in ("GET", "HEAD") else None
        if request.headers.get("Origin", unstated) != f"http://{host}":
            return "openends takes requests from its own pages only."
        if not secrets.compare_digest(token.encode(), self.token.encode()):
            return "This address is incomplete or old. Open the one that `openends review` printed."
        return None
