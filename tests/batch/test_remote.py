import asyncio
import socket

import pytest
from click.testing import CliRunner

from aurora_cot.batch.lines import read_output
from aurora_cot.batch.remote import connect
from aurora_cot.cli import main
from aurora_cot.core.settings import Settings
from benchmarks.batch_setup import add_up, batch_arguments, write_sums
from tests.support.agent_server import running_agent_server
from tests.support.command_line import aurora, wait_until
from tests.support.scripted import ScriptedServer, error

pytestmark = pytest.mark.slow

SETTINGS = (
    "--preset",
    "paper",
    "--type",
    "arithmetic",
    "--demonstrations",
    "none",
    "--samples",
    "2",
)


@pytest.fixture(scope="module")
def model():
    with ScriptedServer(add_up) as server:
        yield server


@pytest.fixture(scope="module")
def agent_server(model):
    env = {"AURORA_MODEL": "openai:scripted", "AURORA_BASE_URL": model.url, "AURORA_SOURCE": "none"}
    with running_agent_server(env) as url:
        yield url


@pytest.fixture
def questions(tmp_path):
    return write_sums(tmp_path / "sums.csv", 3)


@pytest.fixture
def batch(questions, tmp_path):
    def batch(url):
        out = tmp_path / "remote.jsonl"
        run = CliRunner().invoke(
            main, ["batch", str(questions), "-o", str(out), "--server", url, *SETTINGS]
        )
        return run, list(read_output(out)) if out.exists() else []

    return batch


def test_an_agent_server_gives_the_rows_that_a_local_run_gives(
    batch, agent_server, model, questions, tmp_path
):
    run, remote = batch(agent_server)
    assert run.exit_code == 0, run.stderr
    out = tmp_path / "local.jsonl"
    CliRunner().invoke(main, batch_arguments(questions, out, model.url, *SETTINGS))
    assert [line["votes"] for line in remote] == [{"2": 2}, {"4": 2}, {"6": 2}]
    assert [line | {"usage": 0} for line in remote] == [
        line | {"usage": 0} for line in read_output(out)
    ]


def test_a_question_that_the_server_refuses_is_a_failed_row(batch, agent_server, questions):
    text = "question,question_type\nWhat is 1 plus 1?,riddle\nWhat is 2 plus 2?,\n"
    questions.write_text(text, encoding="utf-8")
    run, (refused, answered) = batch(agent_server)
    assert (run.exit_code, answered["answer"]) == (1, "4")
    assert "Unknown question type 'riddle'" in refused["error"]


async def test_a_cancelled_question_stops_its_run_on_the_server(agent_server, model, monkeypatch):
    monkeypatch.setattr(model, "fault", lambda call: call.hang())
    async with connect(agent_server, Settings(demonstrations="none", samples=1)) as invoke:
        task = asyncio.create_task(invoke({"question": "Why?", "question_type": "arithmetic"}))
        await asyncio.to_thread(wait_until, lambda: model.active)
        task.cancel()
        assert await asyncio.to_thread(model.hung_up.wait, 30)


def test_the_servers_unusable_model_stops_the_batch(batch, agent_server, model, monkeypatch):
    monkeypatch.setattr(model, "fault", lambda call: error(401, "Wrong key."))
    run, rows = batch(agent_server)
    assert (run.exit_code, rows, "Stopped with 3 not asked" in run.stderr) == (1, [], True)


def test_an_address_without_the_graph_stops_the_batch(batch, agent_server):
    run, rows = batch(f"{agent_server}/elsewhere")
    assert (run.exit_code, rows, "no graph named 'aurora'" in run.stderr) == (1, [], True)


def test_a_server_that_is_down_stops_the_batch(batch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        run, rows = batch(f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert (run.exit_code, rows, "Cannot reach" in run.stderr) == (1, [], True)


@pytest.mark.parametrize(
    "address", ["{}", "ftp://{}", "http://me:hunter2@{}", "http://{}?k=hunter2"]
)
def test_an_address_that_is_no_url_or_holds_a_key_is_refused(batch, model, address):
    run, _ = batch(address.format(model.url.removeprefix("http://")))
    assert (run.exit_code, "hunter2" in run.stderr) == (2, False)


def test_eval_scores_each_method_on_an_agent_server(agent_server, model, tmp_path):
    table, run = tmp_path / "gold.csv", tmp_path / "run"
    table.write_text(
        "question,answer\nWhat is 1 plus 1?,2\nWhat is 2 plus 2?,5\n", encoding="utf-8"
    )
    methods = ("-m", "zero-shot-cot", "-m", "auto:demonstrations=none", "--type", "arithmetic")
    before = model.count
    printed = aurora("eval", table, "-o", run, "--server", agent_server, *methods).stdout
    assert printed.count("1/2") == 2
    assert model.count - before == 2 * 1 + 2 * 2
