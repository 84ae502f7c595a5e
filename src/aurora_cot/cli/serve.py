"""`aurora serve`: the page and the OpenAI-compatible API on one port."""

import gc
import os
import socket
import threading
from collections.abc import Mapping, Sequence
from contextlib import nullcontext, suppress
from importlib.util import find_spec
from pathlib import PurePath
from typing import TYPE_CHECKING

import click

from aurora_cot.cli import running
from aurora_cot.cli.options import setup_options
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import AuroraError, InputError, MissingExtra
from aurora_cot.runtime.loopback import is_loopback

if TYPE_CHECKING:
    from aurora_cot.graph.setup import Setup


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=7860, show_default=True)
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Beyond loopback needs AURORA_API_KEY."
)
@click.option(
    "--engine",
    "more_models",
    metavar="NAME",
    multiple=True,
    help="A further model that callers may pick, named as for --model; repeatable.",
)
@click.option(
    "--plain",
    is_flag=True,
    help="Also offer aurora-plain: the model with no sources or check, for a front end's titles.",
)
@setup_options
def command(
    setup: "Setup",
    question_type: str | None,
    port: int,
    host: str,
    more_models: tuple[str, ...],
    plain: bool,
) -> None:
    """Serve the web page and an OpenAI-compatible API.

    With AURORA_API_KEY set, both need that key.
    """
    if question_type:
        raise InputError("--type does not apply to a server: each question has its own type.")
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise MissingExtra("aurora serve", "web")

    key = os.environ.get("AURORA_API_KEY", "").strip() or None
    if not key and not is_loopback(host):
        raise InputError(f"Anyone who can reach {host} could use your model; set AURORA_API_KEY.")
    engines = _engines(setup, more_models)
    with _listen(host, port) as listener:
        running.run(_serve(engines, key, plain, listener), "Run the same command to serve again.")


def _engines(setup: "Setup", more_models: Sequence[str]) -> dict[str, "Setup"]:
    """Each model by the name that callers see, which shows no folder of this machine."""
    from aurora_cot.models.embedded import is_local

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


def _spare_the_collector() -> None:
    """Walking the libraries' objects for garbage, again and again, was the top of the profile."""
    gc.freeze()
    gc.set_threshold(20_000)


def _index(engines: Mapping[str, "Setup"]) -> None:
    """Read the folders ahead of the first question, which reports any failure for itself."""
    for setup in engines.values():
        if (sources := setup.deps().sources).has_folder:
            with suppress(AuroraError):
                sources.prepare()


async def _serve(
    engines: Mapping[str, "Setup"], key: str | None, plain: bool, listener: socket.socket
) -> None:
    import uvicorn

    from aurora_cot.storage.database import open_storage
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
        _spare_the_collector()
        host, port = listener.getsockname()[:2]
        url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        say(f"The page is at {url} and the API at {url}/v1; Ctrl-C stops them.")
        await Server(uvicorn.Config(app, log_config=None, access_log=False)).serve([listener])
