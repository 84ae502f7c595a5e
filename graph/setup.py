"""A graph described by names alone, so that it can be recorded and built again elsewhere."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from langgraph.store.base import BaseStore
from langgraph.types import Checkpointer
from pydantic import BaseModel, ConfigDict

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.settings import Settings
from aurora_cot.core.state import Demonstration
from aurora_cot.graph.assembly import amended, assemble
from aurora_cot.graph.step_graph import Graph
from aurora_cot.graph.wiring import wire
from aurora_cot.knowledge import Sources
from aurora_cot.models import Model, ModelOptions, reranker
from aurora_cot.nodes.construct import demonstrations
from aurora_cot.nodes.fingerprint import describe
from aurora_cot.nodes.run import Dependencies, Run, blank_question
from aurora_cot.nodes.typed_output.schema import Schema
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers import local


def named_in_environment() -> tuple[str, ...]:
    """The sources that AURORA_SOURCE lists."""
    return tuple(filter(None, map(str.strip, os.environ.get("AURORA_SOURCE", "").split(","))))


class Setup(BaseModel):
    """Holds no key: those come from the environment each time."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str | None = None
    base_url: str | None = None
    sources: tuple[str, ...] = ()
    wikipedia_for_paper: bool = False
    """Whether preset `paper` asks Wikipedia when it has no other source."""
    settings: Settings = Settings()
    timeout: float | None = None
    max_tokens: int | None = None
    extra_body: dict[str, Any] | None = None
    share_requests: bool | None = None
    types_file: Path | None = None
    prompts: dict[str, str] = {}
    response_format: dict[str, Any] | None = None
    escalate_to: str | None = None
    escalate_base_url: str | None = None

    def model_copy(self, *, update: Any = None, deep: bool = False) -> Self:
        """A copy builds dependencies of its own, since it may name other ones."""
        return type(self)(
            **{name: getattr(self, name) for name in Setup.model_fields} | dict(update or {})
        )

    @cached_property
    def _deps(self) -> Dependencies:
        options = ModelOptions(
            base_url=self.base_url,
            timeout=self.timeout,
            max_tokens=self.max_tokens,
            extra_body=self.extra_body,
            share_requests=self.share_requests,
        )
        recipe = amended(None, self.settings, self.types_file or (), self.prompts)
        deps = assemble(self.model, options, self.sources, recipe)
        if self.wikipedia_for_paper and not self.sources:
            deps = replace(deps, paper_sources=Sources(["wikipedia"]))
        if self.escalate_to:
            options = ModelOptions(base_url=self.escalate_base_url, timeout=self.timeout)
            deps = replace(deps, escalation=Model(self.escalate_to, options))
        if self.response_format is None:
            return deps
        return replace(deps, response_format=Schema(self.response_format))

    def deps(self) -> Dependencies:
        return self._deps

    def graph(self, checkpointer: Checkpointer = None, store: BaseStore | None = None) -> Graph:
        return wire(self._deps, checkpointer, store)

    async def prepare(self, type_name: str | None = None) -> None:
        """Do the downloads, indexing and building that first questions would otherwise wait for."""
        await self._deps.start()
        await in_thread(self._deps.sources.prepare)
        await in_thread(local.prepare)
        await in_thread(reranker.ENCODER.prepare)
        for name in [type_name] if type_name else self._deps.types:
            await self.demonstrations(name)

    async def demonstrations(self, type_name: str) -> list[Demonstration]:
        """What a question of this type would be shown, built now if need be."""
        run = Run("construct", self._deps, blank_question(type_name, self._deps), {})
        built = await demonstrations(run)
        if (entry := run.entry())["degraded"]:
            raise AuroraError(entry["warnings"][-1])
        return built

    def describe(self) -> dict[str, Any]:
        return describe(self._deps)
