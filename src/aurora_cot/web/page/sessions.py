"""The one record of every visitor's runs: in the store if they say so, and else only in memory."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated

from fastapi import Depends, Request
from langgraph.store.base import BaseStore

from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.graph.setup import Setup
from aurora_cot.storage import feedback
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.privacy import Gone
from aurora_cot.web.page.run import Run, is_complete
from aurora_cot.web.visitors import explain

LIFETIME_SECONDS: float = 30 * 60
REVIEW_LIFETIME_SECONDS: float = 24 * 60 * 60
MAX_RUNS = 500
MAX_RUNNING = 5
"""For each visitor."""

_STORE_PATIENCE_SECONDS = 2


@dataclass(eq=False)
class Held:
    """A run in memory, and how it stands with the store."""

    owner: str
    run: Run
    keep: bool = False
    """Whether each change is to be stored."""
    stored: bool = False
    unsaved: bool = False
    dropped: bool = False
    problem: str = ""
    writing: asyncio.Lock = field(default_factory=asyncio.Lock)
    expiry: asyncio.TimerHandle | None = None

    @property
    def changing(self) -> bool:
        return self.run.busy or self.unsaved or self.writing.locked()


class Sessions:
    """A run is found by its owner and its id together, so an id alone opens nothing."""

    def __init__(self, engines: Mapping[str, Setup], store: BaseStore) -> None:
        self.engines = engines
        self._store = store
        self._held: dict[tuple[str, str], Held] = {}
        self._saves: set[asyncio.Task[None]] = set()

    def recent(self, owner: str) -> list[Held]:
        """A visitor's runs in memory, newest first."""
        return [held for held in reversed(self._held.values()) if held.owner == owner]

    async def open(self, owner: str, run_id: str) -> Held:
        if held := self._held.get((owner, run_id)):
            if not await self._forgotten(held):
                return self._hold(held)
        elif stored := await feedback.get_run(self._store, owner, run_id):
            return await self._reopen(owner, stored)
        raise Gone("That run is gone.")

    async def recall(self, owner: str) -> None:
        """Bring memory in line with the store, for a visitor's lists. Nothing is set to work."""
        # A store that cannot be read must not cost the visitor an answer.
        with suppress(AuroraError, TimeoutError):
            async with asyncio.timeout(_STORE_PATIENCE_SECONDS):
                for held in self.recent(owner):
                    await self._forgotten(held)
                for run in reversed(await feedback.list_runs(self._store, owner, unfinished=True)):
                    if (owner, run.id) not in self._held and not is_complete(run):
                        await self._reopen(owner, run)

    async def stored(self, owner: str) -> list[feedback.StoredRun]:
        return await feedback.list_runs(self._store, owner)

    def create(self, owner: str, run_id: str, asked: Asked) -> Held:
        if asked.engine not in self.engines:
            raise InputError("This server no longer has that engine; reload and pick another.")
        return Held(owner, Run(run_id, asked, self.engines[asked.engine].deps()))

    def advance(self, held: Held, steps: int, *, retry: bool = False) -> None:
        others = (other for other in self.recent(held.owner) if other is not held)
        if sum(other.run.busy for other in others) >= MAX_RUNNING:
            raise InputError(f"You have {MAX_RUNNING} questions running; wait, or stop one.")
        if retry and held.run.can_retry and not held.run.busy:
            held.run.rewind()
        if not held.run.complete:
            self._hold(held).run.advance(steps)

    async def keep(self, held: Held, *, with_earlier: bool = False) -> None:
        """Store the run from now on. A follow-up quotes earlier questions, so needs theirs too."""
        for run_id in held.run.asked.follows if with_earlier else ():
            with suppress(Gone):
                earlier = await self.open(held.owner, run_id)
                earlier.keep = True
                self._progressed(earlier)
                await self.save(earlier)
        if with_earlier or held.keep or not await self.quotes_unstored(held):
            held.keep = True
            self._progressed(held)

    async def quotes_unstored(self, held: Held) -> bool:
        if not (follows := held.run.asked.follows):
            return False
        if earlier := self._held.get((held.owner, follows[-1])):
            return not earlier.keep
        return not await feedback.get_run(self._store, held.owner, follows[-1])

    async def save(self, held: Held) -> None:
        """Wait until the store has each change so far."""
        async with held.writing:
            wanted, held.unsaved, run = held.keep and held.unsaved, False, held.run
            try:
                if wanted and not await self._forgotten(held):
                    await feedback.keep_run(
                        self._store,
                        held.owner,
                        run.result,
                        run.verdict,
                        run.id,
                        correction=run.right_answer,
                        inputs=run.asked.documents,
                        progress=run.progress(),
                    )
                    held.stored, held.problem = True, ""
            except Exception as error:
                held.problem = f"This run could not be stored. {explain(error)}"
        run.announce()

    async def unkeep(self, held: Held) -> None:
        """Take a run out of the store. It stays in memory."""
        held.keep = False
        async with held.writing:
            await feedback.delete_run(self._store, held.owner, held.run.id)
            held.stored, held.problem = False, ""

    async def delete(self, held: Held) -> None:
        """Its follow-ups go with it, since they quote it."""
        run, owner = held.run, held.owner
        asked = {stored.id: Asked.of(stored) for stored in await self.stored(owner)}
        asked |= {other.run.id: other.run.asked for other in self.recent(owner)}
        for run_id in [*(i for i in asked if asked[i].quotes(run.id, run.asked)), run.id]:
            with suppress(Gone):
                doomed = await self.open(owner, run_id)
                await self.unkeep(doomed)
                self._drop(doomed)

    async def _reopen(self, owner: str, stored: feedback.StoredRun) -> Held:
        asked = Asked.of(stored)
        setup = self.engines.get(asked.engine)
        run = await Run.reopen(stored, asked, setup.deps() if setup else None)
        # Another tab may have opened it meanwhile.
        return self._hold(self._held.get((owner, run.id)) or Held(owner, run, True, True))

    async def _forgotten(self, held: Held) -> bool:
        """Whether another process has removed it from the store. It then leaves memory too."""
        with suppress(AuroraError, TimeoutError):
            async with asyncio.timeout(_STORE_PATIENCE_SECONDS):
                run_id = held.run.id
                missing = held.stored and not await feedback.get_run(
                    self._store, held.owner, run_id
                )
                if missing and held.keep:
                    self._drop(held)
                    return True
        return False

    def _hold(self, held: Held) -> Held:
        """Its lifetime starts again."""
        if held.dropped:
            raise Gone("That run is gone.")
        if held.expiry:
            held.expiry.cancel()
        lifetime = REVIEW_LIFETIME_SECONDS if held.run.awaits_review else LIFETIME_SECONDS
        held.expiry = asyncio.get_running_loop().call_later(lifetime, self._drop, held)
        held.run.on_progress = partial(self._progressed, held)
        self._held[held.owner, held.run.id] = held
        if len(self._held) > MAX_RUNS:
            self._drop(min(self._held.values(), key=lambda h: h.expiry.when() if h.expiry else 0))
        return held

    def _progressed(self, held: Held) -> None:
        self._hold(held)
        if held.keep and not held.unsaved:
            held.unsaved = True
            task = asyncio.create_task(self.save(held))
            self._saves.add(task)
            task.add_done_callback(self._saves.discard)

    def _drop(self, held: Held) -> None:
        if self._held.pop((held.owner, held.run.id), None) and held.expiry:
            held.expiry.cancel()
            held.keep, held.dropped, held.run.on_progress = False, True, lambda: None
            held.run.stop()


async def _of_app(request: Request) -> Sessions:
    sessions: Sessions = request.app.state.sessions
    return sessions


AppSessions = Annotated[Sessions, Depends(_of_app)]
