"""A process of the engine, as its parent sees it."""

import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO

from aurora_cot.engine.orders import Convert, Launch


def start(
    order: Launch | Convert, stdout: IO[bytes] | int, stderr: IO[bytes], *arguments: str
) -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "aurora_cot.engine", *arguments],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        # Ctrl-C in a notebook or a REPL stops a question, and must not stop the server.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert process.stdin
    process.stdin.write(pickle.dumps(order))
    return process


def stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:  # also true in a forked copy, whose exit must end nothing
        return
    assert process.stdin
    # A byte as well as the end of input, since a forked copy of us may hold the pipe open.
    with suppress(OSError, ValueError):
        process.stdin.write(b"\n")
    process.stdin.close()
    try:
        process.wait(1)
    except subprocess.TimeoutExpired:
        process.kill()


def read_log(log: IO[bytes]) -> str:
    log.seek(0)
    return log.read().decode(errors="replace")


def last_words(log: str) -> str:
    line = log.strip().rpartition("\n")[2]
    return "".join(filter(str.isprintable, line)).strip(" .")[:200] or "it ended without a word"
