"""Other providers' chat models, against servers that speak their protocols."""

import asyncio
import json

import openai
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_core.messages import HumanMessage
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI, ChatOpenAI

from aurora_cot.core.errors import CallFailed, ModelError, PromptTooLong
from aurora_cot.models import Model, ModelOptions, connection
from aurora_cot.models.capabilities import THINKING_TOKENS, TOKENS
from aurora_cot.runtime.concurrency import run_blocking
from tests.models.calls import KEY, ask, numbered, served, texts, until, wave
from tests.support.scripted import Raw, ScriptedServer, completion, error


def root(server):
    return server.url.removesuffix("/v1")


class Azure:
    def chat(self, server, **fields):
        return AzureChatOpenAI(
            azure_endpoint=root(server),
            azure_deployment="mine",
            api_version="2024-10-21",
            api_key=KEY,
            **fields,
        )

    def reply(self, text, cut=False):
        return completion(text, finish_reason="length" if cut else "stop", usage=(11, 3))

    def error(self, status):
        return error(status, "No")

    def sent(self, body):
        return body["temperature"], body["max_completion_tokens"], body["stop"]

    def labels(self, body):
        return body["response_format"]["json_schema"]["schema"]["properties"]["answer"]["enum"]


class Anthropic:
    def chat(self, server, **fields):
        return ChatAnthropic(model="claude-haiku-4-5", base_url=root(server), api_key=KEY, **fields)

    def reply(self, text, cut=False, thinking=""):
        thoughts = [{"type": "thinking", "thinking": thinking, "signature": "s"}] * bool(thinking)
        body = {"id": "m", "type": "message", "role": "assistant", "model": "claude-haiku-4-5"}
        body["content"] = [*thoughts, {"type": "text", "text": text}]
        body["stop_reason"] = "max_tokens" if cut else "end_turn"
        return Raw(200, body | {"usage": {"input_tokens": 11, "output_tokens": 3}})

    def error(self, status, message="No"):
        return Raw(status, {"type": "error", "error": {"type": "api_error", "message": message}})

    def sent(self, body):
        return body["temperature"], body["max_tokens"], body["stop_sequences"]

    def labels(self, body):
        return body["output_config"]["format"]["schema"]["properties"]["answer"]["enum"]


class Ollama:
    def chat(self, server, **fields):
        return ChatOllama(model="qwen3", base_url=root(server), **fields)

    def reply(self, text, cut=False, thinking=""):
        body = {"model": "qwen3", "done": True, "done_reason": "length" if cut else "stop"}
        body["message"] = {"role": "assistant", "content": text, "thinking": thinking}
        return Raw(200, json.dumps(body | {"prompt_eval_count": 11, "eval_count": 3}) + "\n")

    def error(self, status):
        return Raw(status, {"error": "No"})

    def sent(self, body):
        return tuple(body["options"][name] for name in ("temperature", "num_predict", "stop"))

    def labels(self, body):
        return body["format"]["enum"]


@pytest.fixture(params=[Azure, Anthropic, Ollama])
def provider(request, server):
    provider, respond = request.param(), numbered()
    server.fault = lambda call: provider.reply(respond(call.prompt))
    return provider


def test_parameters_and_usage_cross_on_every_kind_of_loop(server, provider):
    host = provider.chat(server, temperature=0, stop=["Reply"])
    model = Model(host)
    for run in (asyncio.run, run_blocking, asyncio.run):
        reply = run(ask(model, temperature=0.7, stop=["Q:"]))
        assert (reply.finished, reply.input_tokens, reply.output_tokens) == (True, 11, 3)
    assert [provider.sent(body) for body in server.requests] == [(0.7, TOKENS, ["Q:"])] * 3
    assert host.temperature == 0
    assert asyncio.run(host.ainvoke("Hello")).text == "Reply 4."


