import threading

import httpx
import openai
import pytest
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from aurora_cot import Settings
from aurora_cot.web import api, requests
from tests.support.puppet import says
from tests.support.scripted import completion, error
from tests.test_docs import python_of

pytestmark = pytest.mark.slow

ASK = {"model": "aurora", "messages": [{"role": "user", "content": "What is 6 + 6?"}]}
LONG_FORM = {"question_type": "long-form"}


@pytest.fixture
def client(serve_api):
    with openai.OpenAI(base_url=f"{serve_api()}/v1", api_key="none", max_retries=0) as client:
        yield client


def test_a_reply_reads_well_and_carries_the_result_and_the_true_usage(client):
    reply = client.chat.completions.create(**ASK, temperature=0)
    assert "The answer is 12." in reply.choices[0].message.content
    assert reply.aurora["votes"] == {"12": 5}
    steps = reply.aurora["usage"]["by_step"].values()
    assert reply.usage.total_tokens == sum(step["total_tokens"] for step in steps) > 0


def test_a_stream_ends_with_the_result_and_the_usage(client):
    options = {"stream": True, "stream_options": {"include_usage": True}}
    *chunks, last = client.chat.completions.create(**ASK, **options)
    assert "The answer is 12." in "".join(c.choices[0].delta.content or "" for c in chunks)
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.usage.total_tokens == chunks[-1].aurora["usage"]["total_tokens"]


def test_langchains_client_works_whole_and_streamed(client):
    model = ChatOpenAI(model="aurora-auto", base_url=str(client.base_url), api_key="none")
    assert "2 of 2 votes" in model.invoke("What is 6 + 6?").content
    assert "2 of 2 votes" in "".join(chunk.content for chunk in model.stream("What is 6 + 6?"))


def test_every_listed_model_answers_on_the_operators_engines(puppet, client):
    names = [model.id for model in client.models.list()]
    assert {"aurora", "aurora-paper", "small", "aurora-auto@openai:large"} <= set(names)
    for name in names:
        assert client.models.retrieve(name).id == name
        client.chat.completions.create(**ASK | {"model": name})
        assert puppet.requests[-1]["model"] == ("large" if "large" in name else "small")


def test_content_parts_and_follow_ups_work(puppet, client):
    puppet.script(restate="What is twice 12?")
    parts = [{"type": "text", "text": "And twice"}, {"type": "text", "text": "that?"}]
    messages = [
        {"role": "system", "content": "Be kind."},
        *ASK["messages"],
        {"role": "assistant", "content": "12"},
        {"role": "user", "content": parts},
    ]
    extra = {"aurora": {"question_type": "open"}}
    result = client.chat.completions.create(
        model="aurora", messages=messages, extra_body=extra
    ).aurora
    assert (result["question"], result["question_type"]) == ("What is twice 12?", "open")
    assert "And twice\nthat?" in puppet.asked["restate"][0]


def user(content):
    return {"messages": [{"role": "user", "content": content}]}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"model": "local:/etc/passwd"}, 404),
        ({"messages": []}, 400),
        ({"n": 2}, 400),
        ({"tool_choice": {"type": "function", "function": {"name": "Sum"}}}, 400),
        (user(" "), 400),
        (user([{"type": "image_url", "image_url": {"url": "data:,"}}]), 400),
        (user([{"type": "text", "text": 5}]), 400),
        (user("x" * 2**20), 413),
        ({"extra_body": {"aurora": {"base_url": "http://127.0.0.1:9"}}}, 400),
        ({"extra_body": {"aurora": {"question_type": "algebra"}}}, 400),
        ({"extra_body": {"aurora": {"question_documents": [{"title": "No text"}]}}}, 400),
        ({"response_format": {"type": "json_schema"}}, 400),
        ({"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": 5}}}}, 400),
    ],
)
def test_a_bad_request_is_refused_in_openais_shape(puppet, client, change, status, stream):
    with pytest.raises(openai.APIStatusError) as refused:
        client.chat.completions.create(**ASK | change, stream=stream)
    assert (refused.value.status_code, refused.value.type) == (status, "invalid_request_error")
    assert puppet.count == 0


