"""Asks questions of the graph on an Agent Server, whose queue and workers spread the work.

A run is joined, not streamed: Aegra's stream never ends if its database fails at the wrong
moment, and it keeps an error's words out of the stream.
"""

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from json import JSONDecodeError
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
from langgraph_sdk import get_client
from langgraph_sdk.client import LangGraphClient
from tenacity import AsyncRetrying, retry_if_exception, stop_after_attempt, wait_exponential

from aurora_cot.core import errors
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Result
from aurora_cot.runtime.loopback import is_web_address

T = TypeVar("T")
Invoke = Callable[[Any], Awaitable[Mapping[str, Any]]]

GRAPH_NAME = "aurora"
RUNS = 3
"""For one question, while they fail for a reason that is the server's own."""
REQUESTS = 12
BACKOFF = wait_exponential(0.25, max=10)  # together they outlast a minute's restart
_TIDYING_SECONDS = 5

_LOST = (httpx.TransportError, JSONDecodeError)  # a reply may end after only its heartbeats
_REFUSALS = {
    401: "wants a key; set LANGGRAPH_API_KEY",
    403: "refuses the key; check LANGGRAPH_API_KEY",
    404: f"has no graph named {GRAPH_NAME!r}; give --server the address of an Agent Server",
}


def check_address(url: str) -> str:
    """The address as an output's journal may record it."""
    if not is_web_address(url) or "@" in urlsplit(url).netloc or urlsplit(url).query:
        raise InputError(
            "--server takes an address such as http://127.0.0.1:2024; "
            "a key goes in LANGGRAPH_API_KEY."
        )
    return url.rstrip("/")


@asynccontextmanager
async def connect(url: str, settings: Settings) -> AsyncIterator[Invoke]:
    """Gives the counterpart of a local graph's `ainvoke`, with the same result and errors."""
    async with get_client(url=url) as client:
        yield _Server(client, url, settings.model_dump(mode="json")).invoke


class _Server:
    def __init__(self, client: LangGraphClient, url: str, context: Any) -> None:
        self._client, self._url, self._context = client, url, context
        self._has_answered = False

    async def invoke(self, question: Any) -> Mapping[str, Any]:
        for _ in range(RUNS):
            try:
                state = await self._run(question)
            except (httpx.HTTPError, JSONDecodeError) as error:
                raise _translate(error, self._url) from error
            if state.keys() >= {"answer", "usage"}:
                return {key: value for key, value in state.items() if key in Result.__annotations__}
        cause = state.get("__error__", {}).get("error", "no result")
        raise AuroraError(f"The run at {self._url} ended with {cause}; see the server's log.")

    async def _run(self, question: Any) -> dict[str, Any]:
        """One run in a thread of its own, which is not kept. Our own errors are raised."""
        runs, thread, unfinished = self._client.runs, str(uuid.uuid4()), None
        # A run that lost its worker is begun again from its input, so it needs no checkpoints.
        how: dict[str, Any] = {"if_not_exists": "create", "durability": "exit"}
        try:
            run = await self._patiently(
                lambda: runs.create(
                    thread, GRAPH_NAME, input=question, context=self._context, **how
                )
            )
            self._has_answered, unfinished = True, run["run_id"]
            state = await self._patiently(lambda: runs.join(thread, run["run_id"])) or {}
            if failure := state.get("__error__"):
                await self._raise_if_ours(failure, thread)
            else:
                unfinished = None
            return state
        finally:
            with suppress(httpx.HTTPError, TimeoutError):
                async with asyncio.timeout(_TIDYING_SECONDS):
                    # Or the runs of a stopped batch would go on, to be paid for again on resuming.
                    if unfinished:
                        with suppress(httpx.HTTPStatusError):
                            await runs.cancel(thread, unfinished)
                    if self._has_answered:
                        await self._client.threads.delete(thread)

    async def _raise_if_ours(self, failure: dict[str, str], thread: str) -> None:
        """Only our errors' words are fit to show. Others may quote the database's address."""
        if failure["error"] == "Error":  # Aegra names the class only in the failed task
            state = await self._patiently(lambda: self._client.threads.get_state(thread))
            raised = (task["error"] for task in state["tasks"] if task["error"])
            failure["error"] = next(raised, "an error").partition("(")[0]
        kind = vars(errors).get(failure["error"])
        if isinstance(kind, type):
            raise (kind if kind in (InputError, ModelError) else AuroraError)(failure["message"])

    async def _patiently(self, request: Callable[[], Awaitable[T]]) -> T:
        """A server that has answered before is given time to restart a worker or its database."""

        def may_pass(error: BaseException) -> bool:
            if isinstance(error, httpx.HTTPStatusError):
                return error.response.is_server_error
            return self._has_answered and isinstance(error, _LOST)

        async def once() -> T:
            return await request()

        stop, retry = stop_after_attempt(REQUESTS), retry_if_exception(may_pass)
        return await AsyncRetrying(stop=stop, wait=BACKOFF, retry=retry, reraise=True)(once)


def _translate(error: Exception, url: str) -> AuroraError:
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return ModelError(f"Cannot reach {url}; start the Agent Server, or correct --server.")
    if isinstance(error, httpx.HTTPStatusError):
        status = error.response.status_code
        if status in _REFUSALS:
            return ModelError(f"{url} {_REFUSALS[status]}.")
        return AuroraError(f"{url} answered with status {status}: {str(error)[:200]}")
    return AuroraError(f"The connection to {url} was lost ({type(error).__name__}).")
