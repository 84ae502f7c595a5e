import asyncio
import json
import os
import re
import shutil
import threading
from contextlib import ExitStack

import pytest

from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.home import folder, home
from tests.support.command_line import RATIONALE, aurora, finished, flags, pens, started, wait_until
from tests.support.parts import ROOT
from tests.support.postgres import postgres_server
from tests.support.scripted import ScriptedServer, error

QUESTION = "How many pens are in 6 boxes of 7?"


@pytest.fixture
def server():
    with ScriptedServer(pens) as server:
        yield server


def pause(*arguments):
    return json.loads(aurora("ask", QUESTION, "--pause", "--json", *arguments).stdout)["thread_id"]


def resume(*arguments):
    return json.loads(aurora("resume", "--json", *arguments).stdout)


def thread_in(progress):
    return re.search(r"aurora resume (\w+)", progress)[1]


def test_a_paused_run_survives_a_bad_type_and_is_then_corrected(server):
    paused = json.loads(aurora("ask", QUESTION, "--pause", "--json", *flags(server)).stdout)
    thread = paused.pop("thread_id")
    assert "open" in paused.pop("choices")
    assert paused == {"question": QUESTION, "question_type": "arithmetic"}
    assert "choose one of" in aurora("resume", thread, "--type", "sums", exit_code=2).stderr
    assert server.count == 1
    assert resume(thread, "--type", "open")["question_type"] == "open"


def test_a_finished_run_is_printed_again_for_nothing_and_keeps_its_type(server):
    out = aurora("ask", QUESTION, "--pause", *flags(server)).stdout
    thread = re.match(r"thread_id: (\w+)", out)[1]
    result = resume(thread)
    paid = server.count
    assert resume(thread) == result
    assert "has finished" in aurora("resume", thread, "--type", "open", exit_code=2).stderr
    assert server.count == paid == result["usage"]["calls"]


@pytest.mark.parametrize("thread", ["0123456789ab", "", "caf\udce9"])
def test_an_unknown_thread_is_bad_input(thread):
    assert "There is no thread" in aurora("resume", thread, exit_code=2).stderr


def test_a_run_keeps_its_own_setup_in_another_folder_and_shell(server, tmp_path, monkeypatch):
    shutil.copy(ROOT / "tests/formats/types-v1.toml", tmp_path / "types.toml")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    thread = pause(
        *("--model", "openai:mine", "--source", "none", "--demonstrations", "none"),
        *("--types", "types.toml", "--samples", 2, "--extra-body", '{"top_k": 3}'),
    )
    monkeypatch.chdir(home())
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/other")
    monkeypatch.setenv("AURORA_BASE_URL", f"{server.url}/other")
    monkeypatch.setenv("AURORA_MODEL", "openai:other")
    server.fault = lambda call: error(404, "Wrong address") if "other" in call.path else None
    result = resume(thread, "--type", "triage")
    assert (result["question_type"], len(result["rationales"])) == ("triage", 2)
    assert {(body["model"], body["top_k"]) for body in server.requests} == {("mine", 3)}


@pytest.mark.parametrize("failing", ["Classify", "Revise"])
def test_a_failed_run_goes_on_from_the_step_that_failed(server, failing):
    server.fault = lambda call: error(401, "Bad key") if call.prompt.startswith(failing) else None
    thread = thread_in(aurora("ask", QUESTION, *flags(server), exit_code=1).stderr)
    server.fault = None
    assert resume(thread)["votes"] == {"42": 5}
    assert sum(prompt.startswith(QUESTION) for prompt in server.prompts) == 5


def test_a_type_that_comes_too_late_is_refused_not_ignored(server):
    server.fault = lambda call: error(401, "Bad key") if call.number > 1 else None
    thread = thread_in(aurora("ask", QUESTION, *flags(server), exit_code=1).stderr)
    outcome = aurora("resume", thread, "--type", "open", exit_code=2)
    assert "already under way as arithmetic" in outcome.stderr


