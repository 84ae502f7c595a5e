import json
import socket
from pathlib import Path

import httpx
import pytest
from langgraph.store.memory import InMemoryStore

from aurora_cot.cli import running, serve
from aurora_cot.core.errors import AuroraError
from aurora_cot.web.app import create_app
from aurora_cot.web.page import view
from aurora_cot.web.visitors import explain, log_losses, public
from tests.support.command_line import aurora
from tests.support.scripted import error
from tests.web.page.visitor import Visitor, page_app

ASK = {"model": "aurora", "messages": [{"role": "user", "content": "What is the deposit?"}]}
FOLDER = Path("/srv/private/handbook").absolute()


@pytest.mark.parametrize(
    ("warning", "shown"),
    [
        (
            "The source wiki failed: Cannot connect to 10.0.0.5:8000 ([Errno 111] refused).",
            "The source wiki failed.",
        ),
        (
            "Passages were ranked by their words alone. Cannot load /var/cache/model.onnx.",
            "Passages were ranked by their words alone.",
        ),
        (
            f"Could not read all of lease (1).pdf in {FOLDER}: damaged (PSEOF).",
            "Could not read all of lease (1).pdf in handbook.",
        ),
        ("A reply was cut off; raise --max-tokens.", "A reply was cut off."),
        ("The verifier failed (OSError).", "The verifier failed."),
        ("It stopped at 0.75, short of the minimum.", "It stopped at 0.75, short of the minimum."),
    ],
)
def test_a_warning_keeps_what_happened_and_loses_the_operators_detail(warning, shown):
    assert public({"warnings": [warning]}, [FOLDER])["warnings"] == [shown]


def test_a_callers_own_paths_and_a_documents_words_are_left_alone():
    passage = {"text": f"See {FOLDER}.", "source": "/home/caller/a.pdf", "own": True}
    assert public({"grounded_in": [passage]}, [FOLDER])["grounded_in"] == [passage]


def test_a_fault_of_the_servers_is_told_to_the_log_alone(caplog):
    assert "/srv" not in explain(AuroraError("Another process keeps /srv/home locked."))
    log_losses({"degraded": True, "warnings": ["The source wiki failed: port 8000 is shut."]})
    assert "/srv/home" in caplog.text and "port 8000" in caplog.text


def test_an_unexpected_error_is_logged_without_its_words(caplog):
    assert "KeyError" not in explain(KeyError("my private question"))
    assert "KeyError" in caplog.text
    assert "private" not in caplog.text


@pytest.fixture
def served(puppet, monkeypatch):
    """The engines that `aurora serve` makes of its flags."""

    def engines_of(*flags):
        made = []
        monkeypatch.setattr(serve, "_serve", lambda engines, *_: made.append(engines))
        monkeypatch.setattr(running, "run", lambda *_: None)
        model = "--model", "openai:scripted", "--base-url", puppet.url, "--demonstrations", "none"
        aurora("serve", "--port", 0, *model, *flags)
        return made[0]

    return engines_of


async def everything_said(engines, presets):
    """What the endpoint and the page send for a question, under these presets."""
    said = []
    api = httpx.AsyncClient(
        transport=httpx.ASGITransport(create_app(engines, InMemoryStore(), None)),
        base_url="http://127.0.0.1",
    )
    ann = await Visitor.arrive(page_app(engines, InMemoryStore()))
    for preset in presets:
        reply = await api.post("/v1/chat/completions", json=ASK | {"model": f"aurora-{preset}"})
        await ann.ask("What is the deposit?", engine=next(iter(engines)), preset=preset)
        await ann.press("store")
        downloads = [await ann.download(suffix) for suffix in ("json", "md")]
        downloads.append(await ann.web.get("/page/runs.jsonl"))
        said += [json.dumps(await ann.view()), *(each.text for each in (reply, *downloads))]
        assert {each.status_code for each in (reply, *downloads)} == {200}
    return "\n".join(said)


@pytest.mark.slow
async def test_no_reply_or_download_holds_a_path_a_port_or_a_librarys_error(
    served, puppet, tmp_path
):
    (folder := tmp_path / "handbook").mkdir()
    (folder / "fees.md").write_text("The deposit is 12 euros.", encoding="utf-8")
    (folder / "deposit.pdf").write_bytes(b"%PDF-1.7 cut off")
    refused = error(400, "CUDA fault in worker.py")
    puppet.respond = lambda prompt: "The deposit is 12 euros. The answer is 12 euros."
    puppet.fault = lambda call: call.step == "revise" and refused
    said = await everything_said(served("--source", folder), ["auto", "paper"])
    assert "fees.md" in said and "deposit.pdf" in said
    for secret in (str(tmp_path), puppet.url.removesuffix("/v1"), "CUDA", "PSEOF"):
        assert secret not in said


@pytest.mark.slow
async def test_by_default_the_page_and_the_endpoint_reach_only_the_model(
    served, puppet, monkeypatch
):
    engines, sought, look_up = served(), set(), socket.getaddrinfo
    assert not any(setup.deps().sources for setup in engines.values())

    def on_this_machine(host, *arguments, **options):
        sought.add(host.decode() if isinstance(host, bytes) else host)
        if sought != {"127.0.0.1"}:
            raise socket.gaierror("Tests reach only loopback.")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", on_this_machine)
    await everything_said(engines, [next(iter(engines.values())).settings.preset])
    assert puppet.count and sought <= {"127.0.0.1"}


def test_the_page_says_beforehand_which_preset_would_ask_wikipedia(served):
    assert "Under “paper” it sends Wikipedia" in view.frame(served())
    assert "Wikipedia" not in view.frame(served("--source", "none"))
