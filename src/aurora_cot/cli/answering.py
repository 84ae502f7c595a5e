"""Takes one question's thread as far as it can go, for `ask` and `resume`."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from typing import Any

import click
from langgraph.types import Command, StateSnapshot
from pydantic import ValidationError

from aurora_cot.cli import recording, report
from aurora_cot.cli.pauses import Pause, is_review, reply_to
from aurora_cot.cli.running import RUN_AGAIN
from aurora_cot.cli.terminal import is_interactive, print_json, say
from aurora_cot.cli.threads import (
    Thread,
    finish_thread,
    load_thread,
    prune_threads,
    result_of,
    save_thread,
)
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.state import Result
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.setup import Setup
from aurora_cot.nodes.begin import check_question
from aurora_cot.nodes.fingerprint import fingerprints
from aurora_cot.planning.question_types import find_type
from aurora_cot.storage import feedback
from aurora_cot.storage.database import Storage, open_storage

_REVIEWER = "terminal"


class Answering:
    def __init__(self, as_json: bool, pause: bool) -> None:
        self._as_json = as_json
        self._pause = pause
        self._resume_command = ""
        self._reply = report.LiveReply(wanted=not as_json)

    def hint(self) -> str:
        return f"Go on with: {self._resume_command}" if self._resume_command else RUN_AGAIN

    async def start(self, setup: Setup, request: dict[str, Any]) -> None:
        check_question(request["question"])
        thread = Thread(request, recording.record(setup))
        async with open_storage() as storage:
            await setup.deps().start()
            thread.made_with = fingerprints(setup.deps())
            await prune_threads(storage)
            async with storage.lock_thread(thread.id) as checkpointer:
                await save_thread(storage, thread)
                self._note(thread)
                say(f"Thread {thread.id}. If it stops: {self._resume_command}")
                await self._advance(storage, thread, setup.graph(checkpointer), request)

    async def resume(
        self,
        thread_id: str,
        question_type: str | None,
        verdict: dict[str, str] | None,
        given: Mapping[str, Any],
    ) -> None:
        async with open_storage() as storage, AsyncExitStack() as stack:
            thread = await load_thread(storage, thread_id)
            self._note(thread)
            if not thread.finished:
                checkpointer = await stack.enter_async_context(storage.lock_thread(thread.id))
                thread = await load_thread(storage, thread_id)  # it may have finished meanwhile
            if thread.finished:
                if question_type is not None:
                    raise InputError("That run has finished; to change its type, ask again.")
                if verdict:
                    raise InputError("That run has finished, and waits for no review.")
                self._print_result(await result_of(storage, thread))
                return
            setup = recording.restore(thread.setup, given)
            if question_type is not None:
                find_type(question_type, setup.deps().types)
            graph = setup.graph(checkpointer)
            snapshot = await graph.aget_state(thread.config)
            way_on = _way_on(snapshot, thread, question_type, verdict)
            # Not by running the graph, which would replay a correction that it has refused.
            if not verdict and (pause := _review_in(snapshot)):
                if (reply := await self._reply_to(pause)) is None:
                    self._print_pause(thread, pause)
                    return
                way_on = Command(resume=reply)
            await setup.deps().start()
            if thread.made_with != fingerprints(setup.deps()):
                say(
                    "This run was begun with other prompts or another engine. Its finished steps "
                    "are kept, and the rest use today's, whose recipe the result names."
                )
            await save_thread(storage, thread)
            await self._advance(storage, thread, graph, way_on)

    def _note(self, thread: Thread) -> None:
        again = (f"{flag} ..." for flag in recording.withheld_flags(thread.setup))
        self._resume_command = " ".join(["aurora resume", thread.id, *again])

    async def _advance(self, storage: Storage, thread: Thread, graph: Graph, given: Any) -> None:
        while True:
            try:
                pause = await _stream(graph, thread, given, self._reply)
            except ValidationError as error:
                # The graph refused a reply before recording it, so the run is still paused.
                if not isinstance(given, Command) or error.title != "Verdict":
                    raise
                why = error.errors()[0]["msg"].removeprefix("Value error, ")
                if not is_interactive():
                    raise InputError(f"Cannot use --correct: {why}.") from error
                say(f"Not taken: {why}.")
                pause = _review_in(await graph.aget_state(thread.config))
            if pause is None:
                break
            if (reply := await self._reply_to(pause)) is None:
                self._print_pause(thread, pause)
                return
            given = Command(resume=reply)
        result = await result_of(storage, thread)
        if result.get("answer_review"):
            await feedback.keep_review(storage.store, _REVIEWER, result, thread.id, thread.request)
        await finish_thread(storage, thread)
        self._print_result(result)

    async def _reply_to(self, pause: Pause) -> str | dict[str, str] | None:
        """None leaves the run paused. With nobody there a type is accepted, but no answer is."""
        if self._pause:
            return None
        if not is_interactive():
            return None if is_review(pause) else pause["question_type"]
        try:
            return await reply_to(pause)
        except EOFError:
            what = "answer was not reviewed" if is_review(pause) else "type was not confirmed"
            raise AuroraError(f"The {what}. {self.hint()}") from None

    def _print_pause(self, thread: Thread, pause: Pause) -> None:
        if self._as_json:
            print_json({"thread_id": thread.id, **pause})
        elif is_review(pause):
            click.echo(f"thread_id: {thread.id}")
            report.print_review(pause)
        else:
            click.echo(f"thread_id: {thread.id}\nquestion_type: {pause['question_type']}")
        if is_review(pause):
            say(f"Paused for a review. {self.hint()} --accept|--correct ANSWER|--reject")
        else:
            say(f"Paused. {self.hint()} [--type {'|'.join(pause['choices'])}]")

    def _print_result(self, result: Result) -> None:
        if self._as_json:
            print_json(result)
        else:
            report.print_result(result, self._reply.shown)


async def _stream(
    graph: Graph, thread: Thread, given: Any, reply: report.LiveReply
) -> Pause | None:
    """Run to the end or to a pause, which is then returned."""
    pause = None
    # "sync": a step is on disk before the next is paid for.
    events: AsyncIterator[Any] = graph.astream(
        given, thread.config, stream_mode=["updates", "custom"], durability="sync"
    )
    async for mode, event in events:
        if mode == "custom":
            if event.get("type") == "aurora.reply":
                reply.write(event["offset"], event["text"])
        elif "__interrupt__" in event:
            pause = event["__interrupt__"][0].value
        elif not reply.shown:
            for step, update in event.items():
                report.print_step(step, update)
    return pause


def _review_in(snapshot: StateSnapshot) -> Pause | None:
    return next((each.value for each in snapshot.interrupts if is_review(each.value)), None)


def _way_on(
    snapshot: StateSnapshot,
    thread: Thread,
    question_type: str | None,
    verdict: dict[str, str] | None,
) -> Any:
    """The input that takes an unfinished thread on from where it stands."""
    in_review = _review_in(snapshot)
    if verdict and not in_review:
        raise InputError("That run waits for no review yet; resume it without a verdict.")
    if snapshot.interrupts and not in_review:
        return Command(resume=question_type or True)
    if "kind" not in snapshot.values:
        return thread.request | ({"question_type": question_type} if question_type else {})
    if question_type not in (None, snapshot.values["kind"]):
        raise InputError(
            f"That run is already under way as {snapshot.values['kind']}; "
            "resume it without --type, or ask again."
        )
    return Command(resume=verdict) if verdict else None
