"""The model's rationales for a set that is still being built, so that a stop loses none."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from aurora_cot.core.usage import Cost
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.home import write_whole


@dataclass
class Attempt:
    rationale: str | None
    """None unless it reaches the pool's answer."""
    cost: Cost | None
    """None once a run has reported it."""


@dataclass(frozen=True)
class Author:
    """The model that writes the rationales. Its identity covers the prompt too."""

    identity: str
    write: Callable[[PoolEntry], Awaitable[Attempt]]


_BY_QUESTION = TypeAdapter(dict[str, Attempt])


class Attempts:
    def __init__(self, path: Path, author: Author) -> None:
        """It blocks. A damaged file is only a cache lost."""
        self._path, self._author = path, author
        self._made: dict[str, Attempt] = {}
        with suppress(OSError, ValidationError):
            self._made = _BY_QUESTION.validate_json(path.read_bytes())
        self.unreported = [attempt.cost for attempt in self._made.values() if attempt.cost]
        """What a run that was stopped had spent."""
        self._saving = asyncio.Lock()

    async def rationale(self, entry: PoolEntry) -> str | None:
        if entry.question not in self._made:
            self._made[entry.question] = await self._author.write(entry)
            await self._save()
        return self._made[entry.question].rationale

    async def close(self, *, complete: bool) -> None:
        """The run that ends here reports every cost so far."""
        if complete:
            await in_thread(lambda: self._path.unlink(missing_ok=True))
        else:
            self._made = {key: Attempt(made.rationale, None) for key, made in self._made.items()}
            await self._save()

    async def _save(self) -> None:
        async with self._saving:
            text = _BY_QUESTION.dump_json(self._made).decode()
            await in_thread(lambda: write_whole(self._path, text))
