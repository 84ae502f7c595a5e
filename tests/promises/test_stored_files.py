"""What a release's commands left in the home and beside it. `storing.py` made it."""

import asyncio
import csv
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from aurora_cot import Recipe, build_graph
from aurora_cot.core.state import Result
from aurora_cot.models import Model, ModelOptions
from aurora_cot.storage import feedback
from aurora_cot.storage.database import all_items, open_storage
from aurora_cot.testing import ScriptedModel
from tests.promises.scenes import PENS, SUM
from tests.support.command_line import aurora
from tests.support.scripted import ScriptedServer

AS_BEGUN = ["--samples", 2, "--demonstrations", "none", "--type", "arithmetic"]
second_release = pytest.mark.parametrize("release", ["94830eb"])


@pytest.fixture
def server(stored):
    """A model's name holds a digest of its address, so the files are moved to this one's port."""
    with ScriptedServer(lambda prompt: SUM) as server:
        urls = stored["server"], server.url
        old, new = (Model("openai:scripted", ModelOptions(base_url=url)).identity for url in urls)
        for path in Path().rglob("*.json"):
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        for path in Path().rglob("*.journal"):
            with closing(sqlite3.connect(path)) as journal, journal:
                journal.execute("UPDATE batch SET identity = replace(identity, ?, ?)", (old, new))
        server.flags = ["--model", "openai:scripted", "--base-url", server.url]
        yield server


def resume(thread, server, *more):
    return json.loads(aurora("resume", thread, "--json", "--base-url", server.url, *more).stdout)


async def in_store(read, *arguments):
    async with open_storage() as storage:
        return await read(storage.store, *arguments)


def test_a_paused_thread_goes_on(stored, server):
    result = resume(stored["threads"]["paused"], server)
    assert (result["answer"], result["question_type"]) == ("42", "arithmetic")


def test_a_finished_thread_gives_its_result_before_and_after_its_checkpoints_go(stored, server):
    thread = stored["threads"]["finished"]
    result = resume(thread, server)
    assert (result.keys(), result["answer"], server.count) == (
        Result.__annotations__.keys(),
        "42",
        0,
    )
    assert "42" in aurora("resume", thread).stdout
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("aurora_cot.cli.threads.KEEP_DAYS", 10**6)
        aurora("ask", PENS["question"], *server.flags, *AS_BEGUN)
    with closing(sqlite3.connect("home/checkpoints.sqlite")) as database:
        assert (thread,) not in database.execute("SELECT thread_id FROM checkpoints")
    assert resume(thread, server) == result


def test_a_stored_run_has_every_key_and_the_pages_signing_key_is_gone(stored):
    [run] = asyncio.run(in_store(feedback.list_runs, "ada"))
    assert run.result.keys() == Result.__annotations__.keys()
    assert (run.result["answer_status"], run.verdict) == ("answered", "agree")
    assert asyncio.run(in_store(all_items, ("aurora", "page"))) == []


@second_release
def test_a_review_that_was_made_stands_and_one_that_waits_can_be_made(stored, server):
    assert json.loads(aurora("feedback").stdout.splitlines()[0])["question"] == PENS["question"]
    [review] = asyncio.run(in_store(feedback.list_runs, "terminal"))
    assert (review.verdict, review.correction) == ("disagree", "43")
    result = resume(stored["threads"]["waiting"], server, "--accept")
    assert (result["answer"], result["answer_review"]["verdict"], server.count) == (
        "42",
        "accept",
        0,
    )


@pytest.mark.parametrize("source", [[], ["--source", "wikipedia"]])
@pytest.mark.parametrize("out", ["out.csv", "out.jsonl"])
def test_a_batch_asks_only_for_the_row_that_it_lacks(out, source, server):
    """Arithmetic consults no source. Both releases named Wikipedia unasked."""
    before = Path(out).read_text(encoding="utf-8-sig").splitlines()
    aurora("batch", "few.csv", "-o", out, *server.flags, *AS_BEGUN, *source)
    assert server.count and all("in 4 boxes" in prompt for prompt in server.prompts)
    with Path(out).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file) if out.endswith("csv") else map(json.loads, file))
    assert [row["answer"] for row in rows] == ["42"] * 3
    assert Path(out).read_text(encoding="utf-8-sig").splitlines()[:2] == before[:2]


def test_a_batch_still_refuses_other_choices(server):
    refused = aurora(
        "batch", "few.csv", "-o", "out.csv", *server.flags, *AS_BEGUN, "--set", "k=1", exit_code=2
    )
    assert "settings.k was null" in refused.stderr


@pytest.mark.slow
def test_an_evaluation_is_scored_and_an_unfinished_one_asks_only_what_it_lacks(server):
    [finished] = json.loads(aurora("eval", "finished", "--json").stdout)["methods"].values()
    assert (finished["accuracy"]["value"], server.count) == (0.5, 0)
    gone_on = aurora("eval", "few.csv", "-o", "unfinished", "--json", *server.flags, *AS_BEGUN)
    assert server.count and all("in 4 boxes" in prompt for prompt in server.prompts)
    [method] = json.loads(gone_on.stdout)["methods"].values()
    assert (method["left"], method["accuracy"]["value"]) == (0, pytest.approx(2 / 3, abs=0.001))


@pytest.mark.slow
def test_a_fit_holds_for_its_recipe_and_lapses_with_a_notice_under_another(server, release):
    def ask(*more):
        flags = *server.flags, "--type", "arithmetic", "--json"
        return aurora("ask", "How many pens are in 9 boxes of 7?", *flags, *more)

    default, other = ask(), ask("--temperature", 0.2)
    # The first release asked for no program beside prose, so its recipe is no longer the default.
    assert json.loads(default.stdout)["calibrated"] is (release == "94830eb")
    assert not json.loads(other.stdout)["calibrated"]
    assert (default.stderr + other.stderr).count("Your calibration is not used") == 1


@second_release
def test_a_recipe_keeps_what_its_author_chose_and_follows_todays_defaults(stored):
    graph = build_graph(ScriptedModel(default=SUM), recipe="recipe.json")
    differences = Recipe.of(graph).compare(Recipe.of(build_graph(ScriptedModel())))
    assert differences.keys() == {"settings.samples", "prompts.baseline"}
    assert graph.invoke(PENS)["answer"] == "42"
