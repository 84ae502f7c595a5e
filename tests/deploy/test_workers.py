"""Two real workers under Aegra, with a real Postgres and Redis."""

import asyncio
import json

import httpx
import psutil
import pytest

from aurora_cot import Settings
from aurora_cot.batch.remote import connect
from aurora_cot.confidence import calibration
from aurora_cot.confidence.fits import Curve, Domain, Fit
from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.demo_store.pools import Pool, PoolEntry, write_added_pool
from aurora_cot.models import embedder
from benchmarks.batch_setup import add_up
from benchmarks.workers import (
    SETTINGS,
    UNCHECKED,
    batch_through_faults,
    pause,
    resume,
    right_rows,
    serving,
)
from tests.models.calls import served
from tests.support.scripted import ScriptedServer, error
from tests.support.workers import running_workers

pytestmark = pytest.mark.slow

QUESTION = {"question": "What is 6 plus 6?", "question_type": "sums"}


@pytest.fixture(scope="module")
def model():
    with ScriptedServer(add_up, delay=0.05) as server:
        yield server


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    (folder / "notes").mkdir()
    (folder / "notes/sums.md").write_text("Six plus six is twelve.", encoding="utf-8")
    kind = 'version = 1\n[types.sums]\ndescription = "Sums"\nanswer_format = "number"\nk = 1\n'
    (folder / "types.toml").write_text(kind, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def workers(model, folder):
    env = serving(model, folder / "home", folder / "notes")
    with running_workers(2, 4, env | {"AURORA_TYPES": str(folder / "types.toml")}) as running:
        yield running


async def ask(workers, question=QUESTION, times=1, **settings):
    async with connect(
        workers.url, Settings(**SETTINGS | UNCHECKED | settings, confirm=False)
    ) as invoke:
        return await asyncio.gather(*(invoke(question) for _ in range(times)))


def test_only_programs_on_this_machine_are_served(workers):
    processes = psutil.Process(workers.process.pid).children(recursive=True)
    sockets = [each for process in processes for each in process.net_connections()]
    listening = {"http://{}:{}".format(*each.laddr) for each in sockets if each.status == "LISTEN"}
    assert listening == {workers.url}
    assert workers.data.stat().st_mode & 0o077 == 0
    for headers in ({"Origin": "http://localhost:1"}, {"Host": "elsewhere.invalid"}):
        assert httpx.get(f"{workers.url}/info", headers=headers, trust_env=False).is_client_error


async def test_a_failed_run_gives_its_cause(workers, model, monkeypatch):
    with pytest.raises(InputError, match="Unknown question type 'riddle'"):
        await ask(workers, QUESTION | {"question_type": "riddle"})
    monkeypatch.setattr(model, "fault", lambda call: error(401, "Wrong key."))
    with pytest.raises(ModelError, match="needs a valid API key"):
        await ask(workers)


def test_a_batch_and_a_paused_question_outlive_a_worker_and_postgres(workers, tmp_path):
    thread, first = pause(workers)
    with workers.until_one_more("Application startup complete"):
        rows = batch_through_faults(workers, tmp_path, 40, victim=first)
    assert [(row["id"], row["answer"]) for row in rows] == right_rows(40)
    answer, second = resume(workers, thread)
    assert (answer, second != first) == ("42", True)


async def test_a_worker_that_starts_while_postgres_is_down_does_not_stop_the_other(workers):
    victim, other = workers.processes()
    with workers.until_one_more("Application startup complete"):
        workers.start_one_without_postgres(victim)
    assert other in workers.processes()
    [result] = await ask(workers)
    assert result["answer"] == "12"


async def test_every_worker_sees_a_new_source_pool_and_fit(workers, model, folder, monkeypatch):
    monkeypatch.setenv("AURORA_HOME", str(folder / "home"))
    reading = {"demonstrations": "pool", "evidence": "first", "hops": 0}
    await ask(workers, **reading)
    (folder / "notes/sums.md").write_text("Six plus six is a dozen.", encoding="utf-8")
    solved = PoolEntry(question="What is 1 plus 1?", answer="2", rationale="One and one.")
    with workers.restarting():
        write_added_pool("sums", "added", Pool(origin="model-written", entries=[solved]))

    [first] = await ask(workers, **reading)
    everywhere = Domain.around(embedder.embed([QUESTION["question"]]), least_similarity=0)
    key = {"model": served(model).identity, "question_type": "sums", "recipe": first["recipe"]}
    counts = {"answers": 40, "right": 20, "split_votes": 10}
    calibration.store(Fit(**key, **counts, curve=Curve(intercept=0, terms={}), domain=everywhere))

    before = workers.finished().keys()
    monkeypatch.setattr(model, "delay", 0.5)  # so that no worker can take them all
    results = await ask(workers, times=12, **reading)
    assert len({process for run, process in workers.finished().items() if run not in before}) == 2
    for result in results:
        assert "a dozen" in json.dumps(result)
        assert [each["question"] for each in result["demonstrations"]] == [solved.question]
        assert (result["calibrated"], result["confidence"]) == (True, 0.5)
