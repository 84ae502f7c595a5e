"""The server's settings, sized for this machine and for the calls that a question makes."""

import os
import re
import secrets
import shutil
import socket
from pathlib import Path

from aurora_cot.core.errors import InputError
from aurora_cot.engine.orders import Launch, LaunchLlama

_CONTEXT = 8192
# OpenVINO gains from every further reply in a batch. llama.cpp gains little past a question's
# own calls: five samples, the model's knowledge and a baseline.
_SLOTS, _LLAMA_SLOTS = 32, 8
_MIB = 2**20
_GIB = 2**30


def plan(weights: Path, program: str | None, threads: int) -> Launch:
    """A folder is OpenVINO's, and a file llama.cpp's."""
    import psutil

    memory = psutil.virtual_memory().total
    roomy = memory > 14 * _GIB
    key = secrets.token_urlsafe(32)
    common = str(weights), weights.name.removesuffix(".gguf"), _free_port(), key, threads
    if weights.is_dir():
        return Launch(*common, _SLOTS, _CONTEXT, cache_mib=2048 if roomy else 1024)
    return LaunchLlama(
        *common,
        _LLAMA_SLOTS,
        _CONTEXT,
        # Finished prompts wait here, so that each type's demonstrations are read only once.
        cache_mib=min(memory // 6, 4 * _GIB) // _MIB,
        program=program,
        # The slots share this, and fail together if it overflows. SmolLM3 takes 0.6 GB a context.
        shared_context=_CONTEXT * (4 if roomy else 2),
    )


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
    if not re.fullmatch(r"[0-9]{1,3}", named) or not 1 <= int(named) <= 512:
        raise InputError(f"AURORA_THREADS is {named!r}; give a whole number from 1 to 512.")
    return int(named)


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
