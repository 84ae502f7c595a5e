import json

import pytest

from aurora_cot.cli.recording import record, restore
from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.graph.setup import Setup

URL = "http://127.0.0.1:1/v1"


def hosted(**fields):
    return Setup(**{"model": "openai:any", "base_url": URL, "sources": ("none",)} | fields)


@pytest.mark.parametrize(
    "fields",
    [
        {"base_url": "http://ada:opensesame@127.0.0.1:1/v1"},
        {"base_url": "http://127.0.0.1:1/v1?code=opensesame"},
        {"base_url": "http://127.0.0.1:1/opensesame-from-the-shell/v1"},
        {"sources": ("http://127.0.0.1:1/api.php?access=opensesame",)},
        {"extra_body": {"apiKey": "opensesame"}},
        {"extra_body": {"extra_headers": {"X-Gate": "opensesame"}}},
        {"extra_body": {"routes": [{"via": "sk-opensesame"}]}},
        {"extra_body": {"hook": "http://ada:opensesame@127.0.0.1:1"}},
    ],
)
def test_a_key_is_withheld_wherever_it_stands(fields, monkeypatch):
    monkeypatch.setenv("GATEWAY_KEY", "opensesame-from-the-shell")
    recorded = record(hosted(**fields))
    assert "opensesame" not in json.dumps(recorded)
    with pytest.raises(InputError, match="give the same again"):
        restore(recorded, {})
    assert restore(recorded, fields) == hosted(**fields)


def test_what_holds_no_key_comes_back_as_it_was():
    extra_body = {"min_tokens": 9, "eos_token": None, "reasoning": {"effort": "low"}}
    setup = hosted(
        base_url=f"{URL}?api-version=3", extra_body=extra_body, settings=Settings(samples=2)
    )
    restored = restore(json.loads(json.dumps(record(setup))), {})
    assert restored == setup
    assert restored.settings.model_fields_set == {"samples"}


def test_the_environment_supplies_a_key_only_for_the_same_address(monkeypatch):
    url = "http://ada:opensesame@127.0.0.1:1/v1"
    recorded = record(hosted(base_url=url))
    monkeypatch.setenv("AURORA_BASE_URL", url)
    assert restore(recorded, {}).base_url == url
    monkeypatch.setenv("AURORA_BASE_URL", url.replace(":1/", ":2/"))
    with pytest.raises(InputError, match="--base-url"):
        restore(recorded, {})


def test_paths_are_pinned_to_the_folder_of_the_question(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    (tmp_path / "none").mkdir()
    monkeypatch.chdir(tmp_path)
    recorded = record(Setup(model="local:small.gguf", sources=("docs", "none")))
    assert recorded["model"] == f"local:{tmp_path / 'small.gguf'}"
    assert recorded["sources"] == [str(tmp_path / "docs"), "none"]
