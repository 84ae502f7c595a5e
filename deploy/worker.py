"""One worker: Aegra's app, made safe to start beside others and to leave without a sign-in."""

import os
import sys
import traceback
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import NoReturn

from aegra_api.main import app
from fastapi import FastAPI, Response
from filelock import FileLock
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.config import STARTUP_FAILURE

from aurora_cot.core.errors import AuroraError

_DATA = Path(os.environ["AURORA_WORKERS_DATA"])
_SERVED = _DATA / "served"  # by any worker, since the command was given


def _fail_to_start(error: Exception) -> NoReturn:
    """Uvicorn stops every worker on STARTUP_FAILURE, and on any other ending starts another.

    Once one has served, the cause may pass, as when Postgres is restarting. The next try needs a
    new process, because Aegra takes its half-made connections for whole ones.
    """
    print(error if isinstance(error, AuroraError) else traceback.format_exc(), file=sys.stderr)
    os._exit(1 if _SERVED.exists() else STARTUP_FAILURE)


try:
    import aurora_cot.graph.studio  # noqa: F401 (the slow imports, before waiting for a turn)
except Exception as error:
    _fail_to_start(error)

_start_aegra = app.router.lifespan_context


@asynccontextmanager
async def _start_in_turn(app: FastAPI) -> AsyncIterator[None]:
    """Workers that start together would race to make Aegra's tables."""
    async with AsyncExitStack() as stack:
        with FileLock(_DATA / "starting.lock"):
            try:
                await stack.enter_async_context(_start_aegra(app))
            except Exception as error:
                _fail_to_start(error)
            _SERVED.touch()
        yield


def _refusing_web_pages(app: ASGIApp) -> ASGIApp:
    """Any page that a browser on this machine shows can send to loopback, or point a name at it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        from_page = any(name == b"origin" for name, _ in scope.get("headers", ()))
        refusal = Response("Web pages are not served.", status_code=403)
        await (refusal if from_page else app)(scope, receive, send)

    return TrustedHostMiddleware(serve, ["127.0.0.1", "localhost"])


app.router.lifespan_context = _start_in_turn
app.add_middleware(_refusing_web_pages)
