import itertools

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from aurora_cot import AuroraError, build_graph
from tests.support.puppet import Shelf, says
from tests.support.scripted import error, text_of

SUM = {"question": "What is 6 + 6?", "question_type": "arithmetic"}
FACT = {"question": "Do geese migrate?", "question_type": "commonsense-verify"}


def failing(step, times):
    seen = itertools.count()

    def fault(call):
        if call.step == step and next(seen) < times:
            return error(400, "no good")
        return None

    return fault


def test_auto_stops_after_one_wave_that_agrees(model):
    result = model.graph(preset="auto").invoke(SUM)
    assert (result["votes"], len(model.calls)) == ({"12": 2}, 2)
    assert set(result["skipped"]) == {"retrieve", "refine", "revise"}


def test_the_default_preset_is_auto(puppet):
    result = build_graph("openai:scripted", base_url=puppet.url).invoke(SUM)
    assert (result["votes"], result["revisions"]) == ({"12": 2}, [])


def test_auto_samples_beyond_five_while_the_vote_is_open(model):
    model.script(sample=says(12, 13))
    result = model.graph(preset="auto").invoke(SUM)
    assert result["votes"] == {"12": 4, "13": 4}


def test_samples_that_agree_on_not_knowing_stop_early_too(model):
    model.script(sample="The answer is unknown.")
    assert model.graph(preset="auto").invoke(FACT)["answer"] is None
    assert len(model.calls) == 2


@pytest.mark.parametrize(("answers", "revisions"), [((12,), 0), ((12, 13), 5)])
def test_unsettled_revises_only_when_the_samples_disagree(model, answers, revisions):
    model.script(sample=says(*answers))
    assert len(model.graph(evidence="unsettled").invoke(SUM)["revisions"]) == revisions


def test_auto_shows_the_users_own_passages_to_every_sample(model):
    result = model.graph([Shelf(texts=["Six and six are 12."])], preset="auto", samples=2).invoke(
        SUM
    )
    assert ["Six and six are 12." in prompt for prompt in model.prompts("sample")] == [True, True]
    assert result["grounded"]


def test_with_no_passages_the_models_knowledge_stands(model):
    knowledge = model.graph().invoke(SUM)["knowledge"]
    assert knowledge["refined"] == knowledge["model"] != ""
    assert not model.prompts("refine")


def test_one_lost_sample_leaves_a_vote_of_four_and_less_confidence(puppet):
    # One graph for both, or the refusal may be blamed on a parameter not yet seen to work.
    graph = puppet.graph()
    whole = graph.invoke(SUM)
    puppet.fault = failing("sample", 1)
    result = graph.invoke(SUM)
    assert (result["votes"], result["degraded"]) == ({"12": 4}, True)
    assert "was lost" in result["warnings"][0]
    assert result["confidence"] < whole["confidence"]


def test_after_an_outage_that_took_every_sample_the_lost_calls_are_made_again(puppet):
    graph = puppet.graph(checkpointer=InMemorySaver(), baseline=True)
    thread = {"configurable": {"thread_id": "1"}}
    puppet.fault = lambda call: error(400, "no good")
    with pytest.raises(AuroraError, match="no good"):
        graph.invoke(SUM, thread)
    puppet.fault = None
    result = graph.invoke(None, thread)
    assert (result["votes"], result["baseline_answer"]) == ({"12": 5}, "11")
    assert result["knowledge"]["model"] == "A dozen is twelve."
    assert (result["degraded"], result["warnings"], result["usage"]["calls"]) == (False, [], 12)


@pytest.mark.parametrize("step", ["identify", "restate"])
def test_a_lost_call_before_the_samples_gives_a_warning_and_an_answer(puppet, step):
    puppet.script(restate=SUM["question"])
    puppet.fault = failing(step, 100)
    turns = [{"role": "user", "content": "Take six."}]
    result = puppet.graph().invoke({"question": "And twice that?", "earlier_turns": turns})
    assert (result["answer"], result["degraded"]) == ("12", True)
    assert "was lost" in result["warnings"][0]


@pytest.mark.parametrize("step", ["recall", "refine", "revise", "baseline"])
def test_a_lost_call_elsewhere_still_gives_an_answer(puppet, step):
    puppet.fault = failing(step, 100)
    result = puppet.graph([Shelf(texts=["Sums."])], baseline=True).invoke(SUM)
    assert (result["votes"], result["degraded"]) == ({"12": 5}, True)


def test_a_spent_budget_votes_with_what_there_is(model):
    result = model.graph(token_budget=10).invoke(SUM)
    assert (result["answer"], result["revisions"]) == ("12", [])
    assert "budget" in result["skipped"]["revise"]
    assert "budget of 10" in result["warnings"][0]


def test_a_wave_can_be_one_request(puppet):
    result = puppet.graph(bind={"share_requests": True}, evidence="never").invoke(SUM)
    assert [request["n"] for request in puppet.requests] == [5]
    assert (result["votes"], result["usage"]["calls"]) == ({"12": 5}, 1)


def test_a_prompt_that_is_too_long_sheds_passages(puppet):
    def small_context(call):
        if text_of(call.body["messages"][-1]).count("Geese fly") > 1:
            return error(400, "maximum context length is 99 tokens", "context_length_exceeded")
        return None

    puppet.fault = small_context
    puppet.script(sample=says("yes"))
    shelf = Shelf(texts=[f"Geese fly {way}." for way in ("south", "north", "high", "far")])
    result = puppet.graph([shelf], preset="auto", guess=True).invoke(FACT)
    assert result["answer"] == "yes"
    assert any("left out" in warning for warning in result["warnings"])
