import os
import re
import signal
import socket

import httpx
import pytest

from tests.support.command_line import aurora, flags, started


@pytest.mark.slow
def test_one_port_serves_the_page_and_the_api_until_ctrl_c(puppet):
    keyed = {**os.environ, "AURORA_API_KEY": "sesame"}
    with started("serve", "--port", "0", *flags(puppet), env=keyed) as server:
        url = re.search(r"http://\S+", server.stderr.readline())[0]
        assert httpx.get(url).status_code == 401
        with httpx.Client(
            base_url=url, headers={"Authorization": "Bearer sesame"}, timeout=60
        ) as web:
            assert "AuRoRA" in web.get("/").text
            asked = {"model": "aurora", "messages": [{"role": "user", "content": "6 + 6?"}]}
            assert web.post("/v1/chat/completions", json=asked).json()["aurora"]["answer"] == "12"
        server.send_signal(signal.SIGINT)
        assert server.wait(10) == 130
        assert "Traceback" not in server.stderr.read()


def test_binding_beyond_loopback_needs_a_key(puppet):
    outcome = aurora("serve", "--host", "0.0.0.0", *flags(puppet), exit_code=2)
    assert "AURORA_API_KEY" in outcome.stderr


def test_a_port_in_use_is_one_sentence(puppet):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = aurora("serve", "--port", taken.getsockname()[1], *flags(puppet), exit_code=1)
    assert "another --port" in outcome.stderr
