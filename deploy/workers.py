"""Serve the graph from several workers on loopback: Aegra, with a Postgres and a Redis.

python deploy/workers.py --workers 4
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click
import httpx
from dotenv import load_dotenv
from filelock import FileLock, Timeout
from platformdirs import user_data_path

from aurora_cot.storage.home import home

HERE = Path(__file__).resolve().parent
IS_ROOT = os.geteuid() == 0
# Postgres refuses to run as root, and nobody else can enter root's home.
OWNER = "nobody" if IS_ROOT else None
DATA = Path("/var/lib/aurora-cot-workers") if IS_ROOT else user_data_path("aurora-cot-workers")
CONNECTIONS_PER_WORKER = 50  # the most in Aegra's two pools
START_SECONDS = 300


class Service:
    """A program that is started again whenever it ends."""

    def __init__(self, name: str, command: list[Any], stop: int = signal.SIGTERM, **options: Any):
        self.name, self._stop = name, stop
        # In a session of its own, so that Ctrl-C does not end the database before the workers.
        self._start = lambda: subprocess.Popen(
            list(map(str, command)), start_new_session=True, **options
        )
        self.process = self._start()

    def wait_until(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not ready():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise click.ClickException(f"{self.name} did not start, for the reason above.")
            time.sleep(0.2)

    def keep_running(self) -> None:
        if self.process.poll() is not None:
            click.echo(f"{self.name} ended, and is started again.", err=True)
            self._end_orphans()
            self.process = self._start()

    def close(self) -> None:
        self.process.send_signal(self._stop)
        self.process.wait()
        self._end_orphans()

    def _end_orphans(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)


def program(name: str) -> str:
    """In this Python's environment, on the path, or where Debian keeps Postgres."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    places = [Path(sys.executable).parent, *os.get_exec_path(), *debian]
    if found := shutil.which(name, path=os.pathsep.join(map(str, places))):
        return found
    raise click.ClickException(f"{name} is not installed; docs/workers.md says how.")


def postgres(data: Path, workers: int) -> Service:
    """It has no port, only a socket in the private folder."""
    files, options = data / "postgres", dict[str, Any](user=OWNER, cwd=data)
    if not files.exists():
        initdb = [program("initdb"), "-D", str(files), "-U", "aurora", "-A", "trust", "-E", "UTF8"]
        if subprocess.call([*initdb, "--no-locale"], stdout=subprocess.DEVNULL, **options):
            raise click.ClickException(f"No database can be made in {data}; choose another --data.")
    most = CONNECTIONS_PER_WORKER * workers + 10
    command = [program("postgres"), "-D", files, "-h", "", "-k", data, "-p", 5432, "-N", most]
    os.environ.update(PGHOST=str(data), PGPORT="5432", DATABASE_URL="postgresql://aurora@/postgres")
    return Service("Postgres", command, signal.SIGINT, **options)


def redis(data: Path) -> Service:
    """It saves nothing: Aegra fills a lost queue again from Postgres."""
    path = data / "redis.sock"
    flags = ["--port", 0, "--unixsocket", path, "--save", "", "--loglevel", "warning"]
    os.environ["REDIS_URL"] = f"unix://{path}"
    return Service("Redis", [program("redis-server"), *flags], cwd=data)


def aegra(data: Path, port: int, workers: int, jobs: int) -> Service:
    """Uvicorn shares one port among the workers, and replaces one that dies."""
    defaults = {
        "AURORA_ENGINE_IDLE": "600",  # the workers share one embedded model
        "CRON_ENABLED": "false",
        "ENV_MODE": "PRODUCTION",  # a line of JSON for each event
        "LOG_LEVEL": "WARNING",
        "STUCK_PENDING_THRESHOLD_SECONDS": "15",  # a job taken just as Postgres went down
    }
    fixed = {
        "AEGRA_CONFIG": str(HERE / "aegra.json"),
        "AURORA_WORKERS_DATA": str(data),
        "N_JOBS_PER_WORKER": str(jobs),
        "REDIS_BROKER_ENABLED": "true",
        "WORKER_COUNT": "1",
    }
    (data / "served").unlink(missing_ok=True)
    command = [sys.executable, "-m", "uvicorn", "worker:app", "--app-dir", HERE]
    command += ["--host", "127.0.0.1", "--port", port, "--workers", workers]
    command += ["--timeout-worker-healthcheck", 60, "--timeout-graceful-shutdown", 5]
    return Service("Aegra", command, env=defaults | dict(os.environ) | fixed)


def read_once() -> dict[Path, int]:
    """When pools and types were written. Unlike folders and fits, a worker reads these once."""
    files = list(home().glob("pools/*/*.json"))
    if types := os.environ.get("AURORA_TYPES"):
        files.append(Path(types))
    written = {}
    for path in files:
        with suppress(FileNotFoundError):
            written[path] = path.stat().st_mtime_ns
    return written


def answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/ready", trust_env=False).is_success
    return False


def claim(data: Path, port: int, stack: ExitStack) -> None:
    try:
        data.mkdir(0o700, parents=True, exist_ok=True)
        stack.enter_context(FileLock(data / "running.lock", timeout=0))
        if any(path.suffix != ".lock" for path in data.iterdir()) != (data / "ours").exists():
            raise click.ClickException(f"{data} holds other files; give --data an empty folder.")
        (data / "ours").touch()
        data.chmod(0o700)
        if OWNER:
            shutil.chown(data, OWNER)
        socket.create_server(("127.0.0.1", port)).close()
    except Timeout:
        raise click.ClickException(f"Workers are already running on {data}.") from None
    except OSError as error:
        raise click.ClickException(f"{error}; choose another --data or --port.") from None


@click.command(context_settings={"show_default": True})
@click.option("--workers", type=click.IntRange(1), default=2, help="Processes.")
@click.option("--jobs", type=click.IntRange(1), default=8, help="Questions at once in each.")
@click.option("--port", type=click.IntRange(1, 65535), default=2026)
@click.option(
    "--data", type=click.Path(path_type=Path), default=DATA, help="Where threads are kept."
)
def main(workers: int, jobs: int, port: int, data: Path) -> None:
    """Serve the graph from several workers. DATABASE_URL and REDIS_URL name servers of your own."""
    load_dotenv(".env")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    data, url, services = data.resolve(), f"http://127.0.0.1:{port}", []
    with suppress(KeyboardInterrupt), ExitStack() as stack:

        def start(service: Service, ready: Callable[[], bool]) -> Service:
            stack.callback(service.close)
            services.append(service)
            service.wait_until(ready)
            return service

        claim(data, port, stack)
        if not os.environ.get("DATABASE_URL"):
            probe = [program("pg_isready"), "-q", "-U", "aurora", "-d", "postgres"]
            start(postgres(data, workers), lambda: not subprocess.call(probe))
        if not os.environ.get("REDIS_URL"):
            start(redis(data), (data / "redis.sock").exists)
        seen = read_once()
        server = start(aegra(data, port, workers, jobs), lambda: answers(url))
        click.echo(f"Serving at {url}. Ctrl-C stops the workers.", err=True)
        while True:
            time.sleep(1)
            for service in services:
                service.keep_running()
            # A successor that cannot start, for want of Postgres, would leave the old workers.
            if (written := read_once()) != seen and answers(url):
                seen = written
                click.echo("A pool or a type has changed; restarting the workers.", err=True)
                server.process.send_signal(signal.SIGHUP)


if __name__ == "__main__":
    main()