async def test_a_wave_gives_five_samples(server, provider):
    model = Model(provider.chat(server), ModelOptions(share_requests=True))
    assert len(texts(await wave(model))) == 5


async def test_a_cut_reply_is_noticed(server, provider):
    server.fault = lambda call: provider.reply("So far", cut=True)
    reply = await ask(Model(provider.chat(server)))
    assert not reply.finished
    assert "--max-tokens" in reply.warnings[0]


@pytest.mark.parametrize(
    ("status", "outcome", "requests"),
    [(401, ModelError, 1), (404, ModelError, 1), (500, CallFailed, connection.ATTEMPTS)],
)
async def test_faults_meet_our_retries_and_no_hidden_ones(
    server, provider, status, outcome, requests
):
    server.fault = lambda call: provider.error(status)
    with pytest.raises(outcome):
        await ask(Model(provider.chat(server)))
    assert server.count == requests


@pytest.mark.parametrize("run", [asyncio.run, run_blocking])
def test_a_dead_server_is_fatal(provider, run):
    with ScriptedServer(str) as gone:
        model = Model(provider.chat(gone))
    with pytest.raises(ModelError, match="Cannot connect"):
        run(ask(model))


async def test_cancelling_a_call_closes_its_connection(server, provider, run):
    async def cancel_midway():
        call = asyncio.create_task(ask(model))
        await until(lambda: server.count)
        call.cancel()
        await asyncio.wait([call])

    server.fault, model = lambda call: call.hang(), Model(provider.chat(server))
    await run(cancel_midway())
    await until(server.hung_up.is_set)


async def test_a_deadline_closes_the_connection(server, provider, run):
    server.fault = lambda call: call.hang()
    model = Model(provider.chat(server), ModelOptions(timeout=0.3))
    while not server.count:  # on a busy machine, the deadline may come before the request is out
        with pytest.raises(CallFailed, match="--timeout"):
            await run(ask(model))
    await until(server.hung_up.is_set)


async def test_labels_are_enforced_in_each_providers_own_way(server, provider):
    server.fault = lambda call: provider.reply('{"answer": "no"}')
    reply = await ask(Model(provider.chat(server)), labels=["yes", "no"])
    assert reply.value == "no"
    assert provider.labels(server.requests[0]) == ["yes", "no"]


async def test_ollama_gives_token_probabilities(server):
    def line(text, logprob, done):
        body = json.loads(Ollama().reply(text).body) | {"done": done}
        return json.dumps(body | {"logprobs": [{"token": text, "logprob": logprob}]}) + "\n"

    server.fault = lambda call: Raw(200, line("Fo", -0.5, False) + line("ur", -0.25, True))
    reply = await ask(Model(Ollama().chat(server)), logprobs=True)
    assert reply.tokens == (("Fo", -0.5), ("ur", -0.25))
    assert server.requests[0]["logprobs"] is True


async def test_claude_is_not_asked_for_token_probabilities(server):
    server.fault = lambda call: Anthropic().reply("Four.")
    assert (await ask(Model(Anthropic().chat(server)), logprobs=True)).tokens is None
    assert "logprobs" not in server.requests[0]


async def test_claude_is_not_held_to_a_schema_that_its_client_would_empty(server):
    server.fault = lambda call: Anthropic().reply('{"title": "Bread"}')
    reply = await ask(Model(Anthropic().chat(server)), schema={"type": "object"})
    assert reply.value == {"title": "Bread"}
    assert "output_config" not in server.requests[0]


def test_a_blocking_call_goes_through_the_hosts_own_sync_client(server):
    seen = []
    with openai.DefaultHttpxClient(event_hooks={"request": [seen.append]}) as client:
        assert run_blocking(ask(Model(Azure().chat(server, http_client=client)))).text == "Fine."
    assert len(seen) == 1


