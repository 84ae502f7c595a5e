"""Builds each set of demonstrations once, and keeps it for every later question and process."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from aurora_cot.core.errors import AuroraError, CallFailed
from aurora_cot.core.state import Demonstration
from aurora_cot.core.usage import Cost
from aurora_cot.demo_store.attempts import Attempts, Author
from aurora_cot.demo_store.auto_cot import cluster, demonstrate
from aurora_cot.demo_store.classifier import TypeClassifier
from aurora_cot.demo_store.pools import PoolEntry, added_pool_files, load_entries
from aurora_cot.models import embedder
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home, write_whole
from aurora_cot.storage.private import FILE


@dataclass(frozen=True)
class Built:
    demonstrations: list[Demonstration]
    failure: CallFailed | None = None
    """Set when calls were failing. Such a set is used once and not kept."""
    unreported: Sequence[Cost] = ()
    """What an earlier, stopped run spent on this set."""


class _Stored(BaseModel):
    version: Literal[1] = 1
    demonstrations: list[Demonstration]


class DemoStore:
    """Pools are read once, on first use, so `pools` and what rests on it may block."""

    def __init__(self, types: Mapping[str, QuestionType]) -> None:
        self._types = types
        self._ready: dict[tuple[str, int, str | None], Built] = {}
        self._digests: dict[str, str] = {}
        self.curated = {name for name, kind in types.items() if kind.pool or added_pool_files(name)}
        """The types whose pools the user has supplied or added to."""

    @cached_property
    def pools(self) -> dict[str, list[PoolEntry]]:
        return {name: load_entries(kind) for name, kind in self._types.items()}

    @cached_property
    def classifier(self) -> TypeClassifier:
        return TypeClassifier(self.pools)

    def pool_questions(self) -> set[str]:
        return {entry.question for entries in self.pools.values() for entry in entries}

    def pool_digest(self, type_name: str) -> str:
        if type_name not in self._digests:
            self._digests[type_name] = digest([each.model_dump() for each in self.pools[type_name]])
        return self._digests[type_name]

    async def demonstrations(self, type_name: str, k: int, author: Author | None) -> Built:
        """k demonstrations for a type. With no author they carry the pool's own rationales."""
        key = (type_name, k, author.identity if author else None)
        if key in self._ready:
            return self._ready[key]
        pool_digest = await in_thread(lambda: self.pool_digest(type_name))
        if k == 0 or not self.pools[type_name]:
            return Built([])
        name = f"{digest([key, pool_digest, embedder.NAME])}.json"
        path = await in_thread(lambda: folder("demonstrations", type_name) / name)
        built = await in_thread(lambda: _read(path))
        if built is None:
            async with _alone(path):
                built = await in_thread(lambda: _read(path))
                built = built or await self._build(type_name, k, author, path)
        if not built.failure:
            self._ready[key] = Built(built.demonstrations)
        return built

    def forget(self, type_name: str) -> None:
        """Drop the type's built sets, so that the next question builds them afresh."""
        self._ready = {key: built for key, built in self._ready.items() if key[0] != type_name}
        unfinished = (home() / "demonstrations" / type_name).glob("*.attempts")
        for path in [*built_files(type_name), *unfinished]:
            path.unlink()

    async def _build(self, type_name: str, k: int, author: Author | None, path: Path) -> Built:
        groups = await in_thread(lambda: cluster(self.pools[type_name], k))
        kept = path.with_suffix(".attempts")
        attempts = await in_thread(lambda: author and Attempts(kept, author))
        failures: list[CallFailed] = []

        async def one(group: list[PoolEntry]) -> Demonstration | None:
            try:
                return await demonstrate(group, attempts.rationale if attempts else None)
            except CallFailed as failure:
                failures.append(failure)
                return await demonstrate(group, None)
            finally:
                bar.update()

        with progress.bar(f"Building {type_name} demonstrations", len(groups), "demo") as bar:
            # One fatal error does not cut short the calls that are already being paid for.
            outcomes = await asyncio.gather(*map(one, groups), return_exceptions=True)
        made = []
        for outcome in filter(None, outcomes):
            if isinstance(outcome, BaseException):
                raise outcome
            made.append(outcome)
        if not failures:
            stored = _Stored(demonstrations=made).model_dump_json()
            await in_thread(lambda: write_whole(path, stored))
        if attempts:
            await attempts.close(complete=not failures)
        return Built(made, next(iter(failures), None), attempts.unreported if attempts else ())


def built_files(type_name: str) -> list[Path]:
    return sorted((home() / "demonstrations" / type_name).glob("*.json"))


def _read(path: Path) -> Built | None:
    """None for a missing or damaged set: it is only a cache, and is built again."""
    try:
        return Built(_Stored.model_validate_json(path.read_bytes()).demonstrations)
    except (OSError, ValidationError):
        return None


@asynccontextmanager
async def _alone(path: Path) -> AsyncIterator[None]:
    """Exclude other tasks, threads and processes. It polls, so that a wait can be cancelled."""
    lock = await in_thread(
        lambda: FileLock(path.with_suffix(".lock"), mode=FILE, thread_local=False)
    )
    while True:
        try:
            await in_thread(lambda: lock.acquire(blocking=False))
            break
        except Timeout:
            await asyncio.sleep(0.1)
        except OSError as error:
            raise AuroraError(
                f"Cannot write in {path.parent} ({error.strerror}); "
                "set AURORA_HOME to a writable folder."
            ) from error
    try:
        yield
    finally:
        await in_thread(lock.release)
