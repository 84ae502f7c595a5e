import pytest

from aurora_cot.documents import formats


@pytest.fixture
def folder(tmp_path):
    return tmp_path


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda name: None)
