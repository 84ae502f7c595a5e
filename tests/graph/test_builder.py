import asyncio
import json
import operator
import threading
from typing import Annotated, TypedDict

import pytest
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

from aurora_cot import AuroraError, InputError, QuestionType, Settings, build_graph
from tests.support.puppet import Shelf, says
from tests.support.scripted import error

EGGS = {"question": "How many eggs are in 2 boxes of 6?"}
THREAD = {"configurable": {"thread_id": "1"}}


def test_the_six_steps_give_the_contracts_result(model):
    model.script(sample=says(12, 12, 12, 8, 8))
    graph = model.graph([Shelf(texts=["Eggs are sold by the dozen."])], baseline=True, guess=True)
    result = graph.invoke(EGGS)

    assert json.loads(json.dumps(result)) == result
    assert (result["question_type"], result["answer"]) == ("arithmetic", "12")
    assert (result["initial_votes"], result["votes"]) == ({"12": 3, "8": 2}, {"12": 5})
    assert result["baseline_answer"] == "11"
    assert result["knowledge"]["model"] == "A dozen is twelve."
    assert result["knowledge"]["refined"] == "A dozen is exactly twelve."
    assert result["knowledge"]["passages"][0]["source"] == "notes/1.md"
    assert len(result["rationales"]) == len(result["revisions"]) == 5
    assert result["usage"]["calls"] == len(model.calls) == 14
    assert result["usage"]["by_step"]["revise"]["calls"] == 5
    assert (result["warnings"], result["skipped"], result["degraded"]) == ([], {}, False)


def test_samples_retrieval_and_baseline_are_in_flight_together_under_invoke(puppet):
    together = threading.Barrier(12, timeout=30)

    def meet(call):
        if call.step != "revise":
            together.wait()

    puppet.fault = meet
    graph = puppet.graph(samples=10, baseline=True)
    assert not graph.invoke({**EGGS, "question_type": "arithmetic"})["degraded"]


def test_every_way_of_calling_works_on_one_graph(puppet):
    graph = puppet.graph()

    async def from_a_running_loop():
        return [await graph.ainvoke(EGGS), graph.invoke(EGGS), *await graph.abatch([EGGS] * 2)]

    results = [graph.invoke(EGGS), *asyncio.run(from_a_running_loop()), *graph.batch([EGGS] * 3)]
    results += [asyncio.run(graph.ainvoke(EGGS)), list(graph.stream(EGGS))[-3]["vote"]]
    assert [result["votes"] for result in results] == [{"12": 5}] * 10


def test_any_langchain_model_will_do():
    model = FakeListChatModel(responses=["Two sixes. The answer is 12."])
    graph = build_graph(model, settings=Settings(demonstrations="none"))
    result = graph.invoke({**EGGS, "question_type": "arithmetic"})
    assert result["answer"] == "12"
    assert result["usage"]["total_tokens"] is None


def test_a_threads_second_question_inherits_nothing(model):
    graph = model.graph(checkpointer=InMemorySaver())
    graph.invoke({**EGGS, "question_type": "arithmetic"}, THREAD, context={"baseline": True})
    model.script(identify="commonsense-verify", sample=says("yes"))
    second = graph.invoke({"question": "Do hens lay?"}, THREAD, context={"evidence": "never"})

    assert (second["question_type"], second["votes"]) == ("commonsense-verify", {"yes": 5})
    assert (second["baseline_answer"], second["revisions"]) == (None, [])
    assert second["knowledge"]["model"] == ""
    assert second["usage"]["calls"] == 6


def test_as_a_subgraph_it_ignores_the_hosts_context_and_keeps_its_lists(model):
    class Host(TypedDict):
        question: str
        answer: str
        warnings: Annotated[list, operator.add]

    host = StateGraph(Host).add_node("aurora", model.graph()).add_edge(START, "aurora").compile()
    result = host.invoke({**EGGS, "warnings": ["mine"]}, context={"samples": 1, "user": "x"})
    assert (result["answer"], result["warnings"]) == ("12", ["mine"])
    assert len(model.prompts("sample")) == 5


