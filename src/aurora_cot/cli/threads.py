"""What `aurora resume` must know about a thread besides its checkpoints, and when both go."""

import json
import time
import uuid
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import RunnableConfig

from aurora_cot.core.errors import InputError
from aurora_cot.storage.database import Storage, all_items, check_version

VERSION = 1
KEEP_DAYS = 30
KEEP_FINISHED = 500

_THREADS = ("aurora", "threads")


@dataclass
class Thread:
    request: dict[str, Any]
    """The graph's input, for a run that was killed before its first checkpoint."""
    setup: dict[str, Any]
    """As JSON, with a mark in place of each secret."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:12])
    finished: bool = False
    made_with: dict[str, str | None] | None = None
    """Digests of the prompts and the embedded engine that began it. Release 0.1 kept none."""

    @property
    def config(self) -> RunnableConfig:
        return {"configurable": {"thread_id": self.id}}


async def save_thread(storage: Storage, thread: Thread) -> None:
    record = {
        "version": VERSION,
        "used": time.time(),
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
    record = item.value
    check_version(record.get("version"), VERSION, f"Thread {thread_id}")
    state = {"finished": record["finished"], "made_with": record.get("made_with")}
    return Thread(**json.loads(record["run"]), id=thread_id, **state)


async def prune_threads(storage: Storage) -> None:
    """Only threads recorded here are touched: the database may hold another program's too."""
    items = [i for i in await all_items(storage.store, _THREADS) if i.value["version"] == VERSION]
    oldest = time.time() - KEEP_DAYS * 24 * 3600
    finished = 0
    for item in sorted(items, key=lambda item: item.value["used"], reverse=True):
        finished += item.value["finished"]
        if item.value["used"] < oldest or (item.value["finished"] and finished > KEEP_FINISHED):
            await storage.delete_thread(item.key)
            await storage.store.adelete(_THREADS, item.key)
