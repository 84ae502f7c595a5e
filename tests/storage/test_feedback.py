import pytest
from langgraph.store.memory import InMemoryStore

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.home import home


@pytest.fixture
def store():
    return InMemoryStore()


async def test_an_owner_reaches_only_their_own_runs(store):
    run_id = await feedback.keep_run(store, "ada", {"answer": "4"}, "agree")
    for other in ("ad", "ada.b", "%", "*", ""):
        assert await feedback.get_run(store, other, run_id) is None
        assert await feedback.list_runs(store, other) == []
        await feedback.delete_run(store, other, run_id)
        await feedback.keep_run(store, other, {"answer": "5"}, "disagree", run_id)
    [run] = await feedback.list_runs(store, "ada")
    assert (run.id, run.result, run.verdict) == (run_id, {"answer": "4"}, "agree")


async def test_the_operator_lists_every_run_however_many(store):
    for number in range(700):
        await feedback.keep_run(store, f"visitor {number % 7}", {"number": number})
    runs = await feedback.list_all_runs(store)
    assert {run.result["number"] for run in runs} == set(range(700))
    assert runs[0].created > runs[-1].created


async def test_keeping_a_run_again_or_judging_it_keeps_its_id_and_date(store):
    run_id = await feedback.keep_run(store, "ada", {"answer": "4"})
    first = await feedback.get_run(store, "ada", run_id)
    await feedback.keep_run(store, "ada", {"answer": "5"}, "uncertain", run_id)
    assert await feedback.list_runs(store, "ada") == [
        feedback.StoredRun(run_id, {"answer": "5"}, "uncertain", first.created)
    ]


async def test_an_unknown_verdict_is_refused(store):
    with pytest.raises(InputError, match="not 'maybe'"):
        await feedback.keep_run(store, "ada", {}, "maybe")


async def test_a_newer_record_is_never_overwritten(store):
    run_id = await feedback.keep_run(store, "ada", {})
    [item] = await store.asearch(())
    await store.aput(item.namespace, run_id, {"version": 2})
    with pytest.raises(AuroraError, match="format version 2"):
        await feedback.keep_run(store, "ada", {}, run_id=run_id)
    assert (await store.aget(item.namespace, run_id)).value == {"version": 2}


async def test_a_deleted_run_is_gone_from_the_disk_while_the_store_is_still_open():
    def on_disk():
        return any(b"my private matter" in path.read_bytes() for path in home().iterdir())

    async with open_storage() as storage:
        result = {"question": "my private matter " * 1000}
        run_id = await feedback.keep_run(storage.store, "ada", result)
        await feedback.keep_run(storage.store, "ada", result, "agree", run_id)
        assert on_disk()
        await feedback.delete_run(storage.store, "ada", run_id)
        assert not on_disk()
