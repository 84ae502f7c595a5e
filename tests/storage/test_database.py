import asyncio
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.home import folder
from tests.support.postgres import PASSWORD, free_port, postgres_server

KEEP_TEN_RUNS = """
import asyncio, sys
from aurora_cot.storage import feedback
from aurora_cot.storage import database

async def main():
    async with database.open_storage() as opened:
        for number in range(10):
            await feedback.keep_run(opened.store, "ada", {"number": number})

print("ready", flush=True)
sys.stdin.read()
asyncio.run(main())
"""


@pytest.fixture(scope="module")
def new_database():
    with postgres_server() as new_database:
        yield new_database


@pytest.fixture(params=["sqlite", "postgres"])
def either_database(request, monkeypatch):
    if request.param == "postgres":
        monkeypatch.setenv("AURORA_DATABASE_URL", request.getfixturevalue("new_database")())


async def stored_results():
    async with open_storage() as storage:
        return [run.result for run in await feedback.list_all_runs(storage.store)]


async def test_any_text_is_there_after_reopening(either_database):
    result = {"question": "Größe\x00 of 東京\udcff?"}
    async with open_storage() as storage:
        await feedback.keep_run(storage.store, "ada", result)
    assert await stored_results() == [result]


async def test_unfinished_runs_are_listed_apart_until_they_end(either_database):
    async with open_storage() as storage:
        await feedback.keep_run(storage.store, "ada", {"question": "done"})
        run_id = await feedback.keep_run(storage.store, "ada", {}, progress={"step": 2})
        [waiting] = await feedback.list_runs(storage.store, "ada", unfinished=True)
        assert (waiting.id, waiting.progress) == (run_id, {"step": 2})
        await feedback.keep_run(storage.store, "ada", {}, run_id=run_id)
        assert await feedback.list_runs(storage.store, "ada", unfinished=True) == []


def test_processes_that_start_together_on_an_empty_database_lose_nothing(either_database):
    command = [sys.executable, "-c", KEEP_TEN_RUNS]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen(command, **pipes) for _ in range(3)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert len(asyncio.run(stored_results())) == 30


@pytest.mark.parametrize("name", ["checkpoints.sqlite", "store.sqlite"])
async def test_a_newer_file_is_refused_and_left_alone(name):
    path = folder() / name
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(AuroraError, match=f"{name} has format version 99.*upgrade"):
        await stored_results()
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["checkpoints.sqlite", "store.sqlite"])
async def test_a_damaged_file_is_named_and_left_alone(name):
    (folder() / name).write_bytes(b"not a database" * 100)
    with pytest.raises(AuroraError, match=f"{name} is damaged.*move it away"):
        await stored_results()
    assert (folder() / name).read_bytes() == b"not a database" * 100


@pytest.mark.parametrize(
    ("limit", "cause"), [("max_page_count = 1", "disk is full"), ("query_only = ON", "readonly")]
)
async def test_a_write_that_cannot_be_made_is_explained_and_harms_no_stored_run(limit, cause):
    with pytest.raises(AuroraError, match=f"Cannot write to .*{cause}.*AURORA_HOME"):
        async with open_storage() as storage:
            await feedback.keep_run(storage.store, "ada", {"question": "first"})
            await storage.store.conn.executescript(f"PRAGMA {limit}")
            await feedback.keep_run(storage.store, "ada", {"question": "long" * 10_000})
    assert await stored_results() == [{"question": "first"}]


async def test_a_reader_that_outlasts_a_save_costs_only_that_save():
    async with open_storage() as storage:
        await storage.store.conn.executescript("PRAGMA busy_timeout = 20")
        with closing(sqlite3.connect(folder() / "store.sqlite")) as reader:
            reader.executescript("BEGIN; SELECT * FROM store")
            with pytest.raises(AuroraError, match="Another process keeps"):
                await feedback.keep_run(storage.store, "ada", {"question": "first"})
        await feedback.keep_run(storage.store, "ada", {"question": "second"})
    assert await stored_results() == [{"question": "second"}]


async def test_a_thread_is_locked_alone_and_only_while_it_runs(either_database):
    async with open_storage() as one, open_storage() as other:
        async with one.lock_thread("a"), other.lock_thread("b"):
            with pytest.raises(AuroraError, match="running thread a"):
                await other.lock_thread("a").__aenter__()
        async with other.lock_thread("a"):
            pass


async def test_a_step_is_saved_whole_or_not_at_all():
    config = {"configurable": {"thread_id": "t", "checkpoint_ns": "", "checkpoint_id": "c"}}
    with pytest.raises(AuroraError, match="disk is full"):
        async with open_storage() as storage:
            await storage.checkpointer.conn.executescript("PRAGMA max_page_count = 1")
            writes = [("short", "fits"), ("long", "does not" * 10_000)]
            await storage.checkpointer.aput_writes(config, writes, "task")
    with closing(sqlite3.connect(folder() / "checkpoints.sqlite")) as connection:
        assert connection.execute("SELECT * FROM writes").fetchall() == []


async def test_a_home_that_cannot_be_created_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AURORA_HOME", str(tmp_path / "file" / "home"))
    with pytest.raises(AuroraError, match="set AURORA_HOME to a writable folder"):
        await stored_results()


async def test_a_newer_postgres_database_is_refused(new_database, monkeypatch):
    url = new_database()
    monkeypatch.setenv("AURORA_DATABASE_URL", url)
    await stored_results()
    with psycopg.connect(url) as connection:
        connection.execute("UPDATE aurora_format SET version = 99")
    with pytest.raises(AuroraError, match="format version 99"):
        await stored_results()


async def test_a_wrong_password_is_reported_but_not_shown(new_database, monkeypatch):
    monkeypatch.setenv("AURORA_DATABASE_URL", new_database().replace(PASSWORD, "battery-staple"))
    with pytest.raises(AuroraError, match="authentication failed") as raised:
        await stored_results()
    assert "battery-staple" not in str(raised.value)


async def test_an_unreachable_postgres_is_one_sentence(monkeypatch):
    monkeypatch.setenv("AURORA_DATABASE_URL", f"postgresql://a:{PASSWORD}@127.0.0.1:{free_port()}")
    with pytest.raises(AuroraError, match=r"^Cannot use the Postgres .*AURORA_DATABASE_URL\.$"):
        await stored_results()


@pytest.mark.parametrize(
    "url",
    [
        "mysql://a:staple@127.0.0.1/db",
        "postgresql://a:battery@staple@127.0.0.1/db",
        "postgresql://a:staple/battery@127.0.0.1/db",
        "postgresql://a:100%staple@127.0.0.1/db",
    ],
)
async def test_a_malformed_url_is_refused_without_quoting_it(url, monkeypatch):
    monkeypatch.setenv("AURORA_DATABASE_URL", url)
    with pytest.raises(InputError, match="must look like") as raised:
        await stored_results()
    assert "staple" not in str(raised.value)


async def test_postgres_without_its_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("AURORA_DATABASE_URL", "postgresql://127.0.0.1/db")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(AuroraError, match="'postgres' extra"):
        await stored_results()


def test_a_write_that_was_cancelled_before_its_commit_leaves_no_lock():
    async def half_written():
        async with open_storage() as storage:
            cursor = await storage.checkpointer.conn.cursor()
            await cursor.execute("DELETE FROM writes")
            return cursor  # as a cancelled task's traceback holds it

    with closing(sqlite3.connect(folder() / "checkpoints.sqlite", timeout=0)) as other:
        held = asyncio.run(half_written())
        other.execute("BEGIN IMMEDIATE")
        assert other.in_transaction and held
