import asyncio
import gc
import json
import weakref

import pytest

from aurora_cot.storage import feedback
from aurora_cot.web.page import sessions
from tests.web.page.visitor import Visitor, page_app


async def keep(ann, *question):
    return await ann.ask(*question, keep=True)


async def test_unticked_neither_the_run_nor_its_feedback_is_stored(ann, store):
    await ann.ask()
    await ann.press("verdict", verdict="agree", keep=False)
    assert await feedback.list_all_runs(store) == []


async def test_feedback_with_the_box_ticked_stores_a_finished_run(ann):
    await ann.ask()
    await ann.press("verdict", verdict="disagree", right_answer=" 13 ", keep=True)
    assert [(run.verdict, run.correction) for run in await ann.stored()] == [("disagree", "13")]


@pytest.mark.parametrize("ended", [False, True])
async def test_an_untick_holds_whenever_it_arrives(ann, ended):
    earlier = await keep(ann, "Five and seven?")
    await (ann.ask if ended else ann.start)(keep=True)
    await ann.press("choice", keep=False)
    assert [run.id for run in await ann.stored()] == [earlier.id]


async def test_a_tick_counts_for_the_pages_run_and_no_other(ann):
    await ann.ask("Five and seven, privately?", steps=1)
    await ann.start()
    kept = await ann.press("choice", keep=True)
    assert [run.id for run in await ann.stored()] == [kept.id]


async def test_disagreeing_again_keeps_the_right_answer(ann):
    await keep(ann)
    await ann.press("verdict", verdict="disagree", right_answer="13")
    await ann.press("verdict", verdict="disagree", replaces="13")
    assert [run.correction for run in await ann.stored()] == ["13"]
    await ann.press("verdict", verdict="agree", replaces="13")
    assert [run.correction for run in await ann.stored()] == [None]


@pytest.mark.parametrize("stale", [{"verdict": "agree"}, {"right_answer": "14"}])
async def test_a_tab_that_has_not_seen_a_right_answer_is_told_of_it(ann, stale):
    await keep(ann)
    await ann.press("verdict", verdict="disagree", right_answer="13")
    assert "“13”" in await ann.press("verdict", status=400, **{"verdict": "disagree", **stale})
    assert [run.correction for run in await ann.stored()] == ["13"]


async def test_a_follow_up_stores_no_earlier_question_unless_the_visitor_says_so(ann, puppet):
    puppet.script(restate="What is twice six?")
    await ann.ask("Six and six, privately?")
    await ann.press("follow-up", question="And doubled?", keep=True)
    await ann.press("verdict", verdict="agree", keep=True)
    assert await ann.stored() == []
    assert "Store it with them" in await ann.sees("#kept")
    await ann.press("store")
    assert len(await ann.stored()) == 2


async def test_deleting_a_question_deletes_the_follow_ups_that_quote_it(
    ann, puppet, engines, store
):
    puppet.script(restate="What is twice six?")
    twin = await keep(ann)
    first = await keep(ann)
    for _ in range(2):
        await ann.press("follow-up", question="And doubled?", keep=True)
    again = await ann.after_restart(engines, store)
    assert "The 2 stored follow-ups" in (await again.view(run="", tab="stored"))["html"]
    await again.post(f"runs/{first.id}/delete")
    assert [run.id for run in await again.stored()] == [twin.id]


async def test_a_run_that_another_process_removed_is_not_stored_again(ann, store):
    await keep(ann)
    await feedback.delete_run(store, ann.secret, ann.id)
    await ann.press("verdict", status=404, verdict="agree", keep=True)
    assert await ann.stored() == []


async def test_a_store_that_fails_costs_no_answer(ann, store, monkeypatch):
    monkeypatch.setattr(type(store), "aput", None)
    await keep(ann)
    assert await ann.sees(".headline") == "12"
    assert "could not be stored" in await ann.sees("#kept")


async def test_an_unfinished_run_cannot_be_judged_or_downloaded(ann):
    await ann.ask(steps=1)
    assert "finish the run" in await ann.press("verdict", status=400, verdict="agree", keep=True)
    assert (await ann.download("json")).status_code == 404