@pytest.mark.parametrize("body", [b"", b"{", b"[" * 100_000, b'"\xff"'], ids=len)
def test_a_body_that_is_not_json_is_refused(client, body):
    reply = httpx.post(f"{client.base_url}chat/completions", content=body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "invalid_value")


@pytest.mark.parametrize("stream", [False, True])
def test_the_models_failure_is_reported_as_the_servers(puppet, client, stream):
    puppet.fault = lambda call: error(401, "bad key")
    with pytest.raises(openai.APIError) as failed:
        list(client.chat.completions.create(**ASK, stream=stream))
    assert failed.value.code == "model_failed"
    assert "127.0.0.1" not in failed.value.message


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_hangs_up_stops_its_run(puppet, client, stream):
    puppet.fault = lambda call: call.hang()
    url = f"{client.base_url}chat/completions"
    with pytest.raises(httpx.ReadTimeout):
        httpx.post(url, json=ASK | {"stream": stream}, timeout=3)
    assert puppet.hung_up.wait(8)
    assert puppet.count == 1


def test_past_the_limit_a_question_is_turned_away(puppet, client, monkeypatch):
    monkeypatch.setattr(api, "MAX_QUESTIONS_AT_ONCE", 1)
    puppet.fault = lambda call: call.hang()
    with client.chat.completions.create(**ASK, stream=True), pytest.raises(openai.RateLimitError):
        client.chat.completions.create(**ASK)


def test_the_manuals_example_runs(serve_api, capsys):
    exec(python_of("serving.md").replace("http://127.0.0.1:7860", serve_api()), {})
    assert "{'12': 5}" in capsys.readouterr().out


def test_a_system_message_reaches_the_calls_that_write_the_answer(puppet, client):
    system = [{"role": role, "content": f"A {role} rule."} for role in ("system", "developer")]
    client.chat.completions.create(model="aurora-auto", messages=system + ASK["messages"])
    sent = puppet.requests[-1]["messages"][0]
    assert sent["role"] == "system"
    assert sent["content"].startswith("A system rule.\n\nA developer rule.")


def test_a_huge_conversation_is_cut_before_it_is_converted_and_a_warning_says_so(
    puppet, client, monkeypatch
):
    converted, convert = [], requests.question_from
    monkeypatch.setattr(requests, "question_from", lambda m: converted.append(m) or convert(m))
    puppet.script(restate="What is 6 + 6?")
    turns = [{"role": role, "content": "a"} for role in ("user", "system")] * 15_000
    body = {"model": "aurora-auto", "messages": turns + ASK["messages"]}
    result = httpx.post(f"{client.base_url}chat/completions", json=body, timeout=60).json()[
        "aurora"
    ]
    assert len(converted[0]) < 30
    assert any("not read" in warning for warning in result["warnings"])


def test_a_fact_deep_in_a_long_earlier_turn_is_seen(puppet, client):
    puppet.script(restate="What is 6 + 6?")
    long = {"role": "user", "content": "Some filler. " * 400 + "The code is 4711."}
    client.chat.completions.create(model="aurora-auto", messages=[long, *ASK["messages"]])
    assert "The code is 4711." in puppet.asked["restate"][0]


TITLE = "Give this chat a title, as JSON."


def connect(url):
    return openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)


@pytest.mark.parametrize(
    "change",
    [
        user("Give me the job title of the person who runs customer chat."),
        user(TITLE),
        user("What is 6 + 6? Reply in JSON."),
        {"messages": [{"role": "system", "content": "Write a title for chats."}, *ASK["messages"]]},
    ],
)
def test_no_wording_escapes_the_operators_limits(puppet, serve_api, change):
    puppet.script(sample=says(1, 2, 3))
    settings = Settings(preset="paper", demonstrations="none", min_confidence=0.999)
    with connect(serve_api(plain=True, settings=settings)) as client:
        result = client.chat.completions.create(**ASK | change).aurora
    assert result["answer_status"] == "low_confidence"


