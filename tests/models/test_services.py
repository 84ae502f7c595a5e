"""Each hosted service's real client, held to that service's documented rules."""

import asyncio
import re
from unittest.mock import Mock

import pytest

from aurora_cot.core.errors import CallFailed, ModelError, PromptTooLong
from aurora_cot.models import Model, ModelOptions, connection
from aurora_cot.runtime.concurrency import run_blocking
from tests.models.calls import KEY, ask, numbered, served, texts, until, wave
from tests.models.services import Claude, Gemini, OpenAIChat, OpenAIResponses
from tests.support.parts import ROOT
from tests.support.scripted import error

# Both come from Gemini's client.
pytestmark = pytest.mark.filterwarnings("ignore:Inheritance class", "ignore:coroutine 'ClientResp")

NO_EFFORT = {"reasoning_effort": "none"}
MODELS = [
    (OpenAIChat, "gpt-5.5", True, {}),
    (OpenAIChat, "gpt-6-astra", True, {}),
    (OpenAIChat, "gpt-5.4-mini", False, {}),
    (OpenAIChat, "gpt-5.4-mini", False, NO_EFFORT),
    (OpenAIResponses, "gpt-5.5-pro", True, {"seed": 1}),
    (OpenAIResponses, "gpt-5.4-mini", False, NO_EFFORT),
    (OpenAIResponses, "gpt-5.5-2026-04-23", True, {}),
    (Claude, "claude-haiku-4-5", False, {}),
    (Claude, "claude-sonnet-5", True, {}),
    (Gemini, "gemini-2.5-flash", True, {}),
    (Gemini, "gemini-3.5-flash", True, {"temperature": 0}),
    (Gemini, "gemini-flash-latest", True, {}),
]


