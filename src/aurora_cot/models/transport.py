"""Makes one request through LangChain, on a client that suits the caller's event loop."""

import asyncio
import os
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import cache, lru_cache
from typing import Any, TypeVar

from langchain_core.globals import get_llm_cache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig

from aurora_cot.models.providers import Close, Parameters, Provider
from aurora_cot.runtime.concurrency import caller_is_blocking, in_thread

T = TypeVar("T")

_BUILD = "system_fingerprint"
_starting = threading.Lock()

# Clients are kept from the garbage collector until they are closed. It would free their sockets'
# numbers first, and the closing would then stop the loop reading whichever sockets had taken them.
_unclosed: dict[Close, asyncio.AbstractEventLoop] = {}


def _copier(model: Any) -> Callable[..., Any]:
    """Gives the model with these fields. Its copies share its connections."""
    return lru_cache(64)(lambda **fields: model.model_copy(update=fields) if fields else model)


class Transport:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._lock = threading.Lock()
        self._blocking = _copier(provider.model)
        self._by_loop: dict[asyncio.AbstractEventLoop, tuple[Callable[..., Any], object]] = {}
        self._lent = False
        self._sync_only = provider.prefers_sync

    async def ready(self) -> None:
        """Give the calls' loop a client. An async one's connections belong to a single loop."""
        loop = self._loop()
        if loop is None or loop in self._by_loop:
            return
        if closer := await in_thread(lambda: self._open(loop, lend=not caller_is_blocking())):
            await _run_on(loop, _begin(closer))

    async def send(self, sent: Parameters, config: RunnableConfig) -> list[BaseMessage]:
        fields, arguments = self._provider.spell(sent)
        is_chat_model = isinstance(self._provider.model, BaseChatModel)
        # A cached reply would make every sample the same, which looks like certainty.
        if is_chat_model and (self._provider.model.cache or get_llm_cache() is not None):
            fields["cache"] = False
        loop = self._loop()
        own = self._by_loop.get(loop) if loop else None
        model = (own[0] if own else self._blocking)(**fields)
        if is_chat_model:
            arguments |= {
                key: config.get(key) for key in ("callbacks", "tags", "metadata", "run_name")
            }
            call, acall = model.generate, model.agenerate
            inputs: tuple[Any, ...] = ([list(sent.messages)], sent.optional.get("stop"))
        else:
            call, acall, inputs = model.invoke, model.ainvoke, (list(sent.messages), config)
        if loop and own:
            result = await _run_on(loop, acall(*inputs, **arguments))
        else:
            result = await in_thread(lambda: call(*inputs, **arguments))
        choices = _messages(result)
        await self._provider.review(sent.messages, choices)
        return choices

    def _loop(self) -> asyncio.AbstractEventLoop | None:
        """Where calls are made. A call in a thread cannot be cancelled, so that comes last."""
        if not caller_is_blocking():
            return asyncio.get_running_loop()
        return None if self._sync_only else _background_loop()

    def _open(self, loop: asyncio.AbstractEventLoop, lend: bool) -> AsyncIterator[None] | None:
        with self._lock:
            if loop in self._by_loop:
                return None
            for ended in [other for other in list(self._by_loop) if other.is_closed()]:
                self._by_loop.pop(ended, None)
            if made := self._provider.with_new_async_client():
                closer = _close_with_loop(made[1])
                self._by_loop[loop] = _copier(made[0]), closer
                return closer
            # The model's only async client goes to the host's first loop. Others use threads.
            self._sync_only = True
            if lend and not self._lent:
                self._lent = True
                self._by_loop[loop] = self._blocking, None
            return None


def _background_loop() -> asyncio.AbstractEventLoop:
    """A blocking caller's own loop ends with its step, too soon to keep connections open."""
    with _starting:
        return _start_loop(os.getpid())


@cache  # by process, since a fork has none of its parent's threads
def _start_loop(process: int) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="aurora-models", daemon=True).start()
    return loop


async def _run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    if loop is asyncio.get_running_loop():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


async def _begin(closer: AsyncIterator[None]) -> None:
    """A generator belongs to the loop that first runs it."""
    await anext(closer)


async def _close_with_loop(close: Close) -> AsyncIterator[None]:
    """A loop finishes its async generators when they are dropped, and before it ends."""
    for other, loop in _unclosed.copy().items():
        if loop.is_closed():  # without finishing its generators
            _unclosed.pop(other, None)
    _unclosed[close] = asyncio.get_running_loop()
    try:
        yield
    finally:
        try:
            await close()
        finally:
            _unclosed.pop(close, None)


def _messages(result: Any) -> list[BaseMessage]:
    if isinstance(result, LLMResult):
        messages = [getattr(choice, "message", None) for choice in result.generations[0]]
        # LangChain leaves this out of the messages when there are several.
        if messages and messages[0] and (build := (result.llm_output or {}).get(_BUILD)):
            messages[0].response_metadata[_BUILD] = build
    else:
        messages = [AIMessage(result) if isinstance(result, str) else result]
    if not messages or not all(isinstance(message, BaseMessage) for message in messages):
        raise ValueError("the response held no message")
    return messages  # type: ignore[return-value]
