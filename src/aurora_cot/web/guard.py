"""One gate before both the page and the API: who may ask, from where, and how much."""

import hmac
import secrets
from importlib.resources import files
from urllib.parse import parse_qs, urlsplit

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aurora_cot.runtime.loopback import is_loopback
from aurora_cot.web.replies import Refusal

MAX_BODY_BYTES = 2**20
MAX_PAGE_BODY_BYTES = 10 * 2**20
"""The page takes files, but only from a visitor who is let in."""

_COOKIE = "aurora_access"
_SIGN_IN = "/sign-in"


class Guard:
    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app = app
        self._key = key
        # Browsers hold this and not the key. It lasts as long as the process.
        self._pass = secrets.token_urlsafe(32)
        self._form = files(__package__).joinpath("sign_in.html").read_text(encoding="utf-8")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            try:
                request = Request(scope, receive)
                self._check_origin(request)
                takes_files = scope["path"].startswith("/page/") and self._admits(request)
                limit = MAX_PAGE_BODY_BYTES if takes_files else MAX_BODY_BYTES
                body = await _bounded_body(request, limit)
                answer: ASGIApp = self._challenge(request, body) or self._app
            except Refusal as refusal:
                answer, body = refusal.response(), b""
            except ClientDisconnect:
                return
            await answer(scope, _replay(body, receive), send)

    def _check_origin(self, request: HTTPConnection) -> None:
        """Another site's page, open in the user's browser, can reach loopback too."""
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        try:
            named, sender = urlsplit(f"//{host}").hostname or "", urlsplit(origin or "").netloc
        except ValueError:
            raise Refusal(400, "bad_host", "The Host or Origin header is malformed.") from None
        if not self._key and not is_loopback(named):
            raise Refusal(403, "bad_host", "Set AURORA_API_KEY to serve under another host name.")
        if origin is not None and sender != host and not self._bears_key(request):
            raise Refusal(403, "bad_origin", "Requests from another site's pages are refused.")

    def _challenge(self, request: Request, body: bytes) -> Response | None:
        """None when the request may pass."""
        path = request.scope["path"]
        onward = RedirectResponse(f"./?{request.url.query}".removesuffix("?"), 303)
        if self._key and path == _SIGN_IN and request.method == "POST":
            if not _same(parse_qs(body.decode("latin-1")).get("key", [""])[0], self._key):
                return self._ask_for_key("That is not the key.")
            secure = request.url.scheme == "https"
            onward.set_cookie(_COOKIE, self._pass, httponly=True, samesite="lax", secure=secure)
            return onward
        if self._admits(request):
            return onward if path == _SIGN_IN else None
        if path in ("/", _SIGN_IN):
            return self._ask_for_key("")
        raise Refusal(401, "invalid_api_key", "Send the server's key as a bearer token.")

    def _admits(self, request: HTTPConnection) -> bool:
        signed_in = _same(request.cookies.get(_COOKIE, ""), self._pass)
        return not self._key or signed_in or self._bears_key(request)

    def _bears_key(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return bool(self._key and scheme.lower() == "bearer" and _same(token.strip(), self._key))

    def _ask_for_key(self, problem: str) -> Response:
        return HTMLResponse(self._form.replace("<!-- problem -->", problem), 401)


def _same(given: str, wanted: str) -> bool:
    return hmac.compare_digest(given.encode(), wanted.encode())


async def _bounded_body(request: Request, limit: int) -> bytes:
    too_large = Refusal(413, "request_too_large", f"The limit is {limit:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large
    return bytes(body)


def _replay(body: bytes, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": body, "more_body": False}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again
