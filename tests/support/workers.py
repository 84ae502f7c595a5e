"""deploy/workers.py with its own Postgres and Redis, and the faults that it is to survive."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock

from tests.support.parts import ROOT, missing
from tests.support.postgres import free_port

PYTHON = Path(os.environ.get("AURORA_TEST_WORKERS", ROOT / ".workers"), "bin/python")
# A dead worker's runs are taken over in seconds, where Aegra's defaults take most of a minute.
_HURRIED = {
    "LEASE_DURATION_SECONDS": "7",
    "HEARTBEAT_INTERVAL_SECONDS": "2",
    "REAPER_INTERVAL_SECONDS": "1",
    "STUCK_PENDING_THRESHOLD_SECONDS": "3",
    "BLPOP_TIMEOUT_SECONDS": "1",
}


class Workers:
    def __init__(self, folder, port, process):
        self.url, self.process = f"http://127.0.0.1:{port}", process
        self.data, self.log = folder / "data", folder / "log"

    def events(self, name):
        """Aegra's log entries of one kind."""
        lines = self.log.read_text(encoding="utf-8").splitlines(keepends=True)
        wanted = (line for line in lines if f'"event": "{name}' in line and line.endswith("}\n"))
        return [json.loads(line) for line in wanted]

    def finished(self):
        """The process that finished each run."""
        events = self.events("Worker finished run")
        return {event["run_id"]: int(event["worker"].split("-")[-3]) for event in events}

    def processes(self):
        family = psutil.Process(self.process.pid).children(recursive=True)
        return [each for each in family if _is_a_worker(each)]

    @contextmanager
    def until_one_more(self, event):
        before = len(self.events(event))
        yield
        self.wait_until(lambda: len(self.events(event)) > before)

    @contextmanager
    def restarting(self):
        """Waits for every worker to be replaced. One goes on serving beside its successor."""
        old = self.processes()
        assert old
        yield
        self.wait_until(lambda: not any(each.is_running() for each in old))

    def wait_until(self, condition):
        deadline = time.monotonic() + 1200
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(self.log.read_text(encoding="utf-8")[-4000:])
            time.sleep(0.1)

    def kill_worker(self, process):
        os.kill(process, signal.SIGKILL)

    def crash_postgres(self):
        """It ends without a checkpoint, and must recover when it is started again."""
        process = (self.data / "postgres/postmaster.pid").read_text(encoding="utf-8").split()[0]
        os.kill(int(process), signal.SIGQUIT)

    def start_one_without_postgres(self, victim):
        """Kills a worker, and keeps Postgres down until its replacement has tried to start."""
        with FileLock(self.data / "starting.lock") as turn:
            with self.until_one_more("Waiting for application startup"):
                self.kill_worker(victim.pid)
            replacement = max(self.processes(), key=psutil.Process.create_time)
            self.process.send_signal(signal.SIGSTOP)  # or it would start Postgres again
            try:
                self.crash_postgres()
                self.wait_until(lambda: not list(self.data.glob(".s.PGSQL.*")))
                turn.release()
                self.wait_until(lambda: not _is_a_worker(replacement))
            finally:
                self.process.send_signal(signal.SIGCONT)


def _is_a_worker(process):
    with suppress(psutil.Error):  # a connection's Postgres process may have ended
        return "--multiprocessing-fork" in process.cmdline()


@contextmanager
def running_workers(count, jobs, env):
    if not PYTHON.exists():
        missing(f"{PYTHON.parents[1]} is absent; docs/workers.md says how to make it")
    # Not pytest's folder: a socket's path must be short, and Postgres may run as another user.
    with tempfile.TemporaryDirectory() as scratch:
        folder, port = Path(scratch), free_port()
        folder.chmod(0o711)
        flags = ["--workers", count, "--jobs", jobs, "--port", port, "--data", folder / "data"]
        own = {"DATABASE_URL": "", "REDIS_URL": "", "LOG_LEVEL": "INFO", "PYTHONPATH": ""}
        own["PYTHONDONTWRITEBYTECODE"] = ""  # or each new worker compiles every library again
        with (folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [PYTHON, ROOT / "deploy/workers.py", *map(str, flags)],
                cwd=folder,
                env=os.environ | _HURRIED | own | env,
                stdout=log,
                stderr=log,
            )
        try:
            workers = Workers(folder, port, process)
            workers.wait_until(lambda: len(workers.events("Application startup complete")) >= count)
            yield workers
        finally:
            process.terminate()
            process.wait()
