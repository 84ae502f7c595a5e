import asyncio
import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from langchain_core.messages import HumanMessage, SystemMessage

from aurora_cot.core.errors import InputError, ModelError, PromptTooLong
from aurora_cot.models import Model, ModelOptions, embedded
from aurora_cot.runtime.concurrency import run_blocking
from tests.models.calls import KEY, ask, numbered, served, texts, wave
from tests.support import parts
from tests.support.scripted import ScriptedServer


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "localhost:11434"},
        {"base_url": "http://localhost:port"},
        {"timeout": 0},
        {"timeout": float("nan")},
        {"max_tokens": 0},
        {"extra_body": [1]},
        {"extra_body": {"a": object()}},
        {"extra_body": {"max_tokens": 5}},
    ],
)
def test_a_bad_option_is_refused_by_its_flag(options):
    with pytest.raises(InputError, match="--" + next(iter(options)).replace("_", "-")):
        ModelOptions(**options)


@pytest.mark.parametrize("model", ["", "openai:", "local:?", 5])
def test_what_names_no_model_is_refused(model):
    with pytest.raises(InputError):
        Model(model)


def test_a_base_url_needs_a_models_name(server):
    with pytest.raises(InputError, match="--model"):
        served(server, None)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("openai:gpt-4.1", "OPENAI_API_KEY"),
        ("nonesuch", "--base-url"),
        ("cohere:command-r", "pip install langchain-cohere"),
    ],
)
async def test_a_model_that_cannot_start_says_what_it_needs(name, advice):
    model = Model(name)
    with pytest.raises(ModelError, match=advice):
        await model.start()


@pytest.mark.parametrize("name", ["qwen3:8b", "meta-llama/Llama-3.1-8B", "deepseek:7b"])
async def test_with_a_base_url_a_bare_name_goes_to_that_server(server, name):
    await ask(served(server, name))
    assert server.requests[0]["model"] == name


