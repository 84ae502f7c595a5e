"""Particular servers' ways, in the words that they use."""

import asyncio

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage, SystemMessage

from aurora_cot import build_graph, evaluate
from aurora_cot.core.errors import AuroraError, CallFailed, ModelError, PromptTooLong
from aurora_cot.models import Model, ModelOptions
from aurora_cot.models.capabilities import LONG_TOKENS, THINKING_TOKENS, TOKENS
from aurora_cot.testing import ScriptedModel
from tests.models.calls import ask, numbered, served, texts, wave
from tests.support.scripted import Raw, completion, error

GUESS = "Perhaps the answer is 3, but let me check that. "
ANALYSIS = f"<|channel|>analysis<|message|>{GUESS}"
FINAL = "<|end|><|start|>assistant<|channel|>final"


def limits(server):
    return [body["max_tokens"] for body in server.requests]


@pytest.mark.parametrize(
    ("thought", "rest"),
    [
        (f"<|channel>thought\n{GUESS}", "<channel|>It is 4."),
        (ANALYSIS, f"{FINAL}<|message|>It is 4.<|return|>"),
        (f"<|start|>assistant{ANALYSIS}", f"{FINAL} <|constrain|>json<|message|>It is 4."),
        (f"analysis{GUESS}", "assistantfinalIt is 4."),
        (f"◁think▷{GUESS}", "◁/think▷It is 4."),
        (f"<seed:think>{GUESS}", "</seed:think>\nIt is 4."),
        (f"[THINK]{GUESS}", "[/THINK]It is 4."),
        (f"<mm:think>{GUESS}", "</mm:think>It is 4."),
        (f"<|inner_prefix|>{GUESS}", "<|inner_suffix|>It is 4."),
        (f"<unused94>thought\n{GUESS}", "<unused95>It is 4."),
    ],
)
async def test_thinking_in_any_marks_is_dropped_and_gets_room(server, thought, rest):
    def reply(call):
        if call.body["max_tokens"] > TOKENS:
            return completion(thought + rest)
        return completion(thought, finish_reason="length")

    server.fault = reply
    assert (await ask(served(server))).text == "It is 4."
    assert (await ask(served(server, max_tokens=99))).text == ""


@pytest.mark.parametrize("empty", ["<|channel>thought\n<channel|>", "<|channel|>final<|message|>"])
async def test_an_empty_thinking_channel_lifts_no_limit(server, empty):
    server.respond = lambda prompt: f"{empty}It is 4."
    model = served(server)
    assert [(await ask(model)).text for _ in range(2)] == ["It is 4."] * 2
    assert limits(server) == [TOKENS] * 2


async def test_a_final_response_between_marks_is_all_that_is_kept(server):
    server.respond = lambda _: f"{GUESS}\n[BEGIN FINAL RESPONSE]\nIt is 4.\n[END FINAL RESPONSE]"
    assert (await ask(served(server))).text == "It is 4."


def thinks_unopened(length):
    def reply(call):
        if call.body["max_tokens"] > length:
            return completion(f"{GUESS}</think>It is 4.")
        return completion(GUESS, finish_reason="length")

    return reply


@pytest.mark.parametrize("brief", [None, 32])
async def test_long_thinking_with_no_opening_tag_is_asked_again_with_more_room(server, brief):
    server.fault = thinks_unopened(3000)
    assert texts(await wave(served(server), size=3, brief=brief)) == {"It is 4."}


async def test_once_a_template_is_known_to_open_thinking_a_cut_reply_has_no_text(server):
    server.fault, model, seen = thinks_unopened(0), served(server), []
    await ask(model)
    server.fault = thinks_unopened(10**6)
    assert (await ask(model, on_text=seen.append)).text == ""
    assert not any(seen)


async def test_a_model_that_only_rambles_gets_more_room_once(server):
    server.fault = lambda call: completion("And so on", finish_reason="length")
    model = served(server)
    assert [(await ask(model)).text for _ in range(2)] == ["And so on"] * 2
    assert limits(server) == [TOKENS, THINKING_TOKENS, TOKENS]


async def test_a_model_that_has_finished_short_replies_gets_room_for_a_long_one(server):
    model = served(server)
    await ask(model)
    server.fault = thinks_unopened(3000)
    assert (await ask(model)).text == "It is 4."
    assert limits(server) == [TOKENS, TOKENS, LONG_TOKENS]


async def test_a_reply_that_is_streamed_has_that_room_at_once(server):
    await ask(served(server), on_text=lambda text: None)
    assert limits(server) == [LONG_TOKENS]


