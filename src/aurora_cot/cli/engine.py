"""`aurora engine`: the warm server, which keeps the embedded model loaded between commands."""

from contextlib import suppress
from typing import Any

import click
import psutil

from aurora_cot.models.embedded import engines, warm_client
from aurora_cot.models.embedded.disk import readable_size

_STOP_SECONDS = 10


def status() -> None:
    if not (state := _tell("status")):
        click.echo(f"Not running. This machine's preferred engine is {engines.preferred()}.")
        return
    click.echo(f"Running as process {state['pid']}, in {readable_size(state['memory'])}.")
    for model in state["models"]:
        click.echo(
            f"{model['weights']} on {model['engine']}: {model['slots']} replies at once, "
            f"{model['context']:,} tokens of context."
        )
    if state["users"]:
        click.echo(f"In use. It ends after {state['idle']:g} idle seconds.")
    else:
        click.echo(f"Idle. It ends in {max(state['ends_in'], 0):.0f} seconds.")


def stop() -> None:
    if not (state := _tell("stop")):
        click.echo("Not running.")
        return
    with suppress(psutil.Error):
        psutil.Process(state["pid"]).wait(_STOP_SECONDS)
    click.echo("Stopped.")


def _tell(verb: str) -> dict[str, Any] | None:
    try:
        return dict(warm_client.request(verb))
    except warm_client.NotRunning:
        return None