def test_a_blocking_call_goes_through_a_subclasss_own_generate(server):
    class Redacting(ChatOpenAI):
        def _generate(self, messages, *args, **kwargs):
            return super()._generate([HumanMessage("[redacted]")], *args, **kwargs)

    run_blocking(ask(Model(Redacting(base_url=server.url, api_key=KEY))))
    assert server.prompts == ["[redacted]"]


async def test_azure_keeps_its_deployment_version_and_key(server):
    seen = []
    server.fault = lambda call: seen.append((call.path, call.headers["api-key"]))
    await ask(Model(Azure().chat(server)))
    assert seen == [("/openai/deployments/mine/chat/completions?api-version=2024-10-21", KEY)]


async def test_claude_with_thinking_gets_room_and_no_temperature(server):
    server.fault = lambda call: Anthropic().reply("Four.", thinking="Perhaps three.")
    host = Anthropic().chat(server, thinking={"type": "enabled", "budget_tokens": 2000})
    assert (await ask(Model(host), temperature=0.7, brief=32)).text == "Four."
    assert server.requests[0]["max_tokens"] == THINKING_TOKENS
    assert "temperature" not in server.requests[0]


async def test_claudes_context_overflow_is_understood(server):
    server.fault = lambda call: Anthropic().error(400, "prompt is too long: 9 tokens > 8 maximum")
    with pytest.raises(PromptTooLong):
        await ask(Model(Anthropic().chat(server)))


async def test_claude_without_a_key_says_so_at_the_start(server, monkeypatch):
    model = Model("anthropic:claude-haiku-4-5", ModelOptions(base_url=root(server)))
    with pytest.raises(ModelError, match="set ANTHROPIC_API_KEY"):
        await model.start()
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    await model.start()


async def test_ollama_by_name_takes_its_options_from_the_extra_body(server):
    server.fault = lambda call: Ollama().reply("Four.", thinking="Perhaps three.")
    extra = {"options": {"num_ctx": 8192, "seed": 1}, "think": True}
    model = Model("ollama:qwen3", ModelOptions(base_url=root(server), extra_body=extra))
    assert (await ask(model, temperature=0.7)).text == "Four."
    [body] = server.requests
    assert body["think"] is True
    assert body["options"] == {"num_ctx": 8192, "num_predict": THINKING_TOKENS, "temperature": 0.7}


async def test_the_responses_api_gets_a_limit_and_no_n(server):
    text = {"type": "output_text", "text": "So far", "annotations": []}
    body = {"id": "r", "model": "gpt-5", "status": "incomplete"}
    body["incomplete_details"] = {"reason": "max_output_tokens"}
    body["output"] = [{"id": "m", "type": "message", "role": "assistant", "content": [text]}]
    server.fault = lambda call: Raw(200, body)
    host = ChatOpenAI(model="gpt-5", base_url=server.url, api_key=KEY, use_responses_api=True)
    replies = await wave(Model(host, ModelOptions(share_requests=True)), size=2, stop=["Q:"])
    assert [(reply.text, reply.finished) for reply in replies] == [("So far", False)] * 2
    assert [sent["max_output_tokens"] for sent in server.requests] == [THINKING_TOKENS] * 2
    assert [sent["store"] for sent in server.requests] == [False] * 2
    await ask(Model(host), labels=["yes", "no"])
    assert server.requests[-1]["text"]["format"]["strict"] is True


@pytest.mark.parametrize(
    ("tokenized", "total"), [(Raw(200, {"tokens": [1, 2, 3]}), 8), (Raw(404, "No"), None)]
)
async def test_llama_cpps_count_of_the_first_choice_is_not_taken_for_all(server, tokenized, total):
    response = completion("One two.", "Three four.", usage=(11, 4))
    response.body["system_fingerprint"] = "b7000-abc1234"
    server.fault = lambda call: tokenized if call.path == "/tokenize" else response
    first = max(await wave(served(server, share_requests=True), size=2), key=lambda r: r.calls)
    assert (first.input_tokens, first.output_tokens) == (11, total)
