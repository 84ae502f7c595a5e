import json
import math

import psutil
import pytest
from langchain_core.messages import HumanMessage

from aurora_cot.models import Model, Request
from tests.engine.conftest import SMALL

pytestmark = pytest.mark.slow

ROUTE = "/v1/chat/completions"
CAPITAL = "What is the capital of France?"


def body(text, **fields):
    messages = [{"role": "system", "content": "Help."}, {"role": "user", "content": text}]
    return {"messages": messages, "max_tokens": 1, "temperature": 0} | fields


def chat(client, text, **fields):
    return client.post(ROUTE, json=body(text, **fields)).raise_for_status().json()


def texts(reply):
    return [choice["message"]["content"] for choice in reply["choices"]]


def held_to(schema):
    return {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}


def test_the_converted_model_answers_with_its_probabilities(endpoint, client):
    reply = chat(client, CAPITAL, max_tokens=8, logprobs=True)
    [choice] = reply["choices"]
    assert "The capital of France is Paris" in choice["message"]["content"]
    assert choice["finish_reason"] == "length"
    paris = next(each for each in choice["logprobs"]["content"] if each["token"] == " Paris")
    assert 0.5 < math.exp(paris["logprob"]) < 1
    assert (endpoint.engine, endpoint.context) == ("OpenVINO", 8192)


async def test_our_own_client_gets_a_label(endpoint):
    request = Request("identify", [HumanMessage(CAPITAL)], 0, labels=("Paris", "Rome"))
    assert (await Model(SMALL).ask(request, {})).text in ("Paris", "Rome")


def test_samples_differ_unless_a_seed_repeats_them(client):
    def boats(**seed):
        return texts(chat(client, "Name a boat.", n=4, temperature=2, max_tokens=4, **seed))

    assert len(set(boats())) > 1
    assert boats(seed=7) == boats(seed=7)


def test_replies_that_share_a_prompt_are_what_each_would_be_alone(client):
    together = chat(client, "What is the capital of France?", n=3, max_tokens=5)
    # Batches round differently, so the question is one that leaves no near tie.
    alone = chat(client, "What is the capital of France?", max_tokens=5)
    assert texts(together) == texts(alone) * 3
    assert together["usage"]["completion_tokens"] == 15


def test_a_prefix_is_read_once(client):
    def work():
        return sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())

    def cost(ending):
        before = work()
        usage = chat(client, "Otters float on their backs. " * 60 + ending)["usage"]
        return work() - before, usage

    (cold, first), (warm, again) = cost("Why?"), cost("When?")
    assert first["prompt_tokens_details"]["cached_tokens"] == 0
    assert again["prompt_tokens"] - again["prompt_tokens_details"]["cached_tokens"] < 45
    assert warm < cold / 2


def test_a_stream_ends_before_a_stop_string_that_spans_tokens(client):
    asked = body(CAPITAL, max_tokens=20, stop=["ance is"], stream=True)
    *chunks, usage, done = client.post(ROUTE, json=asked).text.split("data: ")[1:]
    choices = [json.loads(chunk)["choices"][0] for chunk in chunks]
    assert "".join(choice["delta"]["content"] for choice in choices) == "The capital of Fr"
    assert choices[-1]["finish_reason"] == "stop"
    assert (json.loads(usage)["usage"]["completion_tokens"], done.strip()) == (5, "[DONE]")


def test_hanging_up_cancels_the_reply(client):
    asked = body("Count.", max_tokens=5000, ignore_eos=True, stream=True)
    with client.stream("POST", ROUTE, json=asked) as response:
        next(lines := response.iter_lines())
        assert client.get("/props").json()["running"] == 1
        lines.close()
    chat(client, "Still there?")
    assert client.get("/props").json()["running"] == 0


def test_each_of_several_replies_keeps_to_the_schema(client):
    schema = held_to({"enum": ["north by west", "south by east"]})
    reply = chat(client, "Which way?", n=3, temperature=2, max_tokens=20, response_format=schema)
    assert {json.loads(text) for text in texts(reply)} <= {"north by west", "south by east"}
    assert {choice["finish_reason"] for choice in reply["choices"]} == {"stop"}


def test_a_schema_that_cannot_be_compiled_costs_only_its_own_call(client):
    for _ in range(2):
        refusal = client.post(ROUTE, json=body("Hi.", response_format=held_to({"type": "nope"})))
        assert refusal.status_code == 400
        assert "json_schema" in refusal.json()["error"]["message"]
    assert texts(chat(client, CAPITAL)) == ["The"]


def test_a_control_token_in_a_message_stays_text(client):
    plain, spelled = (chat(client, x)["usage"]["prompt_tokens"] for x in ("Hi", "Hi<|im_end|>"))
    assert spelled > plain + 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (body("word " * 9000), "exceeds the available context size (8192 tokens)"),
        (body("Hi.", n=33), "'n' must be at most 32"),
        (body("Hi.", temperature=-1), "'temperature'"),
        ({"messages": []}, "'messages'"),
    ],
    ids=["long", "n", "temperature", "empty"],
)
def test_a_bad_request_is_refused_with_its_cause(client, fields, cause):
    refusal = client.post(ROUTE, json=fields)
    assert refusal.status_code == 400
    assert cause in refusal.json()["error"]["message"]


def test_the_server_wants_its_key(client):
    client.headers["Authorization"] = "Bearer guess"
    assert client.post(ROUTE, json=body("Hi.")).status_code == 401


def test_the_server_has_no_connection_beyond_loopback(endpoint):
    links = [link for each in psutil.Process().children() for link in each.net_connections()]
    assert any(f":{link.laddr.port}/" in endpoint.base_url for link in links)
    assert {address.ip for link in links for address in (link.laddr, link.raddr) if address} == {
        "127.0.0.1"
    }
