import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from aurora_cot.core.errors import CallFailed, ModelError, PromptTooLong
from aurora_cot.models import SampleGroup, coalescing
from aurora_cot.runtime.concurrency import run_blocking
from tests.models.calls import ask, numbered, served, texts, until, wave
from tests.support.scripted import completion, error


@pytest.fixture
def model(server):
    server.respond = numbered()
    return served(server, share_requests=True)


def sizes(server):
    return [body.get("n", 1) for body in server.requests]


async def test_a_wave_is_one_request_whose_usage_is_counted_once(server, model):
    server.fault = lambda call: completion(*"abcde", usage=(100, 50))
    replies = await wave(model)
    assert sizes(server) == [5]
    assert texts(replies) == set("abcde")
    costs = sorted((reply.calls, reply.input_tokens, reply.output_tokens) for reply in replies)
    assert costs == [(0, 0, 0)] * 4 + [(1, 100, 50)]


async def test_a_hosted_model_shares_nothing_unless_asked(server):
    await wave(served(server))
    assert sizes(server) == [1] * 5


@pytest.mark.parametrize("threads", [1, 5])
def test_samples_on_their_own_threads_and_loops_share_a_request(server, model, threads):
    def sample(_):
        return run_blocking(ask(model, sample_group=SampleGroup("g", 5)))

    with ThreadPoolExecutor(threads) as pool:
        assert len(texts(pool.map(sample, range(5)))) == 5
    assert sizes(server) == [5]


@pytest.mark.parametrize(
    "response", [completion("Only one."), error(400, "Unsupported: 'n'"), error(400, "Bad")]
)
async def test_a_server_without_n_still_gives_five_samples(server, model, response):
    server.fault = lambda call: response if "n" in call.body else None
    assert len(texts(await wave(model))) == 5
    assert len(texts(await wave(model))) == 5
    assert [size for size in sizes(server) if size > 1] == [5]


@pytest.mark.parametrize(
    ("response", "split"),
    [
        (error(400, "Field 'n': Value must be between 1 <= value <= 4, but got 5"), [4, 1]),
        (error(500, "n_cmpl cannot be greater than the number of slots"), [3, 2]),
    ],
)
async def test_a_wave_above_the_servers_slots_is_split(server, model, response, split):
    server.fault = lambda call: response if call.body.get("n", 1) > 4 else None
    for _ in range(2):
        assert len(texts(await wave(model))) == 5
    assert sizes(server) == [5, *split, *split]


async def test_sequences_that_overflow_a_shared_context_go_one_by_one(server, model):
    overflow = error(500, "Context size has been exceeded.")
    server.fault = lambda call: overflow if "n" in call.body else None
    assert len(texts(await wave(model, size=3))) == 3


async def test_when_the_shared_request_is_lost_the_others_ask_alone(server, model):
    server.fault = lambda call: error(502, "No") if "n" in call.body else None
    results = await wave(model)
    assert sum(isinstance(result, CallFailed) for result in results) == 1
    assert sizes(server)[-4:] == [1] * 4


@pytest.mark.parametrize(
    ("response", "outcome"),
    [(error(401, "No"), ModelError), (error(400, "prompt is too long"), PromptTooLong)],
)
async def test_a_fault_that_all_would_meet_is_met_once(server, model, response, outcome):
    await model.start()
    server.fault = lambda call: response
    assert [type(result) for result in await wave(model)] == [outcome] * 5
    assert server.count == 1


async def test_a_resumed_sample_does_not_inherit_an_old_failure(server, model):
    server.fault = lambda call: error(401, "No") if call.number == 1 else None
    with pytest.raises(ModelError):
        await ask(model, sample_group=SampleGroup("g", 5))
    assert (await ask(model, sample_group=SampleGroup("g", 5))).finished


async def test_cancelling_the_sender_leaves_the_others_to_ask_alone(server, model):
    await model.start()
    server.fault = lambda call: call.hang() if "n" in call.body else None
    first, *rest = [
        asyncio.create_task(ask(model, sample_group=SampleGroup("g", 3))) for _ in range(3)
    ]
    await until(lambda: server.count)
    first.cancel()
    assert len(texts(await asyncio.gather(*rest))) == 2


async def test_groups_whose_members_never_arrive_do_not_pile_up():
    async def send(n):
        return ["reply"] * n

    groups = coalescing.Coalescer()
    for key in range(2 * coalescing.MOST_GROUPS):
        await groups.share(key, 5, send, lambda: True)
    assert len(groups) == coalescing.MOST_GROUPS
