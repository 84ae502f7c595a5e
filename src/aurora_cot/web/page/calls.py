"""A run's finished model calls, kept so that none is paid for twice.

The graph's checkpoint moves a superstep at a time. Whenever part of a run is gone through again,
after a stop, a restart or a lost call, a call that had finished gets the reply that it got before.
"""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler
from langchain_core.runnables import RunnableConfig
from pydantic import TypeAdapter

from aurora_cot.models import Model
from aurora_cot.models.messages import Reply, Request
from aurora_cot.storage.digest import digest
from aurora_cot.web.visitors import Discreet


@dataclass
class _Call:
    key: str
    step: str
    reply: Reply
    started: float
    ended: float
    superstep: int | None
    """The one that used the reply. Only that one may use it again, or any if this is None."""


_Send = Callable[[Request, RunnableConfig], Awaitable[Reply]]
_CALLS = TypeAdapter(list[_Call])


class Calls:
    def __init__(self, on_finish: Callable[[], None], saved: Any = ()) -> None:
        self._on_finish = on_finish
        self._calls = _CALLS.validate_python(saved)
        self._spare: list[_Call] = []
        self._superstep = 0

    def saved(self) -> Any:
        return _CALLS.dump_python(self._calls)

    def begin(self, superstep: int) -> None:
        self._superstep = superstep
        self._spare = [call for call in self._calls if call.superstep in (None, superstep)]

    def release(self) -> None:
        """The run starts again from its question."""
        for call in self._calls:
            call.superstep = None

    def ledger(self) -> list[Any]:
        """What each call cost, as the graph's ledger gives it."""
        counts = "calls", "input_tokens", "output_tokens", "cached_tokens"
        return [
            {"step": call.step, "started": call.started, "ended": call.ended}
            | {name: getattr(call.reply, name) for name in counts}
            for call in self._calls
        ]

    async def ask(self, send: _Send, request: Request, config: RunnableConfig) -> Reply:
        # The task's path tells a wave's samples apart, whose prompts are the same.
        task = str(config.get("metadata", {}).get("langgraph_path"))
        key = digest([request.step, task, [message.text for message in request.messages]])
        if call := next((call for call in self._spare if call.key == key), None):
            self._spare.remove(call)
            call.superstep = self._superstep
            if request.on_text:
                request.on_text(call.reply.text)
            return call.reply
        started = time.time()
        reply = await send(request, config)
        self._calls.append(_Call(key, request.step, reply, started, time.time(), self._superstep))
        self._on_finish()
        return reply


class Recorded(Discreet):
    """A model that is asked only what the run has no reply to."""

    def __init__(self, model: Model, calls: Calls) -> None:
        super().__init__(model)
        self._calls = calls

    async def ask(self, request: Request, config: RunnableConfig) -> Reply:
        return await self._calls.ask(super().ask, request, config)


class Setbacks(AsyncCallbackHandler):
    """Reports each failed attempt at a model call, which may be retried for minutes."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report

    async def on_llm_error(self, error: BaseException, **_: Any) -> None:
        status = getattr(error, "status_code", None) or 0
        if status == 429:
            self._report("The model's server is over its rate limit.")
        elif status >= 500:
            self._report("The model's server is failing.")
        elif not status and isinstance(error, Exception):
            self._report("The model's server is not answering.")

    async def on_llm_end(self, *_: Any, **__: Any) -> None:
        self._report("")
