"""The real graph for one question, moved on a superstep at a time."""

import base64
import zlib
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Result
from aurora_cot.core.usage import usage
from aurora_cot.graph.wiring import wire
from aurora_cot.nodes.events import DRAFT_SINK
from aurora_cot.nodes.run import Dependencies
from aurora_cot.web.page.calls import Calls, Recorded, Setbacks
from aurora_cot.web.visitors import with_models

_DRAFTS = {"sampled": "rationales", "revised": "revisions"}
"""The state's key for each kind of draft, and the result's."""
_FREE = dict.fromkeys(("calls", "input_tokens", "output_tokens"), 0)
_CONFIG: RunnableConfig = {"configurable": {"thread_id": "page", "checkpoint_ns": ""}}


class Thread:
    """Its checkpoints are in memory, so that nothing reaches the disk unless the run is stored."""

    def __init__(self, deps: Dependencies, calls: Calls, packed: list[str] | None = None) -> None:
        self.state: dict[str, Any] = {}
        self.pause: Mapping[str, Any] = {}
        self.due = ["__start__"]
        """The nodes of the present superstep. Empty once the graph has ended."""
        self._calls, self._superstep = calls, -1
        self._saver = saver = InMemorySaver()
        self._graph = wire(with_models(deps, lambda model: Recorded(model, calls)), saver)
        if packed:
            data = zlib.decompress(base64.b64decode(packed[1]))
            checkpoint, metadata, writes = saver.serde.loads_typed((packed[0], data))
            at = saver.put(_CONFIG, checkpoint, metadata, checkpoint["channel_versions"])
            for task in dict.fromkeys(task for task, _, _ in writes):
                saver.put_writes(at, [write[1:] for write in writes if write[0] == task], task)

    def packed(self) -> list[str] | None:
        """The latest checkpoint, with the tasks that have finished since."""
        if not (saved := self._saver.get_tuple(_CONFIG)):
            return None
        parts = [saved.checkpoint, saved.metadata, saved.pending_writes]
        kind, data = self._saver.serde.dumps_typed(parts)
        return [kind, base64.b64encode(zlib.compress(data, 1)).decode()]

    async def read(self) -> None:
        """Learn from the checkpoint where the graph stands."""
        snapshot = await self._graph.aget_state(_CONFIG)
        if snapshot.metadata:
            self.state, self._superstep = dict(snapshot.values), snapshot.metadata["step"]
            self.pause = snapshot.interrupts[0].value if snapshot.interrupts else {}
            # Unlike `next`, the tasks include those of an unfinished superstep that are done.
            self.due = [task.name for task in snapshot.tasks]

    async def rewrite_knowledge(self, text: str) -> None:
        update = {"knowledge": self.state["knowledge"] | {"refined": text}}
        await self._graph.aupdate_state(_CONFIG, update, as_node="refine")
        await self.read()

    async def superstep(
        self,
        given: Any,
        settings: Settings,
        on_draft: Callable[[str], None],
        on_setback: Callable[[str], None],
    ) -> AsyncIterator[Mapping[str, Any]]:
        """Yields the graph's own events, and an empty one whenever a task has finished."""
        self._calls.begin(self._superstep)
        config: RunnableConfig = {
            "configurable": _CONFIG["configurable"] | {DRAFT_SINK: on_draft},
            "callbacks": [Setbacks(on_setback)],
        }
        async for inside, mode, event in self._graph.astream(
            given,
            config,
            context=settings,
            stream_mode=["updates", "custom"],
            interrupt_after="*",
            durability="sync",
            subgraphs=True,
        ):
            if mode == "custom":
                yield cast("Mapping[str, Any]", event)
            elif not inside:
                self._preview(cast("Mapping[str, Any]", event))
                yield {}

    def _preview(self, updates: Mapping[str, Any]) -> None:
        """Take each draft as it finishes; the state has them only when their whole wave has."""
        for update in updates.values():
            for key in _DRAFTS:
                if isinstance(update, dict) and isinstance(update.get(key), list):
                    self.state[key] = [*self.state.get(key, ()), *update[key]]

    def result(self) -> dict[str, Any]:
        """The result, or as much of it as there is."""
        state, ledger = self.state, self.state.get("ledger", ())
        result = {key: state[key] for key in Result.__annotations__ if key in state}
        # A result leaves out lost calls, so the page adds the numbers that its warnings use.
        result["lost"] = {"steps": sorted({entry["step"] for entry in ledger if entry["degraded"]})}
        for source, key in _DRAFTS.items():
            drafts = sorted({d["index"] + 1: d for d in state.get(source, ())}.items())
            result["lost"][key] = [number for number, draft in drafts if draft["lost"]]
            result[key] = [
                {"text": draft["text"], "answer": draft["answer"], "number": number}
                for number, draft in drafts
                if not draft["lost"]
            ]
        if self.due:
            result["warnings"] = [text for entry in ledger for text in entry["warnings"]]
            result["degraded"] = any(entry["degraded"] for entry in ledger)
        if "verdicts" in self.pause:
            result |= {key: self.pause[key] for key in ("answer", "reply")}
        # The calls' own record counts those too that a stop or a second try kept from the ledger.
        return result | {"usage": usage([*(e | _FREE for e in ledger), *self._calls.ledger()])}
