"""A warm server: one that commands share, and that outlives them for a while.

It is known by a private folder. `server.json` there says how to reach it, and `users` holds a file
named for each process that uses it. Only an empty folder can be removed, so no user can join a
server that has begun to end.
"""

import json
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

_CHECK_SECONDS = 0.5


class Warm:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.record_path, self._users = folder / "server.json", folder / "users"

    @classmethod
    def create(cls, parent: Path) -> Self:
        """The folder for a server that this process is about to start, and so uses."""
        server = cls(Path(tempfile.mkdtemp(prefix="warm-", dir=parent.absolute())))
        server._users.mkdir(0o700)
        server.join()
        return server

    @classmethod
    def all_in(cls, parent: Path) -> list[Self]:
        """Running or not."""
        return [cls(users.parent) for users in parent.glob("warm-*/users")]

    @property
    def record(self) -> dict[str, Any]:
        """Empty until the server is ready."""
        try:
            return dict(json.loads(self.record_path.read_bytes()))
        except (OSError, ValueError):
            return {}

    def processes(self) -> list[psutil.Process]:
        """Empty if it was killed. A process that has since taken its number has other arguments."""
        with suppress(KeyError, psutil.Error):
            server = psutil.Process(self.record["pid"])
            if Path(server.cmdline()[-1]).name == self.folder.name:
                return [server, *server.children(recursive=True)]
        return []

    def join(self) -> bool:
        """Keep it running for as long as this process is. False if it is too late."""
        with suppress(FileNotFoundError):
            (self._users / str(os.getpid())).touch(0o600)
            return True
        return False

    def is_used(self) -> bool:
        """Also strikes off the users that have ended."""
        for user in self._users.glob("[0-9]*"):
            if not _is_alive(int(user.name)):
                user.unlink(missing_ok=True)
        return any(self._users.glob("[0-9]*"))

    def seconds_left(self) -> float:
        """Of the idle time, which began when the last user was struck off."""
        with suppress(FileNotFoundError):
            return float(self._users.stat().st_mtime + self.record.get("idle", 0) - time.time())
        return 0

    def wait_until_idle(self) -> None:
        while self._users.exists():
            time.sleep(_CHECK_SECONDS)
            with suppress(OSError):
                if not self.is_used() and self.seconds_left() <= 0:
                    self._users.rmdir()
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop(self) -> None:
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(self.folder, ignore_errors=True)


def _is_alive(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    return False
