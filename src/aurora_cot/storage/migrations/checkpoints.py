"""Puts the conversion of old threads between a graph and whichever checkpointer it is run with."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from typing import Any, TypeVar, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.graph.state import CompiledStateGraph

from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.migrations import check_version
from aurora_cot.storage.migrations.threads import Today, upgraded_thread

VERSION = 3

_VERSION_KEY = "aurora_version"

Graph = TypeVar("Graph", bound=CompiledStateGraph[Any, Any, Any, Any])


def opening_old_threads(graph: Graph, blanks: Callable[[], Mapping[str, Any]]) -> Graph:
    """The same graph, able to go on with them. `blanks` gives a value for each key of its state."""

    class Aurora(CompiledStateGraph[Any, Any, Any, Any]):
        # Only here is every checkpointer seen: our own, a host graph's and an Agent Server's.
        def _resolve_checkpointer(self, config: RunnableConfig) -> Any:
            saver = super()._resolve_checkpointer(config)
            if not isinstance(saver, BaseCheckpointSaver):
                return saver
            return _Upgrading(saver, Today(self.builder, blanks))

    graph.__class__ = cast(Any, Aurora)
    return graph


class _Upgrading(BaseCheckpointSaver[Any]):
    """A checkpointer for one run. It marks what it writes, and converts what has no mark."""

    def __init__(self, saver: BaseCheckpointSaver[Any], today: Today) -> None:
        self._saver, self._today, self._converted = saver, today, False

    def __getattribute__(self, name: str) -> Any:
        """The base class has a stub for every method, so `__getattr__` would never be asked."""
        own = super().__getattribute__
        is_own = name in vars(_Upgrading) or name in own("__dict__") or name.startswith("__")
        return own(name) if is_own else getattr(own("_saver"), name)

    def with_allowlist(self, extra_allowlist: Any) -> "_Upgrading":
        return _Upgrading(self._saver.with_allowlist(extra_allowlist), self._today)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return self._opened(self._saver.get_tuple(config))

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        return await self._aopened(await self._saver.aget_tuple(config))

    def list(self, config: RunnableConfig | None, **limits: Any) -> Iterator[CheckpointTuple]:
        return filter(None, map(self._opened, self._saver.list(config, **limits)))

    async def alist(
        self, config: RunnableConfig | None, **limits: Any
    ) -> AsyncIterator[CheckpointTuple]:
        async for saved in self._saver.alist(config, **limits):
            if opened := await self._aopened(saved):
                yield opened

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return self._saver.put(config, *self._marked(checkpoint, metadata, new_versions))

    async def aput(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        return await self._saver.aput(config, *self._marked(checkpoint, metadata, new_versions))

    async def _aopened(self, saved: CheckpointTuple | None) -> CheckpointTuple | None:
        if saved and _VERSION_KEY not in saved.metadata:  # converting may block
            return await in_thread(lambda: self._opened(saved))
        return self._opened(saved)

    def _opened(self, saved: CheckpointTuple | None) -> CheckpointTuple | None:
        if saved is None:
            return None
        if version := saved.metadata.get(_VERSION_KEY):
            check_version(version, VERSION, f"Thread {saved.config['configurable']['thread_id']}")
            return saved
        self._converted = True
        return upgraded_thread(saved, self._today, self._saver)

    def _marked(
        self, checkpoint: Checkpoint, metadata: CheckpointMetadata, changed: ChannelVersions
    ) -> tuple[Checkpoint, CheckpointMetadata, ChannelVersions]:
        # Most checkpointers store only the values that a step changed, and a conversion is no step.
        changed = dict(checkpoint["channel_versions"]) if self._converted else changed
        return checkpoint, cast(CheckpointMetadata, {**metadata, _VERSION_KEY: VERSION}), changed