OVERFLOWS = {
    "Groq": (
        413,
        "Request too large for model `m` in organization `org_01` service tier `on_demand` on "
        "tokens per minute (TPM): Limit 8192, Requested {total}, please reduce your message size",
    ),
    "vLLM": (
        400,
        "This model's maximum context length is 8192 tokens. However, you requested {total} tokens "
        "({prompt} in the messages, {limit} in the completion).",
    ),
    "later vLLM": (
        400,
        "'max_tokens' or 'max_completion_tokens' is too large: {limit}. This model's maximum "
        "context length is 8192 tokens and your request has {prompt} input tokens.",
    ),
    "vLLM that stops counting": (
        400,
        "This model's maximum context length is 8192 tokens. However, you requested {limit} output "
        "tokens and your prompt contains at least 1 input tokens, for a total of at least 8193.",
    ),
    "vLLM that names the input's share": (
        400,
        "You passed 1 input tokens and requested {limit} output tokens. However, the model's "
        "context length is only 8192 tokens.",
    ),
    "Claude": (
        400,
        "input length and `max_tokens` exceed context limit: {prompt} + {limit} > 8192",
    ),
}


@pytest.fixture(params=OVERFLOWS.values(), ids=OVERFLOWS)
def hidden_tokens(server, request):
    """Sets how many tokens the server counts in every prompt, which the limit must leave free."""
    status, message = request.param

    def count(prompt):
        def refuse(call):
            limit = call.body["max_tokens"]
            said = message.format(prompt=prompt, limit=limit, total=prompt + limit)
            return error(status, said) if prompt + limit > 8192 else None

        server.fault = refuse

    return count


@pytest.mark.parametrize("template", [230, 900])
async def test_the_limit_leaves_room_for_what_the_server_counts(server, hidden_tokens, template):
    hidden_tokens(template)
    model = served(server, "openai:o3")
    assert (await ask(model)).finished
    before = server.count
    await ask(model)
    assert server.count == before + 1
    assert limits(server)[-1] > 7000


async def test_a_prompt_that_leaves_no_room_is_still_too_long(server, hidden_tokens):
    hidden_tokens(8100)
    with pytest.raises(PromptTooLong):
        await ask(served(server, "openai:o3"))
    assert server.count < 10


@pytest.mark.parametrize(("affordable", "answers"), [(3919, True), (12, False)])
async def test_the_limit_falls_to_what_the_balance_affords(server, affordable, answers):
    said = "This request requires more credits, or fewer max_tokens. You requested up to 16384 "
    refusal = error(402, f"{said}tokens, but can only afford {affordable}.", 402)
    server.fault = lambda call: refusal if call.body["max_tokens"] > affordable else None
    [outcome] = await asyncio.gather(ask(served(server, "openai:o3")), return_exceptions=True)
    assert isinstance(outcome, ModelError) != answers
    assert server.count == 1 + answers


@pytest.mark.parametrize(
    "said",
    [
        "`max_tokens` must be less than or equal to `8192`, see `context_window`",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "The maximum tokens you requested exceeds the model limit of 8192",
        "Input validation error: `max_new_tokens` must be <= 8192",
        "It has a maxOutputTokens value of 16384 but the supported range is from 1 (inclusive) "
        "to 8193 (exclusive).",
    ],
)
async def test_a_bound_on_the_reply_is_kept_to_in_any_words(server, said):
    server.fault = lambda call: error(400, said) if call.body["max_tokens"] > 8192 else None
    assert (await ask(served(server, "openai:o3"))).finished
    assert limits(server)[-1] > 4096
    assert server.count <= 3


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize(
    "said", ["Only user and assistant roles are supported!", "Conversation roles must alternate"]
)
async def test_a_template_with_no_system_role_is_refused_once(server, status, said):
    refusal = Raw(status, {"error": f'Error rendering prompt with jinja template: "{said}".'})
    server.fault = lambda call: refusal if call.body["messages"][0]["role"] == "system" else None
    model = served(server)
    for _ in range(2):
        await ask(model, [SystemMessage("Be brief."), HumanMessage("Why?")], stop=["Q:"])
    assert server.count == 3


@pytest.mark.parametrize("said", ["Only one completion choice is allowed", "Internal Server Error"])
async def test_a_server_that_refuses_n_with_a_500_loses_no_sample(server, said):
    server.respond = numbered()
    server.fault = lambda call: error(500, said) if "n" in call.body else None
    model = served(server, share_requests=True)
    assert len(texts(await wave(model))) == 5
    before = server.count
    assert len(texts(await wave(model))) == 5
    assert server.count == before + 5


async def test_a_server_that_crashes_on_token_probabilities_is_asked_without(server):
    server.fault = lambda call: error(500, "Oops") if "logprobs" in call.body else None
    model = served(server)
    assert [(await ask(model, logprobs=True)).tokens for _ in range(2)] == [None] * 2
    assert server.count == 4


