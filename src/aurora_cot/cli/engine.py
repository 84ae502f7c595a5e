"""`aurora engine`: the warm server, which keeps the embedded model loaded between commands."""

import click

from aurora_cot.models.embedded import engines, warm_servers
from aurora_cot.models.embedded.disk import readable_size


def status() -> None:
    if not (servers := warm_servers()):
        click.echo(f"Not running. This machine's preferred engine is {engines.preferred()}.")
    for server in servers:
        record, model = server.record, server.record["endpoint"]
        memory = sum(process.memory_info().rss for process in server.processes())
        click.echo(
            f"Running as process {record['pid']}, in {readable_size(memory)}.\n"
            f"{model['weights']} on {model['engine']}: {model['slots']} replies at once, "
            f"{model['context']:,} tokens of context."
        )
        if server.is_used():
            click.echo(f"In use. It ends after {record['idle']:g} idle seconds.")
        else:
            click.echo(f"Idle. It ends in {max(server.seconds_left(), 0):.0f} seconds.")


def stop() -> None:
    for server in (servers := warm_servers()):
        server.stop()
    click.echo("Stopped." if servers else "Not running.")
