"""With no source named, a question goes to the model and nowhere else."""

import importlib
import json
import socket

import pytest

from aurora_cot.graph import studio
from aurora_cot.knowledge import sources
from tests.support.command_line import aurora

QUESTION = "Who painted the ceiling of the Sistine Chapel?"


@pytest.fixture
def reached(monkeypatch, puppet):
    """The hosts and ports that were looked up, besides the model's. Wikipedia is a closed port."""
    places, look_up = set(), socket.getaddrinfo

    def watch(host, port, *arguments, **options):
        if f":{port}/" not in puppet.url:
            places.add((host, int(port)))
            raise socket.gaierror(socket.EAI_NONAME, "not looked up")
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", watch)
    monkeypatch.setattr(sources, "WIKIPEDIA", "http://localhost:1/w/api.php")
    monkeypatch.setenv("AURORA_MODEL", "openai:scripted")
    monkeypatch.setenv("AURORA_BASE_URL", puppet.url)
    return places


def by_command(preset):
    flags = ["--preset", preset, "--demonstrations", "none", "--type", "open", "--json"]
    return json.loads(aurora("ask", QUESTION, *flags).stdout)


def in_studio(preset, **asked):
    context = {"preset": preset, "demonstrations": "none"}
    asked |= {"question": QUESTION, "question_type": "open"}
    return importlib.reload(studio).graph.invoke(asked, context=context)


@pytest.mark.parametrize("ask", [by_command, in_studio])
def test_by_default_only_the_model_is_reached(ask, reached):
    result = ask("auto")
    assert result["usage"]["calls"] > 0
    assert not reached


@pytest.mark.parametrize("ask", [by_command, in_studio])
def test_preset_paper_asks_wikipedia_and_says_so(ask, reached):
    assert any("sent to Wikipedia" in warning for warning in ask("paper")["warnings"])
    assert reached == {("localhost", 1)}


def test_preset_paper_keeps_to_a_question_s_own_documents(reached):
    result = in_studio("paper", question_documents=["Michelangelo painted the ceiling."])
    assert result["knowledge"]["passages"]
    assert not reached