@pytest.fixture
def gemini(server):
    return Gemini(server, "gemini-3.5-flash", reasons=True)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds for which each retry would have waited."""
    wanted, pause = [], connection._pause
    monkeypatch.setattr(connection, "_pause", lambda state: wanted.append(pause(state)) or 0)
    return wanted


@pytest.mark.parametrize(("kind", "name", "reasons", "fields"), MODELS)
async def test_every_kind_of_call_is_accepted_at_once(server, kind, name, reasons, fields):
    service = kind(server, name, reasons=reasons)
    model = Model(service.chat(**fields), ModelOptions(share_requests=True, max_tokens=10**6))
    assert (await ask(model, brief=4, logprobs=True, stop=["\n\n", "Q:"])).text == "Fine."
    server.respond = numbered()
    assert len(texts(await wave(model, logprobs=True))) == 5
    server.respond = lambda prompt: '{"answer": "no"}'
    reply = await ask(model, labels=["yes", "no"], brief=4)
    assert (reply.value, reply.input_tokens) == ("no", 11)
    assert service.schema(server.requests[-1])["properties"]["answer"]["enum"] == ["yes", "no"]
    assert (service.refusals, service.starved, server.count) == ([], 0, 7)


async def test_with_reasoning_off_a_model_gets_its_temperature_and_a_short_limit(server):
    host = OpenAIChat(server, "gpt-5.5", reasons=False).chat(**NO_EFFORT)
    await ask(Model(host), brief=4, logprobs=True)
    expected = {"temperature": 0, "logprobs": True, "max_completion_tokens": 4}
    assert expected.items() <= server.requests[0].items()


async def test_a_profile_that_the_host_wrote_is_kept_to(server):
    host = OpenAIChat(server, "mine", reasons=False).chat(
        profile={"temperature": False, "structured_output": False, "max_output_tokens": 500}
    )
    server.fault = None
    await ask(Model(host), labels=["yes", "no"])
    assert server.requests[0].keys() == {"model", "messages", "stream", "max_tokens"}
    assert server.requests[0]["max_tokens"] == 500


def test_the_manual_names_only_current_models(server):
    manual = (ROOT / "docs/models.md").read_text(encoding="utf-8")
    kinds = {"openai": OpenAIChat, "anthropic": Claude, "google_genai": Gemini}
    named = re.findall(rf"({'|'.join(kinds)}):([a-z][\w.-]+)", manual)
    profiles = [kinds[kind](server, name, reasons=False).chat().profile for kind, name in named]
    assert profiles
    assert all(profile and profile.get("status") != "deprecated" for profile in profiles)


async def test_a_host_may_still_choose_to_store_its_responses(server):
    service = OpenAIResponses(server, "gpt-5.5", reasons=True)
    server.fault = lambda call: service.reply("Fine.", cut=False)
    await ask(Model(service.chat(store=True)))
    assert server.requests[0]["store"] is True


async def test_gemini_gets_no_temperature_through_an_openai_api_either(server):
    await ask(served(server, "google/gemini-3.1-pro-preview"))
    assert "temperature" not in server.requests[0]


def test_gemini_by_name_answers_on_every_kind_of_loop(gemini):
    model = Model(f"google_genai:{gemini.name}", ModelOptions(base_url=gemini.root, api_key=KEY))
    for run in (asyncio.run, run_blocking, asyncio.run):
        assert run(ask(model)).text == "Fine."


async def test_cancelling_a_call_to_gemini_closes_its_connection(server, gemini):
    server.fault = lambda call: call.hang()
    call = asyncio.create_task(ask(Model(gemini.chat())))
    await until(lambda: server.count)
    call.cancel()
    await until(server.hung_up.is_set)


async def test_geminis_retry_delay_is_waited_for(server, gemini, pauses):
    delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}
    busy = gemini.error(429, "You exceeded your current quota.", {"links": []}, delay)
    server.fault = lambda call: busy if call.number == 1 else gemini.serve(call)
    assert (await ask(Model(gemini.chat()))).finished
    assert pauses == [37]


@pytest.mark.parametrize(
    ("status", "said", "outcome", "advice"),
    [
        (400, "API key not valid. Please pass a valid API key.", ModelError, "valid API key"),
        (404, "models/x is not found for API version v1beta", ModelError, "--model"),
        (429, "Quota GenerateRequestsPerDayPerProjectPerModel", ModelError, "no quota"),
        (400, "The input token count exceeds the maximum", PromptTooLong, "too long"),
    ],
)
async def test_geminis_errors_are_understood(server, gemini, status, said, outcome, advice):
    server.fault = lambda call: gemini.error(status, said)
    with pytest.raises(outcome, match=advice) as caught:
        await ask(Model(gemini.chat()))
    assert server.count == 1
    assert "{" not in str(caught.value)
    assert "try again" not in str(caught.value).lower()


async def test_a_reply_that_gemini_blocks_is_unfinished(server, gemini):
    server.fault = lambda call: gemini.reply("So", cut=False, ending="PROHIBITED_CONTENT")
    assert "filtered" in (await ask(Model(gemini.chat()))).warnings[0]


@pytest.mark.parametrize(
    ("kind", "name", "status"), [(Claude, "claude-sonnet-5", 529), (Gemini, "gemini-2.5-pro", 503)]
)
async def test_an_overloaded_service_is_tried_until_the_deadline(server, kind, name, status):
    service = kind(server, name, reasons=True)
    server.fault = lambda call: service.error(status) if call.number < 15 else service.serve(call)
    assert (await ask(Model(service.chat()))).finished
    server.fault = lambda call: service.error(status)
    with pytest.raises(CallFailed, match=r"overloaded|in time"):
        await ask(Model(service.chat(), ModelOptions(timeout=0.3)))


async def test_one_outage_reads_the_same_in_every_call_and_the_next_has_its_own_words(server):
    model = served(server)
    server.fault = lambda call: error(500, f"Sorry. Quote the request id req_{call.number}.")
    assert len(set(map(str, await wave(model)))) == 1
    server.fault = None
    await ask(model)
    server.fault = lambda call: error(500, "Disk full")
    with pytest.raises(CallFailed, match="Disk full"):
        await ask(model)


async def test_a_missing_client_names_its_extra(monkeypatch):
    monkeypatch.setattr("langchain.chat_models.init_chat_model", Mock(side_effect=ImportError))
    with pytest.raises(ModelError, match=r"\.\[gemini\]"):
        await Model("google_genai:gemini-3.5-flash").start()


async def test_only_a_server_named_by_a_loopback_address_is_told_the_step(server):
    host, steps = OpenAIChat(server, "mine", reasons=False).chat(), []
    server.fault = lambda call: steps.append(call.step)
    await ask(served(server))
    await ask(Model(host))
    assert steps == ["sample", None]
