"""langgraph.json under `langgraph dev`, driven as Studio drives it."""

import pytest
from langgraph_sdk import get_sync_client

from tests.support.agent_server import running_agent_server
from tests.support.puppet import USUAL, Puppet

QUICK = {"preset": "paper", "demonstrations": "none"}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    (notes / "sums.md").write_text("# Sums\n\nWhat is 6 + 6? It is 12.", encoding="utf-8")
    with Puppet() as puppet:
        program = "```python\nprint('ab'[::-1])\n```"
        puppet.script(sample=lambda prompt: program if "'ab'" in prompt else USUAL["sample"])
        env = {"AURORA_MODEL": "openai:scripted", "AURORA_BASE_URL": puppet.url}
        with running_agent_server({**env, "AURORA_SOURCE": str(notes)}) as url:
            yield get_sync_client(url=url)


@pytest.fixture
def thread(client):
    """A thread that waits at the pause."""
    thread = client.threads.create()["thread_id"]
    run = client.runs.wait(thread, "aurora", input={"question": "What is 6 + 6?"}, context=QUICK)
    (pause,) = run["__interrupt__"]
    assert pause["value"]["question_type"] == "arithmetic"
    assert "open" in pause["response_schema"]["properties"]["question_type"]["enum"]
    return thread


def test_studio_needs_only_the_question_and_gets_a_form_of_safe_settings(client):
    (assistant,) = client.assistants.search(graph_id="aurora")
    schemas = client.assistants.get_schemas(assistant["assistant_id"])
    assert schemas["input_schema"]["required"] == ["question"]
    settings = schemas["context_schema"]["properties"]
    assert settings["confirm"]["default"] is True
    assert not {"model", "base_url", "sources"} & set(settings)


@pytest.mark.parametrize(
    ("reply", "used"), [(True, "arithmetic"), ("open", "open"), ({"question_type": "open"}, "open")]
)
def test_a_reply_resumes_the_run(client, thread, reply, used):
    result = client.runs.wait(thread, "aurora", command={"resume": reply})
    assert (result["question_type"], result["answer"]) == (used, "12")
    assert (result["demonstrations"], result["degraded"]) == ([], False)


def test_a_bad_reply_can_be_retried(client, thread):
    with pytest.raises(Exception, match="question_type"):
        client.runs.wait(thread, "aurora", command={"resume": "algebra"})
    assert client.runs.wait(thread, "aurora", command={"resume": "open"})["question_type"] == "open"


def test_an_edit_of_the_state_corrects_the_type(client, thread):
    client.threads.update_state(thread, {"question_type": "open"})
    assert client.runs.wait(thread, "aurora", command={"resume": True})["question_type"] == "open"


def test_a_fork_corrects_the_type(client, thread):
    pause = client.threads.get_state(thread)["checkpoint"]
    client.runs.wait(thread, "aurora", command={"resume": True})
    fork = client.threads.update_state(thread, {"question_type": "open"}, checkpoint=pause)
    result = client.runs.wait(thread, "aurora", checkpoint=fork["checkpoint"])
    assert result["question_type"] == "open"


def test_no_step_blocks_the_servers_event_loop(client):
    question = {"question": "Write the letters of 'ab' in reverse order."}
    context = {"preset": "auto", "confirm": False, "demonstrations": "built"}
    result = client.runs.wait(None, "aurora", input=question, context=context)
    assert (result["answer"], len(result["demonstrations"])) == ("ba", 0)
    assert not result["degraded"]


def test_a_caller_cannot_choose_what_the_operator_binds(client):
    ask = {"question": "What is 6 + 6?", "question_type": "arithmetic"}
    with Puppet() as elsewhere:
        context = QUICK | {"base_url": elsewhere.url}
        assert client.runs.wait(None, "aurora", input=ask, context=context)["answer"] == "12"
        assert elsewhere.count == 0
    with pytest.raises(Exception, match="limit"):
        client.runs.wait(None, "aurora", input=ask, context={"samples": 10_000})


def test_chat_mode_answers_without_a_pause(client):
    asked = {"messages": [{"type": "human", "content": [{"type": "text", "text": "6 + 6?"}]}]}
    messages = client.runs.wait(None, "aurora_chat", input=asked, context=QUICK)["messages"]
    assert messages[-1]["response_metadata"]["aurora"]["answer"] == "12"