def test_the_plain_model_is_there_only_if_the_operator_offers_it(client):
    with pytest.raises(openai.NotFoundError):
        client.chat.completions.create(**ASK | {"model": "aurora-plain"})


@pytest.mark.parametrize(("stream", "role"), [(False, "user"), (True, "user"), (False, "system")])
def test_the_plain_model_is_one_call_with_nothing_added(puppet, serve_api, stream, role):
    puppet.respond = lambda prompt: '{"title": "Sums"}'
    turns = [{"role": "assistant", "content": "12"}, {"role": role, "content": TITLE}]
    with connect(serve_api(plain=True)) as client:
        reply = client.chat.completions.create(
            model="aurora-plain", messages=ASK["messages"] + turns, stream=stream
        )
        pieces = [c.choices[0].delta for c in reply] if stream else [reply.choices[0].message]
    assert "".join(piece.content or "" for piece in pieces) == '{"title": "Sums"}'
    [sent] = puppet.requests
    assert [message["role"] for message in sent["messages"]] == ["user", "assistant", "user"]


@pytest.mark.parametrize("model", ["aurora", "aurora-plain"])
def test_json_that_the_model_cannot_write_is_a_refusal(serve_api, model):
    with connect(serve_api(plain=True)) as client:
        reply = client.chat.completions.create(
            **ASK | {"model": model}, response_format={"type": "json_object"}
        )
    assert reply.choices[0].message.content is None
    assert reply.choices[0].message.refusal
    assert reply.aurora["answer_status"] == "invalid_output"


@pytest.mark.parametrize(
    "request_",
    [{"model": "aurora-plain"}, {"model": "aurora-auto", "extra_body": {"aurora": LONG_FORM}}],
    ids=["plain", "long form"],
)
def test_a_final_reply_streams_as_it_is_written(puppet, serve_api, request_):
    arrived = threading.Event()

    def pieces():
        yield "Six and"
        arrived.wait(30)
        yield " six"

    puppet.fault, heard = lambda call: call.stream(pieces()), []
    for chunk in connect(serve_api(plain=True)).chat.completions.create(
        **ASK | request_, stream=True
    ):
        if text := chunk.choices[0].delta.content:
            heard.append(text)
            arrived.set()
    assert heard == ["Six and", " six"]


def test_a_schema_gives_the_json_alone(puppet, client):
    class Sum(BaseModel):
        total: int

    puppet.fault = lambda call: completion('{"total": 12}') if "total" in call.prompt else None
    reply = client.chat.completions.parse(**ASK | {"model": "aurora-auto"}, response_format=Sum)
    assert reply.choices[0].message.parsed == Sum(total=12)


def test_the_clients_stream_helper_parses_a_schema_too(puppet, client):
    class Sum(BaseModel):
        total: int

    puppet.fault = lambda call: completion('{"total": 12}') if "total" in call.prompt else None
    asked = ASK | {"model": "aurora-auto", "response_format": Sum}
    with client.chat.completions.stream(**asked) as stream:
        assert stream.get_final_completion().choices[0].message.parsed == Sum(total=12)


LOANS = [{"text": "A film may be kept for 7 days.", "id": "loans"}]


@pytest.mark.parametrize(
    "extra",
    [
        {"aurora": {"question_documents": LOANS}},
        {"question_documents": LOANS},
        {"documents": LOANS},
    ],
)
def test_documents_are_read_and_the_reply_carries_its_status_and_claims(puppet, client, extra):
    said = "A film may be kept for 7 days. The answer is 7 days."
    puppet.fault = lambda call: completion(said)
    asked = user("How long may I keep a film?") | {"model": "aurora-auto", "extra_body": extra}
    result = client.chat.completions.create(**asked).aurora
    assert (result["answer_status"], result["grounded"]) == ("answered", True)
    assert {claim["passage"]["id"] for claim in result["answer_claims"]} == {"loans"}


def test_another_of_openais_apis_is_told_what_there_is(client):
    with pytest.raises(openai.NotFoundError, match="/v1/chat/completions"):
        client.responses.create(model="aurora", input="What is 6 + 6?")
