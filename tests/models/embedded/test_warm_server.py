import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client

import psutil
import pytest
from click.testing import CliRunner

from aurora_cot.cli import main
from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import warm_client
from tests.models.embedded.test_server import LLAMA_SERVER, posix, program

pytestmark = pytest.mark.slow

COMMAND = """
import sys
from aurora_cot.models.embedded import serve
print(serve(sys.argv[1]).base_url)
"""


@pytest.fixture(autouse=True)
def stopped_afterwards(isolated_user, monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", "60")
    yield
    with suppress(warm_client.NotRunning):
        warm_client.request("stop")


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs a process that needs a model, and gives the model's address."""
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, LLAMA_SERVER))

    def run(model="a"):
        (path := tmp_path / f"{model}.gguf").write_bytes(b"GGUF")
        return subprocess.check_output([sys.executable, "-c", COMMAND, f"local:{path}"], timeout=99)

    return run


def engine(verb):
    return CliRunner().invoke(main, ["engine", verb]).output


def warm_server():
    return psutil.Process(warm_client.request("status")["pid"])


def ends(process):
    _, left = psutil.wait_procs([process], timeout=15)
    return all(each.status() == psutil.STATUS_ZOMBIE for each in left)


@posix
def test_commands_that_start_together_share_one_server_until_it_is_stopped(command):
    assert engine("status").startswith("Not running.")
    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(command, "aa"))) == 1
    assert "a.gguf on llama.cpp" in engine("status")
    command("b")
    assert "a.gguf" not in engine("status")
    processes = [warm_server(), *warm_server().children(recursive=True)]
    assert engine("stop") == "Stopped.\n"
    assert all(map(ends, processes))
    assert engine("stop") == "Not running.\n"


@posix
def test_it_ends_by_itself_when_idle(command, monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", "2")
    command()
    assert ends(warm_server())
    assert not warm_client.record_path().exists()


def test_a_killed_or_older_server_is_replaced_without_a_word(caplog):
    warm_client.start("Starting")
    caplog.clear()
    (killed := warm_server()).kill()
    assert ends(killed)
    assert engine("status").startswith("Not running.")
    warm_client.start("Starting")
    older = warm_server()
    warm_client.record_path().write_text(
        json.dumps(warm_client.read_record() | {"version": "0"}), "utf-8"
    )
    warm_client.start("Starting")
    assert warm_server().pid not in (killed.pid, older.pid)
    assert not caplog.text
    older.kill()  # this test is still its user


@posix
def test_only_its_owner_reaches_it_and_errors_come_back_whole(tmp_path):
    warm_client.start("Starting")
    address = warm_client.read_record()["address"]
    assert warm_client.record_path().stat().st_mode & 0o077 == 0
    with pytest.raises(AuthenticationError):
        Client(address, authkey=b"guess")
    with pytest.raises(ModelError, match=r"could not serve absent\.gguf"):
        warm_client.request("hold", tmp_path / "absent.gguf", None, 1, os.getpid())


@posix
def test_from_python_nothing_outlives_the_host_unless_it_asks(command, monkeypatch):
    monkeypatch.delenv("AURORA_ENGINE_IDLE")
    command()
    assert not warm_client.record_path().exists()


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_idle_time_is_named(monkeypatch, value):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", value)
    with pytest.raises(InputError, match="AURORA_ENGINE_IDLE"):
        warm_client.idle_seconds()
