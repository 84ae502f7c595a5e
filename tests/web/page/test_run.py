import asyncio
import itertools

import pytest

from aurora_cot.web.page.view import phases
from tests.support.puppet import says
from tests.support.scripted import error
from tests.web.page.visitor import WHOLE_RUN, calls, with_settings


async def test_each_step_makes_only_the_calls_that_it_needs(ann, puppet):
    await ann.ask(steps=1)
    assert calls(puppet) == {"identify": 1}
    wave = {"identify": 1, "sample": 5, "baseline": 1, "recall": 1}
    for steps in (2, 3, 4):
        run = await ann.press("advance", steps=steps)
        assert calls(puppet) == wave
        assert phases(run) == ["done"] * steps + ["waiting"] * (6 - steps)
    run = await ann.press("advance", steps=5)
    assert (run.complete, calls(puppet)) == (False, wave | {"revise": 5})
    result = (await ann.press("advance")).result
    assert (result["answer"], result["baseline_answer"]) == ("12", "11")
    assert result["usage"]["calls"] == puppet.count == 13


async def test_a_type_corrected_at_the_pause_steers_the_same_run(ann):
    paused = await ann.ask(steps=1)
    await ann.press("type", question_type="open")
    assert await ann.press("advance") is paused
    assert (paused.result["question_type"], paused.outdated) == ("open", False)


async def test_a_type_corrected_later_starts_again_without_identifying(ann, puppet):
    first = await ann.ask(steps=2)
    await ann.press("type", question_type="open")
    second = await ann.press("advance")
    assert second is not first
    assert (second.result["question_type"], calls(puppet)["identify"]) == ("open", 1)


async def test_the_knowledge_can_be_corrected_until_the_revisions_are_made(ann, puppet):
    await ann.ask(steps=4)
    assert await ann.sees("#knowledge") == "A dozen is twelve."
    assert "Write the facts" in await ann.press("advance", status=400, knowledge=" ")
    for _ in range(2):
        run = await ann.press("advance", knowledge="Six is half a dozen.")
    assert ["half a dozen" in prompt for prompt in puppet.asked["revise"]] == [True] * 5
    assert run.result["usage"]["calls"] == puppet.count == 13
    assert "edited on the page" in await ann.sees("#warnings")
    assert "only before" in await ann.press("advance", status=400, knowledge="Too late.")


async def test_a_run_at_work_names_its_task_and_its_cost_so_far(ann, puppet):
    puppet.script(sample=says(1, 2))
    puppet.fault = lambda call: call.step == "arbitrate" and call.hang()
    ann.sessions.engines["main"] = with_settings(
        ann.sessions.engines["main"], arbitrate=True, samples=2
    )
    await ann.start(preset="auto")
    await ann.wait(lambda: "tie" in ann.run.doing)
    assert "Settling a tie" in await ann.sees("#status")
    assert "4 model calls" in await ann.sees("#spent")


async def test_a_skipped_step_says_why(ann):
    run = await ann.ask(steps=3, preset="auto")
    assert run.result["skipped"]["retrieve"] in await ann.sees("#step-retrieve.skipped")
    assert "Step 3 was skipped" in await ann.sees("#status")
    assert "Run all six steps" in await ann.sees("#step-retrieve")
    assert phases(await ann.press("again", preset="paper")) == ["done"] * 6


async def test_the_second_step_waits_for_every_wave(ann, puppet):
    puppet.script(sample=says(*range(8)))
    stepped = len((await ann.ask(steps=2, preset="auto")).result["rationales"])
    assert stepped == len((await ann.press("advance")).result["rationales"]) > 2


async def test_stop_hangs_up_and_going_on_repeats_no_finished_call(ann, puppet):
    turns = itertools.count()
    puppet.fault = lambda c: c.hang() if c.step == "sample" and next(turns) > 1 else None
    await ann.start()
    await ann.wait(lambda: len(ann.run.result.get("rationales", ())) == 2)
    await ann.wait(lambda: puppet.count == 8 and ann.run.result["usage"]["calls"] == 5)
    assert (await ann.sees(".card h4")).count("Sample") == 2

    await ann.press("stop")
    assert await asyncio.to_thread(puppet.hung_up.wait, 30)
    assert "Stopped" in await ann.sees("#status")
    assert "5 model calls" in await ann.sees("#spent")

    puppet.fault = None
    run = await ann.press("advance")
    assert (run.result["votes"], calls(puppet)["sample"]) == ({"12": 5}, 5)


