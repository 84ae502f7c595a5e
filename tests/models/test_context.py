"""Ollama, which drops the start of a prompt that exceeds its context and answers all the same."""

import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langchain_ollama import ChatOllama

from aurora_cot.core.errors import PromptTooLong
from aurora_cot.models import Model
from tests.models.calls import ask, served
from tests.support.scripted import Raw, completion

PROSE = "the tenant pays rent monthly "


class Ollama:
    """Both of its APIs. It counts a token for each digit and for every four other bytes."""

    def __init__(self, server):
        self.server, self.default, self.trained, self.lists, self.cut = server, 4096, 2**17, True, 0
        self.written = 3
        server.fault = self.reply

    def native(self, **fields):
        url = self.server.url.removesuffix("/v1")
        return Model(ChatOllama(model="llama3", base_url=url, **fields))

    def compatible(self):
        return served(self.server, "llama3")

    def reply(self, call):
        context = min(call.body.get("options", {}).get("num_ctx", self.default), self.trained)
        turns = [self.count(message["content"]) for message in call.body["messages"]]
        self.cut += sum(turns) + self.written > context
        while sum(turns) > context and len(turns) > 1:
            del turns[0]
        read = sum(turns) if sum(turns) < context else context // 2 + 2
        if self.lists:
            loaded = {"name": "llama3:latest", "context_length": context}
            self.server.pages["/api/ps"] = Raw(200, {"models": [loaded]})
        if call.path == "/api/chat":
            body = {"model": "llama3", "message": {"role": "assistant", "content": "Fine."}}
            body |= {"done": True, "done_reason": "stop"}
            counts = {"prompt_eval_count": read, "eval_count": self.written}
            return Raw(200, json.dumps(body | counts) + "\n")
        response = completion("Fine.", usage=(read, self.written))
        response.body |= {"model": "llama3", "system_fingerprint": "fp_ollama"}
        return response

    @staticmethod
    def count(text):
        digits = sum(map(str.isdigit, text))
        return digits + (len(text.encode()) - digits) // 4


@pytest.fixture
def ollama(server):
    return Ollama(server)


LONG = {
    "5,400 words": PROSE * 1080,
    "just too long": PROSE * 570,
    "figures": "10482 " * 900,
    "no spaces": "租户每月支付租金" * 800,
    "many turns": [HumanMessage(PROSE * 40), AIMessage("Yes.")] * 15 + [HumanMessage("Well?")],
}


@pytest.mark.parametrize("prompt", LONG.values(), ids=LONG)
async def test_its_own_api_is_given_a_context_that_holds_the_prompt(ollama, prompt):
    assert (await ask(ollama.native(), prompt)).text == "Fine."
    assert not ollama.cut


async def test_the_context_is_left_alone_until_it_is_too_small_and_never_shrinks(ollama, server):
    model = ollama.native()
    for prompt in ("Well?", PROSE * 600, "Well?"):
        await ask(model, prompt)
    assert [body["options"].get("num_ctx") for body in server.requests] == [None, 8192, 8192]


async def test_a_context_that_the_host_or_the_model_limits_refuses_the_call(ollama):
    with pytest.raises(PromptTooLong, match=r"1024 tokens.*num_ctx"):
        await ask(ollama.native(num_ctx=1024), PROSE * 200)
    ollama.trained = 4096
    with pytest.raises(PromptTooLong, match="4096 tokens"):
        await ask(ollama.native(), PROSE * 1080)


@pytest.mark.parametrize("lists", [True, False], ids=["with /api/ps", "without"])
@pytest.mark.parametrize("prompt", LONG.values(), ids=LONG)
async def test_through_its_openai_api_a_cut_prompt_is_refused(ollama, prompt, lists):
    ollama.lists = lists
    with pytest.raises(PromptTooLong, match="OLLAMA_CONTEXT_LENGTH"):
        await ask(ollama.compatible(), prompt)
    ollama.default = 16384
    assert (await ask(ollama.compatible(), prompt)).warnings == ()


async def test_a_streamed_reply_to_a_cut_prompt_is_refused_too(ollama):
    with pytest.raises(PromptTooLong):
        await ask(ollama.compatible(), PROSE * 1080, on_text=lambda text: None)


async def test_a_reply_so_long_that_it_pushed_the_prompt_out_is_refused(ollama):
    ollama.written = 4000
    with pytest.raises(PromptTooLong):
        await ask(ollama.compatible(), PROSE * 100)
