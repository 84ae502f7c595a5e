"""The model's calls across a restart: none is made twice, and none unasked."""

import itertools

import pytest

from aurora_cot.storage.database import open_storage
from tests.support.puppet import says
from tests.support.scripted import error
from tests.web.page.visitor import WHOLE_RUN, calls


@pytest.fixture
async def store():
    async with open_storage() as storage:
        yield storage.store


async def caught_after(finished, ann, puppet):
    """Start a stored run, and hold each call after that many."""
    turns = itertools.count()
    puppet.fault = lambda call: next(turns) >= finished and call.hang()
    await ann.start(keep=True)
    await ann.wait(lambda: puppet.active and ann.run.result["usage"]["calls"] == finished)


@pytest.mark.slow
@pytest.mark.parametrize("finished", [0, 1, 4, 8, 11])
async def test_a_stored_run_goes_on_from_its_last_finished_call(
    ann, puppet, engines, store, finished
):
    puppet.script(sample=says(1, 2, 3, 4, 5))
    await caught_after(finished, ann, puppet)
    again = await ann.after_restart(engines, store)
    puppet.fault = None
    await again.view(run="")
    assert not again.run.busy

    await again.view()
    result = (await again.wait()).result
    assert (calls(puppet), result["usage"]["calls"]) == (WHOLE_RUN, 13)
    assert result["initial_votes"] == dict.fromkeys("12345", 1)


async def test_neither_a_finished_run_nor_a_stopped_one_runs_again(ann, puppet, engines, store):
    done = await ann.ask("Five and seven?", keep=True)
    await caught_after(3, ann, puppet)
    stopped = await ann.press("stop")
    again = await ann.after_restart(engines, store)
    puppet.fault, before = None, calls(puppet)
    for address in ({"run": ""}, {"run": "", "tab": "stored"}, {"run": done.id}, {}):
        assert not (await again.view(**address))["busy"]
    assert "Stopped" in await again.sees("#status")
    assert (again.id, calls(puppet)) == (stopped.id, before)

    await again.press("advance")
    assert calls(puppet) == {step: 2 * made for step, made in WHOLE_RUN.items()}


@pytest.mark.parametrize("steps", [1, 2, 4, 5])
async def test_the_steps_that_were_taken_stand(ann, puppet, engines, store, steps):
    await ann.ask(steps=steps, keep=True)
    again = await ann.after_restart(engines, store)
    assert (await again.view())["html"] == (await ann.view())["html"]
    assert (await again.press("advance")).result["usage"]["calls"] == puppet.count == 13


async def test_lost_calls_can_still_be_made_again(ann, puppet, engines, store):
    puppet.fault = lambda call: call.step == "revise" and error(400, "Not now")
    await ann.ask(keep=True)
    again, puppet.fault = await ann.after_restart(engines, store), None
    assert not (await again.press("retry")).result["degraded"]
    assert calls(puppet) == WHOLE_RUN
    assert [run.progress for run in await again.stored()] == [None]


async def test_a_run_that_was_not_stored_says_that_it_is_gone(ann, puppet, engines, store):
    await ann.ask(steps=2)
    again, before = await ann.after_restart(engines, store), puppet.count
    assert "This run is gone" in await again.sees("#gone")
    assert puppet.count == before
