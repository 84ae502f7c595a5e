"""Every visitor's runs: in memory until they expire, and in the store if the visitor says so."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from langgraph.store.base import BaseStore

from aurora_cot.core.errors import InputError
from aurora_cot.graph.setup import Setup
from aurora_cot.storage import feedback
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.problems import Gone
from aurora_cot.web.page.run import Run
from aurora_cot.web.visitors import explain

LIFETIME_SECONDS: float = 30 * 60
REVIEW_LIFETIME_SECONDS: float = 24 * 60 * 60
MAX_RUNS = 500
MAX_RUNNING = 5
"""For each visitor."""
UNATTENDED_SECONDS: float = 120
"""How long an ended run waits to hear from a page whether Store data is still ticked."""


class Sessions:
    """A run is found by its owner and its id together, so an id alone opens nothing."""

    def __init__(self, engines: Mapping[str, Setup], store: Callable[[], BaseStore]) -> None:
        self.engines = engines
        self._store = store
        self._runs: dict[tuple[str, str], Run] = {}
        self._expiries: dict[tuple[str, str], asyncio.TimerHandle] = {}
        self._waiting_to_store: set[asyncio.Task[None]] = set()

    def find(self, owner: str, run_id: str) -> Run | None:
        """A run in memory, whose lifetime then starts again."""
        run = self._runs.get((owner, run_id))
        return self.hold(owner, run) if run else None

    def recent(self, owner: str) -> list[Run]:
        """A visitor's runs in memory, newest first."""
        return [run for (holder, _), run in reversed(self._runs.items()) if holder == owner]

    async def open(self, owner: str, run_id: str) -> Run:
        if run := self.find(owner, run_id):
            return run
        if stored := await feedback.get_run(self._store(), owner, run_id):
            return self.hold(owner, Run.reopen(stored))
        raise Gone("That run has expired, was deleted, or belongs to another browser.")

    def create(self, run_id: str, asked: Asked) -> Run:
        if asked.engine not in self.engines:
            raise InputError("This server no longer has that engine; reload and pick another.")
        return Run(run_id, asked, self.engines[asked.engine])

    def advance(self, owner: str, run: Run, steps: int) -> Run:
        if sum(other.busy for other in self.recent(owner) if other is not run) >= MAX_RUNNING:
            raise InputError(f"You have {MAX_RUNNING} questions running; wait, or stop one.")
        if not run.complete:
            run.advance(steps, then=partial(self._rested, owner))
        return self.hold(owner, run)

    def hold(self, owner: str, run: Run) -> Run:
        key = owner, run.id
        if expiry := self._expiries.pop(key, None):
            expiry.cancel()
        self._runs[key] = run
        loop = asyncio.get_running_loop()
        lifetime = REVIEW_LIFETIME_SECONDS if run.awaits_review else LIFETIME_SECONDS
        self._expiries[key] = loop.call_later(lifetime, self._drop, *key)
        if len(self._runs) > MAX_RUNS:
            self._drop(*next(iter(self._expiries)))
        return run

    async def choose(self, owner: str, unfinished: str | None, *, keep: bool) -> None:
        """Store data changed on a page that showed this run as unfinished.

        A tick counts for that run alone. An untick counts for all that are not yet stored, and
        for that run even if the news comes too late.
        """
        run = self.find(owner, unfinished or "")
        if keep:
            if run:
                run.keep = True
            return
        for other in self.recent(owner):
            other.keep = False
        if unfinished:
            await feedback.delete_run(self._store(), owner, unfinished)
            if run:
                run.stored = False

    def awaiting_consent(self, owner: str) -> list[Run]:
        return [run for run in self.recent(owner) if run.keep and run.complete]

    async def store_ended(self, owner: str) -> None:
        """A page has seen that these runs ended, and its box is still ticked."""
        for run in self.awaiting_consent(owner):
            await self.keep(owner, run)

    async def judge(
        self, owner: str, run: Run, verdict: feedback.Verdict, right_answer: str, *, keep: bool
    ) -> None:
        if not run.complete:
            raise InputError("There is no answer to judge yet; finish the run first.")
        run.verdict, run.right_answer = verdict, right_answer.strip() or None
        if keep or run.stored:
            await self.keep(owner, run)

    async def stored(self, owner: str) -> list[feedback.StoredRun]:
        return await feedback.list_runs(self._store(), owner)

    async def delete(self, owner: str, run_id: str) -> None:
        self._drop(owner, run_id)
        await feedback.delete_run(self._store(), owner, run_id)

    def _rested(self, owner: str, run: Run) -> None:
        """An untick may still be on its way, so a run is not stored the moment that it ends."""

        async def store_unattended() -> None:
            await asyncio.sleep(UNATTENDED_SECONDS)
            if run in self.awaiting_consent(owner):
                await self.keep(owner, run)

        self.find(owner, run.id)  # its lifetime counts from here, however long it worked
        if run.complete and run.keep:
            task = asyncio.create_task(store_unattended())
            self._waiting_to_store.add(task)
            task.add_done_callback(self._waiting_to_store.discard)

    async def keep(self, owner: str, run: Run) -> None:
        if not run.complete:
            raise InputError("There is no answer to store yet; finish the run first.")
        try:
            await feedback.keep_run(
                self._store(),
                owner,
                run.result,
                run.verdict,
                run.id,
                correction=run.right_answer,
                inputs=run.asked.documents,
            )
            run.stored, run.problem = True, ""
        except Exception as error:
            # A store that cannot be written must not cost the visitor an answer.
            run.problem = f"This run could not be stored. {explain(error)}"
        run.keep = False

    def _drop(self, owner: str, run_id: str) -> None:
        if run := self._runs.pop((owner, run_id), None):
            self._expiries.pop((owner, run_id)).cancel()
            run.stop()


async def _of_app(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions


AppSessions = Annotated[Sessions, Depends(_of_app)]