async def test_the_key_comes_from_the_environment_and_is_trimmed(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    seen = []
    server.fault = lambda call: seen.append(call.headers["Authorization"])
    await ask(served(server))
    assert seen == [f"Bearer {KEY}"]


def test_identity_tells_models_and_servers_apart_and_holds_no_key():
    def identity(name, url, **options):
        return Model(name, ModelOptions(base_url=url, **options)).identity

    plain = identity("a", "http://127.0.0.1:1/v1")
    assert plain == identity("a", f"http://me:{KEY}@127.0.0.1:1/v1/?key={KEY}", api_key=KEY)
    assert plain != identity("b", "http://127.0.0.1:1/v1")
    assert plain != identity("a", "http://127.0.0.1:2/v1")
    assert Model(None).identity == "local"
    assert KEY not in repr(ModelOptions(api_key=KEY))


def test_a_hosted_call_imports_no_torch_and_never_blocks_the_loop(server):
    program = f"""
import asyncio, sys
from blockbuster import blockbuster_ctx
from tests.models.calls import Model, ModelOptions, wave
model = Model("openai:scripted", ModelOptions(base_url="{server.url}"))
with blockbuster_ctx():
    replies = asyncio.run(wave(model, size=1))
print(replies[0].text, model.identity, {{"torch", "transformers"}} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, cwd=parts.ROOT
    )
    assert done.stdout == f"Fine. {served(server).identity} set()\n", done.stderr


@pytest.fixture
def endpoint(server, monkeypatch):
    """The scripted server, standing in for the embedded one."""
    endpoint = embedded.Endpoint(server.url, KEY, "small", 4, 4096, "/no_think", "small.gguf")
    monkeypatch.setattr(embedded, "serve", lambda name: endpoint)
    return endpoint


async def test_the_default_model_is_announced_once_when_first_used(endpoint, caplog):
    model = Model(None)
    assert not caplog.messages
    await wave(model)
    await ask(Model("local"))
    assert caplog.messages == ["No model was named, so the embedded one (local) is used."]


async def test_the_embedded_models_prefix_starts_the_system_message(server, endpoint):
    await ask(Model("local"))
    await ask(Model("local"), [SystemMessage("Be brief."), HumanMessage("Why?")])
    assert [body["messages"][0] for body in server.requests] == [
        {"role": "system", "content": "/no_think"},
        {"role": "system", "content": "/no_think\nBe brief."},
    ]


async def test_no_more_sequences_are_in_flight_than_the_embedded_server_has_slots(server, endpoint):
    server.respond, server.delay = numbered(), 0.05
    model = Model("local")
    waves = await asyncio.gather(*(wave(model, size=3) for _ in range(3)))
    assert (server.count, server.peak) == (3, 1)
    assert len(texts(reply for replies in waves for reply in replies)) == 9
    await wave(model, size=6)
    assert [body["n"] for body in server.requests[3:]] == [4, 2]


async def test_a_batch_fills_the_embedded_servers_slots(server, endpoint, monkeypatch, run):
    monkeypatch.setattr(embedded, "serve", lambda name: replace(endpoint, slots=32))
    full = threading.Barrier(32, timeout=30)
    server.respond = lambda prompt: str(full.wait())
    model = Model("local")
    assert len(texts(await asyncio.gather(*(run(ask(model)) for _ in range(64))))) == 32
    assert (server.count, server.peak) == (64, 32)


async def test_waiting_for_an_embedded_slot_does_not_use_up_the_deadline(server, endpoint):
    server.delay = 0.3
    model = Model("local", ModelOptions(timeout=1.5))
    waves = await asyncio.gather(*(wave(model, size=4) for _ in range(7)))
    assert texts(reply for replies in waves for reply in replies) == {"Fine."}


@pytest.mark.parametrize("run", [asyncio.run, run_blocking])
def test_the_embedded_model_is_reached_past_the_systems_proxy(endpoint, monkeypatch, run):
    with ScriptedServer(lambda prompt: "From the proxy.") as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "OPENAI_PROXY"):
            monkeypatch.setenv(name, proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert run(ask(Model("local"))).text == "Fine."


async def test_an_embedded_server_that_died_starts_again(endpoint, monkeypatch):
    with ScriptedServer(str) as gone:
        endpoints = iter([replace(endpoint, base_url=gone.url), endpoint])
    monkeypatch.setattr(embedded, "serve", lambda name: next(endpoints))
    model = Model("local")
    with pytest.raises(ModelError, match="ask again"):
        await ask(model)
    assert (await ask(model)).text == "Fine."


async def test_only_an_embedded_model_that_has_started_names_its_weights(server, endpoint):
    local, hosted = Model("local"), served(server)
    assert local.weights is None
    await asyncio.gather(local.start(), hosted.start())
    assert (local.weights, hosted.weights) == ("small.gguf", None)
    assert (local.slots, hosted.slots) == (4, None)


@pytest.fixture
async def model():
    model = Model("local:HuggingFaceTB/SmolLM2-135M-Instruct")
    try:
        await model.start()
    except ModelError as error:
        parts.missing(str(error))
    return model


async def test_the_real_embedded_server_keeps_to_labels_and_to_a_schema(model):
    reply = await ask(model, "Is ice cold?", labels=["yes", "no"], logprobs=True)
    assert reply.value in "".join(token.text for token in reply.tokens)
    schema = {"type": "object", "properties": {"cold": {"type": "boolean"}}, "required": ["cold"]}
    reply = await ask(model, "Is ice cold?", schema=schema)
    assert reply.value in ({"cold": True}, {"cold": False})


async def test_the_real_embedded_server_streams_text_with_its_probabilities(model):
    seen = []
    reply = await ask(model, "Tell a long story.", brief=8, logprobs=True, on_text=seen.append)
    assert len(seen) > 1
    assert seen[-1] == reply.text == "".join(token.text for token in reply.tokens).strip()
    assert all(token.logprob <= 0 for token in reply.tokens)
    assert (await ask(model, "Tell a long story.", brief=8)).cached_tokens > 0


async def test_the_real_embedded_server_serves_a_wave_and_refuses_a_long_prompt(model):
    replies = await wave(model, size=3, prompt="Tell a long story.", brief=4)
    assert all(reply.text and not reply.finished for reply in replies)
    assert sum(reply.calls for reply in replies) == 1
    assert sum(reply.output_tokens for reply in replies) == 3 * 4
    with pytest.raises(PromptTooLong):
        await ask(model, "word " * 9000)