def test_a_killed_run_pays_only_for_the_calls_that_were_cut_off(server, tmp_path):
    async def saved_revisions():
        async with open_storage() as storage:
            saved = await storage.checkpointer.aget_tuple({"configurable": {"thread_id": thread}})
        return sum(channel == "revised" for _, channel, _ in saved.pending_writes)

    server.fault = lambda call: call.hang() if call.number > 10 else None
    with started("ask", QUESTION, *flags(server)) as ask:
        thread = thread_in(ask.stderr.readline())
        wait_until(lambda: server.count == 12 and asyncio.run(saved_revisions()) == 3)
    server.fault = None
    out, _ = finished("resume", thread, "--json", cwd=tmp_path)
    assert json.loads(out)["votes"] == {"42": 5}
    assert server.count == 12 + 2


def test_with_postgres_a_run_paused_on_one_machine_is_resumed_on_another(
    server, tmp_path, monkeypatch
):
    with postgres_server() as new_database:
        monkeypatch.setenv("AURORA_DATABASE_URL", new_database())
        thread = pause(*flags(server))
        elsewhere = os.environ | {"AURORA_HOME": str(tmp_path / "elsewhere")}
        out, _ = finished("resume", thread, "--json", env=elsewhere)
        assert json.loads(out) == resume(thread)
    assert json.loads(out)["reply"] == RATIONALE
    assert server.count == 12
    assert not list(tmp_path.rglob("*.sqlite"))


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_second_resume_of_a_running_thread_is_refused_and_pays_nothing(
    server, database, monkeypatch
):
    go_on = threading.Event()

    def hold(call):
        go_on.wait(120)

    with ExitStack() as stack:
        stack.callback(go_on.set)
        if database == "postgres":
            monkeypatch.setenv("AURORA_DATABASE_URL", stack.enter_context(postgres_server())())
        thread = pause(*flags(server))
        server.fault = hold
        with started("resume", thread, "--json") as first:
            wait_until(lambda: server.active)
            server.fault = None
            assert "Another process is running" in aurora("resume", thread, exit_code=1).stderr
            go_on.set()
            result = json.loads(first.communicate()[0])
        assert resume(thread) == result
    assert (result["answer"], server.count) == ("42", result["usage"]["calls"])


def test_no_key_is_stored_or_printed_and_resuming_asks_for_it(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "opensesame-environment")
    extra = ["--extra-body", '{"gateway": {"api_key": "opensesame-body"}}']
    paused = aurora("ask", QUESTION, "--pause", *flags(server), *extra)
    thread = thread_in(paused.stderr)
    assert "--extra-body may have held a key" in aurora("resume", thread, exit_code=2).stderr
    resumed = aurora("resume", thread, *extra)
    assert server.requests[-1]["gateway"] == {"api_key": "opensesame-body"}
    assert "opensesame" not in paused.output + resumed.output + aurora("resume", thread).output
    assert not any(b"opensesame" in file.read_bytes() for file in home().glob("*.*"))


def test_a_thread_and_a_run_stored_by_version_1_still_open(server):
    async def stored_runs():
        async with open_storage() as storage:
            return await feedback.list_runs(storage.store, "ada")

    for name in ("checkpoints", "store"):
        shutil.copy(ROOT / f"tests/formats/{name}-v1.sqlite", folder() / f"{name}.sqlite")
    assert resume("af232a1e0c93", "--base-url", server.url)["votes"] == {"42": 2}
    [run] = asyncio.run(stored_runs())
    assert (run.result["answer"], run.verdict) == ("42", "agree")


def test_a_run_goes_on_under_changed_prompts_and_says_so(server, monkeypatch):
    unchanged, changed = pause(*flags(server)), pause(*flags(server))
    assert "other prompts" not in aurora("resume", unchanged).stderr
    monkeypatch.setattr("aurora_cot.nodes.fingerprint.digest", lambda recipe: "after an upgrade")
    outcome = aurora("resume", changed, "--json")
    assert "other prompts" in outcome.stderr and json.loads(outcome.stdout)["answer"] == "42"
