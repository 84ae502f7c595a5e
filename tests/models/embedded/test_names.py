from pathlib import Path

import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.models.embedded import fetch, is_local
from aurora_cot.models.embedded.names import HubModel, parse


def test_only_local_and_its_forms_are_embedded():
    assert is_local("local") and is_local("local:a/b")
    assert not any(map(is_local, ["", "localai:phi", "openai:local", "local-model"]))


@pytest.mark.parametrize(
    ("name", "meaning"),
    [
        ("local:acme/tiny-1.5B", HubModel("acme/tiny-1.5B")),
        ("local:acme/tiny:q8/tiny.gguf", HubModel("acme/tiny", "q8/tiny.gguf")),
        ("local:models/tiny.gguf", Path("models/tiny.gguf").absolute()),
        ("local:~/my models/é.GGUF", Path.home() / "my models/é.GGUF"),
        ("local:C:/models/tiny.gguf", Path("C:/models/tiny.gguf").absolute()),
    ],
)
def test_a_name_is_a_repository_or_a_file(name, meaning):
    assert parse(name) == meaning


@pytest.mark.parametrize(
    "name", ["local:", "local:tiny", "local:a/b/c", "local:../b", "local:a/b:c.bin", "openai:x"]
)
def test_a_malformed_name_is_told_the_forms(name):
    with pytest.raises(InputError, match="local:OWNER/REPO"):
        fetch(name)


def test_a_missing_or_foreign_file_is_refused(tmp_path):
    path = tmp_path / "model.gguf"
    with pytest.raises(InputError, match="no such file"):
        fetch(f"local:{path}")
    path.write_bytes(b"<html>Sign in</html>")
    with pytest.raises(InputError, match="not a GGUF file"):
        fetch(f"local:{path}")