def test_drafts_reach_a_messages_stream_only_when_asked_for(puppet):
    assert not list(puppet.graph().stream(EGGS, stream_mode="messages"))
    drafts = puppet.graph(stream_drafts=True).stream(EGGS, stream_mode="messages")
    assert {"sample", "revise"} <= {about["langgraph_node"] for _, about in drafts}


def test_a_failed_run_resumes_without_paying_again(puppet):
    graph = puppet.graph(checkpointer=InMemorySaver())
    puppet.fault = lambda call: error(401, "expired") if call.step == "revise" else None
    with pytest.raises(AuroraError):
        graph.invoke(EGGS, THREAD)
    puppet.fault = None
    assert graph.invoke(None, THREAD)["votes"] == {"12": 5}
    assert len(puppet.asked["sample"]) == 5


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"question": " \n"}, "empty"),
        ({"question": 7}, "as text"),
        ({"question": "x" * 20_001}, "limit"),
        ({"question": "caf\udce9"}, "UTF-8"),
        ({**EGGS, "question_type": "algebra"}, "'algebra'.*arithmetic"),
    ],
)
def test_bad_input_is_refused_before_any_call(model, given, cause):
    with pytest.raises(InputError, match=cause):
        model.graph().invoke(given)
    assert len(model.calls) == 0


def test_a_caller_cannot_pass_the_ceiling_on_samples(model):
    with pytest.raises(InputError, match="limit of 6"):
        model.graph(bind={"max_samples": 6}).invoke(EGGS, context={"samples": 7})


def test_a_new_type_needs_no_new_node(model):
    triage = QuestionType(
        name="triage", description="a ticket", answer_format="label", labels=("bug", "billing")
    )
    model.script(identify="Triage", sample=says("Billing"))
    graph = model.graph(bind={"question_types": [triage]}, evidence="never", demonstrations="pool")
    result = graph.invoke({"question": "I was charged twice."})
    assert (result["question_type"], result["answer"]) == ("triage", "billing")
    assert "triage: a ticket" in model.prompts("identify")[0]


def test_a_prompt_can_be_replaced(model):
    prompts = {"construct": "Sois bref. {question}"}
    model.graph(bind={"prompts": prompts}).invoke({"question": "What is {2} + 10?"})
    assert model.prompts("sample")[0] == "Sois bref. What is {2} + 10?"


@pytest.mark.parametrize(
    ("prompts", "cause"),
    [
        ({"revize": "{question}"}, "no prompt 'revize'"),
        ({"revise": "{question} {facts}"}, "no field {facts}"),
        ({"revise": "{question} {"}, "not a valid template"),
        ({"revise": "{rationale}"}, "must show"),
    ],
)
def test_a_faulty_prompt_is_refused_when_the_graph_is_built(prompts, cause):
    with pytest.raises(InputError, match=cause):
        build_graph(prompts=prompts)


def test_a_reply_that_cannot_be_stored_or_sent_on_is_mended(puppet):
    puppet.script(sample="Half \ud83d an emoji and a \0. The answer is 12.")
    result = puppet.graph().invoke(EGGS)
    assert result["rationales"][0]["text"] == "Half \ufffd an emoji and a \ufffd. The answer is 12."
    assert not result["degraded"]


def test_the_drawing_shows_each_step_that_calls_the_model(model):
    model.script(restate="What is 2 times 6?", sample=says(7, 9), revise=says(7, 9))
    model.script(arbitrate=says(7))
    graph = model.graph([Shelf(texts=["It is 7."])], samples=2, arbitrate=True, baseline=True)
    result = graph.invoke({**EGGS, "earlier_turns": [{"role": "user", "content": "Eggs."}]})
    billed = {step for step, spend in result["usage"]["by_step"].items() if spend["calls"]}
    assert billed == {call.step for call in model.calls} >= {"restate", "arbitrate"}
    assert billed <= {name.rpartition(":")[2] for name in graph.get_graph(xray=True).nodes}
