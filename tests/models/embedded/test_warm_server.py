import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from click.testing import CliRunner

from aurora_cot.cli import main
from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import serve, warm_servers
from aurora_cot.storage.home import home
from tests.models.embedded.test_server import LLAMA_SERVER, posix, program
from tests.support.command_line import wait_until

pytestmark = [pytest.mark.slow, posix]

COMMAND = """
import sys
from aurora_cot.models.embedded import serve
print(serve(sys.argv[1]).base_url)
"""


@pytest.fixture(autouse=True)
def stopped_afterwards(isolated_user, monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", "60")
    yield
    for server in warm_servers():
        server.stop()


@pytest.fixture
def name(tmp_path, monkeypatch):
    """Gives the name of a model, which a stand-in for llama-server will serve."""
    monkeypatch.setenv("AURORA_LLAMA_SERVER", program(tmp_path, LLAMA_SERVER))

    def of(model):
        (path := tmp_path / f"{model}.gguf").write_bytes(b"GGUF")
        return f"local:{path}"

    return of


@pytest.fixture
def command(name):
    """Runs a process that needs a model, and gives the model's address."""
    return lambda model="a": subprocess.check_output([sys.executable, "-c", COMMAND, name(model)])


def engine(verb):
    return CliRunner().invoke(main, ["engine", verb]).output


def end(processes):
    def is_gone(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(is_gone, processes)))


def folders():
    return list(home().glob("engine/*/"))


def test_commands_that_start_together_share_one_server_until_it_is_stopped(command, name):
    assert engine("status").startswith("Not running.")
    with ThreadPoolExecutor() as pool:
        model = [sys.executable, "-c", COMMAND, name("a")]
        assert len(set(pool.map(subprocess.check_output, [model] * 2))) == 1
    assert "a.gguf on llama.cpp" in engine("status")
    command("b")
    assert "a.gguf" not in engine("status")
    [server] = warm_servers()
    processes = server.processes()
    assert engine("stop") == "Stopped.\n"
    end(processes)
    assert engine("stop") == "Not running.\n"


def test_it_ends_by_itself_when_idle(command, monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", "2")
    command()
    [server] = warm_servers()
    end(server.processes())
    assert not folders()


def test_a_model_in_use_outlasts_its_idle_time_and_another_models_start(command, name, monkeypatch):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", "0.1")
    endpoint = serve(name("a"))
    command("b")
    wait_until(lambda: len(folders()) == 1)
    assert "In use" in engine("status")
    assert serve(name("a")) == endpoint


def test_a_killed_or_older_server_is_replaced_without_a_word(name, caplog):
    first = serve(name("a"))
    assert "stays loaded for 60 idle seconds" in caplog.text
    caplog.clear()
    processes = warm_servers()[0].processes()
    processes[-1].kill()
    end(processes)
    assert engine("status").startswith("Not running.")
    second = serve(name("a"))
    [older] = warm_servers()
    older.record_path.write_text(json.dumps(older.record | {"serves": "0"}), "utf-8")
    assert len({first, second, serve(name("a"))}) == 3
    assert not caplog.text


def test_a_process_that_took_a_killed_servers_number_is_left_alone(command):
    command()
    [server] = warm_servers()
    processes, record = server.processes(), server.record
    processes[-1].kill()
    end(processes)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        server.record_path.write_text(json.dumps(record | {"pid": other.pid}), "utf-8")
        command("b")
        other.communicate(b"\n")
    assert other.returncode == 0


def test_only_its_owner_can_read_its_key(name):
    serve(name("a"))
    assert not any(path.stat().st_mode & 0o077 for path in home().glob("engine/**/*"))


def test_a_start_that_fails_is_explained_and_leaves_nothing(name, tmp_path):
    program(tmp_path, "raise SystemExit('error: out of luck')")
    with pytest.raises(ModelError, match=r"could not serve a\.gguf \(out of luck"):
        serve(name("a"))
    assert not folders()


@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_a_command_stopped_while_the_model_loads_leaves_no_server(name, tmp_path, ending):
    program(tmp_path, "import time; time.sleep(99)")
    heeding = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", heeding + COMMAND, name("a")]) as host:
        wait_until(lambda: len(psutil.Process(host.pid).children(recursive=True)) == 2)
        processes = psutil.Process(host.pid).children(recursive=True)
        host.send_signal(getattr(signal, ending))
    end(processes)
    assert not folders()


def test_from_python_nothing_outlives_the_host_unless_it_asks(command, monkeypatch):
    monkeypatch.delenv("AURORA_ENGINE_IDLE")
    command()
    assert not folders()


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_idle_time_is_named(name, monkeypatch, value):
    monkeypatch.setenv("AURORA_ENGINE_IDLE", value)
    with pytest.raises(InputError, match="AURORA_ENGINE_IDLE"):
        serve(name("a"))
