"""One server for each model, started on first use: this process's own, or else a warm one."""

import atexit
import json
import re
import subprocess
import tempfile
import threading
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from aurora_cot import engine
from aurora_cot.core.errors import ModelError
from aurora_cot.engine.orders import Launch
from aurora_cot.engine.warm import Warm
from aurora_cot.models.embedded import engines, processes, sizing
from aurora_cot.runtime import progress
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home, write_whole
from aurora_cot.storage.private import FILE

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


_own: dict[tuple[Path, str | None, int], tuple[subprocess.Popen[bytes], Endpoint]] = {}
_starting = threading.Lock()


def serve(name: str) -> Endpoint:
    """The model's server. Blocks while it is fetched and started; one that died starts anew."""
    # A bad one is refused before any download.
    program, threads, idle = sizing.program(), sizing.threads(), sizing.idle_seconds()
    wanted = engines.weights_for(name), program, threads
    if idle:
        return _share(sizing.plan(*wanted), idle)
    with _starting:
        if wanted not in _own or _own[wanted][0].poll() is not None:
            _own[wanted] = _start(sizing.plan(*wanted))
            atexit.register(processes.stop, _own[wanted][0])
        return _own[wanted][1]


def warm_servers() -> list[Warm]:
    """Those of this home that are running."""
    return [server for server in Warm.all_in(home() / "engine") if server.processes()]


def _share(launch: Launch, idle: float) -> Endpoint:
    """Join the warm server of these weights, or start it."""
    from filelock import FileLock

    # Any upgrade, edit or other copy of the code gets a server of its own.
    code = {str(file): file.stat().st_mtime for file in Path(engine.__file__).parent.glob("*.py")}
    serves = digest([str(launch.weights), launch.program, launch.threads, code])
    with FileLock(folder("engine") / "start.lock", mode=FILE):
        for server in warm_servers():
            if (record := server.record).get("serves") == serves and server.join():
                break
        else:
            server, record = _start_warm(launch, idle)
        write_whole(server.record_path, json.dumps(record | {"serves": serves, "idle": idle}))
    return Endpoint(**record["endpoint"])


def _start_warm(launch: Launch, idle: float) -> tuple[Warm, dict[str, Any]]:
    if not (others := Warm.all_in(home() / "engine")):
        progress.notice(
            f"Starting {launch.weights.name} on {engines.of(launch.weights)}; "
            f"it stays loaded for {idle:g} idle seconds."
        )
    for other in others:  # a model that nobody uses gives up its memory
        if not (other.processes() and other.is_used()):
            other.stop()
    server = Warm.create(folder("engine"))
    try:
        process, endpoint = _start(launch, str(server.folder))
    except BaseException:
        server.stop()
        raise
    assert process.stdin
    process.stdin.close()  # from now on, its users decide when it ends
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    return server, {"pid": process.pid, "endpoint": asdict(endpoint)}


def _start(launch: Launch, *arguments: str) -> tuple[subprocess.Popen[bytes], Endpoint]:
    address = f"http://127.0.0.1:{launch.port}"
    with tempfile.TemporaryFile() as log:
        process = processes.start(launch, log, log, *arguments)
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
        weights=launch.weights.name,
        engine=engines.of(launch.weights),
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
    if launch.weights.is_dir():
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
        advice = f"if {launch.weights.resolve()} is damaged, delete it and fetch it again"
    elif launch.program:
        advice = "check that AURORA_LLAMA_SERVER names a recent llama-server"
    else:
        advice = "name a llama-server built for this machine in AURORA_LLAMA_SERVER"
    return f"llama.cpp could not serve {launch.weights.name} ({cause}); {advice}."
