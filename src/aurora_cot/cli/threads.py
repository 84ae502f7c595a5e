"""What `aurora resume` must know about a thread besides its checkpoints, and when both go.

Each checkpoint repeats the passages, so a finished thread keeps its result and none of them.
"""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.store.base import Item, SearchItem

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.state import Result
from aurora_cot.storage.database import Storage, all_items, lock_file
from aurora_cot.storage.migrations import check_version
from aurora_cot.storage.migrations.choices import upgraded_choices
from aurora_cot.storage.migrations.results import upgraded_result

VERSION = 2
KEEP_DAYS = 30
KEEP_FINISHED = 500

_THREADS = ("aurora", "threads")
_RESULTS = ("aurora", "results")  # apart, so that listing the threads reads none of them


@dataclass
class Thread:
    request: dict[str, Any]
    """The graph's input, for a run that was killed before its first checkpoint."""
    setup: dict[str, Any]
    """As JSON, with a mark in place of each secret."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    finished: bool = False
    made_with: Mapping[str, str | None] | None = None
    """Each type's fingerprint when it was begun."""

    @property
    def config(self) -> RunnableConfig:
        return {"configurable": {"thread_id": self.id}}


async def save_thread(storage: Storage, thread: Thread, used: float | None = None) -> None:
    record = {
        "version": VERSION,
        "used": used or time.time(),
        "finished": thread.finished,
        "made_with": thread.made_with,
        # As text, because the stores' own JSON refuses some characters of questions and paths.
        "run": json.dumps({"request": thread.request, "setup": thread.setup}),
    }
    await storage.store.aput(_THREADS, thread.id, record, index=False)


async def load_thread(storage: Storage, thread_id: str) -> Thread:
    item = await storage.store.aget(_THREADS, thread_id) if thread_id.isprintable() else None
    if item is None:
        raise InputError(
            f"There is no thread {thread_id!r}; check the id, and that AURORA_HOME and "
            f"AURORA_DATABASE_URL are as they were (a thread is kept for {KEEP_DAYS} days)."
        )
    check_version(item.value.get("version"), VERSION, f"Thread {thread_id}")
    thread = _thread(item)
    if item.value["version"] < VERSION:
        thread.setup = upgraded_choices(thread.setup, f"Thread {thread_id}")
    # A kill may have come between the storing of its result and that of its record.
    thread.finished |= await storage.store.aget(_RESULTS, thread_id) is not None
    return thread


async def list_threads(storage: Storage) -> list[Thread]:
    return [_thread(item) for item in await _records(storage)]


async def result_of(storage: Storage, thread: Thread) -> Result:
    """Of a thread that has run to its end."""
    if kept := await storage.store.aget(_RESULTS, thread.id):
        return cast(Result, json.loads(kept.value["result"]))
    if checkpoint := await storage.checkpointer.aget(thread.config):
        state = upgraded_result(checkpoint["channel_values"])
        return cast(Result, {key: state[key] for key in Result.__annotations__ if key in state})
    raise AuroraError(f"The checkpoints of thread {thread.id} are gone; ask again.")


async def finish_thread(storage: Storage, thread: Thread, used: float | None = None) -> None:
    """Keep the result, in place of the checkpoints and the input."""
    result = json.dumps(await result_of(storage, thread))
    await storage.store.aput(_RESULTS, thread.id, {"result": result}, index=False)
    await storage.delete_thread(thread.id)
    thread.request, thread.finished = {}, True
    await save_thread(storage, thread, used)


async def prune_threads(storage: Storage) -> None:
    """Only threads recorded here are touched: the database may hold another program's too."""
    oldest = time.time() - KEEP_DAYS * 24 * 3600
    finished = 0
    for item in sorted(await _records(storage), key=lambda item: item.value["used"], reverse=True):
        thread, used = _thread(item), item.value["used"]
        finished += thread.finished
        if used < oldest or (thread.finished and finished > KEEP_FINISHED):
            await storage.delete_thread(thread.id)
            await storage.store.adelete(_RESULTS, thread.id)
            await storage.store.adelete(_THREADS, thread.id)
            lock_file(thread.id).unlink(missing_ok=True)
        elif thread.finished and item.value["version"] < VERSION:
            with suppress(AuroraError):  # with its checkpoints gone, there is nothing to shed
                await finish_thread(storage, thread, used)


async def _records(storage: Storage) -> list[SearchItem]:
    return [i for i in await all_items(storage.store, _THREADS) if i.value["version"] <= VERSION]


def _thread(item: Item) -> Thread:
    state = {"finished": item.value["finished"], "made_with": item.value.get("made_with")}
    return Thread(**json.loads(item.value["run"]), id=item.key, **state)
