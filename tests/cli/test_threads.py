import time

import pytest
from langgraph.checkpoint.base import empty_checkpoint

from aurora_cot.cli import threads
from aurora_cot.core.errors import InputError
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage


async def checkpoint(storage, thread_id):
    config = {"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}}
    await storage.checkpointer.aput(config, empty_checkpoint(), {}, {})


async def add_thread(storage, thread_id, finished):
    await checkpoint(storage, thread_id)
    await threads.save_thread(storage, threads.Thread({}, {}, thread_id, finished))


async def checkpointed(storage):
    saved = storage.checkpointer.alist(None)
    return {each.config["configurable"]["thread_id"] async for each in saved}


async def test_old_threads_go_but_stored_runs_and_other_programs_threads_stay(monkeypatch):
    async with open_storage() as storage:
        await add_thread(storage, "old", finished=False)
        await checkpoint(storage, "another program's")
        await feedback.keep_run(storage.store, "ada", {"answer": "4"})
        later = time.time() + (threads.KEEP_DAYS + 1) * 24 * 3600
        monkeypatch.setattr(time, "time", lambda: later)
        await add_thread(storage, "new", finished=True)
        await threads.prune_threads(storage)
        assert await checkpointed(storage) == {"new", "another program's"}
        assert len(await feedback.list_runs(storage.store, "ada")) == 1
        with pytest.raises(InputError, match="kept for 30 days"):
            await threads.load_thread(storage, "old")


async def test_many_finished_threads_push_out_each_other_but_no_paused_one(monkeypatch):
    monkeypatch.setattr(threads, "KEEP_FINISHED", 2)
    async with open_storage() as storage:
        await add_thread(storage, "paused", finished=False)
        for name in "abcd":
            await add_thread(storage, name, finished=True)
        await threads.prune_threads(storage)
        assert await checkpointed(storage) == {"paused", "c", "d"}
