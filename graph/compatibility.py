"""Lets a thread that release 0.1 left unfinished go on. `state.filled` supplies its other keys."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from aurora_cot.core.state import Update
from aurora_cot.nodes.begin import begin
from aurora_cot.nodes.node import Step
from aurora_cot.nodes.restate import restate
from aurora_cot.nodes.run import Run


def begun(identify: Callable[[Any, Run], Awaitable[Update]]) -> Step:
    """That release began at `identify`, so a thread that waits there has missed two steps."""

    @wraps(identify)
    async def step(state: Any, run: Run) -> Update:
        if state["history"] is not None:
            return await identify(state, run)
        update = await begin(state, run)
        if update["history"]:
            update |= await restate(state | update, run)
        return update | await identify({**state, **update}, run)

    return step
