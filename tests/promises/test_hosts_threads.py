"""Threads in a host's checkpointer, as a release left them after each of its writes."""

from collections import Counter

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command

from aurora_cot import AuroraError
from aurora_cot.core.state import Result
from aurora_cot.testing import ScriptedModel
from tests.promises.scenes import PENS, SCENES, build

# The steps that are still paid for as they were.
PAID = ("sample", "baseline", "refine", "revise", "arbitrate", "escalate", "recall", "repair")


@pytest.fixture
def saver(stored):
    with SqliteSaver.from_conn_string("threads.sqlite") as saver:
        yield saver


def on(thread_id):
    return {"configurable": {"thread_id": thread_id}}


def moments(saver, scene):
    query = "SELECT DISTINCT thread_id FROM checkpoints WHERE thread_id LIKE ? ORDER BY 1"
    return [on(name) for (name,) in saver.conn.execute(query, [f"{scene} %"])]


def model_for(scene):
    return ScriptedModel(
        **{s: r[-1] if isinstance(r, list) else r for s, r in scene.replies.items()}
    )


def finish(graph, thread, **options):
    result = graph.invoke(None, thread, **options)
    while "__interrupt__" in result or graph.get_state(thread).next:
        result = graph.invoke(
            Command(resume=True) if "__interrupt__" in result else None, thread, **options
        )
    return result


def paid_for(saver, thread):
    """How often each step had finished, by the release's own ledger."""
    latest = {}
    for saved in saver.list(thread):
        latest.setdefault(saved.config["configurable"]["checkpoint_ns"], saved)
    entries = []
    for saved in latest.values():
        entries += saved.checkpoint["channel_values"].get("ledger", [])
        written = (v for _, name, v in saved.pending_writes if name == "ledger")
        entries += [entry for value in written if isinstance(value, list) for entry in value]
    finished = {(each["step"], each["started"]) for each in entries if not each["degraded"]}
    return Counter(step for step, _ in finished)


@pytest.mark.slow
@pytest.mark.parametrize("name", SCENES)
def test_it_goes_on_from_every_moment_and_pays_for_no_step_twice(name, saver, release, subtests):
    scene = SCENES[name]
    threads, in_all = moments(saver, name), paid_for(saver, on(name))
    assert threads or not scene.first_release
    for thread in threads:
        with subtests.test(thread["configurable"]["thread_id"]):
            model, done = model_for(scene), paid_for(saver, thread)
            result = finish(build(scene, model, saver), thread)
            assert scene.answer in result["answer"]
            assert scene.hosted or result.keys() == Result.__annotations__.keys()
            made = Counter(call.step for call in model.calls)
            twice = {step for step in PAID if done[step] and made[step] + done[step] > in_all[step]}
            # Those samples gave no JSON, so the schema has yet to be filled in.
            assert twice <= ({"sample"} if name == "typed" and not done["fill"] else set())


def waiting_at(node, graph, threads):
    return next(
        t
        for t in threads
        if [i for i in graph.get_state(t).tasks if i.name == node and i.interrupts]
    )


def test_a_pause_keeps_its_id_and_takes_a_correction(saver):
    graph = build(SCENES["paper"], model_for(SCENES["paper"]), saver)
    thread = waiting_at("confirm", graph, moments(saver, "paper"))
    [(_, _, [pause])] = saver.get_tuple(thread).pending_writes
    result = graph.invoke(Command(resume={pause.id: "reasoning"}), thread)
    assert (result["question_type"], result["answer"]) == ("reasoning", "45 days")


@pytest.mark.parametrize("release", ["94830eb"])
def test_an_answer_that_waits_for_review_is_corrected_at_no_cost(saver):
    graph = build(SCENES["doubt"], model := ScriptedModel(), saver)
    thread = waiting_at("review", graph, moments(saver, "doubt"))
    result = graph.invoke(Command(resume={"answer": "43"}), thread)
    assert (result["answer"], result["answered_by"], model.calls) == ("43", "reviewer", [])


def test_a_finished_thread_shows_its_history_and_takes_another_question(saver):
    graph = build(SCENES["tie"], model_for(SCENES["tie"]), saver)
    last, *earlier = graph.get_state_history(on("tie"))
    assert earlier and last.values.keys() >= Result.__annotations__.keys()
    assert (last.next, last.values["answer"], last.values["answer_status"]) == (
        (),
        "42",
        "answered",
    )
    assert graph.invoke(PENS, on("tie"))["usage"]["calls"] == 2


def test_the_conversion_lasts_in_a_checkpointer_that_stores_only_what_changed(saver):
    graph = build(SCENES["paper"], model_for(SCENES["paper"]), memory := InMemorySaver())
    for thread in moments(saver, "paper"):
        if "branch:to:tally" in (saved := saver.get_tuple(thread)).checkpoint["channel_values"]:
            break
    memory.put(saved.config, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
    assert finish(graph, thread, interrupt_after="*")["answer"] == "45 days"


async def test_an_async_host_goes_on_too(saver):
    thread = moments(saver, "tie")[8]
    async with AsyncSqliteSaver.from_conn_string("threads.sqlite") as async_saver:
        graph = build(SCENES["tie"], model_for(SCENES["tie"]), async_saver)
        assert [each async for each in graph.aget_state_history(thread)]
        assert (await graph.ainvoke(None, thread))["answer"] == "42"


def test_a_later_releases_thread_is_refused():
    graph = build(SCENES["tie"], model_for(SCENES["tie"]), memory := InMemorySaver())
    graph.invoke(PENS, on("new"))
    saved = memory.get_tuple(on("new"))
    memory.put(saved.config, saved.checkpoint, saved.metadata | {"aurora_version": 99}, {})
    with pytest.raises(AuroraError, match="format version 99"):
        graph.invoke(None, on("new"))
