import asyncio

import pytest

from aurora_cot.storage import feedback
from aurora_cot.web.page import sessions
from tests.web.page.visitor import Visitor, reviewing


@pytest.fixture
def engines(engines):
    return {"main": reviewing(engines["main"])}


async def test_a_doubtful_answer_is_shown_but_not_given_until_it_is_reviewed(ann):
    await ann.ask(keep=True)
    await ann.press("advance")
    assert "Waiting for your review" in await ann.sees("#status")
    assert await ann.sees(".headline") == "12"
    assert (await ann.download("json")).status_code == 404
    assert "Six and six?" in (await ann.view(run="", tab="review"))["html"]
    assert (await (await Visitor.arrive(ann.app)).view(tab="review"))["to_review"] == 0


@pytest.mark.parametrize(
    ("reply", "headline", "example"),
    [
        ({"verdict": "accept"}, "12", {"answer": "12"}),
        ({"verdict": "correct", "answer": "thirteen"}, "13", {"answer": "13"}),
        ({"verdict": "reject"}, "Rejected in review", {"rejected_answer": "12"}),
    ],
)
async def test_a_review_settles_the_answer_and_becomes_an_example(ann, reply, headline, example):
    await ann.ask()
    await ann.press("review", keep=True, **reply)
    assert await ann.sees(".headline") == headline
    assert feedback.as_examples(await ann.stored()) == [{"question": "Six and six?", **example}]


async def test_a_review_is_given_once(ann):
    await ann.ask()
    for _ in range(2):
        await ann.press("review", verdict="accept", keep=False)
    assert "another tab" in await ann.press("review", status=400, verdict="reject", keep=False)
    assert ann.run.result["answer"] == "12"
    assert await ann.stored() == []


async def test_a_stored_answer_still_waits_after_a_restart(ann, puppet, engines, store):
    await ann.ask(keep=True)
    calls, again = puppet.count, await ann.after_restart(engines, store)
    listing = await again.view(run="", tab="review")
    assert (listing["to_review"], "Six and six?" in listing["html"]) == (1, True)
    await again.press("review", verdict="correct", answer="13")
    third = await again.after_restart(engines, store)
    assert (await third.sees(".headline"), puppet.count) == ("13", calls)


async def test_the_second_of_two_corrections_is_told_that_the_first_stands(ann):
    await ann.ask()
    await ann.press("review", verdict="correct", answer="13")
    assert "another tab" in await ann.press("review", status=400, verdict="correct", answer="14")
    assert await ann.sees(".headline") == "13"


async def test_an_answer_waits_longer_than_other_runs_are_kept(ann, monkeypatch):
    await ann.ask()
    monkeypatch.setattr(sessions, "LIFETIME_SECONDS", 0)
    await ann.view()
    await asyncio.sleep(0.05)
    assert ann.run.awaits_review