async def test_an_outage_does_not_cost_a_parameter_that_the_server_has_taken(server):
    model = served(server, share_requests=True)
    await wave(model)
    server.fault = lambda call: error(500, "Oops") if call.number < 4 else None
    await wave(model)
    assert [body["n"] for body in server.requests] == [5] * 4


async def test_a_deployment_that_thinks_past_its_limit_gets_more_room(server):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server.fault = lambda call: error(400, said) if call.body["max_tokens"] < 2000 else None
    assert (await ask(served(server), brief=32)).text == "Fine."
    assert limits(server) == [32, THINKING_TOKENS]
    with pytest.raises(CallFailed, match="--max-tokens"):
        await ask(served(server, max_tokens=100))


DAY_SPENT = "Rate limit reached for model `m` on tokens per day (TPD): Limit 100000, Used 97050"


def gemini_quota(period):
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    said = {"code": 429, "message": "You exceeded your current quota."}
    return Raw(429, [{"error": said | {"details": [{"violations": [violation]}]}}])


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (gemini_quota("Day"), "no quota"),
        (error(429, "Rate limit exceeded: free-models-per-day"), "no quota"),
        (error(400, "You have reached your specified API usage limits."), "no quota"),
        (error(429, DAY_SPENT, headers={"Retry-After": "578"}), "no quota"),
        (error(429, "Request tokens have exceeded your daily rate limit"), "no quota"),
        (error(429, "Insufficient balance. Please recharge."), "no quota"),
        (error(400, "Budget has been exceeded! Current cost: 5.1, Max budget: 5.0"), "no quota"),
        (error(429, "You are using a Trial key, limited to 1000 API calls / month."), "no quota"),
        (error(400, "User location is not supported for the API use."), "refused access"),
        (error(400, "It is no longer supported.", "model_decommissioned"), "was not found"),
        (error(400, "Authentication Error - Expired Key."), "valid API key"),
        (error(403, "This key has been revoked."), "valid API key"),
        (error(400, "API key expired. Please renew the API key."), "valid API key"),
    ],
)
async def test_a_spent_quota_or_an_expired_key_stops_at_once(server, response, advice):
    server.fault = lambda call: response
    with pytest.raises(ModelError, match=advice):
        await ask(served(server), stop=["Q:"])
    assert server.count == 1


async def test_geminis_quota_for_a_minute_is_waited_out(server):
    server.fault = lambda call: gemini_quota("Minute") if call.number < 5 else None
    assert (await ask(served(server))).finished


async def test_a_days_limit_that_lifts_in_a_moment_is_waited_out(server):
    refusal = error(429, DAY_SPENT, headers={"Retry-After": "0.01"})
    server.fault = lambda call: refusal if call.number == 1 else None
    assert (await ask(served(server))).finished


@pytest.mark.parametrize("said", ["The model is currently loading", "Model is not ready"])
async def test_loading_is_waited_for_in_other_words(server, said):
    server.fault = lambda call: error(503, said) if call.number < 6 else None
    assert (await ask(served(server))).finished


@pytest.mark.parametrize("said", ["error loading model", "Model loading failed"])
async def test_a_model_that_failed_to_load_is_not_waited_for(server, said):
    server.fault = lambda call: error(503, f"{said}: out of memory")
    with pytest.raises(CallFailed, match="out of memory"):
        await ask(served(server))


async def test_another_clients_own_retries_are_turned_down():
    class Retrying(FakeListChatModel):
        max_retries: int = 6

        def _call(self, *_, **__):
            return f"{self.max_retries} attempt"

    assert (await ask(Model(Retrying(responses=[])))).text == "1 attempt"


async def test_a_model_that_is_loading_is_waited_for_until_the_timeout(server, caplog):
    loading = error(503, "Loading model", 503, type="unavailable_error")
    server.fault = lambda call: loading if call.number < 20 else None
    assert (await ask(served(server))).finished
    assert caplog.messages.count("Waiting for the server to load its model.") == 1
    server.fault = lambda call: loading
    with pytest.raises(ModelError, match="still being loaded"):
        await ask(served(server, timeout=1))


async def test_a_service_that_needs_a_key_says_so_before_any_question():
    model = Model("llama", ModelOptions(base_url="https://openrouter.ai/api/v1"))
    with pytest.raises(ModelError, match="set OPENAI_API_KEY"):
        await model.check()


def test_the_stronger_models_missing_key_shows_before_any_question():
    model = ScriptedModel(default="The answer is 12.")
    graph = build_graph(model, escalate_to="openai:stronger")
    with pytest.raises(AuroraError, match="openai:stronger needs an API key"):
        evaluate(graph, [{"question": "What is 6 + 6?", "answer": 12}])
    assert not model.calls
