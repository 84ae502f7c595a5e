"""The server's settings, sized for this machine and for the calls that a question makes."""

import math
import os
import secrets
import shutil
import socket
from contextlib import suppress
from functools import cache
from pathlib import Path

from aurora_cot.core.errors import InputError
from aurora_cot.engine.orders import Launch

_CONTEXT = 8192
# OpenVINO gains from every further reply in a batch. llama.cpp gains little past a question's
# own calls: five samples, the model's knowledge and a baseline.
_SLOTS, _LLAMA_SLOTS = 32, 8
_MIB = 2**20
_GIB = 2**30


def plan(weights: Path, program: str | None, threads: int) -> Launch:
    import psutil

    memory = psutil.virtual_memory().total
    roomy = memory > 14 * _GIB
    slots, kept = _SLOTS, (2 if roomy else 1) * _GIB
    if not weights.is_dir():
        # Finished prompts wait here, so that each type's demonstrations are read only once.
        slots, kept = _LLAMA_SLOTS, min(memory // 6, 4 * _GIB)
    # llama.cpp's slots fail together if this overflows. SmolLM3 takes 0.6 GB a context.
    shared = _CONTEXT * (4 if roomy else 2)
    port, key = _free_port(), secrets.token_urlsafe(32)
    return Launch(weights, program, threads, port, key, slots, _CONTEXT, shared, kept // _MIB)


def program() -> str | None:
    """The user's own llama-server, if any."""
    named = os.environ.get("AURORA_LLAMA_SERVER")
    if not named:
        return None
    if found := shutil.which(os.path.expanduser(named)):  # noqa: PTH111 (Path drops a leading ./)
        return found
    raise InputError(
        f"AURORA_LLAMA_SERVER names {named!r}, which is not a program; "
        "give the path of llama-server, or unset it."
    )


def threads() -> int:
    named = os.environ.get("AURORA_THREADS")
    if not named:
        return _cores()
    if named not in map(str, range(1, 513)):
        raise InputError(f"AURORA_THREADS is {named!r}; give a whole number from 1 to 512.")
    return int(named)


def idle_seconds() -> float:
    """How long a server outlives its last user. With none, each process has its own servers."""
    named = os.environ.get("AURORA_ENGINE_IDLE") or "0"
    with suppress(ValueError):
        if 0 <= float(named) < math.inf:
            return float(named)
    raise InputError(f"AURORA_ENGINE_IDLE is {named!r}; give a number of seconds, or 0.")


@cache
def _cores() -> int:
    """Physical cores that we may use. The threads work in step, so one too many stalls them all."""
    import psutil

    us = psutil.Process()
    allowed = len(us.cpu_affinity()) if hasattr(us, "cpu_affinity") else os.cpu_count() or 1
    return int(min(psutil.cpu_count(logical=False) or allowed, allowed))


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
