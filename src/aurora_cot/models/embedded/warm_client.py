"""What `aurora engine` asks of the warm server."""

from typing import Any

from aurora_cot.models.embedded.server import warm_servers


class NotRunning(Exception):
    """No warm server answered."""


def request(verb: str) -> dict[str, Any]:
    if not (servers := warm_servers()):
        raise NotRunning
    first = servers[0]
    state = first.record | {
        "models": [each.record["endpoint"] for each in servers],
        "users": first.is_used(),
        "ends_in": first.seconds_left(),
        "memory": sum(p.memory_info().rss for each in servers for p in each.processes()),
    }
    for each in servers if verb == "stop" else ():
        each.stop()
    return state
