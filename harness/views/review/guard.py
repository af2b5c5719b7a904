"""What every request must pass, and the headers on every answer."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST = 1_000_000
_OPEN = "/open/"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The page itself holds no data and needs no token, which it finds in its address's fragment."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._authorization = app, f"Bearer {token}".encode()
        self._token, self._is_opened = token, False
        self.opening = f"{_OPEN}{secrets.token_urlsafe(32)}"
        """A path that leads to the token, once: other users can read a browser's command line."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._answer(scope["path"], Headers(scope=scope))(scope, receive, send_with_headers)

    def _answer(self, path: str, headers: Headers) -> ASGIApp:
        if refusal := self._refusal(path, headers):
            return JSONResponse({"error": refusal[1]}, refusal[0])
        if not path.startswith(_OPEN):
            return self._app
        if self._is_opened or not secrets.compare_digest(path.encode(), self.opening.encode()):
            return RedirectResponse("/")
        self._is_opened = True
        return RedirectResponse(f"/#token={self._token}")

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        name, _, port = host.partition(":")
        # Another name is a site that had itself resolved to us. Another port is the near end of a tunnel.
        if name not in ("127.0.0.1", "localhost") or not (port or "80").isdecimal():
            return 403, "This server answers only as 127.0.0.1 or localhost."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "This server answers only its own page."
        given = headers.get("authorization", "").encode("latin-1")
        is_public = path == "/" or path.startswith(_OPEN)
        if not (is_public or secrets.compare_digest(given, self._authorization)):
            return 401, "This link is not, or no longer, valid. Open the one that `review` printed last."
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_REQUEST:
            return 413, f"A request must state its length, which may be at most {MAX_REQUEST:,} bytes."
        return None
