"""Serves calls that share a prompt from one request, so that the prompt is read once."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field

from aurora_cot.core.errors import ModelError, PromptTooLong
from aurora_cot.models.messages import Reply

# After a partial resume some of a group never arrive. Forgetting a live group only costs a request.
MOST_GROUPS = 256


@dataclass
class _Group:
    arrived: int = 0
    replies: Future[list[Reply]] = field(default_factory=Future)


class Coalescer:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._open: dict[Hashable, _Group] = {}

    def __len__(self) -> int:
        return len(self._open)

    async def share(
        self,
        key: Hashable,
        size: int,
        send: Callable[[int], Awaitable[list[Reply]]],
        worthwhile: Callable[[], bool],
    ) -> Reply:
        """One of `size` replies. The first to arrive calls `send`, which may return fewer."""
        if size > 1 and worthwhile():
            group, index = self._join(key, size)
            if index == 0:
                return await self._lead(key, group, send(size))
            replies = await asyncio.wrap_future(group.replies)
            if index < len(replies):
                return replies[index]
            if replies:
                return await self.share((key, "rest"), size - len(replies), send, worthwhile)
        return (await send(1))[0]

    def _join(self, key: Hashable, size: int) -> tuple[_Group, int]:
        with self._lock:
            if key not in self._open:
                self._open[key] = _Group()
                # A running future is not cancelled along with one of those who await it.
                self._open[key].replies.set_running_or_notify_cancel()
            group = self._open[key]
            group.arrived += 1
            if group.arrived == size:
                del self._open[key]
            elif len(self._open) > MOST_GROUPS:
                del self._open[next(iter(self._open))]
            return group, group.arrived - 1

    async def _lead(self, key: Hashable, group: _Group, sending: Awaitable[list[Reply]]) -> Reply:
        try:
            replies = await sending
        except BaseException as error:
            with self._lock:
                self._open.pop(key, None)  # a resumed run must not meet this failure again
            if isinstance(error, ModelError | PromptTooLong):
                group.replies.set_exception(error)
            else:
                group.replies.set_result([])
            raise
        group.replies.set_result(replies)
        return replies[0]
