"""llama.cpp's server: the packaged one, or a program of the user's."""

import os
import subprocess
import threading

from aurora_cot.engine.orders import Launch


def serve(launch: Launch) -> None:
    """Without prompt lookup, under which llama.cpp calls nearly every token certain (#27972)."""
    _spin_briefly()
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(launch.weights)
    params.model_alias = {launch.alias}
    params.hostnames = ["127.0.0.1"]
    params.port = launch.port
    params.api_keys = [launch.api_key]
    params.ui = False
    params.endpoint_metrics = True
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = launch.threads
    params.n_parallel = launch.slots
    params.n_ctx = launch.shared_context
    params.kv_unified = True
    params.kv_unified_per_slot = launch.slot_context
    params.cache_ram_mib = launch.cache_mib
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.verbosity = 1
    _server = xllamacpp.Server(params)  # it serves for as long as it is referred to
    threading.Event().wait()


def start_program(program: str, launch: Launch) -> subprocess.Popen[bytes]:
    _spin_briefly()
    options = {
        "--model": launch.weights,
        "--alias": launch.alias,
        "--host": "127.0.0.1",
        "--port": launch.port,
        "--threads": launch.threads,
        "--parallel": launch.slots,
        "--ctx-size": launch.shared_context,
        "--kv-unified-per-slot": launch.slot_context,
        "--cache-ram": launch.cache_mib,
        "--flash-attn": "off",
        "--verbosity": 1,
    }
    arguments = [str(word) for option in options.items() for word in option]
    return subprocess.Popen(
        [program, *arguments, "--kv-unified", "--jinja", "--metrics", "--no-webui"],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "LLAMA_API_KEY": launch.api_key},
    )


def _spin_briefly() -> None:
    """The threads meet hundreds of times a token, and by default each spins for milliseconds.

    Beside other work, that takes the core from the very thread that it waits for.
    """
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", "3000")
