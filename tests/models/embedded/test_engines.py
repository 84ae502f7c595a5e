import shutil
from types import SimpleNamespace

import pytest

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import engines, fetch, openvino_weights
from aurora_cot.models.embedded.names import DEFAULT
from tests.models.embedded.test_gguf_weights import READY, downloaded, publication


@pytest.fixture(autouse=True)
def vnni(on_llama_cpp, hub, monkeypatch):
    """A processor that suits OpenVINO, and a hub with both kinds of weights."""
    pytest.importorskip("openvino_genai")
    monkeypatch.delenv("AURORA_ENGINE")
    monkeypatch.setattr(engines, "_suits_openvino", lambda: True)
    hub.repos = {DEFAULT.repo: {DEFAULT.file: READY}, DEFAULT.publisher: publication()}


@pytest.fixture
def conversions(monkeypatch):
    """Stands in for the converter's process, which tests/engine runs on a real model."""
    done = []

    def run(order, layers):
        done.append(order.repo)
        (order.target / "model.bin").write_bytes(b"abc")

    monkeypatch.setattr(openvino_weights, "_run", run)
    return done


def engine(name="local"):
    return engines.of(engines.weights_for(name))


def test_a_new_user_gets_openvino_and_the_next_start_makes_no_request(hub, conversions, caplog):
    assert engine() == "OpenVINO"
    assert "Downloading HuggingFaceTB/SmolLM3-3B" in caplog.text
    hub.requests.clear()
    assert (engine(), hub.requests, conversions) == ("OpenVINO", [], [DEFAULT.publisher])


def test_a_processor_where_llama_cpp_wins_gets_it(hub, monkeypatch):
    monkeypatch.setattr(engines, "_suits_openvino", lambda: False)
    assert (engine(), downloaded(hub)) == ("llama.cpp", [DEFAULT.file])


@pytest.mark.parametrize("variable", ["AURORA_ENGINE", "AURORA_LLAMA_SERVER"])
def test_asking_for_llama_cpp_gets_it(monkeypatch, variable):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    monkeypatch.setenv(variable, "llama.cpp")
    assert engine() == "llama.cpp"


def test_gguf_weights_go_to_llama_cpp(hub):
    hub.repos["acme/ready"] = {"model.gguf": READY}
    assert engine("local:acme/ready") == engine("local:acme/ready:model.gguf") == "llama.cpp"


def test_who_has_the_gguf_file_downloads_nothing_unasked(hub, conversions, monkeypatch):
    fetch("local")
    hub.requests.clear()
    assert (engine(), engine(), hub.requests) == ("llama.cpp", "llama.cpp", [])
    monkeypatch.setenv("AURORA_ENGINE", "openvino")
    assert engine() == "OpenVINO"
    monkeypatch.delenv("AURORA_ENGINE")
    assert engine() == "OpenVINO"


def test_safetensors_that_are_here_are_converted_without_a_download(hub, conversions):
    del hub.repos[DEFAULT.repo]
    fetch("local")
    hub.requests.clear()
    assert (engine(), downloaded(hub)) == ("OpenVINO", [])


def test_llama_cpp_answers_where_the_hub_refuses_the_safetensors(hub, caplog):
    del hub.repos[DEFAULT.publisher]
    assert engine() == "llama.cpp"
    assert "Trying llama.cpp instead" in caplog.text


def test_llama_cpp_answers_where_only_its_file_fits_the_disk(hub, monkeypatch):
    hub.repos[DEFAULT.publisher]["model.safetensors"] += bytes(5_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=4_000_000))
    assert engine() == "llama.cpp"


def test_a_conversion_that_was_cut_short_is_done_again(conversions):
    (engines.weights_for("local") / "model.bin").write_bytes(b"a")
    assert (engines.weights_for("local") / "model.bin").read_bytes() == b"abc"


def test_a_machine_with_neither_engine_is_told_before_any_download(hub, monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda _: None)
    with pytest.raises(ModelError, match="AURORA_LLAMA_SERVER"):
        engine()
    assert hub.requests == []


def test_an_unknown_engine_is_refused(monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE", "vllm")
    with pytest.raises(InputError, match="AURORA_ENGINE is 'vllm'"):
        engine()
