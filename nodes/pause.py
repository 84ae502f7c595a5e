"""What the two pauses for a person share."""

from collections.abc import Mapping
from typing import Any

from langgraph.errors import GraphInterrupt
from langgraph.types import interrupt
from pydantic import BaseModel

from aurora_cot.core.errors import InputError
from aurora_cot.nodes.run import Run

# LangGraph hands a node its checkpointer, own or inherited, under this key.
_CHECKPOINTER = "__pregel_checkpointer"


def check_can_pause(run: Run, what: str, off: str) -> None:
    if not run.config["configurable"].get(_CHECKPOINTER):
        raise InputError(
            f"{what} pauses the graph, which needs a checkpointer: "
            f"pass one to build_graph, or set {off}."
        )


def latest_reply(shown: Mapping[str, Any], form: type[BaseModel], default: Any = None) -> Any:
    """Pause, unless there is a default, until a person gives a reply that fits the form.

    LangGraph checks a reply before recording it, so a bad one can be retried, and Studio draws
    the form.
    """
    reply = default
    try:
        # A run taken up again from this pause replays its old reply first, so read them all.
        while True:
            reply = interrupt(shown, response_schema=form)
    except GraphInterrupt:
        if reply is None:
            raise
    return reply
