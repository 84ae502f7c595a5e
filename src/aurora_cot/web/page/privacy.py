"""Tells visitors apart, and confines the page to this server."""

import re
import secrets
from typing import Annotated

from fastapi import Depends, Request, Response

from aurora_cot.core.errors import InputError

COOKIE = "aurora_visitor"

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)
_YEAR = 365 * 24 * 60 * 60


class Gone(InputError):
    """The server has no such thing for this visitor."""


async def _visitor(request: Request) -> str:
    if secret := _secret(request):
        return secret
    raise Gone("This page needs its cookie to keep your runs apart; allow it and reload.")


Owner = Annotated[str, Depends(_visitor)]
"""The secret that a browser's runs belong to."""


def renew_cookie(request: Request, response: Response) -> None:
    response.set_cookie(
        COOKIE,
        _secret(request) or secrets.token_urlsafe(32),
        max_age=_YEAR,
        httponly=True,
        # Under Strict, a visitor who follows a link here would arrive without it and get another.
        samesite="lax",
        secure=request.url.scheme == "https",
    )


def _secret(request: Request) -> str | None:
    secret = request.cookies.get(COOKIE, "")
    return secret if _SECRET.fullmatch(secret) else None
