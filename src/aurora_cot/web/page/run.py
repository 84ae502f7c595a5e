"""One question on the page: the real graph, advanced a superstep at a time, in memory alone."""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Self, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.setup import Setup
from aurora_cot.graph.wiring import wire
from aurora_cot.nodes.events import DRAFT_SINK
from aurora_cot.storage.feedback import StoredRun, Verdict
from aurora_cot.web.page import steps
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.problems import Setbacks
from aurora_cot.web.page.results import DRAFTS, result_so_far
from aurora_cot.web.visitors import discreet, explain

ALL_STEPS = len(steps.STEPS)

_REWRITTEN = "The refined knowledge was edited on the page, and the revisions rest on that text."


class Run:
    def __init__(self, run_id: str, asked: Asked, setup: Setup | None) -> None:
        self.id = run_id
        self.asked = asked
        self.correction: str | None = None
        """The type that the visitor chose, if they did."""
        self.result: dict[str, Any] = {}
        """The result, or as much of it as there is so far."""
        self.wanted = 0
        """How many steps the visitor has asked to see."""
        self.finished = [False] * ALL_STEPS
        self.under_way = [steps.STEPS[0]]
        """Empty once the graph has ended."""
        self.busy = False
        self.problem = ""
        self.setback = ""
        """Why a call is being tried again."""
        self.doing = ""
        """What the latest node is at, where that says more than its step does."""
        self.writing = ""
        """As much of a long reply as has been written."""
        self.keep = False
        """Whether it is yet to be stored, once it has ended."""
        self.stored = False
        self.verdict: Verdict | None = None
        self.right_answer: str | None = None
        """What a visitor who disagreed says that it is."""
        self.change = asyncio.Event()
        """Set at the next change, and then replaced."""
        self.saver = InMemorySaver() if setup else None
        self.config: RunnableConfig = {"configurable": {"thread_id": run_id, "checkpoint_ns": ""}}
        self._graph = wire(discreet(setup.deps()), self.saver) if setup else None
        self._state: dict[str, Any] = {}
        self._pause: Mapping[str, Any] = {}
        self._review: dict[str, str] | None = None
        self._type_used: str | None = None
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def ended(cls, run_id: str, asked: Asked, result: dict[str, Any]) -> Self:
        run = cls(run_id, asked, None)
        run.result, run.under_way = result, []
        run.wanted, run.finished = ALL_STEPS, [True] * ALL_STEPS
        run._type_used = result["question_type"]
        return run

    @classmethod
    def reopen(cls, stored: StoredRun) -> Self:
        run = cls.ended(stored.id, Asked.of(stored), stored.result)
        run.verdict, run.right_answer, run.stored = stored.verdict, stored.correction, True
        return run

    @property
    def shown(self) -> int:
        return min(self.wanted, [*self.finished, False].index(False))

    @property
    def complete(self) -> bool:
        return self.shown == ALL_STEPS

    @property
    def awaits_review(self) -> bool:
        return "verdicts" in self._pause and not self._review

    @property
    def outdated(self) -> bool:
        """Whether the visitor corrected the type after the run had gone on with another."""
        return self._type_used is not None and self.correction not in (None, self._type_used)

    @property
    def awaits_revision(self) -> bool:
        """Whether it rests between refinement and revision, where the knowledge can be edited."""
        due = [step.name for step in self.under_way]
        return due == ["revise"] and not (self.busy or self.result["revisions"])

    def advance(self, count: int, then: Callable[[Self], None]) -> None:
        """Work in the background until that many steps have their output."""
        self.wanted = max(self.wanted if self.busy else self.shown, count)
        if not self.busy:
            self.busy, self.problem = True, ""
            self._task = asyncio.create_task(self._work())
            self._task.add_done_callback(lambda _: self._rest(then))
        self.announce()

    def review(self, reply: dict[str, str]) -> None:
        """Give the graph this reply to its pause, when the run next advances."""
        self._review = reply

    async def rewrite_knowledge(self, text: str) -> None:
        """Put the visitor's text in place of the refined knowledge, and say so in the result."""
        knowledge = self.result.get("knowledge", {})
        if text.split() == knowledge.get("refined", "").split():
            return
        if not text:
            raise InputError("Write the facts that the rationales should be revised against.")
        if not (self._graph and self.awaits_revision):
            raise InputError("The knowledge can be edited only before the revisions are made.")
        free = {"calls": 0, "input_tokens": 0, "output_tokens": 0, "warnings": [_REWRITTEN]}
        entry = self._state["ledger"][-1] | free
        update = {"knowledge": knowledge | {"refined": text}, "ledger": [entry]}
        await self._graph.aupdate_state(self.config, update, as_node="refine")
        await self.catch_up()

    def stop(self) -> None:
        """Cancel the calls under way. Those that have finished are not made again."""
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

    async def catch_up(self) -> None:
        """Read from the checkpoint where the graph stands."""
        snapshot = await self._graph.aget_state(self.config) if self._graph else None
        if not snapshot or not snapshot.created_at:
            return
        # Unlike `next`, the tasks include those of an unfinished superstep that are done.
        due = [task.name for task in snapshot.tasks]
        self._state = dict(snapshot.values)
        self._pause = snapshot.interrupts[0].value if snapshot.interrupts else {}
        self.finished = steps.finished(self._state, due)
        self.under_way = steps.under_way(self._state, due)
        if self.finished[0] and "confirm" not in due:
            self._type_used = self._type_used or self._state["kind"]
        if not due and (review := self._state.get("answer_review")):
            self.verdict = "agree" if review["verdict"] == "accept" else "disagree"
            self.right_answer = self._state["answer"] if review["verdict"] == "correct" else None
        self._publish()

    async def _work(self) -> None:
        try:
            await self.catch_up()
            while self._graph and self.shown < self.wanted and not self.awaits_review:
                await self._superstep(self._graph)
                await self.catch_up()
        except Exception as error:
            if self.awaits_review and isinstance(error, ValidationError):
                reason = error.errors()[0]["msg"].removeprefix("Value error, ")
                self.problem = f"That will not do: {reason}."
            else:
                self.problem = explain(error)

    def _rest(self, then: Callable[[Self], None]) -> None:
        self.busy, self.setback, self._task = False, "", None
        if not self.under_way:
            self._graph, self.saver, self._state = None, None, {}
        then(self)
        self.announce()

    async def _superstep(self, graph: Graph) -> None:
        self.doing = ""
        async for inside, mode, event in graph.astream(
            self._input(),
            {
                "configurable": self.config["configurable"] | {DRAFT_SINK: self._note_writing},
                "callbacks": [Setbacks(self._note_setback)],
            },
            context=Settings(
                preset=self.asked.preset,
                baseline=not self.asked.answer_to_check,
                confirm=self.wanted == 1,
            ),
            stream_mode=["updates", "custom"],
            interrupt_after="*",
            durability="sync",
            subgraphs=True,
        ):
            if mode == "custom":
                self._hear(cast("Mapping[str, Any]", event))
            elif not inside:
                self._preview(cast("Mapping[str, Any]", event))

    def _input(self) -> Any:
        if not self._state:
            return self.asked.graph_input() | {"question_type": self.correction}
        if self._review:
            reply, self._review = self._review, None
            return Command(resume=reply)
        return Command(resume=self.correction or True) if self._pause else None

    def _note_setback(self, sentence: str) -> None:
        if sentence != self.setback:
            self.setback = sentence
            self.announce()

    def _note_writing(self, text: str) -> None:
        self.writing = text
        self.announce()

    def _hear(self, event: Mapping[str, Any]) -> None:
        if event.get("type") == "aurora.reply":
            self._note_writing(self.writing[: event["offset"]] + event["text"])
        elif event.get("phase") == "started" and event["step"] in steps.DOING:
            self.doing = steps.DOING[event["step"]]
            self.announce()

    def _preview(self, updates: Mapping[str, Any]) -> None:
        """Show each draft as it finishes; the state has them only when their whole wave has."""
        for update in updates.values():
            for key in DRAFTS:
                if isinstance(update, dict) and isinstance(update.get(key), list):
                    self._state[key] = [*self._state.get(key, ()), *update[key]]
                    self._publish()

    def _publish(self) -> None:
        self.result = result_so_far(self._state, self._pause, self.asked)
        self.announce()
