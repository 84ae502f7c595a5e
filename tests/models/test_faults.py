import asyncio
import threading
import time
import traceback
from email.utils import formatdate

import pytest

from aurora_cot.core.errors import CallFailed, ModelError, PromptTooLong
from aurora_cot.models import connection
from tests.models.calls import KEY, ask, numbered, served, texts, wave
from tests.support.scripted import Raw, ScriptedServer, completion, error

PAGE = Raw(200, "<!DOCTYPE html><html><body>Sign in</body></html>", {"Content-Type": "text/html"})


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "API key"),
        (error(400, "API key not valid. Please pass a valid API key."), "API key"),
        (error(403, f"Key {KEY} may not use this model"), "refused access"),
        (error(404, "The model does not exist", "model_not_found"), "--model"),
        (Raw(404, "404 page not found"), "/v1"),
        (error(400, "scripted is not a valid model ID"), "--model"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "quota"),
        (error(402, "Insufficient credits"), "quota"),
        (error(200, "No auth credentials found", 401), "API key"),
    ],
)
async def test_a_fatal_fault_is_one_line_at_once_without_the_key(server, response, advice):
    server.fault = lambda call: response
    with pytest.raises(ModelError, match=advice) as caught:
        await ask(served(server, api_key=KEY))
    assert server.count == 1
    assert "\n" not in str(caught.value)
    assert KEY not in "".join(traceback.format_exception(caught.value))


async def test_a_dead_server_is_named(run):
    with ScriptedServer(str) as gone:
        model = served(gone)
    with pytest.raises(ModelError, match=f"Cannot connect to .* at {gone.url}"):
        await run(ask(model))


@pytest.mark.parametrize(
    "response", [PAGE, Raw(200, {"error": "Unexpected endpoint or method. (POST /chat)"})]
)
async def test_an_address_that_serves_no_model_points_to_the_base_url(server, response):
    server.fault = lambda call: response
    with pytest.raises(ModelError, match="--base-url"):
        await ask(served(server))


PASSING = {
    "500": lambda call: error(500, "Internal error"),
    "gateway page": lambda call: Raw(502, "<html><h1>Bad Gateway</h1></html>"),
    "page with 200": lambda call: PAGE,
    "error with 200": lambda call: error(200, "Provider returned error", 502),
    "no choices": lambda call: completion(),
    "null choices": lambda call: Raw(200, {"choices": None}),
    "null message": lambda call: Raw(200, {"choices": [{"message": None}]}),
    "half a body": lambda call: Raw(200, '{"choi', {"Content-Type": "application/json"}),
    "dropped": lambda call: call.drop(),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
async def test_a_passing_fault_is_retried_a_bounded_number_of_times(server, fault):
    model = served(server)
    server.fault = lambda call: fault(call) if call.number == 1 else None
    assert (await ask(model)).text == "Fine."
    server.fault = fault
    with pytest.raises(CallFailed):
        await ask(model)
    assert server.count == 2 + connection.ATTEMPTS


async def test_a_servers_words_reach_the_terminal_as_one_plain_line(server):
    server.fault = lambda call: error(500, "bad\n\x1b[2Jnews " + "x" * 5000)
    with pytest.raises(CallFailed) as caught:
        await ask(served(server))
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 500


@pytest.mark.parametrize(
    "response",
    [
        error(400, "Please reduce the length of the messages.", "context_length_exceeded"),
        error(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
        error(400, "This model's maximum context length is 2048 tokens. You requested 3000."),
        error(429, "Request too large for this model on tokens per min", "rate_limit_exceeded"),
        Raw(400, {"error": "The model is loaded with context length of only 4096 tokens"}),
        Raw(200, {"error": {"message": "Context size has been exceeded."}}),
        Raw(413, "Payload Too Large"),
    ],
)
async def test_each_servers_way_of_saying_too_long_is_understood(server, response):
    server.fault = lambda call: response
    with pytest.raises(PromptTooLong):
        await ask(served(server))


@pytest.mark.parametrize(
    "response",
    [error(400, "The prompt was filtered", "content_filter"), error(403, "Your input was flagged")],
)
async def test_a_filtered_prompt_loses_only_its_own_call(server, response):
    server.fault = lambda call: response
    with pytest.raises(CallFailed, match="content filter"):
        await ask(served(server))
    assert server.count == 1


async def test_one_call_that_fails_for_good_leaves_the_others(server):
    server.fault = lambda call: error(500, "No") if call.prompt == "2" else None
    model = served(server)
    results = await asyncio.gather(*(ask(model, str(i)) for i in range(5)), return_exceptions=True)
    assert [isinstance(result, CallFailed) for result in results] == [0, 0, 1, 0, 0]


@pytest.mark.parametrize("stall", ["hang", "trickle"])
async def test_a_deadline_ends_a_call_that_would_never_end(server, run, stall):
    server.fault = lambda call: getattr(call, stall)()
    with pytest.raises(CallFailed, match="--timeout"):
        await run(ask(served(server, timeout=0.3)))
    assert server.count <= 1


async def test_waiting_behind_our_own_calls_does_not_use_up_the_deadline(server):
    one_at_a_time = threading.Lock()

    def queue(call):
        with one_at_a_time:
            return call.usual_reply()

    server.respond, server.delay, server.fault = numbered(), 0.25, queue
    assert len(texts(await wave(served(server, timeout=1.5), size=8))) == 8


async def test_later_calls_do_not_keep_a_hung_one_alive(server):
    server.fault = lambda call: call.hang() if call.prompt == "hang" else None
    model = served(server, timeout=0.5)
    hung = asyncio.create_task(ask(model, "hang"))
    async with asyncio.timeout(30):
        while not hung.done():
            await asyncio.gather(ask(model), asyncio.sleep(0.05), return_exceptions=True)
    assert isinstance(hung.exception(), CallFailed)


async def test_a_limit_of_two_calls_at_once_slows_the_run_and_loses_nothing(server):
    room = threading.Semaphore(2)

    def two_at_once(call):
        if not room.acquire(blocking=False):
            return error(429, "Slow down", headers={"Retry-After": "0.1"})
        try:
            return call.usual_reply()
        finally:
            room.release()

    server.respond, server.delay, server.fault = numbered(), 0.05, two_at_once
    assert len(texts(await wave(served(server), size=30))) == 30
    assert server.count < 90


@pytest.mark.parametrize(
    "header",
    [
        lambda: {"Retry-After": "0.4"},
        lambda: {"retry-after-ms": "400"},
        lambda: {"Retry-After": formatdate(time.time() + 1.5, usegmt=True)},
    ],
    ids=["seconds", "milliseconds", "date"],
)
async def test_retry_after_is_respected(server, header):
    arrivals = []

    def busy_once(call):
        arrivals.append(time.monotonic())
        return error(429, "Busy", headers=header()) if call.number == 1 else None

    server.fault = busy_once
    await ask(served(server))
    assert arrivals[1] - arrivals[0] >= 0.39


@pytest.mark.parametrize(
    ("retry_after", "requests"), [("86400", 1), ("soon", connection.RATE_LIMIT_ATTEMPTS)]
)
async def test_a_rate_limit_that_does_not_lift_loses_the_call(server, retry_after, requests):
    server.fault = lambda call: error(429, "Busy", headers={"Retry-After": retry_after})
    with pytest.raises(CallFailed, match="rate limit"):
        await ask(served(server))
    assert server.count == requests
