"""What a batch does about an Agent Server's own faults, in the forms that Aegra gives them."""

from collections import Counter

import httpx
import pytest
from langgraph_sdk.client import LangGraphClient
from tenacity import wait_none

from aurora_cot.batch import remote
from aurora_cot.core.errors import AuroraError, ModelError
from aurora_cot.core.settings import Settings

RESULT = {"answer": "4", "usage": {}}
DATABASE_LOST = {"__error__": {"error": "Error", "message": "No route to db.invalid as admin"}}


class Server:
    """Each join gets the next of `joins`: a body, a response or an error. The last one repeats."""

    def __init__(self, monkeypatch, *joins):
        self.joins, self.seen = list(joins), Counter()
        http = httpx.AsyncClient(base_url="http://127.0.0.1", transport=httpx.MockTransport(self))
        monkeypatch.setattr(remote, "get_client", lambda url: LangGraphClient(http))
        monkeypatch.setattr(remote, "BACKOFF", wait_none())

    def __call__(self, request):
        action = "delete" if request.method == "DELETE" else request.url.path.rpartition("/")[2]
        self.seen[action] += 1
        if action != "join":
            failed = {"error": "OperationalError('No route')"}
            return httpx.Response(200, json={"run_id": "r", "tasks": [failed]})
        outcome = self.joins.pop(0) if self.joins[1:] else self.joins[0]
        if isinstance(outcome, Exception):
            raise outcome
        return httpx.Response(200, json=outcome) if isinstance(outcome, dict) else outcome

    async def ask(self):
        async with remote.connect("http://127.0.0.1", Settings()) as invoke:
            return await invoke({"question": "2 + 2?"})


async def test_a_lost_connection_rejoins_the_same_run_and_leaves_no_thread(monkeypatch):
    faults = httpx.ReadError(""), httpx.Response(500), httpx.Response(200, content=b"\n")
    server = Server(monkeypatch, *faults, RESULT)
    assert await server.ask() == RESULT
    assert server.seen == {"runs": 1, "join": 4, "delete": 1}


async def test_a_run_that_the_database_failed_is_made_again(monkeypatch):
    server = Server(monkeypatch, DATABASE_LOST, RESULT)
    assert await server.ask() == RESULT
    assert (server.seen["runs"], server.seen["delete"]) == (2, 2)


async def test_a_lasting_failure_is_named_without_the_servers_details(monkeypatch):
    server = Server(monkeypatch, DATABASE_LOST)
    with pytest.raises(AuroraError, match="ended with OperationalError; see the server's log"):
        await server.ask()
    assert server.seen["runs"] == remote.RUNS


async def test_a_server_that_stays_down_stops_the_batch(monkeypatch):
    with pytest.raises(ModelError, match="Cannot reach"):
        await Server(monkeypatch, httpx.ConnectError("")).ask()
