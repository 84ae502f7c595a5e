import asyncio
import gc
import socket
import weakref
from contextlib import ExitStack

from aurora_cot.models.providers import OpenAI
from tests.models.calls import ask, served, until, wave


async def test_a_dropped_model_does_not_deafen_the_sockets_opened_after_it(server):
    server.delay = 0.1  # so that each call has a connection of its own
    await wave(served(server))
    await asyncio.sleep(0)
    loop = asyncio.get_running_loop()
    gc.collect()
    with ExitStack() as stack:
        # These take the lowest free numbers, as any socket does.
        sockets = [stack.enter_context(each) for _ in range(50) for each in socket.socketpair()]
        for each in sockets:
            loop.add_reader(each, lambda: None)
        await until(lambda: not server._connections)
        await asyncio.sleep(0.1)
        assert all([loop.remove_reader(each) for each in sockets])  # noqa: C419 (remove each)


def test_a_client_is_let_go_once_its_loop_has_ended_in_any_way(server, monkeypatch):
    clients, make = weakref.WeakSet(), OpenAI.with_new_async_client

    def noted(provider):
        model, close = make(provider)
        clients.add(close.__self__)
        return model, close

    monkeypatch.setattr(OpenAI, "with_new_async_client", noted)
    abrupt = asyncio.new_event_loop()
    abrupt.run_until_complete(served(server).start())
    abrupt.close()
    assert len(clients) == 1
    asyncio.run(ask(served(server)))
    gc.collect()
    assert len(clients) == 0