async def test_a_run_stopped_before_it_began_can_go_on(ann):
    held = ann.sessions.create(ann.secret, "early", (await ann.ask(steps=1)).asked)
    ann.id = held.run.id
    ann.sessions.advance(held, 6)
    held.run.stop()
    await ann.wait()
    assert "Stopped" in await ann.sees("#status")
    assert (await ann.press("advance")).result["answer"] == "12"


@pytest.mark.parametrize(("step", "steps"), [("identify", 1), ("revise", 5), ("revise", 6)])
async def test_lost_calls_can_be_made_again_and_no_other_is(ann, puppet, step, steps):
    puppet.fault = lambda call: call.step == step and error(400, "Not now")
    run = await ann.ask(steps=steps)
    assert "lost" in phases(run) and "is done" not in await ann.sees("#status")
    assert "Try again" in await ann.sees("#retry")
    puppet.fault = None
    await ann.press("retry")
    assert (run.shown, await ann.sees("#retry, #warnings")) == (steps, "")
    await ann.press("advance")
    assert calls(puppet) == WHOLE_RUN
    assert run.result["usage"]["calls"] == 13


@pytest.mark.slow
async def test_one_outage_is_one_sentence(ann, puppet):
    puppet.fault = lambda call: call.step in ("revise", "baseline") and error(500, "No")
    await ann.ask()
    said = await ann.sees("#warnings li")
    assert "failing" in said and said == await ann.sees("#warnings li:first-child")


async def test_a_bad_key_is_not_said_to_pass(ann, puppet):
    puppet.fault = lambda call: error(401, "Bad key")
    await ann.ask()
    said = await ann.sees("#status")
    assert "key" in said and "again" not in said


@pytest.mark.parametrize("sent_before", [False, True])
async def test_an_edit_of_the_knowledge_outlasts_a_corrected_type(ann, puppet, sent_before):
    edit = {"knowledge": "Six is half a dozen."}
    await ann.ask(steps=4)
    if sent_before:
        await ann.press("advance", steps=5, **edit)
    await ann.press("type", question_type="open")
    run = await ann.press("advance", **{} if sent_before else edit)
    assert (run.result["question_type"], run.result["knowledge"]["refined"]) == (
        "open",
        *edit.values(),
    )
    assert "half a dozen" in puppet.asked["revise"][-1]


async def test_a_follow_up_shows_how_it_was_understood_and_that_can_be_corrected(ann, puppet):
    puppet.script(restate="What is the Wren's deposit?")
    await ann.ask()
    await ann.press("follow-up", question="And for the Heron?")
    assert await ann.sees("#answer #restated") == "What is the Wren's deposit?"
    text = (await ann.download("md")).text
    assert all(words in text for words in ("Six and six?", "And for the Heron?", "the Wren's"))
    run = await ann.press("again", understood="What is the Heron's deposit?")
    assert (run.result["question"], calls(puppet)["restate"]) == ("What is the Heron's deposit?", 1)
    assert await ann.sees("#asked") == "And for the Heron?"


async def test_a_failure_says_how_to_go_on_and_the_step_can_be_tried_again(ann, puppet):
    puppet.fault = lambda call: error(404, "No model") if call.step == "revise" else None
    run = await ann.ask()
    said = await ann.sees("#progress")
    assert "cannot be used" in said and "Try again" in said
    assert "--" not in said and "127.0.0.1" not in said
    assert phases(run)[4] == "failed"
    puppet.fault = None
    assert await ann.press("retry") is run
    assert (run.problem, run.result["answer"]) == ("", "12")


async def test_a_rate_limit_shows_while_it_lasts(ann, puppet):
    puppet.fault = lambda call: error(429, "Slow down", headers={"Retry-After": "1"})
    await ann.start()
    await ann.wait(lambda: ann.run.setback)
    assert "over its rate limit" in await ann.sees("#status")
    puppet.fault = None
    assert (await ann.wait()).result["answer"] == "12"


async def test_the_view_waits_for_a_change_while_a_run_is_at_work(ann, puppet):
    puppet.fault = lambda call: call.hang()
    await ann.start()
    await ann.wait(lambda: puppet.active)
    waiting = asyncio.create_task(ann.view(unless=(await ann.view())["digest"]))
    assert not (await asyncio.wait([waiting], timeout=0.2))[0]
    ann.run.stop()
    assert "Stopped" in (await waiting)["html"]
