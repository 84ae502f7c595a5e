import json
import tarfile

import pytest

from tests.promises.record import HERE, RELEASES


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """Works in the folder, and the home, that the release left. Gives the notes on them."""
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AURORA_HOME", str(tmp_path / "home"))
    return json.loads((tmp_path / "notes.json").read_bytes())
