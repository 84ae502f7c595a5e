"""Each test searches the bytes of every stored file."""

import asyncio
import json
import re
import sqlite3
from contextlib import closing

import psycopg
import pytest

from aurora_cot.cli import threads
from aurora_cot.cli.forget import forget_each
from aurora_cot.knowledge.documents.index import index_path
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.home import USERS_TEXT, folder, home
from tests.support.command_line import aurora, flags
from tests.support.postgres import postgres_server
from tests.support.scripted import ScriptedServer


@pytest.fixture
def ask():
    def ask(word, *more):
        asked = aurora("ask", f"How many {word} are in 6 boxes of 7?", *flags(server), *more)
        return re.search(r"aurora resume (\w+)", asked.stderr)[1]

    with ScriptedServer(lambda prompt: "6 * 7 = 42. The answer is 42.") as server:
        yield ask


@pytest.fixture
def another_process():
    """It has the checkpoints open, as `aurora serve` has, so their log outlives a command."""
    asyncio.run(keep_run("nothing"))
    with closing(sqlite3.connect(home() / "checkpoints.sqlite")) as connection:
        connection.execute("SELECT * FROM checkpoints").fetchall()
        yield


async def keep_run(word, run_id=None):
    async with open_storage() as storage:
        return await feedback.keep_run(storage.store, "ada", {"question": word}, run_id=run_id)


def copies(word):
    files = (path for path in home().rglob("*") if path.is_file())
    return sum(path.read_bytes().count(word.encode()) for path in files)


def test_a_finished_thread_keeps_its_result_and_nothing_else(ask, another_process):
    thread = ask("quills", "--pause", "--instructions", "Be gnomic.")
    assert copies("quills") > 1 and copies("gnomic")
    result = json.loads(aurora("resume", thread, "--json").stdout)
    assert (copies("quills"), copies("gnomic")) == (1, 0)
    assert json.loads(aurora("resume", thread, "--json").stdout) == result


@pytest.mark.parametrize("how", ["--pause", "--yes"])
def test_a_forgotten_thread_is_gone_with_its_review_and_the_others_stay(how, ask, another_process):
    gone, kept = ask("quills", how), ask("nibs", "--pause")
    asyncio.run(keep_run("quills", gone))
    (folder("wikis") / "cache.sqlite").write_bytes(b"quills")
    aurora("forget", gone)
    assert copies("quills") == 0
    assert "There is no thread" in aurora("resume", gone, exit_code=2).stderr
    assert json.loads(aurora("resume", kept, "--json").stdout)["answer"] == "42"


def test_a_folder_that_was_deleted_is_forgotten_with_the_threads_that_read_it(tmp_path):
    async def asked_of(root):
        async with open_storage() as storage:
            thread = threads.Thread({"question": f"{root.name} secret"}, {"sources": [str(root)]})
            await threads.save_thread(storage, thread)

    for root in (tmp_path.resolve() / "lease", tmp_path.resolve() / "menu"):
        index_path(root).write_text(f"{root.name} secret", encoding="utf-8")
        asyncio.run(asked_of(root))
    assert "threads that read it (1)" in aurora("forget", tmp_path / "lease").stderr
    assert (copies("lease secret"), copies("menu secret")) == (0, 2)


def test_everything_is_forgotten_but_the_calibration(ask, another_process):
    ask("quills", "--pause"), ask("quills"), asyncio.run(keep_run("quills"))
    for name in (*USERS_TEXT, "calibration"):
        (folder(name) / "0123456789abcdef.json").write_text("quills", encoding="utf-8")
    aurora("forget", "--all")
    assert copies("quills") == 1
    assert any(folder("calibration").iterdir())


@pytest.mark.parametrize("more", [["--all"], ["0123456789ab"], [""], ["caf\udce9"]])
def test_a_mistaken_command_removes_nothing(more, ask):
    aurora("forget", ask("quills"), *more, exit_code=2)
    aurora("forget", exit_code=2)
    assert copies("quills") == 1


async def test_a_thread_that_is_running_is_not_forgotten():
    run_id = await keep_run("quills")
    async with open_storage() as storage, storage.lock_thread(run_id):
        with pytest.raises(RuntimeError, match="Another process is running"):
            await forget_each([run_id])
    assert copies("quills") == 1


@pytest.mark.slow
def test_postgres_keeps_no_forgotten_text_in_its_tables_files(ask, monkeypatch):
    def in_tables(word):
        query = """SELECT pg_read_binary_file(pg_relation_filepath(oid)) FROM pg_class
                   WHERE oid >= 16384 AND relkind IN ('r', 't', 'i')"""
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CHECKPOINT")
            return any(word.encode() in content for (content,) in connection.execute(query))

    ask("inks")
    with postgres_server() as new_database:
        monkeypatch.setenv("AURORA_DATABASE_URL", url := new_database())
        gone, _ = ask("quills", "--pause"), ask("nibs", "--pause")
        assert in_tables("quills")
        aurora("forget", gone)
        assert (in_tables("quills"), in_tables("nibs")) == (False, True)
        aurora("forget", "--all")
        assert not in_tables("nibs") and copies("inks") == 0
