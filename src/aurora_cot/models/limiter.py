"""Paces the calls to one server, across threads and event loops."""

import asyncio
import math
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Coroutine
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

_REGROWTH = 0.25  # places that each reply wins back after a rate limit
_OVERTAKING = 1.0  # seconds within which calls may reach a server in any order


@dataclass(eq=False)
class Turn:
    places: float
    admitted: Future[None] = field(default_factory=Future)
    sent: float = math.inf
    timed_from: float = 0


class Limiter:
    def __init__(self, places: float = math.inf) -> None:
        self.last_reply: float | None = None
        self._places = self._most_places = places
        self._lock = threading.Lock()
        self._waiting: deque[Turn] = deque()
        self._inside: set[Turn] = set()

    @asynccontextmanager
    async def enter(self, places: float) -> AsyncIterator[Turn]:
        """Wait for room, in order of arrival. A call too big for the limit goes alone."""
        turn = Turn(places)
        turn.admitted.set_running_or_notify_cancel()
        try:
            with self._lock:
                self._waiting.append(turn)
                self._admit()
            if not turn.admitted.done():
                await asyncio.wrap_future(turn.admitted)
            yield turn
        finally:
            with self._lock:
                (self._inside if turn in self._inside else self._waiting).remove(turn)
                self._admit()

    def narrow(self) -> None:
        """The server turned away a call that is inside: keep to the others, which it took."""
        with self._lock:
            if len(self._inside) > 1:
                self._places = min(self._places, len(self._inside) - 1)

    async def within(self, turn: Turn, seconds: float, call: Coroutine[Any, Any, T]) -> T:
        """Await a call, or cancel it and raise TimeoutError.

        A server may queue our calls out of sight, so each reply to a call that may have been
        ahead of this one starts its clock again.
        """
        turn.sent = turn.timed_from = time.monotonic()
        task = asyncio.create_task(call)
        try:
            while not task.done():
                if (left := turn.timed_from + seconds - time.monotonic()) <= 0:
                    raise TimeoutError(f"{seconds:g} s")
                await asyncio.wait([task], timeout=left)
            reply = task.result()
        finally:
            task.cancel()
        with self._lock:
            self.last_reply = now = time.monotonic()
            self._places = min(self._most_places, self._places + _REGROWTH)
            for other in self._inside:
                if other.sent > turn.sent - _OVERTAKING:
                    other.timed_from = now
        return reply

    def _admit(self) -> None:
        while self._waiting:
            wanted = self._waiting[0].places + sum(turn.places for turn in self._inside)
            if self._inside and (wanted > self._places or wanted == math.inf):
                return
            turn = self._waiting.popleft()
            self._inside.add(turn)
            turn.admitted.set_result(None)
