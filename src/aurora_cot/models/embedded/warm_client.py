"""The warm server, as a command sees it: one process that keeps the embedded model loaded."""

import json
import math
import os
import subprocess
from contextlib import suppress
from functools import cache
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

from aurora_cot import engine
from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import processes
from aurora_cot.runtime import progress
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home


class NotRunning(Exception):
    """No warm server answered."""


def idle_seconds() -> float:
    """How long the server outlives its last user. With none, each process holds its own models."""
    named = os.environ.get("AURORA_ENGINE_IDLE") or "0"
    with suppress(ValueError):
        if 0 <= float(named) < math.inf:
            return float(named)
    raise InputError(f"AURORA_ENGINE_IDLE is {named!r}; give a number of seconds, or 0.")


def start(announcement: str) -> None:
    """Become a user of a server of this very version. One that it replaces ends by itself."""
    from filelock import FileLock

    with FileLock(folder("engine") / "start.lock"):
        record = read_record()
        if record.get("version") == version():
            with suppress(NotRunning):
                request("join", os.getpid(), idle_seconds())
                return
        if not record:
            progress.notice(f"{announcement}; it stays loaded for {idle_seconds():g} idle seconds.")
        quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = processes.spawn(
            "aurora_cot.models.embedded.warm_server", stdout=subprocess.PIPE, **quiet
        )
        assert process.stdout
        with process.stdout:
            if not process.stdout.readline():
                raise ModelError("The warm server did not start; set AURORA_ENGINE_IDLE=0.")


def request(verb: str, *details: Any) -> Any:
    record = read_record()
    try:
        with Client(record["address"], authkey=bytes.fromhex(record["key"])) as connection:
            connection.send((verb, *details))
            failed, outcome = connection.recv()
    except (KeyError, OSError, EOFError, AuthenticationError):
        raise NotRunning from None
    if failed:
        raise outcome
    return outcome


def record_path() -> Path:
    return home().absolute() / "engine" / "server.json"


def read_record() -> dict[str, Any]:
    try:
        return dict(json.loads(record_path().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


@cache
def version() -> str:
    """Changes with any upgrade, edit or other copy of the code that the server runs."""
    sources = [path for at in (engine.__file__, __file__) for path in Path(at).parent.glob("*.py")]
    return digest(sorted((str(path), path.stat().st_mtime_ns) for path in sources))
