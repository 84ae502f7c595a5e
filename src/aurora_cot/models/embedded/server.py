"""One server for each model, started on first use, and ended with the process that holds it."""

import os
import re
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from aurora_cot.core.errors import ModelError
from aurora_cot.engine.orders import Launch, LaunchLlama
from aurora_cot.models.embedded import engines, processes, sizing, warm_client

_START_SECONDS = 600
# SmolLM3's template otherwise thinks aloud, and puts today's date before every prompt.
_SMOLLM3_SWITCHES = ("/system_override", "/no_think")


@dataclass(frozen=True)
class Endpoint:
    """An OpenAI-compatible server on loopback. Its client must ignore the system's proxy."""

    base_url: str
    api_key: str = field(repr=False)
    model: str
    slots: int
    """How many replies it writes at once, and so the largest `n`."""
    context: int
    """The most tokens in one prompt and its reply."""
    system_prefix: str
    """Text that the system message must start with."""
    weights: str
    """The name of the file or folder, to be given beside any figure."""
    engine: str = engines.LLAMA


@dataclass
class _Held:
    """A server, and the processes that have asked for it."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    users: set[int] = field(default_factory=set)
    process: subprocess.Popen[bytes] | None = None
    endpoint: Endpoint | None = None

    @property
    def alive(self) -> Endpoint | None:
        return self.endpoint if self.process and self.process.poll() is None else None


_held: dict[tuple[Path, str | None, int], _Held] = defaultdict(_Held)


def serve(name: str) -> Endpoint:
    """The model's server. Blocks while it is fetched and started; one that died starts anew."""
    program, threads = sizing.program(), sizing.threads()  # refused before any download
    idle = warm_client.idle_seconds()
    weights = engines.weights_for(name)
    wanted = weights, program, threads, os.getpid()
    if idle:
        warm_client.start(f"Starting {weights.name} on {engines.of(weights)}")
        with suppress(warm_client.NotRunning):
            endpoint: Endpoint = warm_client.request("hold", *wanted)
            return endpoint
    return hold(*wanted)


def running() -> list[Endpoint]:
    """The servers that this process holds."""
    return [endpoint for held in list(_held.values()) if (endpoint := held.alive)]


def hold(weights: Path, program: str | None, threads: int, user: int) -> Endpoint:
    """The server of these weights, as a child of this process."""
    import psutil

    held = _held[weights, program, threads]
    with held.lock:
        held.users.add(user)
        if endpoint := held.alive:
            return endpoint
        for other in list(_held.values()):  # a model that nobody uses gives up its memory
            if other.process and not any(map(psutil.pid_exists, list(other.users))):
                processes.stop(other.process)
        held.process, held.endpoint = _start(sizing.plan(weights, program, threads))
        return held.endpoint


def _start(launch: Launch) -> tuple[subprocess.Popen[bytes], Endpoint]:
    address = f"http://127.0.0.1:{launch.port}"
    with tempfile.TemporaryFile() as log:
        process = processes.start(launch, stdout=log, stderr=log)
        try:
            properties = _wait_until_ready(process, address, launch.api_key)
            if properties is None:
                raise ModelError(_explain(launch, processes.read_log(log)))
        except BaseException:
            processes.stop(process)
            raise
    template = properties.get("chat_template", "")
    is_smollm3 = all(switch in template for switch in _SMOLLM3_SWITCHES)
    return process, Endpoint(
        base_url=f"{address}/v1",
        api_key=launch.api_key,
        model=launch.alias,
        slots=properties["total_slots"],
        context=properties["default_generation_settings"]["n_ctx"],
        system_prefix=" ".join(_SMOLLM3_SWITCHES) if is_smollm3 else "",
        weights=Path(launch.weights).name,
        engine=engines.of(Path(launch.weights)),
    )


def _wait_until_ready(
    process: subprocess.Popen[bytes], address: str, api_key: str
) -> dict[str, Any] | None:
    """The server's description of itself, or None if it ended first."""
    import httpx

    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(headers={"Authorization": f"Bearer {api_key}"}, trust_env=False) as client:
        while process.poll() is None:
            try:
                return dict(client.get(f"{address}/props").raise_for_status().json())
            except httpx.HTTPError:
                if time.monotonic() > deadline:
                    raise ModelError(
                        f"The embedded model did not load within {_START_SECONDS} seconds; "
                        "free some memory or choose a smaller model."
                    ) from None
                time.sleep(0.05)
    return None


def _explain(launch: Launch, log: str) -> str:
    if not isinstance(launch, LaunchLlama):
        return (
            f"OpenVINO could not serve {launch.alias} ({processes.last_words(log)}); if "
            f"{launch.weights} is damaged, delete it, or else set AURORA_ENGINE=llama.cpp."
        )
    # llama.cpp's first error is the cause; the rest report that it gave up.
    errors = re.findall(r"error(?: loading model)?: (.+)|^[\d.]* ?E (?:\w+: )?(.+)", log, re.M)
    cause = processes.last_words("".join(errors[0]) if errors else log)
    if "unknown model architecture" in cause:
        advice = "choose another model, or name a newer llama-server in AURORA_LLAMA_SERVER"
    elif "libgomp" in cause:
        advice = "install the system's OpenMP library (on Debian, `sudo apt install libgomp1`)"
    elif "allocate" in log:
        advice = "free some memory or choose a smaller model"
    elif "failed to load model" in log:
        advice = f"if {Path(launch.weights).resolve()} is damaged, delete it and fetch it again"
    elif launch.program:
        advice = "check that AURORA_LLAMA_SERVER names a recent llama-server"
    else:
        advice = "name a llama-server built for this machine in AURORA_LLAMA_SERVER"
    return f"llama.cpp could not serve {Path(launch.weights).name} ({cause}); {advice}."