async def test_a_stored_run_looks_the_same_after_a_restart(ann, engines, store):
    await keep(ann)
    await ann.press("verdict", verdict="disagree", keep=False)
    again = await Visitor.arrive(page_app(engines, store), ann.web.cookies)
    assert (await again.view(run=ann.id))["html"] == (await ann.view())["html"]


async def test_a_follow_up_that_was_stored_without_ids_goes_with_its_question(ann, store):
    result = (await keep(ann)).result
    asked = {"question": "Doubled?", "earlier_turns": [{"role": "user", "content": "Six and six?"}]}
    await feedback.keep_run(store, ann.secret, result | {"asked": asked})
    await ann.post(f"runs/{ann.id}/delete")
    assert await ann.stored() == []


async def test_a_runs_address_gives_another_visitor_nothing(ann):
    await keep(ann)
    bob = await Visitor.arrive(ann.app)
    bob.id = ann.id
    assert "gone" in await bob.sees("#gone")
    assert (await bob.download("json")).status_code == 404
    assert "Six" not in (await bob.view(run=""))["html"]
    assert (await bob.web.get("/page/runs.jsonl")).text == ""
    await bob.post(f"runs/{ann.id}/delete", 404)
    assert len(await ann.stored()) == 1


async def test_one_run_can_be_stored_with_the_box_unticked(ann):
    await ann.ask()
    await ann.press("store", keep=False)
    assert [run.id for run in await ann.stored()] == [ann.id]


@pytest.mark.parametrize("ended", [False, True])
async def test_a_deleted_run_stays_deleted_whatever_another_tab_presses(ann, ended):
    await (ann.ask if ended else ann.start)(keep=True)
    await ann.post(f"runs/{ann.id}/delete")
    for action in ("store", "advance", "choice"):
        await ann.press(action, status=404, keep=True)
    assert "gone" in await ann.sees("#gone")
    assert await ann.stored() == []


async def test_an_untouched_run_is_freed(ann, monkeypatch):
    run = weakref.ref(await ann.ask())
    monkeypatch.setattr(sessions, "LIFETIME_SECONDS", 0)
    await ann.view()
    await asyncio.sleep(0.05)
    gc.collect()
    assert run() is None


async def test_memory_holds_a_bounded_number_of_runs(ann, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_RUNS", 2)
    runs = [await ann.ask(f"{n} and six?", steps=1) for n in range(3)]
    assert [held.run for held in ann.sessions.recent(ann.secret)] == [runs[2], runs[1]]


async def test_a_visitor_has_a_bounded_number_of_runs_at_work(ann, puppet, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_RUNNING", 1)
    puppet.fault = lambda call: "Slow" in call.prompt and call.hang()
    await ann.start("Slow?")
    assert "wait, or stop one" in await ann.start(status=400)
    assert (await (await Visitor.arrive(ann.app)).ask()).complete


async def test_a_press_that_arrives_twice_asks_once(ann, puppet):
    assert await ann.ask(new_id="a" * 32) is await ann.ask(new_id="a" * 32)
    assert len(puppet.asked["identify"]) == 1


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"question": " \n"}, "Type a question"),
        ({"question": "a" * 20_001}, "the limit is 20,000"),
        ({"engine": "other"}, "no longer has that engine"),
        ({"steps": 7}, "steps: "),
    ],
)
async def test_a_bad_press_is_refused_in_a_sentence(ann, values, words):
    assert words in await ann.start(status=400, **values)


async def test_the_json_download_is_the_result(ann):
    run = await ann.ask()
    assert json.loads((await ann.download("json")).text) == run.result | {
        "verdict": None,
        "correction": None,
    }


async def test_each_browser_gets_a_lasting_secret_that_scripts_cannot_read(ann):
    assert (await Visitor.arrive(ann.app)).secret != ann.secret
    headers = (await ann.web.get("/")).headers
    assert "HttpOnly" in headers["set-cookie"] and "Max-Age" in headers["set-cookie"]
    assert "unsafe" not in headers["content-security-policy"]
    ann.web.cookies.clear()
    assert "cookie" in (await ann.web.get("/page/runs.jsonl")).text
