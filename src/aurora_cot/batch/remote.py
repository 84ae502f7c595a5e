"""Asks questions of the graph on an Agent Server, whose queue and workers spread the work."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import httpx
from langgraph.pregel.remote import RemoteException, RemoteGraph
from langgraph_sdk import get_client

from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Result

GRAPH_NAME = "aurora"

Invoke = Callable[[Any], Awaitable[Mapping[str, Any]]]

_ERRORS = {"InputError": InputError, "ModelError": ModelError}
_REFUSALS = {
    401: "wants a key; set LANGGRAPH_API_KEY",
    403: "refuses the key; check LANGGRAPH_API_KEY",
    404: f"has no graph named {GRAPH_NAME!r}; give --server the address of an Agent Server",
}


def check_address(url: str) -> str:
    """The address as an output's journal may record it."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.username or parts.password or parts.query:
        raise InputError(
            "--server takes an address such as http://127.0.0.1:2024; "
            "a key goes in LANGGRAPH_API_KEY."
        )
    return url.rstrip("/")


@asynccontextmanager
async def connect(url: str, settings: Settings) -> AsyncIterator[Invoke]:
    """Gives the counterpart of a local graph's `ainvoke`, with the same result and errors."""
    context: Any = settings.model_dump(mode="json")
    async with get_client(url=url) as client:
        graph = RemoteGraph(GRAPH_NAME, client=client)

        async def invoke(question: Any) -> Mapping[str, Any]:
            try:
                # Or the runs of a stopped batch would go on, to be paid for again on resuming.
                state = await graph.ainvoke(question, context=context, on_disconnect="cancel")
            except (RemoteException, httpx.HTTPError) as error:
                raise _translate(error, url) from error
            if not isinstance(state, dict) or not state.keys() >= {"answer", "usage"}:
                raise AuroraError(f"The run at {url} ended with no result; see the server's log.")
            return {key: value for key, value in state.items() if key in Result.__annotations__}

        yield invoke


def _translate(error: RemoteException | httpx.HTTPError, url: str) -> AuroraError:
    if isinstance(error, RemoteException):
        told = error.args[0] if isinstance(error.args[0], dict) else {"message": error.args[0]}
        name, message = str(told.get("error", "an error")), str(told.get("message"))
        # The server keeps most exceptions' words to itself.
        if message == "An internal error occurred":
            message = f"The run at {url} failed with {name}; see the server's log."
        return _ERRORS.get(name, AuroraError)(message)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return ModelError(f"Cannot reach {url}; start the Agent Server, or correct --server.")
    if isinstance(error, httpx.HTTPStatusError):
        status = error.response.status_code
        if status in _REFUSALS:
            return ModelError(f"{url} {_REFUSALS[status]}.")
        return AuroraError(f"{url} answered with status {status}: {str(error)[:200]}")
    return AuroraError(f"The connection to {url} was lost ({type(error).__name__}).")
