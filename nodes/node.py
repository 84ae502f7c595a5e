"""Makes a LangGraph node, for `invoke` and `ainvoke` alike, out of a step that is written once."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, cast

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.types import Overwrite

from aurora_cot.core.state import Update
from aurora_cot.nodes.events import announce
from aurora_cot.nodes.run import Dependencies, Run
from aurora_cot.runtime.concurrency import in_thread, run_blocking

Step = Callable[[Any, Run], Awaitable[Update] | Update]
"""Async if it calls a chat model or a source. A plain function may block."""

Amend = Callable[[Any, Update], Update]


def as_node(step: Step, deps: Dependencies, amend: Amend | None = None) -> Runnable[Any, Update]:
    """`amend` sees the state and the step's update, and gives further keys to write."""
    return _Node(step, deps, amend)


class _Node(Runnable[Any, Update]):
    """Unlike a `RunnableLambda`, it reads no source code and adds no span to a trace."""

    def __init__(self, step: Step, deps: Dependencies, amend: Amend | None) -> None:
        self.name = step.__name__
        self._step, self._deps, self._amend = step, deps, amend

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        if inspect.iscoroutinefunction(self._step):
            return run_blocking(self.ainvoke(input, config))
        run = self._start(input, config)
        return self._finish(input, run, cast(Update, self._step(input, run)))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        run = self._start(input, config)
        if inspect.iscoroutinefunction(self._step):
            return self._finish(input, run, await self._step(input, run))
        update = await in_thread(lambda: self._step(input, run))
        return self._finish(input, run, cast(Update, update))

    def _start(self, state: Mapping[str, Any], config: RunnableConfig | None) -> Run:
        run = Run(self._step.__name__, self._deps, state, config or {})
        announce(run.step, "started", index=state.get("index"))
        return run

    def _finish(self, state: Any, run: Run, update: Update) -> Update:
        entry = run.entry()
        cost = {key: value for key, value in entry.items() if key.endswith(("calls", "tokens"))}
        announce(run.step, "finished", index=state.get("index"), **cost)
        # A step that rewrites the ledger still pays for its own calls.
        rewritten = update.get("ledger")
        update = update | {"ledger": Overwrite([*rewritten.value, entry]) if rewritten else [entry]}
        return update | self._amend(state, update) if self._amend else update
