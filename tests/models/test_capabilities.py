import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from aurora_cot.core.errors import CallFailed
from aurora_cot.models.capabilities import THINKING_TOKENS, TOKENS
from tests.models.calls import ask, served
from tests.support.scripted import Raw, completion, error


def limits(server):
    return [body["max_tokens"] for body in server.requests]


REFUSALS = {
    "named": lambda name: error(400, f"Unsupported parameter: '{name}' is not supported."),
    "in a field": lambda name: error(400, "Only the default is supported.", param=name),
    "pydantic": lambda name: Raw(422, {"detail": [{"loc": ["body", name], "msg": "Not allowed"}]}),
    "with a 500": lambda name: error(500, f"This provider does not support parameters: {name}"),
    "unexplained": lambda name: Raw(400, "Bad Request"),
}


@pytest.mark.parametrize("refusal", REFUSALS.values(), ids=REFUSALS)
@pytest.mark.parametrize("name", ["temperature", "stop", "seed"])
async def test_a_refused_parameter_is_not_sent_again(server, name, refusal):
    server.fault = lambda call: refusal(name) if name in call.body else None
    server.respond = lambda prompt: "Yes.\nQ: And then?"
    model = served(server, extra_body={"seed": 1})
    assert (await ask(model, stop=["\nQ:"])).text == "Yes."
    before = server.count
    await ask(model, stop=["\nQ:"])
    assert server.count == before + 1
    assert {"temperature", "stop", "seed"} - set(server.requests[-1]) == {name}


async def test_one_refused_value_does_not_cost_other_calls_their_temperature(server):
    too_hot = error(400, "temperature must be at most 1")
    server.fault = lambda call: too_hot if call.body.get("temperature", 0) > 1 else None
    model = served(server)
    for temperature in (0.7, 2, 0.7):
        await ask(model, temperature=temperature)
    assert [body.get("temperature") for body in server.requests] == [0.7, 2, None, 0.7]


async def test_a_rejection_that_nothing_mends_changes_no_later_call(server):
    server.fault = lambda call: error(400, "Odd prompt") if call.prompt == "odd" else None
    model = served(server)
    with pytest.raises(CallFailed, match="Odd prompt"):
        await ask(model, "odd", stop=["Q:"])
    await ask(model, stop=["Q:"])
    assert server.requests[-1].keys() == server.requests[0].keys()


async def test_length_is_bounded_by_whichever_name_the_server_takes(server):
    model = served(server, max_tokens=77)
    await ask(model)
    assert server.requests[-1]["max_tokens"] == 77
    refusal = error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    server.fault = lambda call: refusal if "max_tokens" in call.body else None
    await ask(model)
    assert server.requests[-1]["max_completion_tokens"] == 77


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 16384. This model supports at most 4096 completion tokens.",
        "This model's maximum context length is 4096 tokens. However, you requested 16390.",
    ],
)
async def test_the_limit_shrinks_to_what_the_server_allows(server, message):
    server.fault = lambda call: error(400, message) if call.body["max_tokens"] > 4096 else None
    model = served(server, max_tokens=16384)
    await ask(model)
    await ask(model)
    assert server.count == 3
    assert 4000 < limits(server)[-1] <= 4096


async def test_a_model_with_no_system_role_gets_the_instructions_in_the_first_turn(server):
    refusal = error(400, "System role not supported")
    server.fault = lambda call: refusal if call.body["messages"][0]["role"] == "system" else None
    await ask(served(server), [SystemMessage("Be brief."), HumanMessage("Why?")])
    assert server.requests[-1]["messages"] == [{"role": "user", "content": "Be brief.\n\nWhy?"}]


def thinker(style):
    """Thinks for 300 tokens, and then answers if there is room."""

    def reply(call):
        limit = call.body["max_tokens"]
        thought = "Let me think this over. " * min(limit // 6, 50)
        whole = limit > 300
        answer, closing = ("open", "</think>") if whole else ("", "")
        ending = {"finish_reason": "stop" if whole else "length", "usage": (9, min(limit, 301))}
        if style == "field":
            return completion(answer or None, reasoning_content=thought, **ending)
        return completion(f"{'<think>' * (style == 'tags')}{thought}{closing}{answer}", **ending)

    return reply


@pytest.mark.parametrize("style", ["tags", "closing tag only", "field"])
async def test_a_brief_call_does_not_starve_a_model_that_turns_out_to_think(server, style):
    server.fault = thinker(style)
    model = served(server)
    first, second = [await ask(model, brief=32) for _ in range(2)]
    assert (first.text, first.finished, first.warnings) == ("open", True, ())
    assert (first.calls, first.output_tokens) == (2, 32 + 301)
    assert (second.text, second.calls) == ("open", 1)
    assert limits(server)[-1] == THINKING_TOKENS


async def test_a_known_reasoning_model_has_room_from_its_first_call(server):
    await ask(served(server, "openai:o3-mini"), brief=32, stop=["Q:"])
    assert limits(server) == [THINKING_TOKENS]
    assert "stop" not in server.requests[0]


async def test_an_empty_thinking_block_does_not_lift_the_limits(server):
    server.respond = lambda prompt: "<think>\n\n</think>\n\nFine."
    model = served(server)
    assert (await ask(model)).text == "Fine."
    await ask(model, brief=32)
    assert limits(server) == [TOKENS, 32]


async def test_a_stop_string_met_while_thinking_is_left_out_and_applied_by_us(server):
    server.respond = lambda prompt: "Seven.\nQ: Next?"
    server.fault = lambda call: completion(None) if "stop" in call.body else None
    model = served(server)
    replies = [await ask(model, stop=["\nQ:"]) for _ in range(2)]
    assert [(r.text, r.finished, r.calls) for r in replies] == [
        ("Seven.", True, 2),
        ("Seven.", True, 1),
    ]
