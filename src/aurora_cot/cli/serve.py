"""`aurora serve`: the page and the OpenAI-compatible API on one port."""

import gc
import os
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any

from aurora_cot.cli import running
from aurora_cot.cli.given import setup_of
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import AuroraError, InputError, MissingExtra
from aurora_cot.graph.setup import Setup
from aurora_cot.models.embedded import is_local
from aurora_cot.runtime.loopback import is_loopback
from aurora_cot.storage.database import open_storage


def serve(port: int, host: str, engine: Sequence[str], plain: bool, **flags: Any) -> None:
    if flags["type"]:
        raise InputError("--type does not apply to a server: each question has its own type.")
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtra("aurora serve", "web")

    key = os.environ.get("AURORA_API_KEY", "").strip() or None
    if not key and not is_loopback(host):
        raise InputError(f"Anyone who can reach {host} could use your model; set AURORA_API_KEY.")
    engines = _engines(setup_of(flags), engine)
    with _listen(host, port) as listener:
        running.run(_serve(engines, key, plain, listener), "Run the same command to serve again.")


def _engines(setup: Setup, more_models: Sequence[str]) -> dict[str, Setup]:
    """Each model by the name that callers see, which shows no folder of this machine."""
    engines: dict[str, Setup] = {}
    for model in (setup.model or "local", *more_models):
        name = PurePath(model).name if is_local(model) else model
        # The embedded model is a server of its own.
        elsewhere = {"base_url": None} if engines and is_local(model) else {}
        engines[name] = setup.model_copy(update={"model": model, **elsewhere}) if engines else setup
    return engines


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown host"
        raise AuroraError(
            f"Cannot listen on {host} port {port} ({cause}); try another --port or --host."
        ) from error


def _index(engines: Mapping[str, Setup]) -> None:
    """Read the folders ahead of the first question, which reports any failure for itself."""
    for setup in engines.values():
        if (sources := setup.deps().sources).has_folder:
            with suppress(AuroraError):
                sources.prepare()


async def _serve(
    engines: Mapping[str, Setup], key: str | None, plain: bool, listener: socket.socket
) -> None:
    import uvicorn  # which, like the app, needs the extra

    from aurora_cot.web.app import create_app

    class Server(uvicorn.Server):
        # Ctrl-C is `running`'s to handle; uvicorn's own handler would wait for open questions.
        capture_signals = staticmethod(nullcontext)  # type: ignore[assignment]

    # A missing key or a failed download is the operator's to see, not the first visitor's.
    await next(iter(engines.values())).deps().start()
    for setup in engines.values():
        await setup.deps().model.check()
    threading.Thread(target=_index, args=[engines], daemon=True).start()
    async with open_storage() as storage:
        app = create_app(engines, storage.store, key, plain=plain)
        # Walking the libraries' objects for garbage, again and again, was the top of the profile.
        gc.freeze()
        gc.set_threshold(20_000)
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        say(f"The page is at {url} and the API at {url}/v1; Ctrl-C stops them.")
        await Server(uvicorn.Config(app, log_config=None, access_log=False)).serve([listener])
