"""Puts a graph, here or on an Agent Server, behind a batch."""

from collections.abc import Callable, Iterable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aurora_cot.batch import remote
from aurora_cot.batch.job import DEFAULT_CONCURRENCY, Job, unattended
from aurora_cot.batch.run import Engine, Summary, run_batch
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.tables import Row


@dataclass(frozen=True)
class Runner:
    """How a batch is run. None of it but the server changes what the answers are."""

    concurrency: int | None = None
    redo_degraded: bool = False
    overwrite: bool = False
    server: str | None = None
    token_budget: int | None = None

    async def describe(self, job: Job) -> dict[str, Any]:
        """What decides the answers. A server's model and sources are its operator's affair."""
        shared = {"type": job.question_type, "instructions": job.instructions}
        if job.documents:
            shared["--document"] = digest(job.documents)
        if self.server is None:
            return await in_thread(job.describe) | shared
        settings = job.settings.model_dump(mode="json")
        return {"server": remote.check_address(self.server), "settings": settings} | shared

    async def start(self, job: Job) -> Engine:
        await job.start()
        return Engine(self.concurrency or job.concurrency(), job.deps.model.weights)

    async def run(
        self,
        rows: Callable[[], Iterable[Row]],
        out: Path,
        job: Job,
        *,
        identity: dict[str, Any] | None = None,
        description: str = "Answering",
        may_grow: bool = False,
    ) -> Summary:
        """`identity` is the job's description, for a caller who has it already."""
        identity = identity or await self.describe(job)
        async with AsyncExitStack() as stack:
            invoke: remote.Invoke = job.invoke
            if self.server is not None:
                connecting = remote.connect(self.server, unattended(job.settings))
                invoke = await stack.enter_async_context(connecting)
            return await run_batch(
                rows,
                lambda row: invoke(job.request(row)),
                out,
                identity=identity,
                concurrency=self.concurrency or DEFAULT_CONCURRENCY,
                start=None if self.server else lambda: self.start(job),
                redo_degraded=self.redo_degraded,
                token_budget=self.token_budget,
                overwrite=self.overwrite,
                description=description,
                may_grow=may_grow,
                fields=() if self.server else job.fields,
            )
