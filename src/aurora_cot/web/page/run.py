"""One question on the page: what was asked, what the visitor chose, and how far it has got."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self

from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.nodes.run import Dependencies
from aurora_cot.presenter.steps import STEPS
from aurora_cot.storage.feedback import StoredRun, Verdict
from aurora_cot.web.page import steps
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.calls import Calls
from aurora_cot.web.page.thread import Thread
from aurora_cot.web.visitors import explain, folders_of, log_losses, public

ALL_STEPS = len(STEPS)

_EDIT_USED = "The refined knowledge was edited on the page, and the revisions rest on that text."
_EDIT_UNUSED = "Your edit of the knowledge was not used, since nothing was revised."


class Choices(BaseModel):
    """What the visitor has asked of a run since its question."""

    wanted: int = 0
    """How many steps to show."""
    going: bool = False
    """Whether it should be at work. After a restart it is not, until its page is opened."""
    question_type: str | None = None
    knowledge: str | None = None
    """Their text, in place of the refined knowledge."""


class Run:
    def __init__(self, run_id: str, asked: Asked, deps: Dependencies | None) -> None:
        """`deps` is None for a stored run whose engine the server no longer has."""
        self.id, self.asked, self.deps = run_id, asked, deps
        self.chosen = Choices()
        self.result: dict[str, Any] = {"question": asked.question, **asked.record()}
        """As much of it as there is so far, as a visitor may see it."""
        self.finished = [False] * ALL_STEPS
        self.verdict: Verdict | None = None
        self.right_answer: str | None = None
        """What a visitor who disagreed says that it is."""
        self.problem = ""
        self.setback = ""
        """Why a call is being tried again."""
        self.doing = ""
        """What the latest node is at, where that says more than its step does."""
        self.writing, self.is_draft = "", False
        """As much of the reply as has been written, and whether it may yet be withheld."""
        self.change = asyncio.Event()
        """Set at the next change, and then replaced."""
        self.on_progress: Callable[[], None] = lambda: None
        """Called whenever there is more to store."""
        self._calls = Calls(self._progressed)
        self._thread: Thread | None = None
        self._review: dict[str, str] | None = None
        self._task: asyncio.Task[None] | None = None

    @classmethod
    async def reopen(cls, stored: StoredRun, asked: Asked, deps: Dependencies | None) -> Self:
        run, progress = cls(stored.id, asked, deps), stored.progress or {}
        run.result = public(stored.result)
        run.verdict, run.right_answer = stored.verdict, stored.correction
        run.chosen = Choices(**progress.get("chosen", {"wanted": ALL_STEPS}))
        if _EDIT_USED in run.result["warnings"]:
            run.chosen.knowledge = run.result["knowledge"]["refined"]
        run._calls = Calls(run._progressed, progress.get("calls", ()))
        run.finished = [is_complete(stored)] * ALL_STEPS
        if deps and not run.complete:
            run._thread = Thread(deps, run._calls, progress["checkpoint"])
            await run._catch_up(run._thread)
        return run

    def progress(self) -> dict[str, Any] | None:
        """What a server needs, beside the result, to go on with this run."""
        if self.complete and not self.can_retry:
            return None
        return {
            "complete": self.complete,
            "chosen": self.chosen.model_dump(),
            "calls": self._calls.saved(),
            "checkpoint": self._thread and self._thread.packed(),
        }

    @property
    def busy(self) -> bool:
        return self._task is not None

    @property
    def shown(self) -> int:
        return min(self.chosen.wanted, [*self.finished, False].index(False))

    @property
    def complete(self) -> bool:
        return self.shown == ALL_STEPS

    @property
    def under_way(self) -> list[str]:
        """The names of the steps that the graph is at."""
        thread = self._thread
        return steps.under_way(thread.state, thread.due) if thread else []

    @property
    def awaits_review(self) -> bool:
        return bool(self._thread and "verdicts" in self._thread.pause and not self._review)

    @property
    def awaits_revision(self) -> bool:
        """Whether the revisions come next, so that the knowledge can still be edited."""
        return self.under_way == ["revise"] and not self.result["revisions"]

    @property
    def outdated(self) -> bool:
        """Whether the visitor corrected the type after the run had gone on with another."""
        settled = self.finished[0] and not (self._thread and "confirm" in self._thread.due)
        return settled and self.chosen.question_type not in (None, self.result["question_type"])

    @property
    def can_retry(self) -> bool:
        """Whether a call or a source was lost, and nobody has judged the answer as it is."""
        return bool(self.deps and self.result.get("degraded") and not self.verdict)

    def advance(self, count: int) -> None:
        """Work in the background until that many steps have their output."""
        if self.deps is None:
            raise InputError("This server no longer has that engine; ask again with another.")
        self.chosen.wanted = max(self.chosen.wanted if self.busy else self.shown, count)
        if not self.busy:
            self.chosen.going, self.problem = True, ""
            self._thread = self._thread or Thread(self.deps, self._calls)
            self._task = asyncio.create_task(self._work(self._thread))
            self._task.add_done_callback(self._rest)
        self._progressed()

    def rewind(self) -> None:
        """Go back to the question. Of the calls, only the lost ones will be made again."""
        self._calls.release()
        self._thread, self.finished, self.writing = None, [False] * ALL_STEPS, ""

    def review(self, reply: dict[str, str]) -> None:
        """Give the graph this reply to its pause, when the run next advances."""
        self._review = reply

    async def rewrite_knowledge(self, text: str | None) -> None:
        refined = self.result.get("knowledge", {}).get("refined", "")
        if text is None or text.split() == refined.split():
            return
        if not text:
            raise InputError("Write the facts that the rationales should be revised against.")
        if self.busy or not (self._thread and self.awaits_revision):
            raise InputError("The knowledge can be edited only before the revisions are made.")
        self.chosen.knowledge = text
        await self._catch_up(self._thread)

    def stop(self) -> None:
        """Cancel the calls under way."""
        self.chosen.going = False
        if self._task and not self._task.cancelling():
            self._task.cancel()

    def announce(self) -> None:
        self.change.set()
        self.change = asyncio.Event()

    async def rested(self, seconds: float) -> None:
        """Wait that long at most for the work to end."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while self.busy:
                    await self.change.wait()

    async def _work(self, thread: Thread) -> None:
        asked, deps = self.asked, self.deps
        # Beside an answer from documents, one from memory is worth its call only as in the paper.
        reads = asked.preset == "auto" and (asked.files or (deps and deps.sources.has_own))
        baseline = not (asked.answer_to_check or reads) or bool(deps and deps.settings.baseline)
        settings = Settings(preset=asked.preset, baseline=baseline, confirm=self.chosen.wanted == 1)
        try:
            await self._catch_up(thread)
            while self.shown < self.chosen.wanted and not self.awaits_review:
                self.doing = ""
                given = self._input(thread)
                async for event in thread.superstep(given, settings, self._draft, self._setback):
                    self._hear(event)
                await self._catch_up(thread)
        except Exception as error:
            if self.awaits_review and isinstance(error, ValidationError):
                reason = error.errors()[0]["msg"].removeprefix("Value error, ")
                self.problem = f"That will not do: {reason}."
            else:
                self.problem = explain(error)
        self.chosen.going = False

    def _rest(self, _: object) -> None:
        self.setback, self._task = "", None
        if self.complete and self._thread:
            log_losses(self._thread.result())
            self._thread = None
        if not self.chosen.going:  # else the server is stopping, and its record stays as it is
            self._progressed()

    def _input(self, thread: Thread) -> Any:
        if not thread.state:
            return self.asked.graph_input() | {"question_type": self.chosen.question_type}
        if self._review:
            reply, self._review = self._review, None
            return Command(resume=reply)
        return Command(resume=self.chosen.question_type or True) if thread.pause else None

    async def _catch_up(self, thread: Thread) -> None:
        await thread.read()
        state, edit = thread.state, self.chosen.knowledge
        unrevised = set(thread.due) == {"revise"} and not state["revised"]
        if edit and unrevised and state["knowledge"]["refined"] != edit:
            await thread.rewrite_knowledge(edit)
        self.finished = steps.finished(state, thread.due)
        if not thread.due and (review := state.get("answer_review")):
            self.verdict = "agree" if review["verdict"] == "accept" else "disagree"
            self.right_answer = state["answer"] if review["verdict"] == "correct" else None
        self._progressed()

    def _hear(self, event: Mapping[str, Any]) -> None:
        if not event:
            self._progressed()
        elif event.get("type") == "aurora.reply":
            self.writing, self.is_draft = self.writing[: event["offset"]] + event["text"], False
            self.announce()
        elif event.get("phase") == "started" and event["step"] in steps.TASKS:
            self.doing = steps.TASKS[event["step"]]
            self.announce()

    def _draft(self, text: str) -> None:
        self.writing, self.is_draft = text, True
        self.announce()

    def _setback(self, sentence: str) -> None:
        if sentence != self.setback:
            self.setback = sentence
            self.announce()

    def _progressed(self) -> None:
        if self._thread and self.deps:
            result: dict[str, Any] = {"question": self.asked.question}
            result |= self._thread.result() | self.asked.record()
            if edit := self.chosen.knowledge:
                used = result.get("knowledge", {}).get("refined") == edit
                notes = [_EDIT_USED] if used else [] if self._thread.due else [_EDIT_UNUSED]
                result["warnings"] = [*notes, *result["warnings"]]
            self.result = public(result, folders_of(self.deps))
        self.on_progress()
        self.announce()


def is_complete(stored: StoredRun) -> bool:
    return stored.progress is None or bool(stored.progress["complete"])
