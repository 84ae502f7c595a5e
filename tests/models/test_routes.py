"""A host's own model, behind its wrappers and beside its callbacks and calls."""

import asyncio
from typing import TypedDict

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.globals import set_llm_cache
from langchain_core.language_models import FakeListChatModel
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph

from aurora_cot.core.errors import CallFailed
from aurora_cot.models import Model, ModelOptions
from aurora_cot.runtime.concurrency import run_blocking
from tests.models.calls import KEY, ask, numbered, served, texts, wave
from tests.support.scripted import error


def chat(server, model="scripted", **fields):
    return ChatOpenAI(model=model, base_url=server.url, api_key=KEY, **fields)


@pytest.fixture
def llm_cache():
    set_llm_cache(InMemoryCache())
    yield
    set_llm_cache(None)


WRAPPERS = {
    "bare": lambda model: model,
    "bind": lambda model: model.bind(temperature=0, seed=3, stop=["Reply"]),
    "retry": lambda model: model.with_retry(),
    "fallbacks": lambda model: model.with_fallbacks([model]),
    "configurable": lambda model: model.configurable_fields(top_p=ConfigurableField("top_p")),
    "nested": lambda model: model.bind(seed=3).with_retry().with_fallbacks([model]).with_config(),
}


@pytest.mark.parametrize("share", [False, True])
@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
async def test_samples_stay_independent_behind_a_cache_and_wrappers(server, llm_cache, wrap, share):
    server.respond = numbered()
    host = chat(server, temperature=0, seed=7)
    before = host.model_dump()
    model = Model(wrap(host), ModelOptions(share_requests=share))
    assert len(texts(await wave(model) + await wave(model))) == 10
    assert server.count == (2 if share else 10)
    assert all(body["temperature"] == 0.7 and "seed" not in body for body in server.requests)
    assert host.model_dump() == before
    assert model.identity == Model(host).identity


async def test_the_hosts_own_settings_are_kept(server):
    host = chat(server, max_tokens=99, extra_body={"top_k": 5}, seed=7).bind(top_p=0.5)
    await ask(Model(host, ModelOptions(extra_body={"min_p": 0.1})))
    expected = {"max_tokens": 99, "top_k": 5, "top_p": 0.5, "min_p": 0.1, "seed": 7}
    assert expected.items() <= server.requests[0].items()


async def test_a_fallback_takes_over_at_the_first_fault(server):
    server.fault = lambda call: error(500, "Down") if call.body["model"] == "first" else None
    first, second = chat(server, "first"), chat(server, "second")
    assert (await ask(Model(first.with_fallbacks([second])))).text == "Fine."
    assert [body["model"] for body in server.requests] == ["first", "second"]
    with pytest.raises(CallFailed):
        await ask(Model(first.with_fallbacks([second], exceptions_to_handle=(KeyError,))))


async def test_the_hosts_number_of_retries_is_honoured(server):
    server.fault = lambda call: error(500, "Down") if call.number < 6 else None
    assert (await ask(Model(chat(server).with_retry(stop_after_attempt=6)))).finished


@pytest.mark.parametrize(
    "make",
    [
        lambda server: chat(server).configurable_fields(model_name=ConfigurableField("model")),
        lambda server: init_chat_model(
            "openai:scripted", configurable_fields=["model"], base_url=server.url, api_key=KEY
        ),
    ],
)
async def test_a_configurable_model_follows_each_runs_config(server, make):
    model = Model(make(server))
    await ask(model, config={"configurable": {"model": "gpt-other"}})
    await ask(model)
    assert [body["model"] for body in server.requests] == ["gpt-other", "scripted"]


async def test_a_fake_gives_its_replies_in_order_whatever_the_parameters(llm_cache):
    model = Model(FakeListChatModel(responses=["a", "b", "c"]))
    replies = [await ask(model), await ask(model, temperature=1, brief=5), await ask(model)]
    assert [(reply.text, reply.input_tokens) for reply in replies] == [(t, None) for t in "abc"]


async def test_any_runnable_from_messages_to_text_will_do():
    model = Model(RunnableLambda(lambda messages: messages[-1].text.upper()))
    assert (await ask(model, "echo")).text == "ECHO"


def test_blocking_async_and_the_hosts_own_calls_mix_on_open_connections(server):
    host = chat(server, max_retries=0)
    model = Model(host)
    with asyncio.Runner() as hosts_loop:
        for _ in range(3):
            assert run_blocking(ask(model)).text == "Fine."
            assert asyncio.run(ask(model)).text == "Fine."
            assert hosts_loop.run(host.ainvoke("Hello")).text == "Fine."
            assert hosts_loop.run(ask(model)).text == "Fine."
            assert host.invoke("Hello").text == "Fine."
    assert server.count == 15


class Watcher(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def on_chat_model_start(self, serialized, messages, *, name, tags, metadata, **_):
        self.seen.append((name, metadata["aurora_step"], metadata["user"], set(tags)))


@pytest.mark.parametrize("run", [asyncio.run, run_blocking])
def test_the_hosts_callbacks_see_each_call_labelled_by_step(server, run):
    watcher = Watcher()
    model = Model(chat(server).with_config(tags=["bound"]), ModelOptions(share_requests=True))
    run(wave(model, config={"callbacks": [watcher], "tags": ["run"], "metadata": {"user": "u"}}))
    assert watcher.seen == [("sample", "sample", "u", {"bound", "run", "nostream"})]


class State(TypedDict):
    replies: list


@pytest.mark.parametrize("visible", [False, True])
async def test_a_messages_stream_shows_only_visible_calls(server, visible):
    server.respond = numbered()
    model = served(server, share_requests=True)

    async def node(state, config):
        return {"replies": await wave(model, size=2, config=config, visible=visible)}

    graph = StateGraph(State).add_node(node).add_edge(START, "node").compile()
    events = [event async for event in graph.astream({}, stream_mode=["messages", "values"])]
    shown = "".join(data[0].text for mode, data in events if mode == "messages")
    assert shown.count("Reply") == (2 if visible else 0)
    replies = events[-1][1]["replies"]
    assert texts(replies) == {"Reply 1.", "Reply 2."}
    assert sum(reply.output_tokens for reply in replies) == 4
