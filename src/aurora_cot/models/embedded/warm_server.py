"""The warm server's own process. It ends when idle, when told to, or once it has been replaced."""

import json
import os
import secrets
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing import AuthenticationError
from multiprocessing.connection import Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

import psutil

from aurora_cot.models.embedded import server, warm_client

_CHECK_SECONDS = 0.5


class WarmServer:
    def __init__(self) -> None:
        self._key = secrets.token_bytes(32)
        self._lock = threading.Lock()
        self._users = {psutil.Process().parent()} - {None}
        self._idle = warm_client.idle_seconds()
        self._last_used = time.monotonic()
        self._ending = threading.Event()

    def run(self) -> None:
        # A socket in a folder of this user's alone, or on Windows a named pipe.
        with Listener(backlog=64) as listener:
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()
            self._publish(listener.address)
            while not self._ending.wait(_CHECK_SECONDS):
                self._end_if_unused()
            if self._is_current():
                warm_client.record_path().unlink()

    def _publish(self, address: object) -> None:
        record = {"address": address, "key": self._key.hex(), "version": warm_client.version()}
        path = warm_client.record_path()
        descriptor, draft = tempfile.mkstemp(dir=path.parent)  # only its owner can read it
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            json.dump(record, file)
        Path(draft).replace(path)
        print(flush=True)

    def _is_current(self) -> bool:
        return warm_client.read_record().get("key") == self._key.hex()

    def _end_if_unused(self) -> None:
        with self._lock:
            self._users = set(filter(_is_alive, self._users))
            if self._users:
                self._last_used = time.monotonic()
            elif time.monotonic() > self._last_used + self._idle or not self._is_current():
                self._ending.set()

    def _accept(self, listener: Listener) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._answer, args=[listener.accept()], daemon=True).start()

    def _answer(self, connection: Any) -> None:
        actions: dict[str, Callable[..., Any]] = {
            "join": self._join,
            "hold": server.hold,
            "status": self._status,
            "stop": self._status,
        }
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, self._key)
            answer_challenge(connection, self._key)
            verb, *details = connection.recv()
            if self._ending.is_set():
                return
            try:
                connection.send((False, actions[verb](*details)))
            except Exception as error:
                connection.send((True, error))
            if verb == "stop":
                self._ending.set()

    def _join(self, user: int, idle: float) -> None:
        with self._lock:
            self._users.add(psutil.Process(user))
            self._idle = idle

    def _status(self) -> dict[str, Any]:
        """Plain values, which every version can read."""
        us = psutil.Process()
        return {
            "pid": us.pid,
            "models": [vars(replace(each, api_key="")) for each in server.running()],
            "users": sum(map(_is_alive, list(self._users))),
            "idle": self._idle,
            "ends_in": self._last_used + self._idle - time.monotonic(),
            "memory": sum(each.memory_info().rss for each in [us, *us.children(recursive=True)]),
        }


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


if __name__ == "__main__":
    WarmServer().run()
