"""Puts the page on a FastAPI app."""

import asyncio
from collections.abc import Mapping

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from langgraph.store.base import BaseStore
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aurora_cot.core.errors import InputError
from aurora_cot.graph.setup import Setup
from aurora_cot.web.page import actions, downloads, files, screens
from aurora_cot.web.page.privacy import HEADERS, Gone
from aurora_cot.web.page.sessions import Sessions
from aurora_cot.web.replies import AsciiJSON
from aurora_cot.web.visitors import explain


def mount_page(app: FastAPI, engines: Mapping[str, Setup], store: BaseStore) -> None:
    """Serve the page at the app's root. Call this last: it takes every path that is left.

    Args:
        engines: What a visitor may pick from, by display name. The first is the default.
        store: Where the runs that visitors choose to keep go.
    """
    page = FastAPI(openapi_url=None, default_response_class=AsciiJSON)
    page.state.sessions = Sessions(engines, store)
    page.state.readers = asyncio.Semaphore(files.READERS_AT_ONCE)
    for routes in (screens, actions, files, downloads):
        page.include_router(routes.router)
    page.exception_handler(RequestValidationError)(_refuse)
    page.add_middleware(_Replies)
    app.mount("/", page)


async def _refuse(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return AsciiJSON({"problem": f"{first['loc'][-1]}: {first['msg']}."}, 400)


class _Replies:
    """Gives every reply the page's headers, and every failure a sentence."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            await self._app(scope, receive, with_headers)
        except asyncio.CancelledError:  # by Ctrl-C, for which uvicorn would print a traceback
            await Response(status_code=503)(scope, receive, with_headers)
        except Exception as error:
            status = (
                404 if isinstance(error, Gone) else 400 if isinstance(error, InputError) else 500
            )
            await AsciiJSON({"problem": explain(error)}, status)(scope, receive, with_headers)
